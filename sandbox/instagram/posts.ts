import { type Ability, authorise, type GraphContext } from './auth.ts';
import { invalid, SandboxGraphError } from './graph-errors.ts';
import { type FieldReaders, fieldSelector, integerParameter, metaTime, paginate } from './graph-protocol.ts';
import { hasExpired, type InstagramPost, isStory } from './model.ts';

const POST_FIELDS: FieldReaders<InstagramPost> = {
  id: (post) => post.id,
  media_type: (post) => post.type,
  timestamp: (post) => metaTime(post.timestamp),
  permalink: (post) => post.permalink,
  shortcode: (post) => post.shortcode,
  media_url: (post) => `${post.permalink}0`,
  thumbnail_url: (post) => (post.type === 'VIDEO' ? `${post.permalink}cover` : undefined),
  alt_text: (post) => (post.type === 'IMAGE' ? post.slides[0]?.alt : undefined),
  comments_count: (post) => post.comments.length,
  like_count: (post) => post.insights.likes ?? 0,
};

const FACEBOOK_POST_FIELDS: FieldReaders<InstagramPost> = {
  ...POST_FIELDS,
  media_product_type: (post) => (isStory(post) ? 'STORY' : post.type === 'VIDEO' ? 'REELS' : 'FEED'),
};

const SHARED_METRICS = ['views', 'reach', 'likes', 'comments', 'saved', 'shares', 'reposts', 'total_interactions'];
const FEED_METRICS = ['follows', 'profile_visits', 'profile_activity'];
const REEL_METRICS = [
  'ig_reels_avg_watch_time',
  'ig_reels_video_view_total_time',
  'reels_skip_rate',
  'crossposted_views',
];
const STORY_METRICS = [
  'views',
  'reach',
  'shares',
  'reposts',
  'replies',
  'navigation',
  'link_clicks',
  'total_interactions',
  ...FEED_METRICS,
];
const FACEBOOK_METRICS = ['total_views', 'total_likes', 'total_comments'];

function postSelector({ state, call }: GraphContext) {
  const { host, switches } = state.config;
  const caption = (post: InstagramPost) =>
    switches.captionsLoseAtSigns ? post.caption?.replaceAll('@', '') : post.caption;
  return fieldSelector(call, { ...(host === 'facebook' ? FACEBOOK_POST_FIELDS : POST_FIELDS), caption });
}

export function findOwnPost(context: GraphContext, id: string, ability: Ability) {
  const post = context.state.posts.get(id);
  if (!post || post.deleted || context.state.config.switches.mediaUnreadable) throw new SandboxGraphError('missing');
  if (hasExpired(post, context.state.config.now())) throw new SandboxGraphError('missing');
  return { post, account: authorise(context, post.accountId, ability) };
}

export function listPosts(context: GraphContext, accountId: string): object {
  const account = authorise(context, accountId, 'read');
  const { switches } = context.state.config;
  if (switches.listUnreadable) throw new SandboxGraphError('server');
  const now = context.state.config.now();
  const since = integerParameter(context.call, 'since') ?? 0;
  const until = integerParameter(context.call, 'until') ?? Infinity;
  const shown = ({ deleted, timestamp, listLagMs = switches.listLagMs }: InstagramPost) => {
    const second = Math.floor(timestamp / 1000);
    return !deleted && timestamp + listLagMs <= now && second >= since && second <= until;
  };
  return paginate(context, account.posts, { maxLimit: 100, shown, select: postSelector(context) });
}

/** The stories of the last 24 hours. This edge takes no `since` or `until`. */
export function listStories(context: GraphContext, accountId: string): object {
  const { stories } = authorise(context, accountId, 'read');
  const shown = (story: InstagramPost) => !story.deleted && !hasExpired(story, context.state.config.now());
  return paginate(context, stories, { maxLimit: 100, shown, select: postSelector(context) });
}

export const readPost = (context: GraphContext, id: string): object =>
  postSelector(context)(findOwnPost(context, id, 'read').post);

export function deleteMedia(context: GraphContext, id: string): object {
  const { post } = findOwnPost(context, id, 'delete');
  const { deletion } = context.state.config.switches;
  if (deletion !== 'allowed') throw new SandboxGraphError(deletion);
  post.deleted = true;
  return { success: true, deleted_id: id };
}

export function getInsights(context: GraphContext, id: string): object {
  const { post } = findOwnPost(context, id, 'insights');
  const known = isStory(post)
    ? STORY_METRICS
    : [
        ...SHARED_METRICS,
        'facebook_views',
        ...(post.type === 'VIDEO' ? REEL_METRICS : FEED_METRICS),
        ...(context.state.config.host === 'facebook' ? FACEBOOK_METRICS : []),
      ];
  const names = (context.call.parameters.metric ?? '').split(',');
  const { refusedMetrics } = context.state.config.switches;
  const unknown = names.find((name) => !known.includes(name) || refusedMetrics.includes(name));
  if (unknown !== undefined) throw invalid(`the metric "${unknown}" is not supported for this media`);
  // Meta hides a story's figures under 5, with the same code as for a missing permission.
  if (isStory(post) && names.some((name) => (post.insights[name] ?? 0) < 5)) throw new SandboxGraphError('permission');
  // A metric without data is left out; it is not zero.
  const data = names
    .filter((name) => post.insights[name] !== undefined)
    .map((name) => ({
      name,
      period: 'lifetime',
      values: [{ value: post.insights[name] }],
      id: `${id}/insights/${name}/lifetime`,
    }));
  return { data };
}
