import { describeTokenProblem } from '../../../domain/account/token-expiry.ts';
import { nameOfPost } from '../../../domain/job/describe-state.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { timeZoneOf } from '../../../domain/settings/time-zone.ts';
import { MINUTE } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { readCursor } from '../../discover/cursor/cursor-item.ts';
import { type CheckResult, failed, ok, unchecked, warning } from './finding.ts';

/** Even an idle poller updates the cursor every five minutes. */
const MAX_IDLE_TIME = 15 * MINUTE;

export async function checkPoller({ ledger, clock, settings }: Deps, isRunning: boolean): Promise<CheckResult> {
  if (!isRunning) return unchecked('No `ig-bridge run` is using this ledger.');
  const cursor = await readCursor(ledger);
  if (!cursor)
    return warning('The poller has not run yet. If it does not start within a minute of deployment, read its logs.');
  const idleTime = clock.now() - Math.max(cursor.feed.probedAt, cursor.jobsCountedAt);
  const last = `The poller last ran ${idleTime < MINUTE ? 'within a minute' : `${Math.floor(idleTime / MINUTE)} min ago`}.`;
  if (idleTime > MAX_IDLE_TIME + (settings.forum.pollEvery ?? 0))
    return failed(`${last} Check its schedule and its logs.`);
  // A forum may respond to this machine and still block the Lambda function's IP address.
  if (cursor.backoff) return failed(`The poller cannot read the forum from where it runs. ${cursor.backoff.reason}`);
  const [problem] = Object.values(cursor.sweeps.problems);
  return problem ? warning(`${last} At its last sweep: ${problem}`) : ok(last);
}

export async function checkPublishing({ ledger, clock, settings }: Deps, account: Account): Promise<CheckResult> {
  const state = await ledger.account(account.id);
  const { stop, pausedAt, slot } = state;
  const tokenProblem = describeTokenProblem(state, clock.now(), timeZoneOf(settings, account));
  if (tokenProblem) return failed(tokenProblem);
  if (pausedAt !== undefined) return warning('The account is paused. Run `ig-bridge resume` to continue.');
  if (stop)
    return warning(`The account is stopped. ${stop.reason} Once that is fixed, publishing resumes automatically.`);
  const holder = slot && (await ledger.jobs.get(slot.job));
  return holder?.status.state === 'held'
    ? warning(`${nameOfPost(holder)} is held, and nothing goes out until you run \`ig-bridge resolve\`.`)
    : ok('The account is neither paused nor stopped.');
}
