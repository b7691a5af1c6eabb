import { isIn } from '../../../lambdas/domain/job/job.ts';
import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import type { InstagramPost } from '../../../sandbox/instagram/model.ts';
import { mayRead, type PostHistory } from '../ground-truth.ts';
import { liveChangesIn } from '../live-changes.ts';
import { SOLD_COMMENT, SOLD_TAG } from '../scenario.ts';
import type { World } from '../world.ts';
import { writtenByBridge } from './follow-ups.ts';
import type { Check } from './publications.ts';

/** Whether the post is still on Instagram and on the forum, in a run whose ledger forgot nothing. */
function isStillLive(world: World, account: Account, post: InstagramPost, history: PostHistory, jobId = ''): boolean {
  const [job, last] = [world.recording.jobs.get(jobId), history.snapshots.at(-1)];
  if (!job || !isIn(job, 'published') || job.status.removal || job.previousPublications.length > 0) return false;
  const isOwn = job.postId === history.post.id && job.status.publication.mediaId !== undefined;
  return isOwn && !post.deleted && !world.ledgerGap && last?.isListed === true && mayRead(account, last);
}

/** The moderators hear once of each edit of a live post. Without them, the job's warnings are what `status` shows. */
export const liveEdits: Check = function* (world, account, publications) {
  if (world.ledgerGap) return;
  const { recording, scenario, accounts, language } = world;
  for (const { post, history, job: jobId, contentId } of publications) {
    const written = recording.jobWrites.flatMap(({ job }) => (job.id === jobId && job.warnings) || []);
    const warnings = [...new Map(written.map((each) => [each.number, each])).values()];
    const messages = writtenByBridge(world).filter(({ raw }) => raw.startsWith('<!-- ig-bridge {'));
    for (const { sentence, at } of liveChangesIn(world).filter((change) => change.history === history)) {
      if (!sentence || !history) continue;
      const isAdded = new RegExp(
        `${language.source('warningPostChanged')}(?:(?!\\*\\*)[^]|\\*\\*\\n)*?${language.source('linesAdded')}(?:(?!\\*\\*)[^])*?${sentence}`,
      );
      const told =
        scenario.settings.moderators && accounts.length === 1
          ? messages.filter(({ raw }) => isAdded.test(raw)).length
          : warnings.filter((each) => each.code === 'postChanged' && each.change.added.includes(sentence)).length;
      if (told > 1) yield `An edit of content ${contentId} was told ${told} times.`;
      const isDue = at > post.timestamp && history.post.raw.includes(sentence);
      if (told === 0 && isDue && isStillLive(world, account, post, history, jobId))
        yield `An edit of content ${contentId} was never told.`;
    }
  }
};

/** A live post whose topic has the tag gets one comment, unless the moderators are told that it may be missing. */
export const tagComments: Check = function* (world, account, publications) {
  for (const { post, history, job: jobId, contentId } of publications) {
    const count = post.comments.filter(({ text, from }) => from.id === account.id && text === SOLD_COMMENT).length;
    const topic = history?.post.topic;
    const wasTagged = liveChangesIn(world).some((change) => !change.sentence && change.history.post.topic === topic);
    if (count > Number(wasTagged)) yield `Content ${contentId} has ${count} comments about its tag.`;
    if (count > 0 || !history || !topic?.tags.includes(SOLD_TAG)) continue;
    const notes = world.recording.jobs.get(jobId ?? '')?.content?.notes ?? [];
    const isTold = notes.some(({ code }) => code === 'commentRefused' || code === 'commentUnconfirmed');
    if (!isTold && isStillLive(world, account, post, history, jobId))
      yield `Content ${contentId} has the tag, and no comment about it.`;
  }
};
