import type { Bridge } from '../bridge/bridge.ts';
import { record } from '../bridge/record.ts';
import { clamp, MINUTE, SECOND } from '../job/clock.ts';
import type { Job, JobIn } from '../job/job.ts';
import { askAgain, goLive, hold, SETTLE, tryAgain } from '../job/transitions.ts';
import { verdict } from '../job/verdict.ts';
import type { Account } from '../settings/schema.ts';
import { hearWitnesses } from '../watch/witnesses.ts';
import { retryDelay } from './setbacks.ts';

const RESOLVE = 'Look at the account, then resolve the job as published or not.';

/** Finds out what became of a leased job's intent. Nothing here can publish. */
export async function settleDoubt(bridge: Bridge, account: Account, job: JobIn<'publishing'>): Promise<Job> {
  const { ledger, clock, telemetry } = bridge;
  const { intent } = job.status;
  const { testimony } = await hearWitnesses(bridge, account, job, intent);
  const found = verdict(intent, testimony);
  const now = clock.now();
  // What Instagram answered at the time, if it was heard.
  const answer = job.lastAnswer ? ` ${job.lastAnswer}` : '';

  switch (found.is) {
    case 'published': {
      const mediaId = found.mediaId && (await ledger.claim(found.mediaId, job.id)) ? found.mediaId : undefined;
      const live = await record(
        bridge,
        goLive(job, intent, { mediaId }, 'Published, though Instagram did not say so at first.', now),
      );
      telemetry.metric('TimeToPublish', (now - job.selectedAt) / SECOND);
      return live;
    }
    case 'not published': {
      const reason = `It did not go out.${answer}`;
      if (account.onDoubt === 'hold')
        return record(bridge, hold(job, `By all signs it did not go out.${answer} ${RESOLVE}`, now));
      return record(bridge, tryAgain(job, now + retryDelay(job.attempts - 1, clock.random()), reason, now));
    }
    case 'for a person':
      return record(bridge, hold(job, `The post may or may not be live. ${found.why} ${RESOLVE}`, now));
    case 'open': {
      const settledAt = intent.deadline + SETTLE;
      const next = now + clamp(now - intent.at, 5 * SECOND, 5 * MINUTE);
      const dueAt = testimony.askedAt < settledAt ? Math.min(next, settledAt + 2 * SECOND) : next;
      return record(bridge, askAgain(job, dueAt, `Finding out whether it went live. ${found.why}${answer}`, now));
    }
  }
}
