import { endedWithoutAnswer } from '../../domain/job/consent.ts';
import { nameOfPost } from '../../domain/job/describe-state.ts';
import type { Job } from '../../domain/job/job.ts';
import { isIn } from '../../domain/job/job.ts';
import { describeReason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY, MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { maintenanceQueue, statePartition } from '../../services/ledger/index-keys.ts';

const SHOWN_FOR = 7 * DAY;
const MAX_JOBS_TO_READ = 100;
const MAX_JOBS_TO_NAME = 5;

/** For `status`: the posts whose replies cannot be read, or whose authors gave no answer in the last week. */
export async function describeUnansweredJobs({ ledger, clock, settings }: Deps, account: Account): Promise<string[]> {
  if (!settings.moderators && !account.rules.some((rule) => rule.askConsent)) return [];
  const [skipped, timed] = await Promise.all([
    ledger.list(
      { ...statePartition(account.id, 'skipped'), from: clock.now() - SHOWN_FOR },
      { limit: MAX_JOBS_TO_READ, descending: true },
    ),
    ledger.list(maintenanceQueue(account.id), { limit: MAX_JOBS_TO_READ }),
  ]);
  const read = await Promise.all(
    [...new Set([...skipped, ...timed].map(({ id }) => id))].map((id) => ledger.jobs.get(id)),
  );
  const jobs = read.filter((job) => job !== undefined);
  const ended = jobs.filter(endedWithoutAnswer);
  const isUnheard = ({ status, history }: Job) =>
    status.state === 'waiting' &&
    status.waitingFor === 'listening' &&
    (history.at(-1)?.at ?? 0) < clock.now() - 2 * MINUTE;
  const failing = jobs.find(
    (job) => isUnheard(job) || (isIn(job, 'waiting') && job.consent?.failingSince !== undefined),
  );
  const more = ended.length - MAX_JOBS_TO_NAME;
  return [
    ...(failing ? [`${nameOfPost(failing)} is held up. ${describeReason(failing.reason)}`] : []),
    ...ended
      .slice(0, MAX_JOBS_TO_NAME)
      .map(
        (job) =>
          `${nameOfPost(job)} was skipped. ${describeReason(job.reason)} To ask again: ig-bridge retry ${job.id}`,
      ),
    ...(more > 0 ? [`${more} more of "${account.name}" got no answer. See: ig-bridge jobs --state skipped`] : []),
  ];
}
