import { InvalidStateError } from '../../domain/errors.ts';
import type { Actor } from '../../domain/job/actor.ts';
import { attributeTo } from '../../domain/job/change-status.ts';
import { nameOfPost, requireState } from '../../domain/job/describe-state.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { reviewFor } from '../../domain/job/review.ts';
import { createJob, skipPermanently, turnOf } from '../../domain/job/transitions.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { saveJob } from '../queue/save-job.ts';
import { KNOWN_ACCOUNTS_ITEM } from './known-accounts.ts';

/** A job belongs to an account id. When that id leaves the settings, its unpublished jobs are stranded. */

const MOVABLE_STATES = ['waiting', 'review', 'failed'] as const;

export const isStranded = ({ settings }: Deps, job: Job): boolean =>
  isIn(job, ...MOVABLE_STATES) && !settings.accounts.some(({ id }) => id === job.accountId);

/** Gives the post a job on another account, in the same place in the queue. Returns that job. */
export async function moveJob(deps: Deps, job: Job, account: Account, actor?: Actor): Promise<Job> {
  requireState(job, 'moved', ...MOVABLE_STATES);
  if (job.previousPublications.length > 0)
    throw new InvalidStateError(`${nameOfPost(job)} has been published on its old account. Use publish.`);
  const now = deps.clock.now();
  const { postId, topicId, title, username, origin, source, queuedAt, edits, likes, keepsExclusions } = job;
  const id = account.id + job.id.slice(job.accountId.length);
  // An approval is for one account.
  const review = job.review.state === 'approved' ? reviewFor({ code: 'approvalCancelled' }) : job.review;
  const wait = isIn(job, 'waiting') && job.status.waitingFor === 'delay' ? job.status : turnOf(job, now);
  const selection = {
    id,
    accountId: account.id,
    postId,
    topicId,
    title,
    username,
    origin,
    source,
    review,
    queuedAt,
    edits,
    likes,
    keepsExclusions,
  };
  const created = createJob(selection, wait, { code: 'movedFrom', accountId: job.accountId }, now);
  // Only a person's request starts `maxWait` again.
  const moved = actor ? attributeTo(actor, created, now) : { ...created, selectedAt: job.selectedAt };

  // The new job is written first, so that a crash between the two writes loses nothing.
  const saved = (await deps.ledger.jobs.get(id)) ?? (await saveJob(deps, moved));
  await saveJob(deps, skipPermanently(job, { code: 'movedTo', account: account.name }, now));
  return saved;
}

/** The account ids that have left the settings, each with its last name. */
async function formerAccounts({ ledger, settings }: Deps): Promise<[id: string, name: string][]> {
  const known = await ledger.store(KNOWN_ACCOUNTS_ITEM).get('');
  return Object.entries(known?.names ?? {}).filter(([id]) => !settings.accounts.some((account) => account.id === id));
}

/** Records the account's id. If the id replaces a wrong one, which never published anything, the jobs move to it. */
export async function registerAccount(deps: Deps, account: Account): Promise<void> {
  const { ledger } = deps;
  await ledger
    .store(KNOWN_ACCOUNTS_ITEM)
    .change((await ledger.store(KNOWN_ACCOUNTS_ITEM).get('')) ?? { version: 0, names: {} }, (known) =>
      known.names[account.id] === account.name
        ? known
        : { ...known, names: { ...known.names, [account.id]: account.name } },
    );
  for (const [id, name] of await formerAccounts(deps)) {
    const { lastPublishedAt, pausedAt, slot } = await ledger.account(id);
    if (name !== account.name || lastPublishedAt !== undefined || pausedAt !== undefined || slot) continue;
    for (const state of MOVABLE_STATES) {
      for (const entry of await ledger.listAll(statePartition(id, state))) {
        const job = await ledger.jobs.get(entry.id);
        if (job && isStranded(deps, job)) await moveJob(deps, job, account);
      }
    }
  }
}

/** For `status`: a line for each former account id that still has unfinished jobs. */
export async function describeStrandedJobs(deps: Deps): Promise<string[]> {
  const lines: string[] = [];
  for (const [id, name] of await formerAccounts(deps)) {
    const count = async (states: readonly Job['status']['state'][]) =>
      (await Promise.all(states.map((state) => deps.ledger.count(statePartition(id, state))))).reduce((a, b) => a + b);
    const [movable, unconfirmed] = [await count(MOVABLE_STATES), await count(['publishing', 'held'])];
    const start = `The account id ${id} ("${name}") is no longer in the settings, and has`;
    if (movable > 0)
      lines.push(
        `${start} ${movable} unpublished job(s). Move them with \`ig-bridge retry --stranded\`, or reject them.`,
      );
    if (unconfirmed > 0)
      lines.push(`${start} a post that may be live. Put the id back in the settings until that job has ended.`);
  }
  return lines;
}
