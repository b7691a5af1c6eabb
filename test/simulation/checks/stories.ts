import { isIn, type Job, publicationOf, removalOf } from '../../../lambdas/domain/job/job.ts';
import type { ReasonCode } from '../../../lambdas/domain/language/reason.ts';
import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { DAY } from '../../../lambdas/domain/time.ts';
import { isForgotten } from '../ledger-restore.ts';
import type { World } from '../world.ts';
import { privacy } from './privacy.ts';
import { type Check, type Publication, publicationsOf } from './publications.ts';

const storiesOf = (world: World, account: Account) =>
  publicationsOf(world, account, world.instagram.stories(account.id));

/** The story of a post is drawn from that post's first slide, by the same job. */
const belongsTo = (story: Publication, { post, job, sentAt }: Publication) =>
  story.job === job && sentAt <= story.sentAt && `${story.post.slides[0]?.bytes}` === `story ${post.slides[0]?.bytes}`;

const hasNote = ({ content }: Job, ...codes: ReasonCode[]) =>
  content?.notes.some(({ code }) => codes.includes(code)) ?? false;

/** Each story follows a post of its own, under a rule that asks for stories. */
export const storyDuplicates: Check = function* (world, account, publications) {
  const withoutStory = new Set(account.rules.some(({ story }) => story) ? publications : []);
  for (const story of storiesOf(world, account)) {
    const post = [...withoutStory].find((each) => belongsTo(story, each));
    if (post) withoutStory.delete(post);
    else yield `Content ${story.contentId} has more stories than posts.`;
  }
};

export const storyPrivacy: Check = (world, account) => privacy(world, account, storiesOf(world, account));

/** No story is sent during a pause that began before its container was ready, and no story stops the account. */
export const storyGates: Check = function* (world, account) {
  const writes = world.recording.accountWrites.filter(({ state }) => state.id === account.id);
  for (const { before, sentAt, contentId } of storiesOf(world, account)) {
    const readyAt = before.findLast(({ service }) => service === 'instagram')?.sentAt ?? sentAt;
    const first = writes.findLastIndex(({ at }) => at < readyAt);
    const during = first < 0 ? [] : writes.slice(first).filter(({ at }) => at <= sentAt);
    if (during.length > 0 && during.every(({ state }) => state.pausedAt !== undefined))
      yield `The story of content ${contentId} was sent during a pause.`;
  }
  for (const [index, { state, at, by }] of writes.entries()) {
    const isNewStop = state.stop && state.stop.renewedAt !== writes[index - 1]?.state.stop?.renewedAt;
    if (isNewStop && by.httpCalls.some(({ body, sentAt }) => body.includes('STORIES') && sentAt <= at))
      yield `A story stopped the account: ${state.stop?.reason}`;
  }
};

/** A post that stays up has its story, or a note about it. */
export const lostStories: Check = function* (world, account, publications) {
  if (!account.rules.some(({ story }) => story)) return;
  const { jobs, jobWrites } = world.recording;
  const stories = storiesOf(world, account);
  for (const publication of publications) {
    const job = jobs.get(publication.job ?? '');
    if (!job || !isIn(job, 'published') || publicationOf(job)?.intent.containerId !== publication.post.containerId)
      continue;
    const writes = jobWrites.filter((write) => write.job.id === job.id).map((write) => write.job);
    if (writes.some(removalOf)) continue;
    // An author's words stop a story that is still to come, and the moderators get them.
    const warnings = writes.flatMap((each) => each.warnings ?? []);
    if (warnings.some(({ code, at }) => code === 'authorWrote' && at >= publication.sentAt)) continue;
    if (
      !stories.some((story) => belongsTo(story, publication)) &&
      !hasNote(job, 'noStory', 'storyUnconfirmed', 'stepsMayBeDone')
    )
      yield `Content ${publication.contentId} has no story, and no note says why.`;
  }
};

/** When the bridge has deleted a post, its story is gone too. If that was not possible, a note says so. */
export const storyRemoval: Check = function* (world, account) {
  const { jobWrites, deletedAt } = world.recording;
  for (const { post, job: id, sentAt, contentId } of storiesOf(world, account)) {
    // Instagram’s list of posts has no stories. docs/guarantees.md states this limit.
    if (isForgotten(world, sentAt)) continue;
    const writes = jobWrites.filter(({ job, at }) => job.id === id && at >= sentAt);
    const index = writes.findIndex(({ job }) => isIn(job, 'removed'));
    const [before, removed] = [writes[index - 1]?.job, writes[index]];
    if (!removed || removed.at >= Math.min(post.timestamp + DAY, deletedAt.get(post.id) ?? Infinity)) continue;
    const story = before && publicationOf(before)?.story;
    const couldDelete = story?.state === 'sent' && story.mediaId === post.id && before && removalOf(before)?.deletes;
    const isByPerson = removed.job.history.at(-1)?.by !== undefined;
    if ((couldDelete && !isByPerson) || !hasNote(removed.job, 'storyMayRemain'))
      yield `The story of content ${contentId} stayed up after its post.`;
  }
};
