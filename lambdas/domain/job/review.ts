import * as z from 'zod';
import { ruleNameSchema } from '../rules/known-names.ts';
import { describeLikes } from '../rules/likes.ts';
import { actorSchema } from './actor.ts';

const reviewReason = z.discriminatedUnion('code', [
  z.object({
    code: z.enum([
      'approvalRule',
      'stale',
      'changedAfterApproval',
      'drawingChanged',
      'changedAfterChoice',
      'changedAfterEdit',
      'editedAfterApproval',
      'approvalCancelled',
      'mentioned',
      'taggedAgain',
      'sameIdAndPictures',
      'authorWrote',
      'ledgerRestored',
      'eventOver',
      'timeRemoved',
      'timePassed',
    ]),
  }),
  z.object({ code: z.enum(['manyTagged', 'exclusionRemoved']), tag: z.string() }),
  ruleNameSchema.extend({ code: z.literal('exclusionUnreadable') }),
  z.object({ code: z.enum(['moderatorWrote', 'replyChanged']), name: z.string() }),
  z.object({ code: z.literal('possibleCopy'), postId: z.number() }),
  z.object({ code: z.literal('contest'), place: z.number(), likes: z.number() }),
  /** Format 1 stored a sentence for which there is no code. */
  z.object({ code: z.literal('other'), text: z.string() }),
]);

/** Whether a person must see the job before it is published. */
export const reviewSchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('notNeeded') }),
  z.object({ state: z.literal('needed'), reason: reviewReason }),
  z.object({
    state: z.literal('approved'),
    /** The words and the files that the person was shown. */
    contentKey: z.string(),
    /** How the slides were drawn. Release 0.1 did not store this, nor the actor. */
    drawingHash: z.string().optional(),
    by: actorSchema.optional(),
    /** The person was told that the post's event is over. */
    isAfterEvent: z.boolean().optional(),
  }),
]);

export type Review = z.infer<typeof reviewSchema>;
export type ReviewReason = z.infer<typeof reviewReason>;

/** These follow today's settings and today's forum. Any other reason stays until a person decides. */
const TEMPORARY_REASONS: ReviewReason['code'][] = ['approvalRule', 'exclusionUnreadable'];

export const lastingReason = (review: Review): ReviewReason | undefined =>
  review.state === 'needed' && !TEMPORARY_REASONS.includes(review.reason.code) ? review.reason : undefined;

export const reviewFor = (reason: ReviewReason | undefined): Review =>
  reason ? { state: 'needed', reason } : { state: 'notNeeded' };

/** Drops the need for a review, and keeps an approval. */
export const withoutNeededReview = (review: Review): Review =>
  review.state === 'needed' ? { state: 'notNeeded' } : review;

export function describeReviewReason(reason: ReviewReason): string {
  switch (reason.code) {
    case 'approvalRule':
      return 'Its rule asks for a person’s approval.';
    case 'stale':
      return 'It has waited longer than maxWait, and may be stale.';
    case 'changedAfterApproval':
      return 'The post was changed after it was approved.';
    case 'drawingChanged':
      return 'The pictures would now look different from those that were approved, because the fit, colours, logo or fonts have changed.';
    case 'changedAfterChoice':
      return 'The post was changed after it was chosen for Instagram.';
    case 'changedAfterEdit':
      return 'The forum post was changed after it was edited for Instagram. The edits are kept.';
    case 'editedAfterApproval':
      return 'It was edited after it was approved.';
    case 'approvalCancelled':
      return 'Its earlier approval no longer counts.';
    case 'mentioned':
      return 'A moderator suggested it for Instagram.';
    case 'taggedAgain':
      return 'The post was rejected, and has been tagged again since.';
    case 'sameIdAndPictures':
      return 'It may be on Instagram already. A post with the same id and the same pictures went out with an earlier date.';
    case 'authorWrote':
      return 'Its author wrote to the bridge, and may not want it to go out like this.';
    case 'moderatorWrote':
      return `${reason.name} wrote something about it that the bridge does not understand, which may be an objection.`;
    case 'replyChanged':
      return `A reply by ${reason.name} about it was edited or deleted.`;
    case 'ledgerRestored':
      return 'The bridge’s records went back to an earlier state. Since then, this post may have been rejected, taken down or published with another caption. Look at Instagram before you approve it.';
    case 'eventOver':
      return 'Its event is over.';
    case 'timeRemoved':
      return 'Its chosen time was removed, so it would go out sooner than planned.';
    case 'timePassed':
      return 'Its chosen time has passed, and was removed.';
    case 'manyTagged':
      return `Many old topics got the tag "${reason.tag}" at once.`;
    case 'exclusionRemoved':
      return `The excluded tag "${reason.tag}" is gone from the forum, or from several topics at once.`;
    case 'exclusionUnreadable':
      return `The excluded ${reason.kind} "${reason.name}" can no longer be read, so the bridge cannot tell whether the post is excluded.`;
    case 'possibleCopy':
      return `It may be a moderator’s copy of post ${reason.postId}, which has the same author and date.`;
    case 'contest':
      return `It is number ${reason.place} among its topic’s most-liked entries, with ${describeLikes(reason.likes)}.`;
    case 'other':
      return reason.text;
  }
}
