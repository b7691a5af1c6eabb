import { isDeepStrictEqual } from 'node:util';
import type { Reason } from '../language/reason.ts';
import { distinctReasons } from '../language/reason.ts';
import { MINUTE } from '../time.ts';
import { changeStatus } from './change-status.ts';
import { type FollowUp, isIn, type Job, type JobIn, listAllPublications } from './job.ts';
import type { Intent, Publication, Removal } from './publication.ts';
import { mayBeLive, storyFor, withoutPendingStory } from './story.ts';
import { retryWithBackoff, startWaiting, turnOf } from './transitions.ts';

/** The changes of a job's state from its intent on. Each function accepts only the states that it may leave. */

/** The bridge's one assumption: a `media_publish` call shows on Instagram this long after its deadline, or never. */
export const CONSISTENCY_WINDOW = 30 * MINUTE;
const FIRST_CHECK = 16 * MINUTE;

/** The job is due at once. Reconciling is safe at any time, so a crash from here on causes no wait. */
export function recordIntent(job: JobIn<'waiting'>, intent: Intent): JobIn<'publishing'> {
  const status = { state: 'publishing', dueAt: intent.at, intent } as const;
  return changeStatus({ ...job, lastResponse: undefined }, status, { code: 'sent' }, intent.at);
}

/** Call this only for an intent that certainly was not published. */
export const clearIntent = (job: JobIn<'publishing' | 'held'>, reason: Reason, now: number): JobIn<'waiting'> =>
  startWaiting({ ...job, lastIntent: job.status.intent }, turnOf(job, now), reason, now);

/** For an intent that got no clear response, and that nothing shows to be published. */
export const clearUnclearIntent = (job: JobIn<'publishing' | 'held'>, reason: Reason, now: number): JobIn<'waiting'> =>
  clearIntent({ ...job, unclearSince: job.unclearSince ?? job.status.intent.at }, reason, now);

/** Reconciling is not an attempt, so the attempt that the lease counted is given back. */
export const recheckLater = (job: JobIn<'publishing'>, dueAt: number, reason: Reason, now: number): Job =>
  changeStatus({ ...job, attempts: job.attempts - 1 }, { ...job.status, dueAt }, reason, now);

/** For an intent that Instagram shows was not published. The attempt that wrote the intent counts; reconciling does not. */
export const retryUnpublished = (job: JobIn<'publishing'>, notBefore: number, reason: Reason, now: number): Job =>
  retryWithBackoff({ ...clearUnclearIntent(job, reason, now), attempts: job.attempts - 1 }, notBefore, reason, now);

export const hold = (job: JobIn<'publishing'>, reason: Reason, now: number): Job =>
  changeStatus(job, { state: 'held', intent: job.status.intent }, reason, now);

/** Takes back a person's resolution. */
export function holdAgain(job: Job, intent: Intent, reason: Reason, now: number): Job {
  const beforeUndo = isIn(job, 'published')
    ? { publication: job.status.publication, replyTry: job.status.replyTry }
    : job.beforeUndo;
  return changeStatus({ ...job, lastIntent: undefined, beforeUndo }, { state: 'held', intent }, reason, now);
}

/** Accepts any state, because a post that is live must be recorded whatever the ledger says. */
export function markPublished(job: Job, intent: Intent, found: Partial<Publication>, reason: Reason, now: number): Job {
  const publication = { intent, at: Math.min(now, intent.deadline + CONSISTENCY_WINDOW), ...found };
  // A media id that arrives late must not repeat a follow-up or cancel a removal.
  if (isIn(job, 'published')) {
    return updatePublished(job, { publication: { ...job.status.publication, ...publication }, dueAt: now });
  }
  const firstTryAt = (job.unclearSince ?? intent.at) < intent.at ? job.unclearSince : undefined;
  const followUps: (FollowUp | false)[] = [
    !publication.mediaId && 'mediaId',
    !publication.permalink && 'permalink',
    Boolean(job.content?.firstComment) && 'firstComment',
    (job.ruleSnapshot?.writeBack ?? 'off') !== 'off' && 'writeBack',
    firstTryAt !== undefined && 'secondCopy',
    'cleanUp',
    'listUnderTopic',
  ];
  const attempt = {
    beforeUndo: undefined,
    containers: undefined,
    lastIntent: undefined,
    unclearSince: undefined,
    sharedFailureAt: undefined,
    mayRepeatRemoved: undefined,
    isAnonymised: undefined,
    attempts: 0,
  };
  // The comments under an earlier post that is still live stay, unless a release before 0.3 stored them.
  const comments = job.comments?.filter(({ mediaId }) => mediaId !== undefined);
  const engagement = { insights: undefined, comments, engagementReadAt: undefined };
  return changeStatus(
    { ...job, ...engagement, ...attempt, beforeRepublish: undefined, post: undefined, postBeforeChange: undefined },
    {
      state: 'published',
      dueAt: now,
      checkAt: now + FIRST_CHECK,
      publication: { ...publication, firstTryAt, story: storyFor(job, intent), notes: job.containers?.notes },
      replyTry: job.beforeUndo?.replyTry,
      followUps: followUps.filter((name) => name !== false),
    },
    reason,
    now,
  );
}

