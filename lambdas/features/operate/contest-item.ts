import * as z from 'zod';
import { reasonSchema } from '../../domain/language/reason.ts';
import { TABLE } from '../../domain/settings/constants.ts';
import { DAY, SECOND } from '../../domain/time.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';

/** Far longer than a mention stays pending. */
const KEEP_FOR = 30 * DAY;

const entrySchema = z.object({ postId: z.number(), number: z.number(), username: z.string(), likes: z.number() });

/** The progress of one command that asks for a topic's most-liked entries. */
const contestSchema = z.object({
  version: z.number(),
  id: z.string(),
  startedAt: z.number(),
  topicId: z.number(),
  firstPostId: z.number(),
  title: z.string(),
  /** How many winners the command asks for. */
  count: z.number(),
  /** The replies whose likes have yet to be read. */
  unreadIds: z.array(z.number()),
  /** How many entries were found, without those that the rules exclude. */
  entryCount: z.number(),
  /** Why the rules exclude the last entry that they exclude. */
  exclusionReason: reasonSchema.optional(),
  /** The same as an English sentence, which release 0.2 stored. */
  exclusion: z.string().optional(),
  /** The best entries that have no outcome yet, best first. Once every reply is read, their order never changes. */
  candidates: z.array(entrySchema),
  winners: z.array(entrySchema.extend({ jobId: z.string(), hadJob: z.boolean() })),
  refused: z.array(entrySchema.extend({ reason: z.string(), why: reasonSchema.optional() })),
});

export type Contest = z.infer<typeof contestSchema>;
export type ContestEntry = z.infer<typeof entrySchema>;

export const CONTEST_ITEM: ItemKind<Contest> = {
  prefix: 'contest#',
  schema: contestSchema,
  idOf: ({ id }) => id,
  indexKeys: ({ startedAt }) => ({ [TABLE.expires]: Math.ceil((startedAt + KEEP_FOR) / SECOND) }),
};
