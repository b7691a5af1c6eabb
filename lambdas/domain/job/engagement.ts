import * as z from 'zod';

/** The comments and insights of a published post. */

export const commentSchema = z.object({
  id: z.string(),
  username: z.string(),
  text: z.string(),
  at: z.number(),
  /** The Instagram post. Releases before 0.3 kept only the comments of the job's newest post, without its id. */
  mediaId: z.string().optional(),
  /** For a reply: the top-level comment. */
  parentId: z.string().optional(),
  isHidden: z.boolean().optional(),
  /** A job numbers its comments from 1. Releases before 0.3 stored no number. */
  number: z.number().optional(),
  /** The moderators have yet to be shown this comment. */
  isUntold: z.boolean().optional(),
});

/** What a job remembers beside the comments that it keeps. */
export const commentLogSchema = z.object({
  lastNumber: z.number(),
  /** Comments up to this time have made room for newer ones, so they are not new when they are listed again. */
  droppedUntil: z.number().optional(),
  /** Some of those were dropped before the moderators saw them. */
  hasUnshown: z.boolean().optional(),
  /** When the thread last got a message with comments. */
  toldAt: z.number().optional(),
});

export const INSIGHTS = ['views', 'reach', 'likes', 'comments', 'saves', 'shares'] as const;

/** A figure that Instagram does not have yet is missing, not zero. */
export const insightsSchema = z.partialRecord(z.enum(INSIGHTS), z.number());

export type Comment = z.infer<typeof commentSchema>;
export type Insights = z.infer<typeof insightsSchema>;

export const COMMENTS_KEPT = 50;
export const LONGEST_COMMENT = 300;

export const shortenComment = (comment: Comment): Comment => ({
  ...comment,
  text: [...comment.text].slice(0, LONGEST_COMMENT).join(''),
});
