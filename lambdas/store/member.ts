import * as z from 'zod';
import type { ItemKind } from './item-store.ts';

/** What holds for a forum member across jobs and accounts. */
const memberSchema = z.object({
  version: z.number(),
  userId: z.number(),
  /** The last request for consent. It is stored before it is sent. */
  lastQuestion: z.object({ id: z.string(), at: z.number() }).optional(),
  /** The posts to which the member said no, and the job in whose message they said it. */
  refusals: z.array(z.object({ postId: z.number(), jobId: z.string() })),
});

export type Member = z.infer<typeof memberSchema>;

export const MEMBER_ITEM: ItemKind<Member> = {
  prefix: 'member#',
  schema: memberSchema,
  idOf: ({ userId }) => String(userId),
};
