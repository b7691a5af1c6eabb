import * as z from 'zod';
import type { Body, NewNames, Upgrades } from './upgrade.ts';
import { renameFields, withSentencesAsReasons } from './upgrade.ts';

/** Release 0.2 also wrote format 1, with the fields of format 2 beside those of release 0.1. */
const jobOfFormat1 = z.looseObject({
  selectedAt: z.number(),
  attempts: z.number(),
  reason: z.string(),
  status: z.looseObject({ state: z.string(), dueAt: z.number().optional() }),
  history: z.array(z.unknown()),
  lacksConsent: z.boolean().optional(),
  needsReview: z.string().optional(),
  approved: z.string().optional(),
});
type JobOfFormat1 = z.infer<typeof jobOfFormat1>;

/** Format 1 stored a sentence as the reason for a review. These are the beginnings of those sentences. */
const REVIEW_SENTENCES: [start: string, code: string][] = [
  ['Its rule asks for a person’s approval.', 'approvalRule'],
  ['It has waited longer than maxWait', 'stale'],
  ['The post was changed after it was approved.', 'changedAfterApproval'],
  ['Many old topics got the tag', 'manyTagged'],
  ['The excluded tag', 'exclusionRemoved'],
  ['It may be a moderator’s copy of post', 'possibleCopy'],
];

const REJECTION_SENTENCES = ['Rejected by a person.', 'A person withdrew it.'];

function deriveReview({ approved, needsReview: text }: JobOfFormat1): Body {
  if (approved) return { state: 'approved', contentKey: approved };
  if (!text) return { state: 'notNeeded' };
  const [, code = 'other'] = REVIEW_SENTENCES.find(([start]) => text.startsWith(start)) ?? [];
  // The schema keeps the values that belong to the code.
  const values = { text, tag: /"(.*)"/.exec(text)?.[1], postId: Number(/\d+/.exec(text)?.[0]) };
  return { state: 'needed', reason: { code, ...values } };
}

function deriveWaitCause({ lacksConsent, attempts, selectedAt, history }: JobOfFormat1, dueAt: number): string {
  if (lacksConsent) return 'consent';
  if (attempts > 0) return 'retry';
  if (history.length > 1) return 'account';
  return dueAt > selectedAt ? 'delay' : 'turn';
}

function upgradeFormat1(body: Body): Body {
  const job = jobOfFormat1.parse(body);
  const { status, selectedAt } = job;
  const dueAt = status.dueAt ?? selectedAt;
  return {
    // A backfill job had its post's date as its due time.
    queuedAt: Math.min(selectedAt, dueAt),
    review: deriveReview(job),
    ...job,
    status: {
      ...(status.state === 'waiting' && { waitingFor: deriveWaitCause(job, dueAt) }),
      ...(status.state === 'skipped' && REJECTION_SENTENCES.includes(job.reason) && { isRejected: true }),
      ...status,
    },
  };
}

const jobOfFormat2 = z.looseObject({
  reason: z.string(),
  status: z.looseObject({ state: z.string() }),
  history: z.array(z.object({ at: z.number() })),
});

const NOT_VISIBLE = /^The (?:post is (?:not public:|deleted|hidden)|topic is )/;

/** The sweeps of format 2 kept the list of skipped posts that might come back. */
function deriveRecheck({ status, reason, history }: z.infer<typeof jobOfFormat2>): Body {
  if (status.state !== 'skipped' || status.final || !NOT_VISIBLE.test(reason)) return {};
  const since = history.at(-1)?.at ?? 0;
  return { dueAt: since, recheck: { since, privateCategories: [] } };
}

function upgradeFormat2(body: Body): Body {
  const job = jobOfFormat2.parse(body);
  const status: Body = { ...job.status, ...deriveRecheck(job) };
  const snapshot: NewNames = { content: ['content', { look: 'style' }], terms: 'ruleSnapshot' };
  return renameFields(withSentencesAsReasons({ ...body, status }), {
    ...snapshot,
    status: ['status', status.state === 'waiting' ? { dueAt: 'notBefore' } : { hurriedAt: 'webhookCheckAt' }],
    live: ['beforeRepublish', snapshot],
    earlier: 'previousPublications',
    audienceAt: 'engagementReadAt',
    lastAnswer: 'lastResponse',
  });
}

export const JOB_UPGRADES: Upgrades = { 1: upgradeFormat1, 2: upgradeFormat2 };
