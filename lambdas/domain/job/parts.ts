import * as z from 'zod';
import { FITS } from './content.ts';

/** The stored parts of a job. The file that is named after a part has the functions that work on it. */

/** Identifies a job's post together with its id, because a forum that is restored from a backup uses ids again. */
export const sourceSchema = z.object({
  authorId: z.number().optional(),
  createdAt: z.number(),
  /** The post as it was when a person chose it. A post that a rule selected by itself has no fingerprint. */
  fingerprint: z.string().optional(),
  /** For a tag that was added later: the last time at which the bridge saw the tag's list without this topic. */
  untaggedAt: z.number().optional(),
  /** The post was selected in a restricted category, as a draft is. */
  wasRestricted: z.boolean().optional(),
});

export type Source = z.infer<typeof sourceSchema>;

/** Says that a job waits for a time slot of its rule's schedule. */
export const jobScheduleSchema = z.object({
  id: z.number(),
  /** The job can take a time slot from this time on. An empty time slot before that stays empty. */
  readyAt: z.number(),
});

export type JobSchedule = z.infer<typeof jobScheduleSchema>;

const cardWordsSchema = z.object({ title: z.string(), text: z.string() });

export type CardWords = z.infer<typeof cardWordsSchema>;

/** A person's changes to one job. They are applied after composing, and never touch the forum post. */
export const editsSchema = z.object({
  caption: z.string().optional(),
  /** An empty text means no first comment. */
  firstComment: z.string().optional(),
  /** The ids of the slides to keep, in order. Numbers would point to other pictures after the author adds one. */
  slides: z.array(z.string()).optional(),
  /** Added to the caption, each with its #. */
  hashtags: z.array(z.string()).optional(),
  /** The words of the card or the cover. */
  card: cardWordsSchema.optional(),
  /** The fingerprints of the uploads that could not go out, and whose place the card takes. */
  cardReplaces: z.array(z.string()).optional(),
  /** Alt texts by slide id. An empty text means no alt text. */
  alts: z.record(z.string(), z.string()).optional(),
  fit: z.enum(FITS).optional(),
  noStory: z.boolean().optional(),
  /** The chosen time. */
  at: z.number().optional(),
  /** The fingerprint of the post that the first edit was made on. Only an approval accepts a later version. */
  madeOn: z.string(),
});

export type Edits = z.infer<typeof editsSchema>;

/** A forum post as a person saw it, so that a later change can be shown. */
export const postSummarySchema = z.object({
  fingerprint: z.string(),
  title: z.string(),
  lines: z.array(z.string()),
  /** The fingerprints of its pictures and videos. */
  uploads: z.array(z.string()),
});

export type PostSummary = z.infer<typeof postSummarySchema>;

/** A live post's forum post as it went out, or as it was when the moderators were last told of a change. */
export const baselineSchema = z.object({
  at: z.number(),
  title: z.string(),
  /** The Markdown, without its pictures. */
  text: z.string(),
  uploads: z.array(z.string()),
  authorId: z.number().optional(),
  username: z.string(),
});

export type Baseline = z.infer<typeof baselineSchema>;

/** Before and after. `removed` and `added` are sentences. */
const postChangeSchema = z.object({
  oldTitle: z.string().optional(),
  newTitle: z.string(),
  removed: z.array(z.string()),
  added: z.array(z.string()),
  haveUploadsChanged: z.boolean(),
  author: z.object({ before: z.string(), after: z.string() }).optional(),
  /** The usernames of those who edited the post, if the forum shows them. */
  editors: z.array(z.string()).optional(),
});

export type PostChange = z.infer<typeof postChangeSchema>;

const version = { key: z.string(), drawingHash: z.string().optional() };

/** The last question for the author. `at` is when it got this state. */
const questionSchema = z.object({
  state: z.enum(['toAsk', 'asked', 'unanswered', 'undeliverable']),
  at: z.number(),
  ...version,
});

const answerSchema = z.discriminatedUnion('agrees', [
  z.object({ agrees: z.literal(true), at: z.number(), replyId: z.number(), ...version }),
  z.object({ agrees: z.literal(false), at: z.number() }),
]);

/** A job's conversation with its author, under `askConsent`. */
export const consentSchema = z.object({
  /** The member who is asked. Staff can give the post another author, who must then be asked too. */
  userId: z.number(),
  question: questionSchema.optional(),
  answer: answerSchema.optional(),
  /** The author's last words were no plain answer. Only a new yes lets the post go out, whatever the profile says. */
  isInDoubt: z.boolean().optional(),
  /** The last notice that the author got. */
  told: z.string().optional(),
  /** When the author can next be written to, after an error or because of the limit of one question a day. */
  retryAt: z.number().optional(),
  failingSince: z.number().optional(),
});

export type Consent = z.infer<typeof consentSchema>;

const stamp = { number: z.number(), at: z.number() };

/** Something about a job that a person must hear of, whatever the job's state. A job's warnings are numbered from 1. */
export const warningSchema = z.discriminatedUnion('code', [
  /** `messageId` names the forum post with the author's words. */
  z.object({ ...stamp, code: z.literal('authorWrote'), messageId: z.string(), text: z.string() }),
  z.object({ ...stamp, code: z.literal('captionMissing') }),
  z.object({ ...stamp, code: z.literal('publishedTwice'), permalink: z.string().optional() }),
  z.object({ ...stamp, code: z.literal('postChanged'), change: postChangeSchema }),
  /** `url` is that of the bridge's reply, which links to a post that is off Instagram. */
  z.object({ ...stamp, code: z.literal('deadLink'), url: z.string() }),
]);

export type Warning = z.infer<typeof warningSchema>;
export type NewWarning<W = Warning> = W extends Warning ? Omit<W, keyof typeof stamp> : never;

/** What a skipped job needs to tell a change on the forum, which starts it again, from an edit of the rules. */
export const recheckSchema = z.object({
  since: z.number(),
  /** If the post was visible: a hash of what the rules looked at. */
  seen: z.string().optional(),
  /** The categories of the rules that had `allowPrivate`. */
  privateCategories: z.array(z.string()),
});

export type Recheck = z.infer<typeof recheckSchema>;
