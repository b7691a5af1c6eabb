import * as z from 'zod';
import { SWEEP_STATE_UPGRADES } from '../../services/ledger/format/state-upgrades.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';

/** What kept a listed topic out. Only a change of these facts on the forum counts, and no edit of the rules. */
const blockedTopicSchema = z.object({
  id: z.number(),
  /** An excluded tag. */
  tag: z.string().optional(),
  /** A category that is excluded, or that no rule with the list's tag covers. */
  categoryId: z.number().optional(),
  isRestricted: z.boolean().optional(),
  /** The topic got a reply while it was not in the list. */
  hasLeft: z.boolean().optional(),
  /** Set if the topic got the list's tag while it was kept out: when the list was last read without it. */
  untaggedAt: z.number().optional(),
});

export type BlockedTopic = z.infer<typeof blockedTopicSchema>;

/** What the sweeps remember about one rule source of one account. */
const sweepStateSchema = z.object({
  version: z.number(),
  key: z.string(),
  /** The source's start time and, for a tag, the forum user who reads it. If either changes, the state starts again. */
  resetKey: z.string(),
  seenTopicIds: z.array(z.number()),
  /** Topics that were seen and then hidden or deleted. Their return does not count as a new tag. */
  hiddenTopicIds: z.array(z.number()),
  /** When the newest topic that any list has shown was created. */
  newestTopicAt: z.number().optional(),
  /** How many complete passes are still needed before a topic that is new in the list counts as newly tagged. */
  baselinePasses: z.number(),
  /** The newest post id when the last complete pass began. */
  head: z.number(),
  /** When the last pass began that was complete, and left no topic to a full backlog. */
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
      /** The pass ends at the first topic that is older. Default: it reads the whole list. */
      since: z.number().optional(),
      /** The path of the list that `page` belongs to. Default: the tag's own list. */
      list: z.string().optional(),
      finishedLists: z.array(z.string()).optional(),
      hasSeveralPages: z.boolean().optional(),
    })
    .optional(),
  /** Topics that a webhook has reported as newly tagged since the last complete pass. */
  webhookTopicIds: z.array(z.number()).optional(),
  blockedTopics: z.array(blockedTopicSchema),
  /** When the last pass began that went back as far as a topic can be selected. */
  fullPassAt: z.number().optional(),
  /** A topic that got the tag from this time on was chosen, also if the baseline lists it. */
  baselineSince: z.number().optional(),
  /** The topics of the baseline whose history has yet to be read, and how many such topics were newly tagged. */
  unverified: z.object({ topicIds: z.array(z.number()), taggedCount: z.number() }).optional(),
  /** The `lastPostAt` of the last restore of the forum that this state has been corrected for. */
  correctedForRestore: z.number().optional(),
});
export type SweepState = z.infer<typeof sweepStateSchema>;

export const BASELINE_PASSES = 2;

export const newSweepState = (key: string, resetKey: string, baselineSince: number): SweepState => ({
  version: 0,
  key,
  resetKey,
  seenTopicIds: [],
  hiddenTopicIds: [],
  baselinePasses: BASELINE_PASSES,
  baselineSince,
  head: 0,
  blockedTopics: [],
});

export const SWEEP_STATE_ITEM: ItemKind<SweepState> = {
  prefix: 'watch#',
  schema: sweepStateSchema,
  upgrades: SWEEP_STATE_UPGRADES,
  idOf: ({ key }) => key,
};

export type Pass = NonNullable<SweepState['pass']>;
