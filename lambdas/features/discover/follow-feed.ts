import { BridgeError } from '../../domain/errors.ts';
import { belongsTo, ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { BadResponseError } from '../../services/discourse/client.ts';
import { between, headOf, idShortlyBefore, ignoreBadResponse, reachesBack } from '../../services/discourse/feed.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import { findBlock } from './blocked-topics.ts';
import { findNewlyDated } from './cursor/known-posts.ts';
import type { CursorParts } from './cursor/parts.ts';
import { detectRestore } from './detect-restore.ts';
import { enqueueNewPost } from './enqueue-new-post.ts';
import type { PollRun } from './poll-run.ts';
import { readSinglePost } from './read-single-post.ts';
import { type WalkOptions, walkFeed } from './walk-feed.ts';

type FeedParts = Omit<CursorParts, 'dailyBudget'>;

/** Without the newest page, the search for new posts ends after this many ids that show nothing. */
const LOOK_AHEAD = 10;

/**
 * Evaluates every new post up to the forum's newest. The feed's position moves only as far as the safe head,
 * so that a later run still finds a post that is committed late.
 * If the newest page keeps failing while the rest of the forum works, this returns the page's error.
 */
export async function followFeed(
  run: PollRun,
  parts: FeedParts,
  { startedAt, hasFailedBefore }: { startedAt: number; hasFailedBefore: boolean },
): Promise<BadResponseError | undefined> {
  const { forum, deps } = run;
  const { feed } = parts;
  let page: FeedRow[];
  try {
    page = await forum.feed();
  } catch (error) {
    if (!(error instanceof BadResponseError && hasFailedBefore && feed.hasStarted)) throw error;
    if (await lookAhead(run, parts).then(() => true, ignoreBadResponse)) return error;
    throw error;
  }
  await recordProbe(run, parts, page, startedAt);
  const safeHead = feed.safeHead(startedAt);
  const walkOptions: WalkOptions = { knownPosts: feed.knownPosts, skips: (id) => feed.hasEvaluated(id) };
  const evaluateNewestPage = () => evaluateRows(run, parts, between(page, feed.position));
  const advanceTo = (position: number) => {
    parts.missingReplies.add(feed.gapsUpTo(position), deps.clock.now());
    feed.advanceTo(position);
  };

  if (!reachesBack(page, feed.scannedTo)) {
    // An older page that fails slows the cursor down, but must not delay the newest posts.
    const options = { ...walkOptions, onBadPage: evaluateNewestPage };
    for await (const { rows, upTo } of walkFeed(run, feed.scannedTo, feed.head, options)) {
      await evaluateRows(run, parts, rows);
      feed.recordScannedTo(upTo);
    }
  }
  await evaluateNewestPage();
  feed.recordCaughtUp(deps.clock.now());

  if (!reachesBack(page, feed.position)) {
    for await (const { rows, upTo } of walkFeed(run, feed.position, safeHead, walkOptions)) {
      await evaluateRows(run, parts, rows);
      advanceTo(upTo);
    }
  }
  advanceTo(safeHead);
  return undefined;
}

/** Finds new posts by trying the next ids. The position stays, so the feed later finds any post that this misses. */
async function lookAhead(run: PollRun, parts: FeedParts): Promise<void> {
  const { feed } = parts;
  for (let id = feed.scannedTo + 1; id <= feed.head + LOOK_AHEAD; id++) {
    const rows = feed.hasEvaluated(id) ? [] : await readSinglePost(run, id, feed.knownPosts);
    await evaluateRows(run, parts, rows);
    feed.recordHead(headOf(rows), run.deps.clock.now());
    if (id <= feed.head) feed.recordScannedTo(id);
  }
}

async function recordProbe(run: PollRun, parts: FeedParts, page: FeedRow[], startedAt: number): Promise<void> {
  const { forum, deps } = run;
  const { feed, ruleStarts } = parts;
  const head = headOf(page);
  if (feed.forumUrl !== forum.url && head < feed.position) {
    const fix = 'A different forum needs its own ledger: use another `name`, or another data folder.';
    throw new BridgeError(
      'transient',
      `The ledger belongs to ${feed.forumUrl}, which has more posts than ${forum.url}. ${fix}`,
    );
  }
  feed.setForumUrl(forum.url);
  await detectRestore(run, parts, page);
  await evaluateNewlyDated(run, parts, page);

  if (!feed.hasStarted) {
    // Earlier runs may have failed to read the forum. Posts written since the first of those runs still count as new.
    const since = ruleStarts.earliest(startedAt);
    feed.startAfter(since < startedAt ? await idShortlyBefore(forum, since, head) : head);
  }
  feed.recordProbe(page, startedAt, deps.clock.now());
  ruleStarts.recordHead(feed.head, startedAt);
}

/** A new post can have an id that the cursor has passed, before anything proves that the forum was restored. */
async function evaluateNewlyDated(run: PollRun, parts: FeedParts, page: FeedRow[]): Promise<void> {
  const { feed } = parts;
  if (feed.knownPosts.length === 0) return;
  for (const row of findNewlyDated(feed.knownPosts, page, feed.latestDateSeen))
    if (feed.hasEvaluated(row.id) && !row.post?.ineligibleReason) await evaluateRow(run, parts, row);
}

async function evaluateRows(run: PollRun, parts: FeedParts, rows: FeedRow[]): Promise<void> {
  const { feed } = parts;
  for (const row of rows) {
    // Old versions of Discourse list hidden posts too. Such a post counts as a gap, because it may come back.
    if (feed.hasEvaluated(row.id) || row.post?.ineligibleReason) continue;
    if (!feed.wasEvaluatedBeforeRestore(row)) await evaluateRow(run, parts, row);
    run.counts.evaluated++;
    feed.recordEvaluated(row.id);
  }
}

async function evaluateRow(run: PollRun, parts: FeedParts, row: FeedRow): Promise<void> {
  const { sweeps, rangeScans } = parts;
  for (const account of run.deps.settings.accounts) {
    // The overflow scan evaluates the post once there is room. Doing so now would read its topic in vain.
    if (rangeScans.hasOverflow(account.id) && !(await run.hasBacklogSpace(account.id, 'rule'))) {
      rangeScans.recordOverflow(account.id, row.id);
      continue;
    }
    const { result, tags } = await enqueueNewPost(run, parts, account, row);
    if (result === 'backlogFull') rangeScans.recordOverflow(account.id, row.id);
    else await recordEvaluatedTopic(run, sweeps, account, { ...row, tags });
  }
}

/** Tells the sweeps to skip this topic. That saves requests, and an edited rule does not select the topic later. */
async function recordEvaluatedTopic(
  run: PollRun,
  sweeps: FeedParts['sweeps'],
  account: Account,
  { post, categoryId, tags }: FeedRow,
): Promise<void> {
  if (post?.number !== 1) return;
  const forumCategories = await run.forum.categories(categoryId);
  const names = await run.knownNames();
  for (const source of ruleSourcesOf([account])) {
    // A sweep must see what keeps a topic out, to notice when that ends.
    const isBlocked = findBlock(source, { categoryId, tags: tags ?? [] }, forumCategories, names) !== undefined;
    if (belongsTo(source, { categoryId, tags }, forumCategories) && !isBlocked)
      sweeps.recordEvaluatedTopic(source.key, post.topicId);
  }
}
