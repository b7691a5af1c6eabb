import { NotAccessible } from '../../services/discourse/client.ts';
import { headOf, idShortlyBefore, ignoreBadResponse, reachesBack } from '../../services/discourse/feed.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import { showsRestore } from './cursor/known-posts.ts';
import type { CursorParts } from './cursor/parts.ts';
import type { PollRun } from './poll-run.ts';

type RestoreParts = Pick<CursorParts, 'feed' | 'sweeps' | 'missingReplies'>;

/** The highest topic id that is certainly in the backup. */
async function findLastTopicId({ forum }: PollRun, rows: FeedRow[], lastPostAt: number): Promise<number> {
  const list = await forum.topics('/latest', 0).catch(ignoreBadResponse);
  const topics = !list || list instanceof NotAccessible ? [] : list.topics;
  const ofPosts = rows.flatMap(({ post }) => (post ? { id: post.topicId, createdAt: post.createdAt } : []));
  return Math.max(0, ...[...topics, ...ofPosts].filter(({ createdAt }) => createdAt <= lastPostAt).map(({ id }) => id));
}

/** Moves the cursor back if the forum has been restored from a backup. This costs no request in a quiet minute. */
export async function detectRestore(run: PollRun, parts: RestoreParts, newestPage: FeedRow[]): Promise<void> {
  const { forum, deps } = run;
  const { feed } = parts;
  const { knownPosts, lastPostAt, scannedTo } = feed;
  const [highestKnownId] = knownPosts[0] ?? [];
  if (highestKnownId === undefined || newestPage.length === 0) return;
  // New posts may have overtaken the old head since the last run.
  const rows = reachesBack(newestPage, highestKnownId)
    ? newestPage
    : await forum.feed(highestKnownId + 1).catch(ignoreBadResponse);
  if (!rows || !showsRestore(knownPosts, rows, feed.latestDateSeen)) return;

  const lastPostId = await idShortlyBefore(forum, lastPostAt + 1, Math.min(feed.head, headOf(newestPage)));
  const lastTopicId = await findLastTopicId(run, rows, lastPostAt);
  feed.recordRestore({ noticedAt: deps.clock.now(), lastPostAt, scannedTo, lastPostId, lastTopicId });
  parts.sweeps.recordRestore();
  parts.missingReplies.remove({ from: feed.position + 1, to: Number.POSITIVE_INFINITY });
  deps.telemetry.log('warn', 'restore', {
    reason: `The forum uses post ids again, as after a restore from a backup. Reading it again from post ${feed.position + 1}.`,
  });
}
