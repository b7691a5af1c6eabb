import { newAccountState } from '../../lambdas/domain/account/account-state.ts';
import { closedGate } from '../../lambdas/domain/account/gates.ts';
import { dueAt } from '../../lambdas/domain/job/due.ts';
import { earlierPostCheckAt } from '../../lambdas/domain/job/earlier-post.ts';
import { isIn, type Job } from '../../lambdas/domain/job/job.ts';
import { noticeDueAt } from '../../lambdas/domain/job/notice.ts';
import { outboxDueTimes } from '../../lambdas/domain/job/outbox.ts';
import type { Account } from '../../lambdas/domain/settings/schema.ts';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { isInPublishingQueue } from '../../lambdas/services/ledger/index-keys.ts';
import type { Post } from '../../sandbox/forum/forum.ts';
import { answerQuestions } from './author-actions.ts';
import { historyOf, isGone } from './ground-truth.ts';
import { awaitsCheck } from './live-changes.ts';
import { START } from './local-time.ts';
import { approveSomeReviews, handlePendingDecisions } from './operator-actions.ts';
import { recordForecasts } from './record-forecasts.ts';
import { nextPickAt, timeSlotOpensAt } from './time-slot-polls.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

const NEVER = Number.POSITIVE_INFINITY;
const SWEEP = 5 * MINUTE;
/** The bridge looks at a skipped post again after growing waits. So a run with such a post gets a late poll. */
const LAST_LOOK = DAY;

function isStillOnForum(world: World, account: Account, job: Job): boolean {
  const snapshot = historyOf(world, job)?.snapshots.at(-1);
  return !snapshot || (!isGone(account, snapshot) && (snapshot.hasConsent || !world.scenario.needsConsent));
}

/** Whether the checks of a job that has ended would find nothing. After the fault phase, no poll is started for such a job alone. */
function isRoutine(world: World, account: Account, job: Job): boolean {
  if (noticeDueAt(job) !== undefined) return false;
  if (isIn(job, 'skipped'))
    return (
      (world.recording.jobWrites.findLast((write) => write.job.id === job.id)?.by.startedAt ?? 0) > world.changedAt &&
      (world.recording.jobWrites.findLast((write) => write.job.id === job.id)?.at ?? 0) >
        START + world.scenario.faultPhaseLength + HOUR
    );
  // An earlier post is checked for as long as it is live.
  if (isIn(job, 'failed')) return dueAt(job) === earlierPostCheckAt(job) && isStillOnForum(world, account, job);
  if (!isIn(job, 'published') || awaitsCheck(world, job)) return false;
  const { followUps, publication, removal, missingSince, isKept } = job.status;
  if (outboxDueTimes(publication.outbox).length > 0) return false;
  const { story, notes = [] } = publication;
  const isStoryOpen =
    story?.state === 'pending' || (story && !story.mediaId && !notes.some((note) => note.code === 'storyUnconfirmed'));
  if (followUps.length > 0 || isStoryOpen || removal || missingSince !== undefined) return false;
  if (isKept || account.rules.every(({ onRemoved }) => onRemoved === 'ignore')) return true;
  return isStillOnForum(world, account, job);
}

/** When a poll would next have work to send. The ledger is used only to decide which minutes can be skipped. */
function nextDue(world: World, polledAt: number): number {
  const { accounts, recording, now } = world;
  const isQuiet = !world.isFaultPhase && world.pendingEvents === 0;
  let next = NEVER;
  for (const account of accounts) {
    const state = recording.accounts.get(account.id) ?? newAccountState(account.id);
    const holder = recording.jobs.get(state.slot?.job ?? '');
    if (holder && !isIn(holder, 'held', 'publishing')) next = Math.min(next, holder.leasedUntil ?? 0);
    if (state.ledgerRestore?.isHandled === false) next = 0;
    if (state.stop) next = Math.min(next, state.checkAt);
    if (now() < world.followers.activeUntil(world)) next = Math.min(next, state.commentScan?.dueAt ?? 0);
    next = Math.min(next, nextPickAt(world, account, polledAt));

    let opensAt: number | undefined;
    for (const job of recording.jobs.values()) {
      const due = job.accountId === account.id ? dueAt(job) : undefined;
      if (due === undefined || due >= next || (isQuiet && isRoutine(world, account, job))) continue;
      const timeSlotAt = timeSlotOpensAt(account, state, job, now());
      const isGated = isInPublishingQueue(job) || timeSlotAt !== undefined;
      if (isGated && opensAt === undefined) {
        const gate = closedGate(account, state, now());
        opensAt = state.slot ? NEVER : gate ? (gate.opensAt ?? NEVER) : 0;
      }
      next = Math.min(next, isGated ? Math.max(due, opensAt ?? 0, timeSlotAt ?? 0) : due);
    }
  }
  return next;
}

