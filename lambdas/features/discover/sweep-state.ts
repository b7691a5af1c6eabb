import * as z from 'zod';
import { SWEEP_STATE_UPGRADES } from '../../services/ledger/format/state-upgrades.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';

/** What the sweeps remember about one rule source of one account. */
const sweepStateSchema = z.object({
  version: z.number(),
  key: z.string(),
  /** The source's start time and, for a tag, the forum user who reads it. If either changes, the state starts again. */
  resetKey: z.string(),
  seenTopicIds: z.array(z.number()),
  /** Topics that were seen and then hidden or deleted. Their return does not count as a new tag. */
  hiddenTopicIds: z.array(z.number()),
  /** How many complete passes are still needed before a topic that is new in the list counts as newly tagged. */
  baselinePasses: z.number(),
  /** The newest post id when the last complete pass began. */
  head: z.number(),
  /** When the last complete pass began. */
  passedAt: z.number().optional(),
  /** The ids that the tag's name stood for in the last complete pass. */
  tagIds: z.array(z.number()).optional(),
  /** The muted categories that the last complete pass did not read. Default: all, as in release 0.1. */
  unlistedCategoryIds: z.array(z.number()).optional(),
  /** The pass in progress. A long list takes several sweeps. `oldTopicCount` counts the newly tagged old topics. */
  pass: z
    .object({
      page: z.number(),
      head: z.number(),
      listedTopicIds: z.array(z.number()),
      oldTopicCount: z.number(),
      startedAt: z.number().optional(),
      /** The path of the list that `page` belongs to. Default: the tag's own list. */
      list: z.string().optional(),
      finishedLists: z.array(z.string()).optional(),
      hasSeveralPages: z.boolean().optional(),
    })
    .optional(),
  /** Topics that a webhook has reported as newly tagged since the last complete pass. */
  webhookTopicIds: z.array(z.number()).optional(),
  /** Topics that were in a restricted category when they were last listed, such as shared drafts. */
  restrictedTopicIds: z.array(z.number()),
  /** Topics that had an excluded tag when last listed. The tag is stored, so editing the rule does not release them. */
  excludedTopics: z.array(z.object({ id: z.number(), tag: z.string() })).optional(),
  /**
   * Posts whose jobs were skipped recently. A post is looked at again when `wait` has passed since `at`. The skipped
   * jobs have been read up to the time `skippedReadTo`.
   */
  skippedPosts: z.array(
    z.object({
      topicId: z.number(),
      postId: z.number(),
      at: z.number(),
      wait: z.number().optional(),
      createdAt: z.number().optional(),
    }),
  ),
  skippedReadTo: z.number(),
  /** The categories of the account's rules with `allowPrivate`, and when each was added. */
  privateCategories: z.array(z.object({ name: z.string(), since: z.number() })).optional(),
  /** Where an interrupted sweep of a category goes on. `oldPages` counts the pages that earlier sweeps also covered. */
  resume: z.object({ page: z.number(), oldPages: z.number() }).optional(),
  /** The `lastPostAt` of the last restore of the forum that this state has been corrected for. */
  correctedForRestore: z.number().optional(),
});
export type SweepState = z.infer<typeof sweepStateSchema>;

export const BASELINE_PASSES = 2;

export const newSweepState = (key: string, resetKey: string, now: number): SweepState => ({
  version: 0,
  key,
  resetKey,
  seenTopicIds: [],
  hiddenTopicIds: [],
  baselinePasses: BASELINE_PASSES,
  head: 0,
  restrictedTopicIds: [],
  skippedPosts: [],
  skippedReadTo: now,
});

export const SWEEP_STATE_ITEM: ItemKind<SweepState> = {
  prefix: 'watch#',
  schema: sweepStateSchema,
  upgrades: SWEEP_STATE_UPGRADES,
  idOf: ({ key }) => key,
};
