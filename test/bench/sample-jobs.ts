import type { Job } from '../../lambdas/domain/job/job.ts';
import { createJob } from '../../lambdas/domain/job/transitions.ts';
import { DAY } from '../../lambdas/domain/time.ts';
import { JOB_ITEM } from '../../lambdas/services/ledger/item-kinds.ts';
import { serializeItem } from '../../lambdas/services/ledger/item-store.ts';
import { ACCOUNT } from './sandboxes.ts';

/** One job in twenty waits for a later day. The others take the fields of `finished`, which by default is skipped. */
export function sampleJobItem(
  postId: number,
  now: number,
  finished: Partial<Job> = { status: { state: 'skipped', final: true } },
) {
  const identity = { id: `${ACCOUNT}-${postId}`, accountId: ACCOUNT, postId };
  const waiting = createJob(
    {
      ...identity,
      title: 'A bowl',
      username: 'alice',
      origin: 'rule',
      review: { state: 'notNeeded' },
      queuedAt: now - postId,
    },
    { notBefore: now + DAY, waitingFor: 'delay' },
    { code: 'selected' },
    now - postId,
  );
  return serializeItem(JOB_ITEM, { ...waiting, ...(postId % 20 !== 0 && finished), ...identity, version: 1 });
}
