import * as z from 'zod';
import type { ItemKind } from './item-store.ts';

/** What holds for a forum member across jobs and accounts. */
const memberSchema = z.object({
  version: z.number(),
  userId: z.number(),
  /** The last request for consent. It is stored before it is sent. */
  lastQuestion: z.object({ id: z.string(), at: z.number() }).optional(),
  /** The member's last jobs, oldest first. */
  jobIds: z.array(z.string()).optional(),
  /** What the member last wrote to the bridge. It stops each post from before `at`, also one that has no job yet. */
  lastWords: z.object({ messageId: z.string(), text: z.string(), at: z.number() }).optional(),
  /** The posts to which the member said no, and the job in whose message they said it. */
  refusals: z.array(z.object({ postId: z.number(), jobId: z.string() })),
});

export type Member = z.infer<typeof memberSchema>;

export const MEMBER_ITEM: ItemKind<Member> = {
  prefix: 'member#',
  schema: memberSchema,
  idOf: ({ userId }) => String(userId),
};

/** Whether the member has said no to the post, for any account. */
export const hasRefused = (member: Member | undefined, postId: number): boolean =>
  member?.refusals.some((refusal) => refusal.postId === postId) ?? false;
