import { type TimeSlot, timeSlotsWithin } from '../../../domain/account/time-slots.ts';
import { isIn, type Job, publicationOf } from '../../../domain/job/job.ts';
import { awaitsGates, scheduleOf } from '../../../domain/job/queue-position.ts';
import { skip } from '../../../domain/job/transitions.ts';
import type { Reason } from '../../../domain/language/reason.ts';
import { pickLead } from '../../../domain/rules/likes.ts';
import type { Schedule } from '../../../domain/settings/schedule.ts';
import { DAY } from '../../../domain/time.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { saveAndEnqueue } from '../../queue/save-job.ts';
import { readScheduledJobs } from '../../queue/scheduled-queue.ts';
import { enqueueIfMatched } from '../enqueue-post.ts';
import type { PollRun } from '../poll-run.ts';
import { findMostLiked } from './find-most-liked.ts';
import type { LikesContext } from './likes-context.ts';
import type { Picks } from './likes-state.ts';

/** The publisher would notice a hidden pick only at its time slot, which is too late to have another one approved. */
async function isHiddenOrDeleted(run: PollRun, { postId }: Job): Promise<boolean> {
  const post = await run.forum.post(postId, 'bridge');
  return post instanceof NotAccessible ? !post.loginRequired : post.ineligibleReason !== undefined;
}

/** Skips a pick that would only keep its time slot empty. */
async function skipIfUnpublishable(run: PollRun, { rule }: LikesContext, job: Job, checksForum: boolean): Promise<Job> {
  if (!isIn(job, 'waiting', 'review') || job.leasedUntil !== undefined) return job;
  const skipFor = (reason: Reason) => saveAndEnqueue(run.deps, skip(job, reason, run.deps.clock.now()));
  // Nobody asks this author, so no answer will come.
  if (!rule.askConsent && isIn(job, 'waiting') && job.status.waitingFor === 'consent')
    return skipFor({ code: 'pickLacksConsent' });
  return checksForum && (await isHiddenOrDeleted(run, job)) ? skipFor({ code: 'pickIsGone' }) : job;
}

/** Whether the last post that was picked for a time slot can still go out in it, or has. */
async function hasPick(run: PollRun, context: LikesContext, picks: Picks, checksForum: boolean): Promise<boolean> {
  const postId = picks.postIds.at(-1);
  const stored = postId === undefined ? undefined : await run.deps.ledger.newestJob(context.account.id, postId);
  if (!stored || !scheduleOf(stored)) return false;
  const job = await skipIfUnpublishable(run, context, stored, checksForum);
  const publication = publicationOf(job);
  return publication ? publication.intent.at >= picks.at : !isIn(job, 'skipped', 'failed');
}

/** A ready job that has no time slot of its own, such as a pick that was approved too late. */
async function findSpareJob(
  { deps }: PollRun,
  { account, state }: LikesContext,
  schedule: Schedule,
  timeSlots: TimeSlot[],
  at: number,
): Promise<Job | undefined> {
  const coming = state.timeSlots.filter((picks) => timeSlots.some((each) => each.at === picks.at));
  const taken = coming.map(({ postIds }) => postIds.at(-1));
  return (await readScheduledJobs(deps, account, schedule)).find(
    (job) =>
      awaitsGates(job) && (scheduleOf(job)?.readyAt ?? Number.POSITIVE_INFINITY) <= at && !taken.includes(job.postId),
  );
}

async function pickMostLiked(run: PollRun, context: LikesContext, schedule: Schedule, picks: Picks): Promise<void> {
  const { account, rule, roundStartedAt } = context;
  const now = run.deps.clock.now();
  // Nobody could answer in time, and the post would take the next time slot from a better one.
  if ((rule.approval || rule.askConsent) && now >= picks.at) return;
  // A time slot without a post is searched for once in each round of sweeps, until its time has come.
  if (picks.emptyAt !== undefined && picks.emptyAt >= Math.min(picks.at, roundStartedAt)) return;

  const selection = { ...context.selection, reopens: true, pick: { scheduleId: schedule.id, at: picks.at } };
  const row = await findMostLiked(run, context, picks, selection);
  if (row === 'none') picks.emptyAt = now;
  if (typeof row === 'string') return;
  // The pick is stored before its job. After a crash between the two, the pick has no job and is made again.
  if (picks.postIds.at(-1) !== row.id) picks.postIds.push(row.id);
  delete picks.emptyAt;
  await context.save();
  if ((await enqueueIfMatched(run, account, row, selection)).result === 'backlogFull') picks.emptyAt = now;
}

/** Gives each near time slot of a rule with `likes.top` a post, and replaces a post that has dropped out. */
export async function fillTimeSlots(run: PollRun, context: LikesContext, schedule: Schedule): Promise<void> {
  const { ledger, clock } = run.deps;
  const { account, rule, state, roundStartedAt } = context;
  const now = clock.now();
  const timeSlots = timeSlotsWithin(schedule, await ledger.account(account.id), now, pickLead(rule));
  if (timeSlots.length === 0) return;
  const isNewRound = state.sweptAt !== roundStartedAt;
  state.sweptAt = roundStartedAt;
  state.timeSlots = state.timeSlots.filter(({ at }) => at > now - DAY);

  for (const { at } of timeSlots) {
    const picks = state.timeSlots.find((each) => each.at === at) ?? { at, postIds: [] };
    if (!state.timeSlots.includes(picks)) state.timeSlots.push(picks);
    if (await hasPick(run, context, picks, isNewRound && at > now)) continue;
    const spare = await findSpareJob(run, context, schedule, timeSlots, at);
    if (spare) picks.postIds.push(spare.postId);
    else await pickMostLiked(run, context, schedule, picks);
  }
}
