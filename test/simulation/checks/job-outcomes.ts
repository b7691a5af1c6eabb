import { isDeepStrictEqual } from 'node:util';
import { isIn, type Job, listAllPublications } from '../../../lambdas/domain/job/job.ts';
import { MAX_ATTEMPTS } from '../../../lambdas/domain/job/transitions.ts';
import { describeReason } from '../../../lambdas/domain/language/reason.ts';
import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { HOUR } from '../../../lambdas/domain/time.ts';
import type { InstagramPost } from '../../../sandbox/instagram/model.ts';
import {
  historyOf,
  isEligible,
  isExcluded,
  isInExcludedCategory,
  mayRead,
  type PostHistory,
  snapshotsBetween,
} from '../ground-truth.ts';
import { findPublication, isBeyondRecovery, isForgotten } from '../ledger-restore.ts';
import type { HttpCall, Invocation } from '../recording.ts';
import type { World } from '../world.ts';
import { lacksConsentTruly } from './consent.ts';
import type { Check } from './publications.ts';

/** A job gets fewer attempts if the step that fails for its post works for another. */
const ATTEMPTS_FOR_ONE_POST = 5;
const ATTEMPTS_FOR_STUCK_UPLOAD = 3;

/** Whether Instagram accepted the test picture, which is the only file that has no label. */
const passedInstagramProbe = ({ recording }: World, { httpCalls }: Invocation): boolean =>
  recording.containers.some(
    ({ container, contentId }) =>
      contentId === undefined && httpCalls.some(({ responseBody }) => responseBody === `{"id":"${container.id}"}`),
  );

/** A publisher reads the feed only to try other posts. */
const passedForumProbe = ({ httpCalls }: Invocation): boolean =>
  httpCalls.some(({ path, status }) => path.endsWith('/posts.json') && !path.includes('/t/') && status === 200);

function allowedAttempts(world: World, reason: string, last: Invocation | undefined): number {
  if (reason.includes('has not finished processing')) return ATTEMPTS_FOR_STUCK_UPLOAD;
  const passedProbe = last !== undefined && (passedInstagramProbe(world, last) || passedForumProbe(last));
  const isOwnFault = reason.includes('could not fetch the file') || passedProbe;
  return isOwnFault ? ATTEMPTS_FOR_ONE_POST : MAX_ATTEMPTS;
}

/** `dosp` is the cookie of a forum that has dropped the key. */
const isErrorResponse = ({ status, headers, responseBody = '' }: HttpCall) =>
  status !== 200 || headers?.['set-cookie']?.includes('dosp=') || /^\{\}$|^<|"ERROR"|"EXPIRED"/.test(responseBody);
const hadError = ({ hadFault, httpCalls }: Invocation) => hadFault || httpCalls.some(isErrorResponse);

