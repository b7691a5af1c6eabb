import * as z from 'zod';
import { reasonSchema } from '../language/reason.ts';
import { likeCountSchema } from '../rules/likes.ts';
import { actorSchema } from './actor.ts';
import { contentSchema } from './content.ts';
import { commentLogSchema, commentSchema, insightsSchema } from './engagement.ts';
import {
  baselineSchema,
  consentSchema,
  editsSchema,
  jobScheduleSchema,
  postSummarySchema,
  recheckSchema,
  sourceSchema,
  warningSchema,
} from './parts.ts';
import {
  containersSchema,
  type Intent,
  intentSchema,
  type Publication,
  publicationSchema,
  type Removal,
  removalSchema,
  replyTrySchema,
} from './publication.ts';
import { reviewSchema } from './review.ts';
import { unusableUploadSchema } from './unusable-uploads.ts';

export const STATES = ['waiting', 'review', 'publishing', 'published', 'skipped', 'failed', 'held', 'removed'] as const;
export type State = (typeof STATES)[number];

/** What the job's rule asks for once the post is live. By then the post may be unreadable, and match no rule. */
const ruleSnapshot = z.object({
  writeBack: z.enum(['off', 'reply', 'whisper']),
  onRemoved: z.enum(['notify', 'delete', 'ignore']),
  needsConsent: z.boolean(),
  /** Finds the rule in today's settings, for `whenTagged`. */
  ruleKey: z.string().optional(),
  linkOnComment: z.array(z.string()).optional(),
});

export const waitCauseSchema = z.enum([
  /** The job is ready, and waits for the jobs before it. */
  'turn',
  /** As `turn`, but the job has met a closed gate or an error of the whole account. That may be over by now. */
  'account',
  'delay',
  'chosenTime',
  'processing',
  'retry',
  'consent',
  /** The job is a moved copy of a post whose own job has not finished. */
  'original',
  /** Someone has written about the job, or the bridge cannot tell whether anyone has. */
  'listening',
]);

const followUp = z.enum([
  'mediaId',
  'permalink',
  'firstComment',
  'writeBack',
  'secondCopy',
  'cleanUp',
  'listUnderTopic',
]);

const status = z.discriminatedUnion('state', [
  z.object({ state: z.literal('waiting'), notBefore: z.number(), waitingFor: waitCauseSchema }),
  z.object({ state: z.literal('review'), dueAt: z.number() }),
  z.object({ state: z.literal('publishing'), dueAt: z.number(), intent: intentSchema }),
  z.object({ state: z.literal('held'), intent: intentSchema }),
  z.object({
    state: z.literal('published'),
    dueAt: z.number().optional(),
    publication: publicationSchema,
    followUps: z.array(followUp),
    /** While the media id was unknown, more than one Instagram post matched the intent. */
    wasAmbiguous: z.boolean().optional(),
    replyTry: replyTrySchema.optional(),
    /** When the post is next checked on the forum and on Instagram. */
    checkAt: z.number().optional(),
    /** When a check was last asked for: by a webhook, by a new tag, or by the round of old posts. */
    webhookCheckAt: z.number().optional(),
    /** When the forum first failed to show the post. A second check confirms the removal. */
    missingSince: z.number().optional(),
    /** The post may be missing only because of the forum's state or the bridge's settings. */
    wasUnsure: z.boolean().optional(),
    /** The topic has a tag of its rule's `whenTagged`, so the link page leaves the post out. */
    isTagged: z.boolean().optional(),
    removal: removalSchema.optional(),
    /** A person has decided that the post stays on Instagram, whatever the forum shows. */
    isKept: z.boolean().optional(),
  }),
  z.object({ state: z.literal('removed'), publication: publicationSchema }),
  /** A `final` skip is a decision, which no change on the forum undoes. */
  z.object({
    state: z.literal('skipped'),
    final: z.boolean(),
    isRejected: z.boolean().optional(),
    dueAt: z.number().optional(),
    recheck: recheckSchema.optional(),
    /** Set if the job ended because its author, who had to be asked, did not agree. */
    consent: z.enum(['refused', 'unanswered', 'undeliverable']).optional(),
  }),
  z.object({ state: z.literal('failed') }),
]);

