import * as z from 'zod';
import { type AccountState, accountStateSchema } from '../../domain/account/account-state.ts';
import { type Job, jobSchema } from '../../domain/job/job.ts';
import { type CopyGroup, copyGroupSchema } from '../../domain/rules/moved-copies.ts';
import { JOB_UPGRADES } from './format/job-upgrades.ts';
import { ACCOUNT_UPGRADES } from './format/state-upgrades.ts';
import { indexKeys } from './index-keys.ts';
import type { ItemKind } from './item-store.ts';

/** A key's prefix never changes, because that would need a scan of the table. */

export const JOB_ITEM: ItemKind<Job> = {
  prefix: 'job#',
  schema: jobSchema,
  idOf: ({ id }) => id,
  upgrades: JOB_UPGRADES,
  indexKeys,
};

export const ACCOUNT_ITEM: ItemKind<AccountState> = {
  prefix: 'account#',
  schema: accountStateSchema,
  idOf: ({ id }) => id,
  upgrades: ACCOUNT_UPGRADES,
};

export const COPY_GROUP_ITEM: ItemKind<CopyGroup> = {
  prefix: 'origin#',
  schema: copyGroupSchema,
  idOf: ({ key }) => key,
};

const mediaClaimSchema = z.object({ version: z.number(), mediaId: z.string(), job: z.string() });
/** Says which job an Instagram post belongs to. */
export type MediaClaim = z.infer<typeof mediaClaimSchema>;
export const MEDIA_CLAIM_ITEM: ItemKind<MediaClaim> = {
  prefix: 'media#',
  schema: mediaClaimSchema,
  idOf: ({ mediaId }) => mediaId,
};

const topicPostsSchema = z.object({ version: z.number(), id: z.number(), postIds: z.array(z.number()) });
/** Lists the posts of one topic that have been published. */
export type TopicPosts = z.infer<typeof topicPostsSchema>;
export const TOPIC_POSTS_ITEM: ItemKind<TopicPosts> = {
  prefix: 'topic#',
  schema: topicPostsSchema,
  idOf: ({ id }) => String(id),
};
