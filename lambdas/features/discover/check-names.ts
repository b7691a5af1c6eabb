import { isIn } from '../../domain/job/job.ts';
import { makeReviewDue } from '../../domain/job/transitions.ts';
import type { KnownNamesState } from '../../domain/rules/known-names.ts';
import {
  describeUnknownExclusion,
  exclusionsOf,
  followedNamesOf,
  KnownNames,
  keyOfName,
  type RuleName,
  selectedCategoriesOf,
} from '../../domain/rules/known-names.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { BadResponseError } from '../../services/discourse/client.ts';
import { resolveName } from '../../services/discourse/resolve-names.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { isTimeFor } from './is-time-for.ts';
import type { PollRun } from './poll-run.ts';

/** The publisher checks the exclusions again before each post, so the poller can do so rarely. */
const CHECK_EVERY = 15 * MINUTE;
const CHECK_UNREADABLE_EVERY = 5 * MINUTE;
/** After this many requests, the other checks wait for a later run. The sweeps need the rest of the budget. */
const MAX_REQUESTS = 5;

async function check({ forum, deps }: PollRun, names: KnownNames, name: RuleName): Promise<void> {
  const isNew = names.get(name)?.checkedAt === undefined;
  const recordCheck = () => names.set({ ...name, ids: [], ...names.get(name), checkedAt: deps.clock.now() });
  // Following a known tag can take more requests than a run has. Such a check must not start again in every run.
  if (names.idsOf(name).length > 0) recordCheck();
  try {
    await resolveName(forum, names, name);
    if (isNew && names.idsOf(name).length === 0)
      deps.telemetry.log('warn', 'rules', { reason: describeUnknownExclusion(name) });
  } catch (error) {
    if (!(error instanceof BadResponseError)) throw error;
    deps.telemetry.log('warn', 'rules', { reason: error.message });
  }
  recordCheck();
}

/** Makes the jobs that wait for an exclusion due now. The publisher then applies the rules to them again. */
async function recheckJobsInReview({ ledger, clock }: Deps, accountId: string): Promise<void> {
  for (const { id } of await ledger.listAll(statePartition(accountId, 'review'))) {
    const job = await ledger.jobs.get(id);
    if (!job || !isIn(job, 'review') || job.review.state !== 'needed' || job.leasedUntil !== undefined) continue;
    if (!['exclusionUnreadable', 'exclusionRemoved'].includes(job.review.reason.code)) continue;
    if (job.status.dueAt > clock.now()) await ledger.jobs.trySave(makeReviewDue(job, clock.now()));
  }
}

/** Releases the jobs of the accounts whose exclusions can be read again, and forgets names that have left the rules. */
async function releaseAndForget(deps: Deps, stored: KnownNamesState, before: KnownNames): Promise<void> {
  const { ledger, settings } = deps;
  const isReadable = (names: KnownNames, accountId: string) =>
    settings.accounts.every((each) => each.id !== accountId || names.unreadableExclusions(each).length === 0);
  const released = stored.affectedAccountIds.filter((id) => isReadable(new KnownNames(stored.names), id));
  for (const id of released) await recheckJobsInReview(deps, id);

  // A publisher may be sending one more job to review just now. So the next run looks for such jobs once more.
  const finished = released.filter((id) => isReadable(before, id));
  const selected = new Set(selectedCategoriesOf(settings.accounts).map(keyOfName));
  const followed = new Set(followedNamesOf(settings.accounts).map(keyOfName));
  // A category that only selects is never checked. It is kept, because its new name may have yet to take over its start.
  const names = stored.names.filter(
    (name) =>
      followed.has(keyOfName(name)) || (name.kind === 'category' && !name.checkedAt) || selected.has(keyOfName(name)),
  );
  if (finished.length === 0 && names.length === stored.names.length) return;
  const affectedAccountIds = stored.affectedAccountIds.filter((id) => !finished.includes(id));
  await ledger.knownNames.trySave({ ...stored, names, affectedAccountIds });
}

/** Records which category each rule's name means, so that the rule goes on after a rename. */
async function recordCategoryIds({ forum, deps }: PollRun, names: KnownNames): Promise<void> {
  for (const name of selectedCategoriesOf(deps.settings.accounts)) {
    const id = (await forum.categories()).find(name.name)?.id;
    const ids = names.idsOf(name);
    if (id !== undefined && id !== ids.at(-1))
      names.set({ ...names.get(name), ...name, ids: [...ids.filter((other) => other !== id), id] });
  }
  await deps.ledger.knownNames.saveChanges(names, deps.settings.accounts);
}

/** Looks up the exclusions that are new, and then those that were checked longest ago. */
export async function checkNames(run: PollRun): Promise<void> {
  const { ledger, settings, clock } = run.deps;
  const names = await run.knownNames();
  const exclusions = exclusionsOf(settings.accounts);
  const before = new KnownNames(exclusions.flatMap((name) => names.get(name) ?? []));
  const checkedAt = (name: RuleName) => names.get(name)?.checkedAt ?? 0;
  const requestLimit = run.counts.requests + MAX_REQUESTS;
  try {
    for (const name of exclusions.toSorted((a, b) => checkedAt(a) - checkedAt(b))) {
      const known = names.get(name);
      if (known && run.counts.requests >= requestLimit) continue;
      const interval = known?.isUnreadable ? CHECK_UNREADABLE_EVERY : CHECK_EVERY;
      if (isTimeFor(checkedAt(name), interval, clock.now())) await check(run, names, name);
    }
  } finally {
    await ledger.knownNames.saveChanges(names, settings.accounts);
  }
  const stored = await ledger.knownNames.state();
  await releaseAndForget(run.deps, stored, before);
  await recordCategoryIds(run, new KnownNames(stored.names));
}