export const jobSchema = z.object({
  id: z.string(),
  version: z.number(),
  accountId: z.string(),
  postId: z.number(),
  topicId: z.number().optional(),
  /** The category at the last attempt. */
  categoryId: z.number().optional(),
  title: z.string(),
  username: z.string(),
  origin: z.enum(['rule', 'backfill', 'person']),
  source: sourceSchema.optional(),
  /** When a rule or a person last asked for the post. `maxWait` counts from here. */
  selectedAt: z.number(),
  /** The place in the queue: when the post was selected or, in a backfill, written. No wait or retry changes it. */
  queuedAt: z.number(),
  status,
  /** Why the job is in this state. */
  reason: reasonSchema,
  attempts: z.number(),
  /** When a probe first showed that Instagram could fetch neither this post's file nor the test picture. */
  sharedFailureAt: z.number().optional(),
  /** Counts the leases ever taken, so that a later worker can be told from an earlier one. */
  lease: z.number(),
  leasedUntil: z.number().optional(),
  review: reviewSchema,
  /** Counts the doubts that a person had to look at. An approval names the count that it was given. */
  doubtCount: z.number().optional(),
  /** The restore of the ledger for which the job was last sent to review. */
  reviewedForRestoreAt: z.number().optional(),
  /** For a job that a person looks at: its post now, and before a change that nobody has approved yet. */
  post: postSummarySchema.optional(),
  postBeforeChange: postSummarySchema.optional(),
  /** From the intent on: what a later version of the forum post is compared with. */
  baseline: baselineSchema.optional(),
  /** The author was anonymised after the post went out under their name. */
  isAnonymised: z.boolean().optional(),
  /** The bridge's replies may still link to publications that are off Instagram. The replies have ids above `after`. */
  deadLinks: z.object({ after: z.number(), since: z.number(), dueAt: z.number() }).optional(),
  /** A moderator asked for the post again, so it may be the same as a publication that is off Instagram. */
  mayRepeatRemoved: z.boolean().optional(),
  warnings: z.array(warningSchema).optional(),
  /** The number of the last warning that people were told. */
  warnedTo: z.number().optional(),
  /** The member under whom the job is listed, so that a message from that member finds it. */
  listedUnder: z.number().optional(),
  edits: editsSchema.optional(),
  schedule: jobScheduleSchema.optional(),
  likes: likeCountSchema.optional(),
  /** Set for a post that a mention asked for. Unlike `publish`, a mention does not skip the rules' exclusions. */
  keepsExclusions: z.boolean().optional(),
  commandIds: z.array(z.string()).optional(),
  /** The job waits for the author's consent. */
  lacksConsent: z.boolean().optional(),
  consent: consentSchema.optional(),
  /** Moderators have yet to be told that the job needs a person. */
  alert: z.object({ since: z.number(), dueAt: z.number() }).optional(),
  /** Set once the job has a message thread on the forum. `told` is the last notice that the thread got. */
  thread: z.object({ told: z.string() }).optional(),
  content: contentSchema.optional(),
  ruleSnapshot: ruleSnapshot.optional(),
  /** After "It is live" was undone: what has been sent since that answer, and must not be sent again. */
  beforeUndo: z.object({ publication: publicationSchema, replyTry: replyTrySchema.optional() }).optional(),
  /** While `publish --again` is under way: what to restore if the post is not published again. */
  beforeRepublish: z
    .object({
      content: contentSchema.optional(),
      ruleSnapshot: ruleSnapshot.optional(),
      isKept: z.boolean().optional(),
      /** When the earlier post's forum post is next checked. */
      checkAt: z.number().optional(),
    })
    .optional(),
  insights: insightsSchema.optional(),
  /** Newest first. */
  comments: z.array(commentSchema).optional(),
  commentLog: commentLogSchema.optional(),
  /** When the insights and comments were last read. */
  engagementReadAt: z.number().optional(),
  /** Uploads that the publisher has found unusable. The post goes out without them. */
  unusableUploads: z.array(unusableUploadSchema).optional(),
  containers: containersSchema.optional(),
  /** Our files in the media bucket. */
  objects: z.array(z.string()),
  /** The error that `media_publish` returned, while its outcome is unknown. */
  lastResponse: z.string().optional(),
  /** The last intent that was cleared, in case its container turns out to be live after all. */
  lastIntent: intentSchema.optional(),
  /** When the first call was made that got no clear response, and was then taken as not published. */
  unclearSince: z.number().optional(),
  /** Publications before `publish --again`. */
  previousPublications: z.array(publicationSchema),
  history: z.array(
    z.object({
      at: z.number(),
      state: z.enum(STATES),
      reason: reasonSchema,
      by: actorSchema.optional(),
    }),
  ),
});

export type Job = z.infer<typeof jobSchema>;
export type JobStatus = Job['status'];
export type JobIn<S extends State> = Job & { status: Extract<JobStatus, { state: S }> };
export type WaitCause = z.infer<typeof waitCauseSchema>;
export type FollowUp = z.infer<typeof followUp>;

/**
 * There is one job for each Instagram account and post, whatever the account is called.
 * `earlierJobs` counts the posts that had the same id before the forum was restored from a backup.
 */
export const jobId = (accountId: string, postId: number, earlierJobs = 0): string =>
  `${accountId}-${postId}${earlierJobs > 0 ? `-${earlierJobs + 1}` : ''}`;

export const isIn = <S extends State>(job: Job, ...states: S[]): job is JobIn<S> =>
  states.some((state) => state === job.status.state);

export const intentOf = ({ status }: Job): Intent | undefined => ('intent' in status ? status.intent : undefined);

export const publicationOf = ({ status }: Job): Publication | undefined =>
  'publication' in status ? status.publication : undefined;

/** Oldest first, whether they are still on Instagram or not. */
export const listAllPublications = (job: Job): Publication[] =>
  [job.previousPublications, publicationOf(job) ?? []].flat();

export const removalOf = ({ status }: Job): Removal | undefined => ('removal' in status ? status.removal : undefined);

/** When the job's own next step is due. Undefined if the job is finished, or only a person can move it on. */
export const stepDueAt = ({ status, leasedUntil }: Job): number | undefined =>
  leasedUntil ?? (status.state === 'waiting' ? status.notBefore : 'dueAt' in status ? status.dueAt : undefined);

/** Whether the job is live or has been given up. */
export const hasEnded = (job: Job): boolean => isIn(job, 'published', 'removed', 'skipped');
