import * as z from 'zod';
import { InvalidStateError, messageOf } from '../lambdas/domain/errors.ts';
import type { Actor } from '../lambdas/domain/job/actor.ts';
import { isIn, type Job } from '../lambdas/domain/job/job.ts';
import { postChangeOf } from '../lambdas/domain/job/post-change.ts';
import { describeReason } from '../lambdas/domain/language/reason.ts';
import { createPostChangedError } from '../lambdas/domain/refusals.ts';
import { MINUTE } from '../lambdas/domain/time.ts';
import * as decisions from '../lambdas/features/operate/decisions.ts';
import { editJob } from '../lambdas/features/operate/edit-job.ts';
import { accountOfJob } from '../lambdas/features/operate/find-accounts.ts';
import { refreshReview } from '../lambdas/features/operate/refresh-job.ts';
import { resolveNotPublished, resolvePublished } from '../lambdas/features/operate/resolve.ts';
import { undoResolution } from '../lambdas/features/operate/undo-resolution.ts';
import { unpublishEverywhere } from '../lambdas/features/operate/unpublish-everywhere.ts';
import type { ConsoleDeps } from './deps.ts';
import { editFields, toEditRequest } from './job-editor.ts';
import type { DrawSlide } from './slide-cache.ts';
import { LeftOutError } from './slide-cache.ts';
import { zoneOf } from './time.ts';

export const actionFields = editFields.extend({
  key: z.string().default(''),
  drawingHash: z.string().optional(),
  chosenTime: z.coerce.number().optional(),
  doubtCount: z.coerce.number().optional(),
  permalink: z.string().trim().optional(),
});

/** Returns the result as a sentence. */
type Action = (job: Job, fields: z.infer<typeof actionFields>) => Promise<string>;

const ACTOR: Actor = { via: 'console', name: process.env.USER ?? process.env.USERNAME };
const TIME_TO_UNDO = 2 * MINUTE;

export function createActions(deps: ConsoleDeps, draw: DrawSlide): Record<string, Action> {
  const { settings } = deps;

  async function requireDrawable(job: Job): Promise<void> {
    const { content } = job;
    if (!isIn(job, 'review') || !content) return;
    try {
      // All pictures are drawn together, so the first one shows whether the post can go out.
      await draw(content, 0);
    } catch (error) {
      if (error instanceof LeftOutError) return;
      const current = await refreshReview(deps, job);
      if (current !== job) throw createPostChangedError(isIn(current, 'review') ? undefined : current.reason);
      throw new InvalidStateError(`It cannot be approved, because a slide cannot be drawn. ${messageOf(error)}`);
    }
  }

  return {
    async approve(job, shown) {
      await requireDrawable(job);
      await decisions.approve(deps, job, { ...shown, drawingHash: shown.drawingHash || undefined }, ACTOR);
      return 'Approved.';
    },
    reject: (job) => decisions.reject(deps, job, ACTOR).then(() => 'Rejected.'),
    retry: (job) => decisions.retry(deps, job, ACTOR).then(() => 'It will be tried at its next turn.'),
    async edit(job, fields) {
      const edited = await editJob(deps, job, toEditRequest(fields, zoneOf(settings, job.accountId)), ACTOR, fields);
      return postChangeOf(edited) ? 'Saved. The post has changed on the forum too, as shown above.' : 'Saved.';
    },
    reset: (job, { key }) => editJob(deps, job, { reset: true }, ACTOR, { key }).then(() => 'The edits are reset.'),
    published: (job, { permalink }) =>
      resolvePublished(deps, job, permalink || undefined, ACTOR).then(({ reason }) => describeReason(reason)),
    async 'not-published'(job) {
      const next = await resolveNotPublished(deps, job, ACTOR, TIME_TO_UNDO);
      return isIn(next, 'waiting')
        ? `${describeReason(next.reason)} You have two minutes to undo this before it is sent.`
        : describeReason(next.reason);
    },
    undo: (job) => undoResolution(deps, job, ACTOR).then(() => 'Undone.'),
    async unpublish(job) {
      const { results, failures } = await unpublishEverywhere(deps, job, ACTOR);
      const line = (each: Job, text: string) => `Account "${accountOfJob(settings, each).name}": ${text}`;
      const message = [
        ...results.map((each) => line(each, describeReason(each.reason))),
        ...failures.map((each) => line(each.job, messageOf(each.error))),
      ].join('\n');
      if (failures.length > 0 || results.some((each) => isIn(each, 'published'))) throw new InvalidStateError(message);
      return message;
    },
  };
}
