import * as z from 'zod';
import { InvalidStateError, messageOf } from '../lambdas/domain/errors.ts';
import { hashOf } from '../lambdas/domain/hash.ts';
import type { Actor } from '../lambdas/domain/job/actor.ts';
import { describeState } from '../lambdas/domain/job/describe-state.ts';
import { isIn, type Job, publicationOf } from '../lambdas/domain/job/job.ts';
import { postChangeOf } from '../lambdas/domain/job/post-change.ts';
import { describeReason } from '../lambdas/domain/language/reason.ts';
import { createPostChangedError, createStateError } from '../lambdas/domain/refusals.ts';
import { MINUTE } from '../lambdas/domain/time.ts';
import { type CommentResult, hideComment, replyToComment, writeComment } from '../lambdas/features/operate/comments.ts';
import * as decisions from '../lambdas/features/operate/decisions.ts';
import { editJob } from '../lambdas/features/operate/edit-job.ts';
import { accountOfJob } from '../lambdas/features/operate/find-accounts.ts';
import { refreshReview } from '../lambdas/features/operate/refresh-job.ts';
import { requestPost } from '../lambdas/features/operate/request-post.ts';
import { resolveNotPublished, resolvePublished } from '../lambdas/features/operate/resolve.ts';
import { undoResolution } from '../lambdas/features/operate/undo-resolution.ts';
import { unpublishEverywhere } from '../lambdas/features/operate/unpublish-everywhere.ts';
import { type ListState, listStateOf } from '../lambdas/services/ledger/index-keys.ts';
import type { ConsoleDeps } from './deps.ts';
import { editFields, toEditRequest } from './job-editor.ts';
import type { DrawSlide } from './slide-cache.ts';
import { zoneOf } from './time.ts';

export const actionFields = editFields.extend({
  key: z.string().default(''),
  drawingHash: z.string().optional(),
  chosenTime: z.coerce.number().optional(),
  doubtCount: z.coerce.number().optional(),
  text: z.string().default(''),
  commentId: z.string().optional(),
  commentNumber: z.coerce.number().default(0),
  permalink: z.string().trim().optional(),
});

export interface ActionResult {
  /** The job as the action left it. */
  job: Job;
  /** Uses the word on the button. */
  message: string;
}

type Fields = z.infer<typeof actionFields>;
type Action = (job: Job, fields: Fields) => Promise<ActionResult>;

const saying = (message: string) => (job: Job) => ({ job, message });

const ACTOR: Actor = { via: 'console', name: process.env.USER ?? process.env.USERNAME };
const TIME_TO_UNDO = 2 * MINUTE;

const choiceOf = ({ commentId, commentNumber }: Fields) => ({ id: commentId, number: commentNumber });

/** The same words in the same place are sent once, however often the form is sent, unless Instagram has refused them. */
function writerOf(job: Job, { commentId, text }: Fields): Actor {
  const words = `console:${hashOf(commentId, text.trim())}`;
  const refusals = publicationOf(job)?.outbox?.filter(
    ({ by, delivery }) => by?.commandId?.startsWith(words) && delivery.state === 'refused',
  );
  return { ...ACTOR, commandId: `${words}:${refusals?.length ?? 0}` };
}

function describeDelivery({ job, state }: CommentResult): ActionResult {
  if (state === 'refused') throw new InvalidStateError('Not sent. Instagram refused it.');
  if (state === 'unconfirmed')
    throw new InvalidStateError('Sent, but it may be missing. Look at the post on Instagram.');
  const messages = {
    live: 'Sent.',
    sent: 'Sent. Instagram has not confirmed it yet, so the bridge will check.',
    pending: 'Not sent yet. The bridge will send it as soon as it can.',
  };
  return { job, message: messages[state] };
}

