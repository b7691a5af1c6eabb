import type { AccountState } from '../../domain/account/account-state.ts';
import type { Comment } from '../../domain/job/engagement.ts';
import { type CommentSource, recordComments } from '../../domain/job/follower-comments.ts';
import { isIn, type Job, listAllPublications } from '../../domain/job/job.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { type CommentList, listComments, type ReadsOn } from '../../services/instagram/comments.ts';
import type { PublishedJob, PublishedJobContext } from './published-job-context.ts';

/** Brings followers' comments into a job: from Instagram's list, and from Meta's webhook. */

const MAX_PAGES = 4;
/** When `comments` is turned on, comments of this age still count as new. */
const NEW_AT_START = 10 * MINUTE;

export const findTellsFrom = ({ comments }: Account, { commentScan }: AccountState, now: number): number | undefined =>
  comments ? (commentScan?.tellsFrom ?? now - NEW_AT_START) : undefined;

/** The job whose live Instagram post this is. After `publish again`, a job can have several. */
export async function findJobOfMedia({ ledger }: Deps, mediaId: string): Promise<Job | undefined> {
  const claim = await ledger.claims.get(mediaId);
  const job = claim && (await ledger.jobs.get(claim.job));
  return job && listAllPublications(job).some((each) => each.mediaId === mediaId && !each.goneAt) ? job : undefined;
}

export interface CommentReading {
  list: CommentList;
  /** Applies the reading to the job. */
  record(job: PublishedJob): PublishedJob;
}

/**
 * Lists a post's comments. An app in development mode gets an empty list, so an empty list changes nothing unless
 * `isEmpty` confirms it. `readsOn` can ask for more pages than the job needs.
 */
export async function readComments(
  { deps, account, instagram, now }: PublishedJobContext,
  state: AccountState,
  mediaId: string,
  { isEmpty, readsOn }: { isEmpty(): Promise<boolean | undefined>; readsOn?: ReadsOn },
): Promise<CommentReading> {
  const list = await listComments(instagram, mediaId, (...read) => read[0] < MAX_PAGES || readsOn?.(...read) === true);
  const isListed = list.comments.length > 0;
  const isTrusted = isListed || (await isEmpty());
  if (isTrusted === false || (isListed && state.commentsHiddenAt !== undefined))
    await deps.ledger.changeAccount(account.id, (each) => ({ ...each, commentsHiddenAt: isListed ? undefined : now }));
  const comments = list.comments
    .filter(({ isOwn }) => !isOwn)
    .map(({ id, username, text, at, parentId, isHidden }) => ({
      id,
      username,
      text,
      at,
      parentId,
      isHidden: isHidden || undefined,
    }));
  const source: CommentSource = { mediaId, now, listedAt: now, tellsFrom: findTellsFrom(account, state, now) };
  return { list, record: (job) => (isTrusted ? recordComments(job, comments, source) : job) };
}

/** Changes a job, unless it has meanwhile left this Instagram post. */
export const changeLiveJob = ({ ledger }: Deps, known: PublishedJob, change: (job: PublishedJob) => PublishedJob) =>
  ledger.jobs.change(known, (job) =>
    isIn(job, 'published') && job.status.publication.mediaId === known.status.publication.mediaId ? change(job) : job,
  );

/** Stores comments from Meta's webhook. Comments on posts that the bridge did not publish are dropped. */
export async function storeComments(deps: Deps, mediaId: string, comments: Comment[]): Promise<void> {
  const job = await findJobOfMedia(deps, mediaId);
  const account = deps.settings.accounts.find(({ id }) => id === job?.accountId);
  if (!job || !isIn(job, 'published') || !account) return;
  const now = deps.clock.now();
  const tellsFrom = account.comments ? findTellsFrom(account, await deps.ledger.account(account.id), now) : undefined;
  await changeLiveJob(deps, job, (current) => recordComments(current, comments, { mediaId, now, tellsFrom }));
}
