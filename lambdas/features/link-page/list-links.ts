import type { Post, Topic } from '../../domain/forum.ts';
import { isIn, type JobIn } from '../../domain/job/job.ts';
import { isSamePost } from '../../domain/job/source.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { BadResponseError, NotAccessible } from '../../services/discourse/client.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { readVisiblePost } from '../../services/discourse/visibility.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import type { JobEntry } from '../../services/ledger/ledger.ts';

const MAX_LINKS = 24;
/** The index is in the order of each job's last change, and some posts are private or gone. So more jobs are read. */
const MAX_JOBS = 100;
/** Discourse allows a visitor 50 requests in ten seconds. */
const REQUESTS_BEFORE_PAUSE = 30;
const PAUSE = 10 * SECOND;

/** A publication, with its post and topic as a visitor sees them now. */
export interface Link {
  job: JobIn<'published'>;
  post: Post;
  topic: Topic;
}

/** A post that should be off Instagram is in another partition. */
export const listPublishedJobs = ({ ledger }: Deps, account: Account): Promise<JobEntry[]> =>
  ledger.list(statePartition(account.id, 'published'), { limit: MAX_JOBS, descending: true });

async function readAsVisitor(forum: Forum, account: Account, job: Link['job']): Promise<Omit<Link, 'job'> | undefined> {
  // A topic comes with its first 20 posts, so one request is usually enough.
  const topic = job.topicId === undefined ? undefined : await forum.topic(job.topicId, 'anonymous');
  if (topic && !(topic instanceof NotAccessible)) {
    const post = topic.posts.find(({ id }) => id === job.postId);
    if (post) return post.ineligibleReason || topic.ineligibleReason ? undefined : { post, topic };
  }
  // Without its rules, an account has no `allowPrivate`.
  const visible = await readVisiblePost(forum, { ...account, rules: [] }, job.postId);
  return 'reason' in visible ? undefined : visible;
}

/** The newest publications that a visitor can read. A post whose page fails is left out, and the list is incomplete. */
export async function listLinks(
  deps: Deps,
  account: Account,
  entries: JobEntry[],
): Promise<{ links: Link[]; isComplete: boolean }> {
  const jobs = (await Promise.all(entries.map(({ id }) => deps.ledger.jobs.get(id))))
    .flatMap((job) => (job && isIn(job, 'published') && !job.status.removal && !job.status.isTagged ? job : []))
    .sort((a, b) => b.status.publication.at - a.status.publication.at);
  let requests = 0;
  const forum = new Forum(deps, () => requests++);
  const links: Link[] = [];
  let isComplete = true;
  for (const job of jobs) {
    if (links.length === MAX_LINKS) break;
    if (job.content?.isPrivate) continue;
    if (requests >= REQUESTS_BEFORE_PAUSE) {
      await deps.clock.sleep(PAUSE);
      requests = 0;
    }
    try {
      const found = await readAsVisitor(forum, account, job);
      if (found && isSamePost(job, found.post, found.topic.title)) links.push({ job, ...found });
    } catch (error) {
      if (!(error instanceof BadResponseError)) throw error;
      isComplete = false;
    }
  }
  return { links, isComplete };
}
