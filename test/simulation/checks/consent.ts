import type { Job } from '../../../lambdas/domain/job/job.ts';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { THREAD_LEASE_DURATION } from '../../../lambdas/features/conversations/thread-lease.ts';
import { authorThreads, type ConsentAnswer, questionsIn } from '../author-actions.ts';
import { botPostsIn, previewIn } from '../bot-posts.ts';
import { isForgotten } from '../ledger-restore.ts';
import { AUTHORS, BOT, GROUP } from '../scenario.ts';
import type { World } from '../world.ts';
import type { Check } from './publications.ts';
import { showsPost } from './shown.ts';
import { standingYesVotes } from './taps.ts';

/** The author's own plain answers about a post, on any account, that were written and not edited by this time. */
const answersAbout = (
  { recording, lost, restoredAt = Number.POSITIVE_INFINITY }: World,
  postId: number,
  at: number,
): ConsentAnswer[] =>
  recording.answers.filter(
    ({ kind, post, thread, editedAt }) =>
      kind !== 'unclear' &&
      thread.postId === postId &&
      // After a restore of the forum, the id of a lost post belongs to another.
      !(post.createdAt < restoredAt && restoredAt < at && lost.posts.some(({ id }) => id === postId)) &&
      post.user.username === thread.author &&
      post.createdAt <= at &&
      (editedAt ?? at) >= at,
  );

export const hasSaidNo = (world: World, postId: number, at = world.now()): boolean =>
  answersAbout(world, postId, at).some(({ kind }) => kind === 'no') ||
  world.recording.taps.some(
    (tap) => tap.isEntitled && !tap.accountId && tap.postId === postId && tap.isYes === false && tap.at <= at,
  );

/** The bot has responded to the answer by this time. */
const wasHeard = ({ post, thread }: ConsentAnswer, at: number) =>
  botPostsIn(thread.topic).some(({ replyTo, createdAt }) => replyTo === post.number && createdAt <= at);

/** A post goes out only as its author saw it before a yes, and not if that author has said no since. */
export const consent: Check = function* (world, _account, publications) {
  if (!world.scenario.asksConsent) return;
  for (const publication of publications) {
    const { post, postId, startedAt, sentAt } = publication;
    if (standingYesVotes(world, publication).some(({ accountId }) => !accountId)) continue;
    // The worker reads the thread at some time between its start and its call.
    const known = answersAbout(world, postId, startedAt);
    const answers = [
      ...known,
      ...answersAbout(world, postId, sentAt).filter((each) => each.post.createdAt > startedAt),
    ];
    const agreed = answers.filter(
      ({ kind, seen }) => kind === 'yes' && seen && showsPost(previewIn(world, seen), post),
    );
    const isWithdrawn = (yes: ConsentAnswer) =>
      known.some(
        (no) =>
          no.kind === 'no' &&
          no.post.id > yes.post.id &&
          (no.thread.topic === yes.thread.topic || wasHeard(no, startedAt)) &&
          !answers.some((later) => later.kind === 'yes' && later.post.id > no.post.id),
      );
    if (agreed.length === 0) yield `Post ${postId} went out in a form to which its author had not agreed.`;
    else if (agreed.every(isWithdrawn)) yield `Post ${postId} went out after its author had said no.`;
  }
};

/** A member is asked at most once in 24 hours, and never about a post after a no that the bot has heard. */
export function* questions(world: World): Iterable<string> {
  const threads = authorThreads(world);
  for (const author of AUTHORS) {
    const asked = threads
      .filter((thread) => thread.author === author)
      .flatMap(({ topic, postId }) =>
        questionsIn(world, topic).map(({ createdAt }) => ({ topic, postId, at: createdAt })),
      )
      .sort((a, b) => a.at - b.at);
    for (const [index, { topic, postId, at }] of asked.entries()) {
      const before = asked[index - 1]?.at ?? 0;
      const gap = at - before;
      // A question that was on its way while the forum was restored was meant for the lost account of the same name.
      const sinceRestore = before - (world.restoredAt ?? Number.POSITIVE_INFINITY);
      const wasForLostAccount = sinceRestore >= 0 && sinceRestore < THREAD_LEASE_DURATION;
      if (gap < DAY && !wasForLostAccount && !isForgotten(world, before, at))
        yield `${author} was asked again after ${Math.round(gap / MINUTE)} minutes.`;
      const last = answersAbout(world, postId, at).at(-1);
      if (last?.kind !== 'no' || !wasHeard(last, at)) continue;
      // A restored ledger finds a no only in the same account's message. docs/guarantees.md states this limit.
      const isLost = last.thread.topic !== topic && isForgotten(world, last.post.createdAt, at);
      if (!isLost) yield `${author} was asked about post ${postId} after a no.`;
    }
  }
}

/** Whether the reason is true for which a job ended without consent. No outage here is long enough to give up sending. */
export function lacksConsentTruly(world: World, { postId, status, consent: asked, history }: Job): boolean {
  if (status.state !== 'skipped') return false;
  if (status.consent === 'refused') return hasSaidNo(world, postId) || hasSaidNo(world, postId, world.restoredAt ?? 0);
  const answer = answersAbout(world, postId, world.now()).at(-1);
  const wasAsked = world
    .allTopics()
    .some(
      ({ recipients, posts: [first] }) =>
        !recipients.includes(GROUP) && first?.user.username === BOT && first.raw.includes(`/p/${postId})`),
    );
  const isTakenBack = world.recording.answers.some(
    ({ post, thread }) => thread.postId === postId && post.user === answer?.post.user && post.id > answer.post.id,
  );
  const isAgreed =
    answer?.kind === 'yes' &&
    !world.lost.posts.includes(answer.post) &&
    !isTakenBack &&
    world.accounts.length === 1 &&
    answer.seen === questionsIn(world, answer.thread.topic).at(-1) &&
    answer.post.createdAt < (history.at(-1)?.at ?? 0);
  return status.consent === 'unanswered' && asked !== undefined && wasAsked && !isAgreed;
}
