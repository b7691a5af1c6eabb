import * as z from 'zod';

/** The comments and insights of a published post. */

export const commentSchema = z.object({
  id: z.string(),
  username: z.string(),
  text: z.string(),
  at: z.number(),
  /** For a reply: the top-level comment. */
  parentId: z.string().optional(),
  isHidden: z.boolean().optional(),
  /** A job numbers its comments from 1. Releases before 0.3 stored no number. */
  number: z.number().optional(),
  /** The moderators have yet to be shown this comment. */
  isUntold: z.boolean().optional(),
});

export const INSIGHTS = ['views', 'reach', 'likes', 'comments', 'saves', 'shares'] as const;

/** A figure that Instagram does not have yet is missing, not zero. */
export const insightsSchema = z.partialRecord(z.enum(INSIGHTS), z.number());

export type Comment = z.infer<typeof commentSchema>;
export type Insights = z.infer<typeof insightsSchema>;

const COMMENTS_KEPT = 25;
const LONGEST_COMMENT = 300;

/** The newest comments, each once, newest first. If two added comments have the same time, the later one in the list is newer. */
export function mergeComments(known: Comment[] | undefined, added: Comment[]): Comment[] {
  const shortened = added.map((comment) => ({
    ...comment,
    text: [...comment.text].slice(0, LONGEST_COMMENT).join(''),
  }));
  const byId = new Map([...shortened.toReversed(), ...(known ?? [])].map((comment) => [comment.id, comment]));
  return [...byId.values()].sort((a, b) => b.at - a.at).slice(0, COMMENTS_KEPT);
}
