import * as z from 'zod';
import { actorSchema } from './actor.ts';

/** The comments and replies that the account writes under a live post. Each is recorded first, and then sent once. */

const deliverySchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('pending'), dueAt: z.number() }),
  /** Written before the call, which is never made after the deadline. At `dueAt` the bridge looks for the comment. */
  z.object({ state: z.literal('sent'), deadline: z.number(), dueAt: z.number() }),
  z.object({ state: z.literal('live'), commentId: z.string() }),
  /** The bridge has given up. After `unconfirmed`, the comment may be live. */
  z.object({ state: z.enum(['refused', 'unconfirmed']) }),
]);

export const outboxEntrySchema = z.object({
  /** A publication takes each key once. */
  key: z.string(),
  text: z.string(),
  /** For a reply: the follower's comment, the top-level comment under which Instagram puts the reply, and their post. */
  replyTo: z.object({ id: z.string(), topId: z.string(), mediaId: z.string().optional() }).optional(),
  by: actorSchema.optional(),
  at: z.number(),
  /** Counts the calls that got no clear response. */
  unclearCalls: z.number().optional(),
  delivery: deliverySchema,
});

export type OutboxEntry = z.infer<typeof outboxEntrySchema>;
export type Delivery = OutboxEntry['delivery'];
export type NewComment = Pick<OutboxEntry, 'key' | 'text' | 'replyTo' | 'by'>;

export const FIRST_COMMENT_KEY = 'firstComment';

/** When the outbox next has work. */
export const outboxDueTimes = (outbox: OutboxEntry[] = []): number[] =>
  outbox.flatMap(({ delivery }) => ('dueAt' in delivery ? delivery.dueAt : []));
