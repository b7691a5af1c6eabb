import { randomUUID } from 'node:crypto';
import { checkEditedText } from '../../domain/compose/text/edited-caption.ts';
import { VersionConflictError } from '../../domain/errors.ts';
import type { Actor } from '../../domain/job/actor.ts';
import { hasLiveEarlierPost } from '../../domain/job/earlier-post.ts';
import type { Comment } from '../../domain/job/engagement.ts';
import { isIn, type Job, type JobIn } from '../../domain/job/job.ts';
import type { Delivery, NewComment } from '../../domain/job/outbox.ts';
import { findInOutbox, queueComment } from '../../domain/job/queue-comment.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { createStateError, InvalidRequestError } from '../../domain/refusals.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import { setHidden } from '../../services/instagram/comments.ts';
import { GraphError } from '../../services/instagram/errors.ts';
import { PublishedJobContext } from '../after-publish/published-job-context.ts';
import { sendOutbox } from '../after-publish/send-outbox.ts';

/** What a person can do under a live post. Calls with the same `actor.commandId` write one comment between them. */

/** After `pending` and `sent`, the bridge goes on by itself. After `refused` and `unconfirmed`, the job has a note. */
export interface CommentResult {
  job: Job;
  state: Delivery['state'];
}

/** A follower's comment, by its number. With `id`, it is the comment that the person saw under that number. */
export interface CommentChoice {
  number: number;
  id?: string | undefined;
}

/** For a job that is not `published`. */
export const explainNoComments = (job: Job): Reason => ({
  code: hasLiveEarlierPost(job) ? 'commentsWaitForNewPost' : 'commentNeedsLivePost',
});

function requireLive(job: Job): JobIn<'published'> {
  if (isIn(job, 'published')) return job;
  throw createStateError(explainNoComments(job));
}

function findComment(job: Job, { number, id }: CommentChoice): Comment {
  const comment = requireLive(job).comments?.find((each) => (id ? each.id === id : each.number === number));
  if (comment) return comment;
  throw createStateError({ code: 'noSuchComment', number });
}

async function write(
  deps: Deps,
  account: Account,
  stored: Job,
  { text: typed, replyTo }: Pick<NewComment, 'text' | 'replyTo'>,
  by: Actor,
): Promise<CommentResult> {
  const { jobs } = deps.ledger;
  const text = checkEditedText('comment', typed);
  if (!text) throw new InvalidRequestError({ code: 'commentIsEmpty' });
  const key = `person:${by.commandId ?? randomUUID()}`;
  // The request is stored first, so that the bridge completes it even if this call fails.
  const queued = await jobs.change(stored, (job) =>
    queueComment(requireLive(job), { key, text, replyTo, by }, deps.clock.now()),
  );
  const context = new PublishedJobContext(deps, account, requireLive(queued));
  try {
    await sendOutbox(context);
    await context.save();
  } catch (error) {
    if (!(error instanceof VersionConflictError)) throw error;
  }
  return { job: context.job, state: findInOutbox(context.job, key)?.delivery.state ?? 'pending' };
}

export const writeComment = (deps: Deps, account: Account, job: Job, text: string, actor: Actor) =>
  write(deps, account, job, { text }, actor);

export async function replyToComment(
  deps: Deps,
  account: Account,
  job: Job,
  choice: CommentChoice,
  text: string,
  actor: Actor,
): Promise<CommentResult> {
  const { id, mediaId, parentId, isHidden } = findComment(job, choice);
  if (isHidden) throw createStateError({ code: 'commentIsHidden', number: choice.number });
  return write(deps, account, job, { text, replyTo: { id, topId: parentId ?? id, mediaId } }, actor);
}

/** Hiding twice does no harm, so it needs no outbox. */
export async function hideComment(deps: Deps, account: Account, job: Job, choice: CommentChoice): Promise<Job> {
  const { id } = findComment(job, choice);
  await setHidden(createInstagramClient(deps, account), id).catch((error: unknown) => {
    if (!(error instanceof GraphError) || error.kind === 'transient') throw error;
    throw createStateError({ code: 'hidingRefused', number: choice.number });
  });
  return deps.ledger.jobs.change(job, (current) => ({
    ...current,
    comments: current.comments?.map((each) => (each.id === id ? { ...each, isHidden: true } : each)),
  }));
}
