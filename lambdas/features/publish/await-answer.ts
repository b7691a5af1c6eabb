import { coversContent } from '../../domain/job/consent.ts';
import { giveUpAsking } from '../../domain/job/consent-transitions.ts';
import type { Job } from '../../domain/job/job.ts';
import type { Consent } from '../../domain/job/parts.ts';
import { defer, type UnsentJob } from '../../domain/job/transitions.ts';
import { HOUR, MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import type { ComposedPost } from '../preview/compose-post.ts';
import { consentCheckDelay } from './consent-check-delay.ts';

/** A reply wakes the job. These checks only look for a change of the profile or of the post. */
const CHECK_PROFILE_AFTER = 15 * MINUTE;
const CHECK_POST_EVERY = 6 * HOUR;

/** The next state of a job whose author has not agreed to its content. The question itself is sent afterwards. */
export async function awaitAnswer(deps: Deps, job: UnsentJob, { post, content, rule }: ComposedPost): Promise<Job> {
  const now = deps.clock.now();
  if (post.userId === undefined || post.userId < 0)
    return giveUpAsking(job, 'undeliverable', { code: 'noAuthor' }, now);

  const known: Consent = job.consent?.userId === post.userId ? job.consent : { userId: post.userId };
  const isOpen = known.question?.state === 'toAsk' || known.question?.state === 'asked';
  const question =
    known.question && isOpen && coversContent(known.question, content)
      ? known.question
      : ({ state: 'toAsk', at: now, key: content.key, drawingHash: content.drawingHash } as const);
  const giveUpAt = question.state === 'asked' ? question.at + rule.maxWait : Number.POSITIVE_INFINITY;
  if (now >= giveUpAt) return giveUpAsking(job, 'unanswered', { code: 'unanswered', username: job.username }, now);

  const delay = deps.settings.forum.userFields.consent
    ? Math.max(CHECK_PROFILE_AFTER, await consentCheckDelay(deps, job))
    : CHECK_POST_EVERY;
  return defer(
    { ...job, consent: { ...known, question, retryAt: undefined }, attempts: 0 },
    { notBefore: Math.min(giveUpAt, now + delay), waitingFor: 'consent' },
    { code: question.state === 'asked' ? 'awaitsAnswer' : 'willAsk', username: job.username },
    now,
  );
}
