import * as z from 'zod';
import type { Post } from '../forum.ts';
import type { Reason } from '../language/reason.ts';
import type { Account, Rule } from '../settings/schema.ts';
import { DAY } from '../time.ts';

/** A post's likes when it was selected. The job keeps them, so that later likes change neither its rule nor its caption. */
export const likeCountSchema = z.object({
  count: z.number(),
  at: z.number(),
  /** The id of the schedule for which the post was picked as the most-liked. */
  pickedFor: z.number().optional(),
});

export type LikeCount = z.infer<typeof likeCountSchema>;

export const describeLikes = (likes: number): string => (likes === 1 ? '1 like' : `${likes} likes`);

/** How long before a time slot its post is picked. A moderator or an author needs a day to answer. */
export const pickLead = ({ delay, approval, needsConsent, askConsent }: Rule): number =>
  approval || needsConsent || askConsent ? Math.max(delay, DAY) : delay;

/** A pick stays valid when an edit of its rule gives the schedule another id. */
function isPickOf({ rules }: Account, rule: Rule, pickedFor: number | undefined): boolean {
  if (pickedFor === undefined) return false;
  return (rules.find(({ schedule }) => schedule?.id === pickedFor) ?? rule) === rule;
}

/** Why a rule's `likes` do not select the post, or undefined if they do. */
export function findLikesMiss(account: Account, rule: Rule, post: Post, likes: LikeCount): Reason | undefined {
  if (!rule.likes) return undefined;
  const { min = 0, top, within } = rule.likes;
  if (likes.at - post.createdAt > within) return { code: 'tooOldForLikes' };
  if (likes.count < min) return { code: 'tooFewLikes', likes: likes.count, min };
  return top && !isPickOf(account, rule, likes.pickedFor) ? { code: 'notPicked' } : undefined;
}
