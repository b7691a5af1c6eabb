import type { SandboxResponse } from '../http.ts';
import { RateLimiter } from './cache-and-rate-limit.ts';
import type { ForumState } from './forum-state.ts';
import { isPublic } from './guardian.ts';
import { firstPostLikes, isWithin, listedTopics, topicLikes, topicPage } from './list-routes.ts';
import type { Post, Topic } from './records.ts';
import { badParameter, controllerRateLimit, type ForumRoute, json, type RequestContext } from './responses.ts';
import { timestamp, topicJson } from './serializers.ts';

/** The top lists and the search. Both look like a way to find the most-liked posts, and neither is. */

const DAY_MS = 86_400_000;
const PERIOD_DAYS: Record<string, number> = { daily: 1, weekly: 7, monthly: 30, quarterly: 91, yearly: 365, all: 1e6 };
const SEARCHES_PER_MINUTE = 15;
const RESULTS_PER_PAGE = 50;

/** Discourse also counts views, which this score leaves out. */
const topScore = (topic: Topic): number =>
  firstPostLikes(topic) / 2 + Math.min(3, topicLikes(topic) / topic.posts.length) + (topic.posts.length >= 10 ? 10 : 0);

function topList(context: RequestContext, categoryId: string): SandboxResponse {
  const { site, query } = context;
  const days = PERIOD_DAYS[query.get('period') ?? 'yearly'];
  if (days === undefined) return badParameter('period');
  const category = site.categories[Number(categoryId) - 1];
  const keep = (topic: Topic) =>
    topic.createdAt >= site.now() - days * DAY_MS &&
    !topic.category?.muted &&
    (!category || isWithin(topic.category, category));
  return topicPage(
    context,
    listedTopics(context, keep).sort((a, b) => topScore(b) - topScore(a)),
  );
}

const searchLimiters = new WeakMap<ForumState, RateLimiter>();

/** Knows `order:likes`, `category:ID` and `topic:ID`. There is no filter for a minimum of likes. */
function search(context: RequestContext): SandboxResponse {
  const { site, viewer, query } = context;
  const limiter = searchLimiters.get(site) ?? new RateLimiter();
  searchLimiters.set(site, limiter);
  if (!viewer && limiter.check(undefined, SEARCHES_PER_MINUTE, site.now())) return controllerRateLimit(60);

  const term = (key: string) => new RegExp(`(?:^| )${key}:(\\S+)`).exec(query.get('q') ?? '')?.[1];
  const [category, topicId] = [site.categories[Number(term('category')) - 1], term('topic')];
  const keep = (topic: Topic) =>
    (!category || isWithin(topic.category, category)) && (!topicId || topic.id === Number(topicId));
  const rank = (post: Post) => (term('order') === 'likes' ? post.likes : post.createdAt);
  const ranked = (posts: Post[]) => posts.filter(({ id }) => isPublic(site, id)).sort((a, b) => rank(b) - rank(a));
  // Without a topic, each topic has one result, which can be a reply.
  const found = listedTopics(context, keep).flatMap(({ posts }) => ranked(posts).slice(0, topicId ? undefined : 1));
  const posts = ranked(found).slice(0, RESULTS_PER_PAGE);
  return json({
    posts: posts.map(({ id, user, createdAt, likes, number, topic }) => ({
      id,
      username: user.username,
      created_at: timestamp(createdAt),
      like_count: likes,
      post_number: number,
      topic_id: topic.id,
    })),
    topics: [...new Set(posts.map(({ topic }) => topic))].map((topic) => topicJson(site, viewer, topic)),
  });
}

export const rankingRoutes: ForumRoute[] = [
  [/^(?:\/c\/(?:[^/]+\/)*?(\d+)\/l)?\/top\.json$/, topList],
  [/^\/search\.json$/, search],
];