export function createActions(deps: ConsoleDeps, draw: DrawSlide): Record<string, Action> {
  const { settings } = deps;

  async function requireDrawable(job: Job): Promise<void> {
    const { content } = job;
    if (!isIn(job, 'review') || !content) return;
    try {
      for (const index of content.slides.keys()) await draw(content, index);
    } catch (error) {
      const current = await refreshReview(deps, job);
      if (current !== job) throw createPostChangedError(isIn(current, 'review') ? undefined : current.reason);
      throw new InvalidStateError(`It cannot be approved, because a slide cannot be drawn. ${messageOf(error)}`);
    }
  }

  /** A waiting job loses its chosen time, so the person must have been asked about that very time. */
  async function retry(job: Job, { chosenTime }: Fields): Promise<Job> {
    if (isIn(job, 'waiting') && job.edits?.at !== undefined && job.edits.at !== chosenTime)
      throw new InvalidStateError('Nothing was changed, because someone has just chosen a time for this post.');
    return decisions.retry(deps, job, ACTOR);
  }

  /** The same two operations answer for posts in several states, with another effect in each. */
  function requireListState(job: Job, ...states: ListState[]): Job {
    if (!states.includes(listStateOf(job))) throw createStateError(describeState(job));
    return job;
  }

  return {
    async approve(job, shown) {
      await requireDrawable(job);
      const version = { ...shown, drawingHash: shown.drawingHash || undefined };
      return decisions.approve(deps, job, version, ACTOR).then(saying('Approved.'));
    },
    reject: (job) => decisions.reject(deps, job, ACTOR).then(saying('Rejected.')),
    dismiss: (job) => decisions.reject(deps, job, ACTOR).then(saying('Dismissed.')),
    retry: (job, fields) => retry(job, fields).then(saying('It will be retried at its next turn.')),
    skip: (job, fields) => retry(job, fields).then(saying('The wait is skipped.')),
    async edit(job, fields) {
      const edited = await editJob(deps, job, toEditRequest(fields, zoneOf(settings, job.accountId)), ACTOR, fields);
      const change = postChangeOf(edited) ? ' The post has changed on the forum too, as shown above.' : '';
      return { job: edited, message: `Saved.${change}` };
    },
    reset: (job, { key }) => editJob(deps, job, { reset: true }, ACTOR, { key }).then(saying('All edits are reset.')),
    published: async (job, { permalink }) =>
      resolvePublished(deps, requireListState(job, 'held'), permalink || undefined, ACTOR).then(
        saying('Recorded as live.'),
      ),
    'not-published': async (job) =>
      resolveNotPublished(deps, requireListState(job, 'held'), ACTOR, TIME_TO_UNDO).then(
        saying('Recorded as not live. You have two minutes to undo this before it is published.'),
      ),
    leave: async (job) =>
      resolvePublished(deps, requireListState(job, 'overstaying'), undefined, ACTOR).then(saying('Left up.')),
    keep: async (job) =>
      resolvePublished(deps, requireListState(job, 'published'), undefined, ACTOR).then(saying('Left as it is.')),
    deleted: async (job) =>
      resolveNotPublished(deps, requireListState(job, 'overstaying'), ACTOR).then(saying('Recorded as deleted.')),
    async again(job) {
      const options = { again: true, isSuggestion: true };
      const { postId } = requireListState(job, 'published', 'removed');
      const earlier = isIn(job, 'published') ? ' The earlier post stays on Instagram.' : '';
      return requestPost(deps, accountOfJob(settings, job), postId, ACTOR, options).then(
        saying(`It will be published again once you approve its new preview.${earlier}`),
      );
    },
    comment: (job, fields) =>
      writeComment(deps, accountOfJob(settings, job), job, fields.text, writerOf(job, fields)).then(describeDelivery),
    reply: (job, fields) =>
      replyToComment(deps, accountOfJob(settings, job), job, choiceOf(fields), fields.text, writerOf(job, fields)).then(
        describeDelivery,
      ),
    hide: (job, fields) =>
      hideComment(deps, accountOfJob(settings, job), job, choiceOf(fields)).then(saying('The comment is hidden.')),
    undo: (job) => undoResolution(deps, job, ACTOR).then(saying('Undone.')),
    async unpublish(job) {
      const { results, failures } = await unpublishEverywhere(deps, job, ACTOR);
      const line = (each: Job, text: string) => `Account "${accountOfJob(settings, each).name}": ${text}`;
      const lines = [
        ...results.map((each) => line(each, describeReason(each.reason))),
        ...failures.map((each) => line(each.job, messageOf(each.error))),
      ];
      if (failures.length > 0 || results.some((each) => isIn(each, 'published')))
        throw new InvalidStateError(lines.join('\n'));
      return { job: results[0] ?? job, message: ['Deleted.', ...(lines.length > 1 ? lines : [])].join('\n') };
    },
  };
}
