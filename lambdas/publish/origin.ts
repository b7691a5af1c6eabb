import type { Bridge } from '../bridge/bridge.ts';
import { isIn, type Job, jobId } from '../job/job.ts';
import { Setback } from '../job/setback.ts';
import { originKey, twinOf } from '../rules/copies.ts';
import type { Draft } from './draft.ts';

const REMEMBERED = 100;

export interface Twin {
  postId: number;
  /** It has gone out, or a person has ruled it out. Otherwise it may yet end unpublished. */
  isSettled: boolean;
}

const hasComeToNothing = (job: Job) =>
  job.earlier.length === 0 && (isIn(job, 'failed') || (isIn(job, 'skipped') && !job.status.final));

/** Lists a post under its author and date, unless it stands there under another id. A person may overrule that. */
export async function claimOrigin({ ledger }: Bridge, job: Job, { post, body }: Draft): Promise<Twin | undefined> {
  const key = originKey(job.accountId, post);
  const origin = (await ledger.origins.get(key)) ?? { version: 0, key, posts: [] };
  const hasClaimed = origin.posts.some(({ id }) => id === post.id);
  const postId = hasClaimed || job.origin === 'person' ? undefined : twinOf(post, body, origin);
  const twin = postId === undefined ? undefined : await ledger.jobs.get(jobId(job.accountId, postId));
  if (twin && !hasComeToNothing(twin)) {
    return { postId: twin.postId, isSettled: !isIn(twin, 'waiting', 'review', 'publishing', 'held') };
  }

  // Written even if nothing changes, so that a twin cannot take the place of a job that is on its way again.
  const others = origin.posts.filter(({ id }) => id !== post.id && id !== postId);
  const posts = [...others, { id: post.id, topicId: post.topicId, body }].slice(-REMEMBERED);
  if (await ledger.origins.trySave({ ...origin, posts })) return undefined;
  throw new Setback('transient', 'Another post of the same author and date was being published.', { local: true });
}
