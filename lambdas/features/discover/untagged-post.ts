import * as z from 'zod';
import { TABLE } from '../../domain/settings/constants.ts';
import { DAY, SECOND } from '../../domain/time.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';

const KEEP_FOR = 30 * DAY;

/** A first post as it was before its topic had a rule's tag. It shows an edit where the forum's revisions cannot. */
const untaggedPostSchema = z.object({
  version: z.number(),
  postId: z.number(),
  fingerprint: z.string(),
  at: z.number(),
});

export type UntaggedPost = z.infer<typeof untaggedPostSchema>;

export const UNTAGGED_POST_ITEM: ItemKind<UntaggedPost> = {
  prefix: 'untagged#',
  schema: untaggedPostSchema,
  idOf: ({ postId }) => String(postId),
  indexKeys: ({ at }) => ({ [TABLE.expires]: Math.ceil((at + KEEP_FOR) / SECOND) }),
};