/** Drops the first comment, the link in the topic and the story, if they are still to be sent. */
const withoutUnrepeatableSteps = (job: JobIn<'published'>): JobIn<'published'> =>
  updatePublished(job, {
    followUps: job.status.followUps.filter((name) => name !== 'firstComment' && name !== 'writeBack'),
    publication: withoutPendingStory(job.status.publication),
  });

export const hasUnrepeatableSteps = (job: JobIn<'published'>): boolean =>
  !isDeepStrictEqual(job.status, withoutUnrepeatableSteps(job).status);

/** A ledger that went back may have forgotten that these steps were taken. */
export const withoutStepsThatMayBeDone = (job: JobIn<'published'>): JobIn<'published'> =>
  hasUnrepeatableSteps(job) ? addPublicationNote(withoutUnrepeatableSteps(job), { code: 'stepsMayBeDone' }) : job;

/** Records progress on a published job's follow-ups and checks. */
export const updatePublished = (
  job: JobIn<'published'>,
  change: Partial<JobIn<'published'>['status']>,
): JobIn<'published'> => ({
  ...job,
  status: { ...job.status, ...change },
});

/** Asks for a check of the forum post at this time or sooner. */
export function requestCheck(job: JobIn<'published'>, at: number): JobIn<'published'> {
  const { checkAt = at, dueAt = at } = job.status;
  return updatePublished(job, { checkAt: Math.min(checkAt, at), dueAt: Math.min(dueAt, at), webhookCheckAt: at });
}

/** Adds a note that shows with the job, and that is also told in the job's thread. */
export function addPublicationNote(job: JobIn<'published'>, note: Reason): JobIn<'published'> {
  const { content, status } = job;
  const add = (notes: Reason[] = []) => distinctReasons([...notes, note]);
  return updatePublished(
    { ...job, content: content && { ...content, notes: add(content.notes) } },
    { publication: { ...status.publication, notes: add(status.publication.notes) } },
  );
}

type RemovalRequest = Omit<Removal, 'since'>;

const needsPerson = (removal: RemovalRequest | undefined) =>
  removal !== undefined && (!removal.deletes || removal.isRefused === true);

/** Records that the post should be off Instagram. Moderators are told once, when the removal first needs a person. */
export function requestRemoval(
  job: JobIn<'published'>,
  request: RemovalRequest,
  reason: Reason,
  now: number,
): JobIn<'published'> {
  const { removal } = job.status;
  const needsAlert = needsPerson(request) && !needsPerson(removal) && request.by === 'forum';
  // A post that is about to be removed gets no story, no comment and no link on the forum.
  const status = { ...withoutUnrepeatableSteps(job).status, removal: { ...request, since: removal?.since ?? now } };
  const next = changeStatus(job, status, reason, now);
  return needsAlert ? { ...next, alert: { since: now, dueAt: now } } : next;
}

export const cancelRemoval = (job: JobIn<'published'>, reason: Reason, now: number): JobIn<'published'> =>
  changeStatus(
    { ...job, alert: undefined },
    { ...job.status, removal: undefined, missingSince: undefined },
    reason,
    now,
  );

/** A person leaves the post up. If only a picture or a name has left the forum, the post's own removal still counts. */
export function keepOnInstagram(job: JobIn<'published'>, now: number): JobIn<'published'> {
  const { removal, publication } = job.status;
  const kept = cancelRemoval(job, { code: 'kept' }, now);
  if (!removal) return kept;
  if (!removal.withdrawn) return updatePublished(kept, { isKept: true });
  const keptDespite = [...(publication.keptDespite ?? []), ...removal.withdrawn];
  return updatePublished(kept, { publication: { ...publication, keptDespite } });
}

/** A reply with the link may be on its way to the forum for this long. */
export const REPLY_SHOWS_WITHIN = 3 * MINUTE;

function findDeadLinks({ status, ruleSnapshot, previousPublications, postId }: JobIn<'published'>, now: number) {
  const { replyTry } = status;
  if ((ruleSnapshot?.writeBack ?? 'off') === 'off') return undefined;
  const after = replyTry && previousPublications.length === 0 ? replyTry.after : postId;
  return { after, since: now, dueAt: Math.max(now, (replyTry?.at ?? 0) + REPLY_SHOWS_WITHIN) };
}

/** The stored comments and words are deleted together with the post. */
export function markRemoved(published: JobIn<'published'>, reason: Reason, now: number): Job {
  const job = listAllPublications(published).some(({ story }) => mayBeLive(story, now))
    ? addPublicationNote(published, { code: 'storyMayRemain' })
    : published;
  const gone = (publication: Publication) => ({ ...publication, goneAt: publication.goneAt ?? now });
  const rest = {
    ...job,
    previousPublications: job.previousPublications.map(gone),
    comments: undefined,
    baseline: undefined,
    deadLinks: findDeadLinks(job, now),
  };
  return changeStatus(rest, { state: 'removed', publication: gone(job.status.publication) }, reason, now);
}
