import type { Renderer } from '../../domain/compose/renderer.ts';
import type { Content } from '../../domain/job/content.ts';
import { applyEdits } from '../../domain/job/edits.ts';
import type { Job } from '../../domain/job/job.ts';
import { fingerprintPost, isSamePost } from '../../domain/job/source.ts';
import { withoutUnusableUploads } from '../../domain/job/unusable-uploads.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { checkCollaborator } from './check-collaborator.ts';
import { type ComposedPost, composePost, type NotPublishable } from './compose-post.ts';
import type { Selector } from './rule-selection.ts';

/** A command has no renderer. Its content then has no drawing hash, and the publisher adds one. */
export type ComposeJobDeps = Deps & { renderer?: Renderer };

export interface ComposedJob extends ComposedPost {
  /** The content before a person's edits. Slides are numbered by their place in it. */
  unedited: Content;
}

/** Applies the job's edits to a post that has been composed. */
export function withEdits(
  { renderer }: ComposeJobDeps,
  job: Job,
  composed: ComposedPost,
  unedited: Content,
): ComposedJob {
  const content = applyEdits(unedited, job, fingerprintPost(composed.post, composed.topic));
  const hashed = { ...content, drawingHash: renderer?.hashDrawing(content) };
  return { ...composed, unedited, content: withoutUnusableUploads(hashed, job.unusableUploads) };
}

/** What a job would publish now: its post, reloaded and composed, with a person's edits. */
export async function composeJob(
  deps: ComposeJobDeps,
  account: Account,
  job: Job,
): Promise<ComposedJob | NotPublishable> {
  const composed = await composePost(deps, account, job.postId, selectorOf(job), job.likes);
  const visible = 'reason' in composed ? composed.visible : composed;
  if (visible && !isSamePost(job, visible.post, visible.topic.title))
    // A job without a title has never read its post, which may never have existed.
    return { reason: { code: job.title === '' ? 'notPublic' : 'idReused' } };
  if ('reason' in composed) return composed;
  return withEdits(deps, job, composed, await checkCollaborator(deps, account, composed.content, job.content));
}

const selectorOf = ({ origin, keepsExclusions }: Job): Selector =>
  origin !== 'person' ? 'rules' : keepsExclusions ? 'suggestion' : 'request';
