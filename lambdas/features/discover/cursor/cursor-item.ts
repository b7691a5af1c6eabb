import * as z from 'zod';
import { ruleStartSchema } from '../../../domain/rules/rule-sources.ts';
import { CURSOR_UPGRADES } from '../../../services/ledger/format/state-upgrades.ts';
import type { ItemKind } from '../../../services/ledger/item-store.ts';
import type { Ledger } from '../../../services/ledger/ledger.ts';

/** A post's id, date and category, a hash of its author and topic, and a hash of its content. A tuple is small to store. */
const knownPostSchema = z.tuple([z.number(), z.number(), z.number(), z.string(), z.string()]);

/** The last time that the forum went back to a backup, and began to use ids again. */
const restoreSchema = z.object({
  noticedAt: z.number(),
  /** The date of the newest post before the restore. A post with a later date is new, whatever its id. */
  lastPostAt: z.number(),
  /** How far the feed had been read before the restore. */
  scannedTo: z.number(),
  /** Ids up to these two are in the backup. A higher id may now belong to another post or topic. */
  lastPostId: z.number(),
  lastTopicId: z.number(),
});

/** How far the poller has read the forum's feed of posts. */
const feedSchema = z.object({
  /** The forum that the ids belong to. */
  forumUrl: z.string(),
  /** Ids up to here are finished. They were read a second time, in case a post was committed late. */
  position: z.number(),
  /** Ids up to here have been read at least once. */
  scannedTo: z.number(),
  /** The highest post id that the forum has ever shown. */
  head: z.number(),
  /** The heads above `position`, oldest first, with the time when each was first seen. */
  recentHeads: z.array(z.object({ at: z.number(), head: z.number() })),
  /** Posts above `position` that the rules have already evaluated. */
  evaluatedPostIds: z.array(z.number()),
  /** When the newest page of the feed was last read. 0 means never. */
  probedAt: z.number(),
  /** When `scannedTo` last reached `head`. 0 means never. */
  caughtUpAt: z.number(),
  /** The posts with the highest ids that the feed has shown, highest first. They reveal a restore. */
  knownPosts: z.array(knownPostSchema).optional(),
  /** The latest date of a post in the feed, when the feed last reached `head`. */
  lastPostAt: z.number().optional(),
  /** The same for any page, even one that ended below `head`. A draft that was seen once is then not new again. */
  latestDateSeen: z.number().optional(),
  restore: restoreSchema.optional(),
});

/** The schedule of the sweeps. A round sweeps every rule source once. All keys are those of rule sources. */
const sweepScheduleSchema = z.object({
  roundStartedAt: z.number(),
  /** The sources that the current round has not swept yet. */
  pendingKeys: z.array(z.string()),
  /** The topics that the feed has evaluated since the source's last sweep. */
  evaluatedTopics: z.record(z.string(), z.array(z.number())),
  /** What went wrong in the source's last sweep, such as a category that the forum does not have. */
  problems: z.record(z.string(), z.string()),
  /** The start of the last round in which the source's list was read. */
  lastSweptAt: z.record(z.string(), z.number()).optional(),
});

/** The start of one source of a rule that goes by likes. `kind` and `min` tell such rules apart. */
const likesStartSchema = ruleStartSchema.extend({ key: z.string(), kind: z.string(), min: z.number() });

/** The first and last id of a gap, how often it has been read again, and when it is read next. */
const gapSchema = z.tuple([z.number(), z.number(), z.number(), z.number()]);

/** The ids that the feed did not show. */
const missingRepliesSchema = z.object({ gaps: z.array(gapSchema) });

/** A scan of older post ids for one account. */
const rangeScanSchema = z.object({
  /** An `overflow` scan covers the new posts that were left out while the account's backlog was full. */
  kind: z.enum(['backfill', 'overflow']),
  accountId: z.string(),
  from: z.number(),
  /** Ids up to here are done. */
  position: z.number(),
  to: z.number(),
  /** A backfill selects only posts that were written at or after this time. */
  since: z.number(),
  /** How many jobs the scan has queued. */
  queued: z.number(),
});

const dailyBudgetSchema = z.object({
  /** With a user API key: how many requests sweeps and range scans had left, and when. */
  leftover: z.object({ requests: z.number(), at: z.number() }).optional(),
});

const backoffSchema = z.object({ until: z.number(), failures: z.number(), reason: z.string() });

/**
 * Everything that the poller remembers between runs. Each part has one owner in discover/cursor/.
 * The parts share one item, so that a quiet minute costs one read and one write.
 */
const cursorSchema = z.object({
  version: z.number(),
  feed: feedSchema,
  ruleStarts: z.record(z.string(), ruleStartSchema),
  likesStarts: z.array(likesStartSchema).optional(),
  /** Present only while a rule selects replies. */
  missingReplies: missingRepliesSchema.optional(),
  sweeps: sweepScheduleSchema,
  rangeScans: z.array(rangeScanSchema),
  dailyBudget: dailyBudgetSchema,
  /** Present while the forum cannot be read. */
  backoff: backoffSchema.optional(),
  /** When the jobs were last counted for the metrics. */
  jobsCountedAt: z.number(),
  /** After an upgrade: the jobs that were skipped from this time on have yet to be indexed. */
  unindexedSkipsFrom: z.number().optional(),
  /** Since when the setting `moderators` has been on. Commands from before that time are never obeyed. */
  moderatedSince: z.number().optional(),
});

export type KnownPost = z.infer<typeof knownPostSchema>;
export type Restore = z.infer<typeof restoreSchema>;
export type LikesStart = z.infer<typeof likesStartSchema>;
export type Gap = z.infer<typeof gapSchema>;
export type FeedState = z.infer<typeof feedSchema>;
export type SweepScheduleState = z.infer<typeof sweepScheduleSchema>;
export type RangeScan = z.infer<typeof rangeScanSchema>;
export type DailyBudgetState = z.infer<typeof dailyBudgetSchema>;
export type Backoff = z.infer<typeof backoffSchema>;
export type Cursor = z.infer<typeof cursorSchema>;

export const newCursor = (forumUrl: string): Cursor => ({
  version: 0,
  feed: {
    forumUrl,
    position: 0,
    scannedTo: 0,
    head: 0,
    recentHeads: [],
    evaluatedPostIds: [],
    probedAt: 0,
    caughtUpAt: 0,
  },
  ruleStarts: {},
  sweeps: { roundStartedAt: 0, pendingKeys: [], evaluatedTopics: {}, problems: {} },
  rangeScans: [],
  dailyBudget: {},
  jobsCountedAt: 0,
});

export const CURSOR_ITEM: ItemKind<Cursor> = {
  prefix: 'cursor',
  schema: cursorSchema,
  upgrades: CURSOR_UPGRADES,
  idOf: () => '',
};

export const readCursor = (ledger: Ledger): Promise<Cursor | undefined> => ledger.store(CURSOR_ITEM).get('');
