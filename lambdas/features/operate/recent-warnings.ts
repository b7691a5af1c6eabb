import { SHOW_WARNING_FOR } from '../../domain/account/warned-jobs.ts';
import { nameOfPost } from '../../domain/job/describe-state.ts';
import { describeWarning } from '../../domain/job/warning.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';

export const LEDGER_RESTORED =
  'The bridge’s records went back to an earlier state, as after a restore from a backup. Posts that are on Instagram are not published again. Every other post that was written until now needs an approval, because the bridge may have forgotten a no.';

/** For `status`: the warnings on which no person has acted, and a restore of the ledger. */
export async function describeRecentWarnings({ ledger, clock }: Deps, account: Account): Promise<string[]> {
  const { warnedJobs = [], ledgerRestore } = await ledger.account(account.id);
  const since = clock.now() - SHOW_WARNING_FOR;
  const jobs = await Promise.all(warnedJobs.filter(({ at }) => at > since).map(({ id }) => ledger.jobs.get(id)));
  const lines = jobs.flatMap((job) => {
    const warning = job?.warnings?.at(-1);
    if (!job || !warning || job.history.some(({ at, by }) => at > warning.at && by && by.name !== job.username))
      return [];
    const { text, quote, link } = describeWarning(job, warning);
    return [`${nameOfPost(job)} (${job.status.state}):`, text, quote && JSON.stringify(quote), link]
      .filter(Boolean)
      .join(' ');
  });
  return (ledgerRestore?.noticedAt ?? 0) > since ? [LEDGER_RESTORED, ...lines] : lines;
}
