import * as z from 'zod';
import { commentSchema } from '../domain/job/engagement.ts';

/**
 * Most messages only point to work. A `comments` message carries readers' comments, which polling also finds. So losing
 * or repeating a message causes a delay and no other harm.
 */
export const messageSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('job'), accountId: z.string(), id: z.string() }),
  z.object({
    kind: z.enum(['account', 'commentScan', 'linkPage', 'oldPosts', 'report', 'restore']),
    accountId: z.string(),
  }),
  // An approved job that waits is to be compared with its approval.
  z.object({ kind: z.literal('approval'), accountId: z.string(), id: z.string() }),
  z.object({ kind: z.literal('trial'), accountId: z.string(), id: z.string() }),
  // A job's thread has a new reply, or the bot has new mentions.
  z.object({ kind: z.literal('thread'), accountId: z.string(), id: z.string(), withAuthor: z.boolean().optional() }),
  z.object({ kind: z.literal('mentions') }),
  // From the webhooks.
  z.object({ kind: z.enum(['post', 'topic']), id: z.number() }),
  z.object({ kind: z.literal('comments'), mediaId: z.string(), comments: z.array(commentSchema) }),
]);

export type Message = z.infer<typeof messageSchema>;

/** Release 0.2 named these kinds in `task`. The dead-letter queue keeps a message for 14 days. */
const withTask = z.looseObject({ task: z.enum(['linkPage', 'report']) });

export function parseMessage(json: unknown): Message {
  const old = withTask.safeParse(json).data;
  return messageSchema.parse(old ? { ...old, kind: old.task } : json);
}

export interface Queue {
  /** A repeated `deduplicationId` is dropped for five minutes. Messages in one group are processed one at a time. */
  send(message: Message, group: string, deduplicationId: string): Promise<void>;
}

/** Processing a job always raises its version, so the version makes each dispatch's deduplication id unique. */
export const enqueueJob = (queue: Queue, accountId: string, { id, version }: { id: string; version: number }) =>
  queue.send({ kind: 'job', accountId, id }, accountId, `${id}.${version}`);
