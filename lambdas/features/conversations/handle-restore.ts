import type { AccountState } from '../../domain/account/account-state.ts';
import { listIsCompleteAt, needsReviewAfterRestore, withForgottenPosts } from '../../domain/account/ledger-restore.ts';
import { BridgeError, toServiceError } from '../../domain/errors.ts';
import { isIn, jobId } from '../../domain/job/job.ts';
import { reviewFor } from '../../domain/job/review.ts';
import { createJob, makeReviewDue, reopen, startWaiting, turnOf } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { listPostsAtRestore } from '../publish/live-post-check.ts';
import type { LivePost } from '../publish/live-posts-item.ts';
import { notifyOfRestore } from './alerts.ts';

/** Gives a post that links to the forum a waiting job, whose attempt records the post as its own. */
async function startJobOfLivePost(deps: Deps, account: Account, { id, postId, at }: LivePost): Promise<void> {
  const { ledger, clock } = deps;
  if (postId === undefined) return;
  const [now, review] = [clock.now(), reviewFor({ code: 'ledgerRestored' })];
  const reason: Reason = { code: 'linkedFromInstagram' };
  const job = await ledger.newestJob(account.id, postId);
  // A job can claim its post, and then lose the write that records it to a person's no.
  const owner = (await ledger.claims.get(id))?.job;
  if (owner && (owner !== job?.id || job.previousPublications.some(({ mediaId }) => mediaId === id))) return;
  if (job && isIn(job, 'skipped', 'failed')) await ledger.jobs.trySave(reopen({ ...job, review }, reason, now));
  if (job) return;
  const selection = { id: jobId(account.id, postId), accountId: account.id, postId, title: '', username: '', review };
  const created = createJob(
    { ...selection, origin: 'person', source: { createdAt: at }, queuedAt: now },
    { notBefore: now, waitingFor: 'turn' },
    reason,
    now,
  );
  await ledger.jobs.trySave(created);
}

/** A job that needs a review is checked while the gates are closed. That check also finds a post that is live. */
async function makeJobsDue({ ledger, clock }: Deps, state: AccountState): Promise<void> {
  for (const listState of ['review', 'waiting'] as const) {
    for (const { id } of await ledger.listAll(statePartition(state.id, listState))) {
      const job = await ledger.jobs.get(id);
      if (!job || job.leasedUntil !== undefined || !needsReviewAfterRestore(job, state)) continue;
      const due = { ...job, review: reviewFor({ code: 'ledgerRestored' }) };
      if (isIn(due, 'review')) await ledger.jobs.trySave(makeReviewDue(due, clock.now()));
      if (isIn(due, 'waiting'))
        await ledger.jobs.trySave(startWaiting(due, turnOf(due, clock.now()), job.reason, clock.now()));
    }
  }
}

/** Until a job has recorded its live post, nothing keeps a moved copy of that post from going out. */
async function isAnyCheckLeft({ ledger }: Deps, state: AccountState, posts: LivePost[]): Promise<boolean> {
  for (const { postId } of posts) {
    const job = postId === undefined ? undefined : await ledger.newestJob(state.id, postId);
    if (job?.review.state !== 'needed') continue;
    if (isIn(job, 'waiting') && job.status.waitingFor !== 'consent') return true;
    if (isIn(job, 'review') && needsReviewAfterRestore(job, state)) return true;
  }
  return false;
}

/** Does what is left once the ledger is known to be behind. The account's gate is closed until then. */
export async function handleRestore(deps: Deps, account: Account): Promise<void> {
  const { ledger, clock } = deps;
  const state = await ledger.account(account.id);
  const { ledgerRestore } = state;
  if (!ledgerRestore || ledgerRestore.isHandled) return;
  if (!(await notifyOfRestore(deps, ledgerRestore.noticedAt))) return;
  if (clock.now() < listIsCompleteAt(ledgerRestore.noticedAt)) return;

  const listed = await listPostsAtRestore(deps, account, ledgerRestore.noticedAt).catch(toServiceError);
  // The poller sends this work again.
  if (listed instanceof BridgeError) return deps.telemetry.logError(listed);
  const forgotten = listed.filter(({ at }) => at > ledgerRestore.knownUntil);
  if (!ledgerRestore.areJobsDue) {
    for (const post of forgotten) await startJobOfLivePost(deps, account, post);
    await makeJobsDue(deps, state);
  }
  const isHandled = !(await isAnyCheckLeft(deps, state, forgotten));
  if (ledgerRestore.areJobsDue && !isHandled) return;
  await ledger.changeAccount(account.id, (current) =>
    current.ledgerRestore?.noticedAt === ledgerRestore.noticedAt && !current.ledgerRestore.isHandled
      ? {
          ...(isHandled ? withForgottenPosts(current, forgotten, clock.now()) : current),
          ledgerRestore: { ...ledgerRestore, areJobsDue: true, isHandled },
        }
      : current,
  );
}
