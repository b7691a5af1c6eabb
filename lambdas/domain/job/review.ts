import * as z from 'zod';
import { reasonSchema } from '../language/reason.ts';
import { ruleNameSchema } from '../rules/known-names.ts';
import { DAY } from '../time.ts';
import { actorSchema } from './actor.ts';

const reviewReason = z.discriminatedUnion('code', [
  z.object({
    code: z.enum([
      'approvalRule',
      'stale',
      'late',
      'changedAfterChoice',
      'changedAfterEdit',
      'editedAfterApproval',
      'approvalCancelled',
      'mentioned',
      'askedAgain',
      'taggedAgain',
      'sameIdAndPictures',
      'authorWrote',
      'ledgerRestored',
      'eventOver',
      'timeRemoved',
      'timePassed',
    ]),
  }),
  /** `details` say who changed what. */
  z.object({
    code: z.enum(['changedAfterApproval', 'drawingChanged']),
    details: z.array(reasonSchema).exactOptional(),
  }),
  z.object({ code: z.enum(['manyTagged', 'exclusionRemoved']), tag: z.string() }),
  ruleNameSchema.extend({ code: z.literal('exclusionUnreadable') }),
  z.object({ code: z.enum(['moderatorWrote', 'replyChanged', 'voteChanged']), name: z.string() }),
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

/** A post that can go out only after this time may be out of date, so it needs a review. */
export const LATE_AFTER = 7 * DAY;

/** These follow today's settings and today's forum. Any other reason stays until a person decides. */
const TEMPORARY_REASONS: ReviewReason['code'][] = ['approvalRule', 'exclusionUnreadable'];

export const lastingReason = (review: Review): ReviewReason | undefined =>
  review.state === 'needed' && !TEMPORARY_REASONS.includes(review.reason.code) ? review.reason : undefined;

export const reviewFor = (reason: ReviewReason | undefined): Review =>
  reason ? { state: 'needed', reason } : { state: 'notNeeded' };

/** Drops the need for a review, and keeps an approval. */
export const withoutNeededReview = (review: Review): Review =>
  review.state === 'needed' ? { state: 'notNeeded' } : review;
