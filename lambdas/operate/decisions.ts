import type { Bridge } from '../bridge/bridge.ts';
import { dispatchPublishing } from '../bridge/dispatch.ts';
import { record, recordAndSend, settleAccount } from '../bridge/record.ts';
import { isIn, type Job, type JobIn, type State } from '../job/job.ts';
import { NotNow, standing } from '../job/not-now.ts';
import * as transitions from '../job/transitions.ts';
import type { Account } from '../settings/schema.ts';
import { SettingsError } from '../settings/settings-error.ts';

/** A person's decisions about a job. Each is one conditional write, so it applies to the job as they saw it or not at all. */

function requireState<S extends State>(job: Job, verb: string, ...states: S[]): asserts job is JobIn<S> {
  if (!isIn(job, ...states)) throw new NotNow(`It cannot be ${verb}. ${standing(job)}`);
}

/** `contentKey` is that of the content which the person was shown. */
export function approve(bridge: Bridge, job: Job, contentKey: string): Promise<Job> {
  requireState(job, 'approved', 'review');
  if (job.content?.key !== contentKey) throw new NotNow('The post has changed since it was shown. Look at it again.');
  return recordAndSend(bridge, transitions.approve(job, contentKey, bridge.clock.now()));
}

export async function reject(bridge: Bridge, job: Job): Promise<Job> {
  requireState(job, 'rejected', 'waiting', 'review', 'failed');
  return record(bridge, transitions.dismiss(job, 'Rejected by a person.', bridge.clock.now()));
}

/** The rules and the privacy check apply as ever. */
export async function retry(bridge: Bridge, job: Job): Promise<Job> {
  requireState(job, 'retried', 'failed', 'skipped', 'waiting');
  const now = bridge.clock.now();
  return recordAndSend(bridge, transitions.reopen(job, now, 'A person asked for another try.', now));
}

export async function resolvePublished(bridge: Bridge, job: Job, permalink: string | undefined): Promise<Job> {
  if (isIn(job, 'published') && job.status.removal) {
    return record(
      bridge,
      transitions.tend(transitions.stayUp(job, 'A person decided that it stays up.', bridge.clock.now()), {
        isKept: true,
      }),
    );
  }
  requireState(job, 'resolved', 'held');
  if (permalink && !/^https?:$/.test(URL.parse(permalink)?.protocol ?? '')) {
    throw new SettingsError('The link must be the post’s address, such as https://www.instagram.com/p/ABC123/.');
  }
  const reason = 'A person found it on Instagram.';
  const live = transitions.goLive(job, job.status.intent, { permalink }, reason, bridge.clock.now());
  return release(bridge, live);
}

export async function resolveNotPublished(bridge: Bridge, job: Job): Promise<Job> {
  if (isIn(job, 'published') && job.status.removal) {
    return record(bridge, transitions.remove(job, 'A person found it off Instagram.', bridge.clock.now()));
  }
  requireState(job, 'resolved', 'held');
  const unsent = transitions.withdraw(job, 'A person found that it did not go out.', bridge.clock.now());
  return release(bridge, { ...unsent, attempts: 0 });
}

async function release(bridge: Bridge, job: Job): Promise<Job> {
  const stored = await recordAndSend(bridge, job);
  await settleAccount(bridge, stored);
  return stored;
}

export async function pause({ ledger, clock }: Bridge, account: Account): Promise<void> {
  await ledger.changeAccount(account.id, (state) => (state.pausedAt ? state : { ...state, pausedAt: clock.now() }));
}

/** Also ends a stop at once, for when its cause has been mended. */
export async function resume(bridge: Bridge, account: Account): Promise<void> {
  const resumed = await bridge.ledger.changeAccount(account.id, (state) => ({
    ...state,
    pausedAt: undefined,
    stop: undefined,
    stumbled: [],
    checkAt: state.stop ? 0 : state.checkAt,
  }));
  await dispatchPublishing(bridge, account, resumed);
}
