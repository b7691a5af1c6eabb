import { toServiceError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { skipWithoutConsent } from '../../domain/job/consent-transitions.ts';
import type { Job, JobIn } from '../../domain/job/job.ts';
import { isIn } from '../../domain/job/job.ts';
import type { Recheck } from '../../domain/job/parts.ts';
import { LATE_AFTER, lastingReason, reviewFor } from '../../domain/job/review.ts';
import { scheduleFor } from '../../domain/job/schedule.ts';
import type { UnsentJob } from '../../domain/job/transitions.ts';
import { reopen, skip } from '../../domain/job/transitions.ts';
import type { Account, Rule } from '../../domain/settings/schema.ts';
import { DAY, MINUTE, nextCheckAt } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import type { VisiblePost } from '../../services/discourse/visibility.ts';
import { saveAndEnqueue } from '../queue/save-job.ts';
import { composeJob } from './compose-job.ts';
import type { NotPublishable } from './compose-post.ts';

/** A skipped job looks at its own post again, less and less often. Only a change on the forum starts it again. */

const FIRST_CHECK = 4 * MINUTE;
const CHECK_HIDDEN_POST_FOR = 30 * DAY;

/** The second hash also covers the post's text, which matters only to a post that had nothing to show. */
function hashesOf({ post, topic, allTags }: VisiblePost): [string, string] {
  const place = hashOf(topic.categoryId, allTags.toSorted(), post.userId, post.trustLevel, post.staff);
  return [place, hashOf(place, post.cooked)];
}

const hashOfMiss = ({ visible, hasNothingToShow }: NotPublishable) =>
  visible && hashesOf(visible)[hasNothingToShow ? 1 : 0];

function withNextCheck(job: JobIn<'skipped'>, recheck: Recheck | undefined, now: number): Job {
  // An old post that the rules do not take is unlikely to change, and a backfill can have thousands.
  const checkFor = !recheck?.seen ? CHECK_HIDDEN_POST_FOR : job.origin === 'backfill' ? 0 : LATE_AFTER;
  const goesOn = recheck !== undefined && now < recheck.since + checkFor;
  const dueAt = goesOn ? nextCheckAt(recheck.since, now, FIRST_CHECK, DAY) : undefined;
  return { ...job, status: { ...job.status, dueAt, recheck: goesOn ? recheck : undefined } };
}

export function skipUnpublishable({ rules }: Account, job: UnsentJob, miss: NotPublishable, now: number): Job {
  if (miss.isRefused) return skipWithoutConsent(job, 'refused', miss.reason, now);
  const skipped = skip(job, miss.reason, now);
  // A consent has had its time, and another post takes a pick's time slot.
  if (!isIn(skipped, 'skipped') || miss.consentRule || job.likes?.pickedFor !== undefined) return skipped;
  const privateCategories = rules.flatMap(({ allowPrivate, categories }) => (allowPrivate ? categories : []));
  return withNextCheck(skipped, { since: now, seen: hashOfMiss(miss), privateCategories }, now);
}

async function hasChangedOnForum(deps: Deps, { seen, privateCategories }: Recheck, visible: VisiblePost) {
  if (seen && hashesOf(visible).includes(seen)) return false;
  if (!visible.isPrivate) return true;
  const { categoryId } = visible.topic;
  const categories = await new Forum(deps).categories(categoryId);
  return privateCategories.some((name) => categories.find(name)?.id === categoryId);
}

function startAgain(job: JobIn<'skipped'>, { since }: Recheck, rule: Rule, now: number): Job {
  const isLate = now - since > LATE_AFTER && !lastingReason(job.review);
  const needsApproval = rule.approval && job.review.state === 'notNeeded';
  const review = isLate || needsApproval ? reviewFor({ code: isLate ? 'late' : 'approvalRule' }) : job.review;
  const delay = job.origin === 'rule' && job.edits?.at === undefined ? rule.delay : 0;
  const wait = delay > 0 ? ({ notBefore: now + delay, waitingFor: 'delay' } as const) : undefined;
  const schedule = job.schedule && scheduleFor(rule, now + delay);
  const reopened = reopen({ ...job, review, schedule }, { code: 'cameBack' }, now, wait);
  return { ...reopened, lacksConsent: rule.askConsent || undefined };
}

async function findNextState(deps: Deps, account: Account, job: JobIn<'skipped'>, recheck: Recheck): Promise<Job> {
  const current = await composeJob(deps, account, job);
  const now = deps.clock.now();
  if ('reason' in current && current.isRefused) return skipWithoutConsent(job, 'refused', current.reason, now);
  const [visible, rule] = 'reason' in current ? [current.visible, current.consentRule] : [current, current.rule];
  if (visible && rule)
    return (await hasChangedOnForum(deps, recheck, visible))
      ? startAgain(job, recheck, rule, now)
      : withNextCheck(job, undefined, now);
  return withNextCheck(job, { ...recheck, seen: 'reason' in current ? hashOfMiss(current) : undefined }, now);
}

export async function checkSkippedJob(deps: Deps, account: Account, job: JobIn<'skipped'>): Promise<Job> {
  const { recheck } = job.status;
  if (!recheck) return job;
  const next = await findNextState(deps, account, job, recheck).catch((caught: unknown) => {
    const error = toServiceError(caught);
    deps.telemetry.logError(error);
    // A forum that is down shows nothing about the post, so the checks do not end.
    const dueAt = nextCheckAt(recheck.since, deps.clock.now(), FIRST_CHECK, DAY);
    return error.kind === 'permanent'
      ? withNextCheck(job, recheck, deps.clock.now())
      : { ...job, status: { ...job.status, dueAt } };
  });
  return isIn(next, 'skipped') ? deps.ledger.jobs.save(next) : saveAndEnqueue(deps, next);
}