function hasTrueReason(world: World, account: Account, job: Job, history: PostHistory): boolean {
  const { recording, histories } = world;
  const {
    status,
    reason: { code },
  } = job;
  // An error's message is the other service's own, and has no code.
  const reason = describeReason(job.reason);
  if (status.state === 'failed') {
    const invocations = recording.invocations.filter((invocation) => invocation.job === job.id);
    if (code === 'gaveUp') {
      // An invocation that sends the post and then crashes while reconciling has taken two leases.
      const crashedWhileReconciling = (invocation: Invocation) => {
        const writes = recording.jobWrites.filter(({ by }) => by === invocation).map((write) => write.job);
        return (
          writes[0]?.status.state === 'waiting' &&
          writes.at(-1)?.leasedUntil &&
          writes.at(-1)?.status.state === 'publishing'
        );
      };
      const stuckUploads = recording.containers.filter(
        ({ container, contentId, duration }) =>
          container.accountId === account.id && contentId === history.contentId && duration > HOUR,
      );
      return (
        stuckUploads.length +
          invocations.filter(hadError).length +
          invocations.filter(crashedWhileReconciling).length >=
        allowedAttempts(
          world,
          reason,
          recording.jobWrites.find((each) => each.job.id === job.id && isDeepStrictEqual(each.job.reason, job.reason))
            ?.by,
        )
      );
    }
    const uploads = invocations.flatMap(({ httpCalls }) => httpCalls.filter(({ path }) => path.includes('/uploads/')));
    return /aspect ratio|does not accept the video/.test(reason) ? history.isRefused : uploads.some(isErrorResponse);
  }
  const writes = recording.jobWrites.filter((write) => write.job.id === job.id && !isForgotten(world, write.at));
  const { selectedAt } = writes.findLast((write) => !isIn(write.job, 'skipped'))?.job ?? job;
  const firstWrittenAt = writes.find((write) => write.job.selectedAt === selectedAt)?.by.startedAt ?? 0;
  const lastWrittenAt = writes.at(-1)?.at ?? 0;
  if (status.state !== 'skipped') return isIn(job, 'published', 'removed');
  if (world.scenario.needsConsent && code === 'noProfileConsent')
    return snapshotsBetween(history, firstWrittenAt, lastWrittenAt).some((each) => !each.hasConsent);
  // A question cannot show the pictures of a post that a restore of the forum has lost.
  if (status.consent === 'undeliverable') return history.isLost;
  if (status.consent) return lacksConsentTruly(world, job);
  if (!status.final) {
    return snapshotsBetween(history, firstWrittenAt, lastWrittenAt).some((each) =>
      job.origin === 'person'
        ? !mayRead(account, each) ||
          !each.isListed ||
          isInExcludedCategory(account, each) ||
          (job.keepsExclusions && isExcluded(history))
        : !isEligible(account, history, each),
    );
  }
  if (code === 'rejected') return recording.countCommands('reject', account.id, job.postId) > 0;
  if (code === 'withdrawn') return recording.countCommands('unpublish', account.id, job.postId) > 0;
  if (code === 'publishedBefore') return job.previousPublications.length > 0;
  return histories.some((other) => other !== history && other.contentId === history.contentId);
}

/** A person deleted the bridge's post, and made one without a caption. docs/guarantees.md states this limit. */
const mayTakeAnotherId = ({ instagram, recording }: World, account: Account, own: InstagramPost, mediaId?: string) =>
  own.deleted &&
  !recording.deletedAt.has(own.id) &&
  instagram.feed(account.id).some(({ id, containerId, caption }) => id === mediaId && !containerId && !caption);

/**
 * Every job has ended, and its reason is true. The ledger and the feed have the same publications, with the same ids.
 */
export const jobOutcomes: Check = function* (world, account, publications) {
  const unrecorded = new Set(publications);
  for (const job of world.recording.jobs.values()) {
    if (job.accountId !== account.id) continue;
    const history = historyOf(world, job);
    // A job for an id that the bridge could not read may turn out to be for a message, for a post of the bridge, or for
    // no post at all. A post that gets that id later has a job of its own.
    const wasNeverRead = job.title === '' && isIn(job, 'skipped') && (!history || history.writtenAt > job.selectedAt);
    if (!wasNeverRead && !(history && hasTrueReason(world, account, job, history)))
      yield `Job ${job.id} is wrongly ${job.status.state}: ${describeReason(job.reason)}`;

    for (const { intent, mediaId, permalink, goneAt } of listAllPublications(job)) {
      const shown = findPublication(world, publications, intent);
      if (!shown || shown.contentId !== history?.contentId) {
        yield `Job ${job.id} records a publication that the feed does not show.`;
        continue;
      }
      unrecorded.delete(shown);
      if (goneAt && !shown.post.deleted) yield `Job ${job.id} says that a post is off Instagram, and it is not.`;
      if (mayTakeAnotherId(world, account, shown.post, mediaId)) continue;
      if (mediaId && mediaId !== shown.post.id) yield `Job ${job.id} has another post’s media id.`;
      if (permalink && permalink !== shown.post.permalink) yield `Job ${job.id} has another post’s permalink.`;
    }
    const comments = publications.flatMap(({ job: id, post }) => (id === job.id ? post.comments : []));
    if (job.comments?.some(({ id }) => !comments.some((each) => each.id === id && each.from.id !== account.id)))
      yield `Job ${job.id} keeps a comment that no reader left on its post.`;
    if (isIn(job, 'published') && job.status.followUps.length > 0) yield `Job ${job.id} has follow-ups left.`;
  }
  for (const { contentId } of [...unrecorded].filter((each) => !isBeyondRecovery(world, each, publications)))
    yield `Content ${contentId} is on Instagram, and no job records it.`;
};
