import type { Category } from '../../../domain/forum.ts';
import type { KnownNames } from '../../../domain/rules/known-names.ts';
import { allowsPrivate, excludedTags } from '../../../domain/rules/match.ts';
import { DAY } from '../../../domain/time.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { throwIfLoginRequired } from '../login-required.ts';
import type { PollRun } from '../poll-run.ts';
import type { ListedTopic } from '../topic-lists.ts';
import { categoryListPath } from '../topic-lists.ts';
import type { LikesContext } from './likes-context.ts';

/** The topics that a rule could select. A row's `likes` count all posts, so its first post has at most that many. */
export interface LikedLists {
  /** In the order of their first posts' likes, which the rows do not show. */
  ranked: ListedTopic[];
  others: ListedTopic[];
  /** Set if the ranked list goes on. */
  nextPage: number | undefined;
}

/** With these limits, the lists of one rule fit in the smallest budget of a run, which is 15 requests. */
const MAX_FILTER_PAGES = 4;
const MAX_OTHER_PAGES = 6;

/** Older forums cannot parse other names. Without the name, the filter shows more topics, and each row is checked anyway. */
const filterOf = (key: string, names: string[]): string[] =>
  names.length > 0 && names.every((name) => /^[a-z\d-]+$/i.test(name)) ? [`${key}:${names.join(',')}`] : [];

function filterQuery({ rule, since }: LikesContext, categories: Category[], names: KnownNames): string {
  const tags = rule.tags.flatMap((name) => [name, ...names.tagAddresses(name).map((each) => each.split('/')[0] ?? '')]);
  return [
    ...filterOf(
      'category',
      categories.map(({ slug }) => slug),
    ),
    ...filterOf('tag', [...new Set(tags)]),
    // The forum reads the date in its own time zone.
    `created-after:${new Date(Math.max(0, since - DAY)).toISOString().slice(0, 10)}`,
    ...(rule.likes.min ? [`likes-op-min:${rule.likes.min}`] : []),
    'order:likes-op',
  ].join(' ');
}

/** Undefined if the forum has no filter page. */
async function readFilter(run: PollRun, query: string, firstPage: number) {
  const topics: ListedTopic[] = [];
  for (let page = firstPage; page < firstPage + MAX_FILTER_PAGES; page++) {
    const response = await run.forum.filterTopics(query, page);
    if (response instanceof NotAccessible) {
      throwIfLoginRequired(response);
      return undefined;
    }
    topics.push(...response.topics);
    if (!response.hasMore) return { topics, nextPage: undefined };
  }
  return { topics, nextPage: firstPage + MAX_FILTER_PAGES };
}

/** Reads each list's first page before any second page, so that one busy list cannot hide the others. */
async function readNewest(run: PollRun, paths: string[], since: number): Promise<ListedTopic[]> {
  const topics: ListedTopic[] = [];
  const pages = paths.map((path) => ({ path, page: 0 }));
  for (const [index, { path, page }] of pages.entries()) {
    if (index === MAX_OTHER_PAGES) break;
    const response = await run.forum.topics(path, page);
    if (response instanceof NotAccessible) continue;
    topics.push(...response.topics);
    if (response.hasMore && response.topics.every(({ createdAt }) => createdAt >= since))
      pages.push({ path, page: page + 1 });
  }
  return [...new Map(topics.map((topic) => [topic.id, topic])).values()];
}

/**
 * Lists the topics that may have enough likes, in a bounded number of requests. The filter page leaves out muted
 * categories, and older forums have none, so those topics come from the lists of newest topics.
 */
export async function readLikedLists(run: PollRun, context: LikesContext, firstPage = 0): Promise<LikedLists> {
  const { account, rule, since } = context;
  const categories = await run.forum.categories();
  const names = await run.knownNames();
  const named = rule.categories.flatMap((name) => categories.find(name) ?? []);
  // The sweep of each category reports a name that the forum does not have.
  if (rule.categories.length > 0 && named.length === 0) return { ranked: [], others: [], nextPage: undefined };
  const isCovered = (id: number | undefined) =>
    named.length === 0 || named.some((each) => categories.isWithin(id, each));

  // The forum ignores a filter that it does not understand, so every row is checked.
  const isCandidate = (topic: ListedTopic) => {
    const tags = names.tagsOf(topic);
    return (
      topic.createdAt >= since &&
      topic.likes >= (rule.likes.min ?? 0) &&
      isCovered(topic.categoryId) &&
      (!categories.isRestricted(topic.categoryId) || allowsPrivate(rule, topic.categoryId, categories)) &&
      (rule.tags.length === 0 || rule.tags.some((tag) => tags.includes(tag))) &&
      excludedTags(account, tags).length === 0
    );
  };

  const filtered = await readFilter(run, filterQuery(context, named, names), firstPage);
  const listPathOf = ({ id }: Category) => categoryListPath(categories, id);
  const tagLists = rule.tags.flatMap((name) => names.tagAddresses(name).map((address) => `/tag/${address}`));
  const ownLists = named.length > 0 ? named.map(listPathOf) : tagLists.length > 0 ? tagLists : ['/latest'];
  const mutedLists = categories.all.filter(({ id }) => categories.isMuted(id) && isCovered(id)).map(listPathOf);
  const newest = await readNewest(run, [...new Set([...(filtered ? [] : ownLists), ...mutedLists])], since);
  // The forum puts a globally pinned topic first, whatever its likes.
  const candidates = (filtered?.topics ?? []).filter(isCandidate);
  const ranked = candidates.filter(({ isPinned }) => !isPinned);
  const byId = new Map([...newest.filter(isCandidate), ...candidates].map((topic) => [topic.id, topic]));
  const others = [...byId.values()].filter((topic) => !ranked.includes(topic));
  return { ranked, others, nextPage: filtered?.nextPage };
}
