import { isStillShown, SHOW_WARNING_FOR } from '../../domain/account/warned-jobs.ts';
import { nameOfPost } from '../../domain/job/describe-state.ts';
import { type Job, removalOf } from '../../domain/job/job.ts';
import { describeWarning, findOpenWarning, hasOpenChange } from '../../domain/job/warning.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';

export const LEDGER_RESTORED =
  'The bridge’s records went back to an earlier state, as after a restore from a backup. Posts that are on Instagram are not published again. Every other post that was written until now needs an approval, because the bridge may have forgotten a no.';

/** The jobs with a recent warning on which no person has acted, oldest first. */
async function listWarnedJobs({ ledger, clock }: Deps, accountId: string): Promise<Job[]> {
  const { warnedJobs = [] } = await ledger.account(accountId);
  const shown = warnedJobs.filter((each) => isStillShown(each, clock.now()));
  const jobs = await Promise.all(shown.map(({ id }) => ledger.jobs.get(id)));
  return jobs.flatMap((job) => (job && findOpenWarning(job) ? job : []));
}

/** The live posts that have changed on the forum, and wait for a person. One that should be off Instagram is listed as that. */
export const listChangedJobs = async (deps: Deps, accountId: string): Promise<Job[]> =>
  (await listWarnedJobs(deps, accountId)).filter((job) => hasOpenChange(job) && !removalOf(job));

/** For `status`: the warnings on which no person has acted, and a restore of the ledger. */
export async function describeRecentWarnings(deps: Deps, account: Account, describesChanges = true): Promise<string[]> {
  const { ledgerRestore } = await deps.ledger.account(account.id);
  const since = deps.clock.now() - SHOW_WARNING_FOR;
  const lines = (await listWarnedJobs(deps, account.id)).flatMap((job) => {
    const warning = findOpenWarning(job);
    if (!warning || (hasOpenChange(job) && !describesChanges)) return [];
    const fix = hasOpenChange(job) && `To leave it as it is, run \`ig-bridge resolve ${job.id} --published\`.`;
    const { text, quote, link } = describeWarning(job, warning);
    return [`${nameOfPost(job)} (${job.status.state}):`, text, quote && JSON.stringify(quote), link, fix]
      .filter(Boolean)
      .join(' ');
  });
  return (ledgerRestore?.noticedAt ?? 0) > since ? [LEDGER_RESTORED, ...lines] : lines;
}
