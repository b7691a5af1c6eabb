import type { SandboxResponse } from '../http.ts';
import type { ForumState } from './forum-state.ts';
import { firstPostLikes, isWithin, listedTopics, topicLikes, topicPage } from './list-routes.ts';
import type { Topic } from './records.ts';
import { type ForumRoute, notFound, type RequestContext } from './responses.ts';
import { resolveTags } from './tags.ts';

const DAY_MS = 86_400_000;

const ORDERS: Record<string, (topic: Topic) => number> = {
  created: ({ createdAt }) => createdAt,
  activity: ({ bumpedAt }) => bumpedAt,
  likes: topicLikes,
  'likes-op': firstPostLikes,
};

/** Returns undefined for a filter or a value that Discourse ignores. */
function parseFilter(site: ForumState, key: string, value: string): ((topic: Topic) => boolean) | undefined {
  if (site.ignoredFilters.includes(key)) return undefined;
  const number = /^\d+$/.test(value) ? Number(value) : undefined;
  if (key === 'category') {
    const named = site.categories.filter(({ slug }) => value.split(',').includes(slug));
    return (topic) => named.some((category) => isWithin(topic.category, category));
  }
  if (key === 'tag' && /^[\p{L}\p{N}_-]+(?:,[\p{L}\p{N}-]+)*$/u.test(value)) {
    const tags = resolveTags(site, value.split(','));
    return (topic) => topic.tags.some((tag) => tags.includes(tag));
  }
  if (key === 'created-after') {
    const since = number === undefined ? Date.parse(value) : site.now() - number * DAY_MS;
    return Number.isNaN(since) ? undefined : (topic) => topic.createdAt >= since;
  }
  if (number === undefined) return undefined;
  if (key === 'likes-min') return (topic) => topicLikes(topic) >= number;
  return key === 'likes-op-min' ? (topic) => firstPostLikes(topic) >= number : undefined;
}

/** Starts from the latest list, so muted categories are missing even when the query names them. */
function filterList(context: RequestContext): SandboxResponse {
  const { site, query } = context;
  if (!site.hasFilterPage) return notFound();
  const terms = (query.get('q') ?? '').split(/\s+/).map((term) => term.split(':'));
  const filters = terms.flatMap(([key = '', value = '']) => parseFilter(site, key, value) ?? []);
  const [, order = '', ascending] = /^(.*?)(-asc)?$/.exec(terms.find(([key]) => key === 'order')?.[1] ?? '') ?? [];
  const rank = ORDERS[order] ?? (({ bumpedAt }) => bumpedAt);
  const topics = listedTopics(context, (topic) => !topic.category?.muted && filters.every((keep) => keep(topic)));
  // Globally pinned topics come first, because the order in `q` is not the list's own `order`.
  // The order of equal topics is not defined.
  return topicPage(
    context,
    topics.sort(
      (a, b) => Number(b.pinned) - Number(a.pinned) || (ascending ? -1 : 1) * (rank(b) - rank(a)) || b.id - a.id,
    ),
  );
}

export const filterRoutes: ForumRoute[] = [[/^\/filter\.json$/, filterList]];
