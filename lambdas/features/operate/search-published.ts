import { type Job, publicationOf } from '../../domain/job/job.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';

const BATCH = 50;
const MAX_READ = 500;
const MAX_FOUND = 10;
const LIVE_STATES = ['published', 'overstaying'] as const;

export interface PublishedSearch {
  /** A member, words of a title or a caption, a code such as P49, or a link to the forum or to Instagram. */
  text: string;
  from?: number | undefined;
  until?: number | undefined;
  /** Where an earlier search stopped. */
  after?: { id: string; order: number } | undefined;
}

export interface SearchResult {
  jobs: Job[];
  /** How many posts were looked at. */
  read: number;
  /** Set if older posts remain. */
  next?: PublishedSearch['after'];
}

const fold = (text: string) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
const postIdIn = (text: string) =>
  Number(/^(?:(?:post\s+)?#?p|post\s+#?|https?:\/\/\S+\/p\/)(\d{1,15})(?:[/?#]\S*)?$/i.exec(text)?.[1]);
const instagramCodeIn = (link = '') => /\/(?:p|reel)\/([\w-]+)/.exec(link)?.[1];

function matchesText(job: Job, text: string): boolean {
  if (job.postId === postIdIn(text) || job.id === text) return true;
  const code = instagramCodeIn(publicationOf(job)?.permalink);
  if (code && code === (instagramCodeIn(text) ?? text)) return true;
  const topicId = /^https?:\/\/\S+?\/t\/(?:(?!\d+(?:[/?#]|$))[^/]+\/)?(\d+)/.exec(text)?.[1];
  if (topicId) return job.topicId === Number(topicId);
  const searched = fold(`${job.title} @${job.username} ${publicationOf(job)?.intent.caption}`);
  return fold(text)
    .split(/\s+/)
    .every((word) => searched.includes(word));
}

/** Searches an account's published posts, the last changed first. One call reads a limited number, and says where it stopped. */
export async function searchPublished(
  { ledger }: Deps,
  accountId: string,
  { text, from = 0, until = Number.POSITIVE_INFINITY, after }: PublishedSearch,
): Promise<SearchResult> {
  const isWanted = (job: Job | undefined): job is Job => {
    const at = job && publicationOf(job)?.at;
    return job !== undefined && at !== undefined && at >= from && at < until && matchesText(job, text);
  };
  const named = postIdIn(text) ? await ledger.newestJob(accountId, postIdIn(text)) : undefined;
  // A code alone also finds a post that is not live, whose card then says why.
  const hasDates = from > 0 || Number.isFinite(until);
  if (named && (!hasDates || isWanted(named))) return { jobs: [named], read: 1 };

  const jobs: Job[] = [];
  let [next, read] = [after, 0];
  while (read < MAX_READ) {
    const page = { limit: BATCH, descending: true, after: next && { pk: `job#${next.id}`, order: next.order } };
    const lists = await Promise.all(LIVE_STATES.map((state) => ledger.list(statePartition(accountId, state), page)));
    const entries = lists
      .flat()
      .sort((a, b) => b.order - a.order)
      .slice(0, BATCH);
    const stored = await Promise.all(entries.map(({ id }) => ledger.jobs.get(id)));
    for (const [index, { id, order }] of entries.entries()) {
      // A job's last change is never before its publication.
      if (order < from) return { jobs, read };
      if (jobs.length === MAX_FOUND) return { jobs, read, next };
      const job = stored[index];
      if (isWanted(job)) jobs.push(job);
      next = { id, order };
      read++;
    }
    if (entries.length < BATCH) return { jobs, read };
  }
  return { jobs, read, next };
}