const hasUnsweptChange = ({ changedAt, recording }: World) =>
  changedAt > (recording.cursor?.sweeps.roundStartedAt ?? 0);

/** Whether the bridge still has something to do by the clock alone: a skipped post to look at, or its link page. */
function needsLatePoll({ recording, accounts, changedAt, now }: World, polledAt: number): boolean {
  const jobs = [...recording.jobs.values()];
  if (now() <= changedAt + LAST_LOOK && jobs.some((job) => isIn(job, 'skipped') && !job.status.final)) return true;
  const lastChange = Math.max(changedAt, ...jobs.map(({ history }) => history.at(-1)?.at ?? 0));
  return accounts.some(({ linkInBio }) => linkInBio) && polledAt < lastChange + LAST_LOOK;
}

/**
 * Starts the poller every minute, but skips the minutes in which it would find nothing. Stops when no work is left, or
 * at a limit.
 */
export function schedulePolls(world: World, workers: Workers, onIdle: () => void): void {
  const { clock, recording, now } = world;
  // A queued post may wait a week for its turn, follow a long pause, and be polled every minute while it is processed.
  const lastsWeeks = world.scenario.rareEvent === 'weeks';
  const maxPolls = (lastsWeeks ? 6000 : world.scenario.isTimed ? 2000 : 1000) + 50 * world.scenario.queueLength;
  const maxDuration = (20 + 15 * world.scenario.queueLength) * DAY + 2 * world.scenario.faultPhaseLength;
  const noticedQuestions = new Set<Post>();
  let polls = 0;
  let polledAt = 0;
  /** The number of job writes before the last poll. The run is finished when a poll adds none. */
  let writesBeforeLastPoll: number | undefined;

  const poll = () => {
    polls++;
    polledAt = now();
    workers.poll();
    clock.after(MINUTE, tick);
  };

  function tick(): void {
    if (polls > maxPolls || now() > START + maxDuration) return;
    if (now() < world.pollerDownUntil) {
      clock.after(Math.ceil((world.pollerDownUntil - now()) / MINUTE) * MINUTE, tick);
      return;
    }
    if (world.isFaultPhase) approveSomeReviews(world, workers);
    if (world.scenario.asksConsent) answerQuestions(world, noticedQuestions);
    void recordForecasts(world, workers);
    const due = nextDue(world, polledAt);
    const wakeAt = Math.min(due, ...[...world.resumeAt.values()].filter((at) => at > now()));
    const { cursor } = recording;
    const isNew = world.changedAt > (cursor?.feed.caughtUpAt ?? 0) && now() >= (cursor?.backoff?.until ?? 0);
    const isUnswept = hasUnsweptChange(world) && now() >= polledAt + SWEEP;
    const isClockWrong = now() < (world.clockJump?.to ?? 0);
    if (due <= now() || isNew || isUnswept || isClockWrong || recording.hasOpenCommands) poll();
    else if (lastsWeeks && world.isFaultPhase && !hasUnsweptChange(world))
      clock.after(
        Math.ceil((Math.min(wakeAt, clock.nextEventAt, now() + 6 * HOUR) + 1 - now()) / MINUTE) * MINUTE,
        tick,
      );
    else if (world.isFaultPhase || world.pendingEvents > 0 || !workers.isIdle || handlePendingDecisions(world, workers))
      clock.after(MINUTE, tick);
    else if (wakeAt < NEVER) clock.after(Math.ceil((wakeAt - now()) / MINUTE) * MINUTE, tick);
    else {
      const isRead =
        cursor && !cursor.backoff && cursor.sweeps.pendingKeys.length === 0 && cursor.sweeps.roundStartedAt >= polledAt;
      const isReplayed = cursor?.rangeScans.every(({ position, to }) => position >= to);
      const isUnchanged = writesBeforeLastPoll === recording.jobWrites.length && world.changedAt < polledAt;
      const isSettled = isRead && isReplayed && isUnchanged;
      if (isSettled && !needsLatePoll(world, polledAt)) onIdle();
      else {
        writesBeforeLastPoll = recording.jobWrites.length;
        clock.after(isSettled ? LAST_LOOK : SWEEP, poll);
      }
    }
  }
  poll();
}
