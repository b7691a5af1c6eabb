import * as z from 'zod';
import type { AccountState } from '../../domain/account/account-state.ts';
import { isCommentScanDue } from '../../domain/account/periodic-tasks.ts';
import { toServiceError } from '../../domain/errors.ts';
import { isIn } from '../../domain/job/job.ts';
import { CONSISTENCY_WINDOW } from '../../domain/job/publish-transitions.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY, HOUR, MINUTE } from '../../domain/time.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import { listCommentCounts } from '../../services/instagram/comments.ts';
import { GraphError, isForbidden, isTurnedAway } from '../../services/instagram/errors.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';
import { PublishedJobContext } from './published-job-context.ts';
import { changeLiveJob, findJobOfMedia, findTellsFrom, readComments } from './read-comments.ts';
import { LinkSender } from './send-links.ts';
import { withPermission } from './with-permission.ts';

/** Lists the account's newest posts with their counts of comments, and reads the comments where a count has changed. */

const SCAN_EVERY = 5 * MINUTE;
const NEWEST_POSTS = 25;
/** A scan begins no further post after this many pages of comments, or after this time. */
const MAX_PAGES = 30;
const MAX_DURATION = 2 * MINUTE;
/** A deleted comment and a new one leave the count as it was. */
const READ_ANYWAY_AFTER = DAY;
/** The bridge may take this long to learn the id of its own post. */
const CLAIMED_WITHIN = 2 * DAY;

const scannedPostSchema = z.object({
  count: z.number(),
  changedAt: z.number(),
  readAt: z.number(),
  /** The list lagged behind the count, or links are left to send. */
  hasWork: z.boolean().optional(),
  /** The comments before this time have had their links. */
  linkedUntil: z.number().optional(),
});
const scanSchema = z.object({
  version: z.number(),
  accountId: z.string(),
  posts: z.record(z.string(), scannedPostSchema),
});

type ScannedPost = z.infer<typeof scannedPostSchema>;

/** Losing this item only causes each post to be read again. */
export const SCAN_ITEM: ItemKind<z.infer<typeof scanSchema>> = {
  prefix: 'comments#',
  schema: scanSchema,
  idOf: ({ accountId }) => accountId,
};

const needsReading = (known: ScannedPost | undefined, count: number, now: number): boolean =>
  count !== (known?.count ?? 0) ||
  known?.hasWork === true ||
  (count > 0 && now >= (known?.readAt ?? 0) + READ_ANYWAY_AFTER);

/** Returns the account's state if this worker may scan. Scans are never closer than `SCAN_EVERY`, which limits the links. */
async function claimScan({ ledger, clock }: Deps, account: Account): Promise<AccountState | undefined> {
  const [state, now] = [await ledger.account(account.id), clock.now()];
  if (!isCommentScanDue(account, state, now)) return undefined;
  const commentScan = { dueAt: now + SCAN_EVERY, tellsFrom: findTellsFrom(account, state, now) };
  return ledger.accounts.trySave({ ...state, commentScan });
}

async function scanPost(
  context: PublishedJobContext,
  state: AccountState,
  links: LinkSender,
  mediaId: string,
  post: ScannedPost,
): Promise<{ post: ScannedPost; calls: number } | undefined> {
  const { deps, job, now } = context;
  const mayLag = now < post.changedAt + CONSISTENCY_WINDOW;
  const reading = await withPermission(deps, state, { part: 'comments', retryAfter: HOUR }, () =>
    readComments(context, state, mediaId, {
      isEmpty: async () => post.count === 0 || (mayLag ? undefined : false),
      readsOn: links.readsOn(job, post.linkedUntil),
    }),
  );
  if (!reading) return undefined;
  const { comments, completeFrom, calls } = reading.list;
  const { comments: kept = [] } = await changeLiveJob(deps, job, reading.record);
  const { linkedUntil, isFinished } = await links.send(job, mediaId, comments, post.linkedUntil);
  const agrees = completeFrom === 0 ? comments.length === post.count : post.readAt >= post.changedAt;
  const isListed = (id: string) => comments.some((each) => each.id === id);
  const isSettled = agrees && kept.every((each) => each.mediaId !== mediaId || isListed(each.id));
  return { post: { ...post, readAt: now, linkedUntil, hasWork: !isFinished || (mayLag && !isSettled) }, calls };
}

async function scan(deps: Deps, account: Account, state: AccountState): Promise<void> {
  const { ledger, clock, telemetry } = deps;
  const startedAt = clock.now();
  const listed = await listCommentCounts(createInstagramClient(deps, account), NEWEST_POSTS);
  const store = ledger.store(SCAN_ITEM);
  const stored = (await store.get(account.id)) ?? { version: 0, accountId: account.id, posts: {} };
  const posts = Object.fromEntries(
    Object.entries(stored.posts).filter(([id]) => listed.some(({ mediaId }) => mediaId === id)),
  );
  // The post that has waited longest comes first, so that a flood under one post cannot keep the others unread.
  const due = listed
    .filter(({ mediaId, count }) => needsReading(posts[mediaId], count, startedAt))
    .sort((a, b) => (posts[a.mediaId]?.readAt ?? 0) - (posts[b.mediaId]?.readAt ?? 0));
  const links = new LinkSender(deps, account, state, startedAt + MAX_DURATION);
  let pages = 0;
  for (const { mediaId, at, count } of due) {
    const now = clock.now();
    if (pages >= MAX_PAGES || now > startedAt + MAX_DURATION) break;
    const known = posts[mediaId];
    const post = { readAt: 0, ...known, count, changedAt: known?.count === count ? known.changedAt : now };
    const job = await findJobOfMedia(deps, mediaId);
    if (!job) {
      if (now > at + CLAIMED_WITHIN) posts[mediaId] = { ...post, readAt: now, hasWork: false };
      continue;
    }
    // A job that is to be published again takes in its comments once that is settled.
    if (!isIn(job, 'published')) continue;
    const context = new PublishedJobContext(deps, account, job);
    const result = await scanPost(context, state, links, mediaId, post).catch(toServiceError);
    if (!result) break;
    if (!(result instanceof Error)) {
      posts[mediaId] = result.post;
      pages += result.calls;
      continue;
    }
    telemetry.log('warn', 'task', { task: 'comments', job: job.id, error: result.message });
    posts[mediaId] = { ...post, readAt: now, hasWork: true };
    pages++;
    if (result instanceof GraphError && (isTurnedAway(result.info) || isForbidden(result.info))) break;
  }
  if (JSON.stringify(posts) !== JSON.stringify(stored.posts)) await store.trySave({ ...stored, posts });
}

/** A failed scan is only logged, because the next one does the same work. */
export async function scanComments(deps: Deps, account: Account): Promise<void> {
  const state = await claimScan(deps, account);
  if (!state || state.lastPublishedAt === undefined || state.stop?.badToken) return;
  const error = await scan(deps, account, state).catch(toServiceError);
  if (!error) return;
  deps.telemetry.log('warn', 'task', { task: 'comments', error: error.message });
  const dueAt = deps.clock.now() + (error.detail.retryAfter ?? 0);
  await deps.ledger.changeAccount(account.id, (each) =>
    each.commentScan && each.commentScan.dueAt < dueAt
      ? { ...each, commentScan: { ...each.commentScan, dueAt } }
      : each,
  );
}
