import { isBeyondRecovery } from '../ledger-restore.ts';
import { actionsOnJobs } from './commands.ts';
import type { Check, Publication } from './publications.ts';

const titleAt = (history: Publication['history'], at: number) =>
  history?.snapshots.findLast(({ from }) => from <= at)?.title;

/** A post is published once, and once more for each `publish --again`. The same content is never live twice. */
export const duplicates: Check = function* (world, account, publications) {
  const { recording } = world;
  for (const [index, { contentId, histories, history, post, job, sentAt }] of publications.entries()) {
    // After a restore, a person decides about a post of which Instagram shows nothing.
    const restoredAt = world.ledgerGap?.to ?? Number.POSITIVE_INFINITY;
    const isDecidedAnew = actionsOnJobs(world).some(
      (action) =>
        action.job.id === job &&
        ['approve', 'publish'].includes(action.kind) &&
        action.writtenAt > restoredAt &&
        action.writtenAt < sentAt,
    );
    const earlier = publications
      .slice(0, index)
      .filter((other) => other.contentId === contentId && !(isDecidedAnew && isBeyondRecovery(world, other, [])));
    const asked = (kind: 'publish' | 'again') =>
      histories.reduce((sum, history) => sum + recording.countCommands(kind, account.id, history.post.id), 0);
    // A person who asks for a post by its id overrules the guard against a moderator's copies.
    const overruled = Math.min(histories.length - 1, asked('publish') + asked('again'));
    if (earlier.length > asked('again') + overruled)
      yield `Content ${contentId} was published ${earlier.length + 1} times.`;

    const content = ({ slides, parameters }: typeof post) =>
      `${slides.map(({ bytes }) => bytes)} ${parameters.caption}`;
    const isOffInstagram = (other: Publication) =>
      other.post.deleted && (recording.deletedAt.get(other.post.id) ?? 0) <= sentAt;
    // Under an edited caption, a new title changes only the first comment. That is a change for `publish --again`.
    const hasNewFirstComment = (other: Publication) =>
      account.rules.some(({ firstComment }) => firstComment) &&
      other.history === history &&
      titleAt(history, other.sentAt) !== titleAt(history, sentAt);
    const same = earlier.filter(
      (other) => content(other.post) === content(post) && !isOffInstagram(other) && !hasNewFirstComment(other),
    );
    if (same.length > overruled) yield `Content ${contentId} was published again with the same photos and caption.`;
  }
};
