import { BridgeError, toServiceError } from '../../../domain/errors.ts';
import { hashOf } from '../../../domain/hash.ts';
import type { AuthorNotice } from '../../../domain/job/consent.ts';
import { giveUpAsking } from '../../../domain/job/consent-transitions.ts';
import { type Content, isSameVersion } from '../../../domain/job/content.ts';
import { isIn, type Job } from '../../../domain/job/job.ts';
import type { Consent } from '../../../domain/job/parts.ts';
import { startWaiting } from '../../../domain/job/transitions.ts';
import type { Reason } from '../../../domain/language/reason.ts';
import { type Wording, withDetails } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { DAY } from '../../../domain/time.ts';
import { createInstagramClient, type PublisherDeps } from '../../../services/deps.ts';
import { fetchBotUser } from '../../../services/discourse/bot-user.ts';
import type { PersonalMessage } from '../../../services/discourse/personal-messages.ts';
import { isForumRefusal } from '../../../services/discourse/refusal.ts';
import { readProfile } from '../../../services/instagram/identity.ts';
import { uploadPreviewPictures } from '../preview-pictures.ts';
import { THREAD_LEASE_DURATION, type ThreadLease } from '../thread-lease.ts';
import { describeQuestion, questionTitle } from './author-text.ts';

/** A question is recorded first, and can be sent at any time in the lease. */
const BETWEEN_QUESTIONS = DAY + THREAD_LEASE_DURATION;

export interface AskContext {
  deps: PublisherDeps;
  account: Account;
  lease: ThreadLease;
  wording: Wording;
  /** Undefined if the question opens the message. */
  message: PersonalMessage | undefined;
}

export function markAsked(
  job: Job,
  { userId, question, answer, isInDoubt }: Consent,
  notice: AuthorNotice,
  now: number,
): Job {
  if (!isIn(job, 'waiting') || !question) return job;
  const consent = {
    userId,
    answer,
    isInDoubt,
    question: { ...question, state: 'asked', at: now },
    told: notice.id,
  } as const;
  // The next attempt works out how long to wait.
  return startWaiting(
    { ...job, consent },
    { notBefore: now, waitingFor: 'consent' },
    { code: 'awaitsAnswer', username: job.username },
    now,
  );
}

/** Takes the member's one question of the day. If another question has it, returns the time of the next. */
async function claimQuestion({ deps, lease }: AskContext, userId: number): Promise<number | undefined> {
  // The id stays the same until a question has appeared in the thread, so a failed try does not cost a day.
  const id = hashOf(lease.messageId, lease.thread.previews.at(-1)?.postNumber);
  const { lastQuestion } = await deps.ledger.changeMember(userId, (member) => {
    // The clock is read after the member. Otherwise a worker that stalled would date a newer question back.
    const now = deps.clock.now();
    const last = member.lastQuestion;
    const isFree = !last || last.id === id || last.at + BETWEEN_QUESTIONS <= now;
    return isFree ? { ...member, lastQuestion: { id, at: now } } : member;
  });
  return lastQuestion && lastQuestion.id !== id ? lastQuestion.at + BETWEEN_QUESTIONS : undefined;
}

/** The question need not wait for Instagram, so after an error it goes without the account's name. */
async function fetchAccountHandle({ deps, account }: AskContext): Promise<string | undefined> {
  const profile = await readProfile(createInstagramClient(deps, account)).catch(toServiceError);
  return profile instanceof BridgeError ? undefined : profile.username;
}

async function sendQuestion(context: AskContext, job: Job, content: Content, userId: number, tells: string) {
  const { deps, lease, message, wording } = context;
  if ((await fetchBotUser(deps, lease.forum)).id === userId)
    throw new BridgeError('permanent', 'That is the bridge’s own user.');
  const pictures = await uploadPreviewPictures(deps, content, lease.thread.pictures, wording);
  lease.thread.pictures = pictures;
  const earlier = lease.thread.previews.at(-1);
  const question = describeQuestion(deps, job, content, {
    pictures,
    occasion: !earlier ? 'First' : isSameVersion(earlier, content) ? 'Reminder' : 'Changed',
    wording,
    handle: await fetchAccountHandle(context),
  });
  const preview = { key: content.key, drawingHash: content.drawingHash, forUserId: userId };
  const fields = message
    ? { topic_id: message.id }
    : lease.openingFields(job.username, questionTitle(deps, job, wording));
  await lease.send(fields, { ...question, marker: { preview, tells } });
  if (!message) await lease.requireOpenedMessage();
}

/** Shows the author what would go out, and asks. Returns the job's next state. Throws a transient error. */
export async function askAuthor(context: AskContext, job: Job, consent: Consent, notice: AuthorNotice): Promise<Job> {
  const { ledger, clock, telemetry } = context.deps;
  const { content, username } = job;
  if (!isIn(job, 'waiting') || !content) return job;
  const retryAt = await claimQuestion(context, consent.userId);
  if (retryAt !== undefined) {
    const reason: Reason = { code: 'askedToday', username };
    const postponed = { ...job, consent: { ...consent, retryAt, failingSince: undefined } };
    return startWaiting(postponed, { notBefore: retryAt, waitingFor: 'consent' }, reason, clock.now());
  }
  try {
    const shown = { ...content, drawingHash: consent.question?.drawingHash };
    await sendQuestion(context, job, shown, consent.userId, notice.id);
    // The forum may have taken the question long after the claim.
    await ledger.changeMember(consent.userId, ({ lastQuestion, ...member }) => ({
      ...member,
      lastQuestion: lastQuestion && { ...lastQuestion, at: clock.now() },
    }));
    return markAsked(job, consent, notice, clock.now());
  } catch (error) {
    if (!isForumRefusal(error)) throw error;
    await ledger.changeMember(consent.userId, (member) => ({ ...member, lastQuestion: undefined }));
    const reason = withDetails(
      { code: 'cannotAsk', username },
      telemetry.redactor.clean(error.detail.forumSays ?? error.message),
    );
    return giveUpAsking(job, 'undeliverable', reason, clock.now());
  }
}
