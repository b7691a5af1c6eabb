import type { SandboxResponse } from '../http.ts';
import { canSeePost, canSeeTopic, isDeleted, isInStream, isStaff } from './guardian.ts';
import { escapeHtml, textOf } from './markup.ts';
import type { Post, Topic } from './records.ts';
import {
  type ForumRoute,
  forbidden,
  html,
  json,
  notFound,
  type RequestContext,
  redirect,
  serverError,
} from './responses.ts';
import {
  feedPostJson,
  linkCountsJson,
  participantsJson,
  postJson,
  streamPostJson,
  topicViewJson,
  userJson,
} from './serializers.ts';

const FEED_PAGE = 50;
const CHUNK_SIZE = 20;
/** A topic with this many posts is paged by post number, and does not list its posts' ids. */
const MEGA_TOPIC_POSTS = 10_000;

function feed({ site, viewer, query }: RequestContext): Post[] {
  const asked = Number.parseInt(query.get('before') ?? '', 10);
  const before = asked > 0 ? asked : Number.POSITIVE_INFINITY;
  const readable = (post: Post) =>
    post.topic.category !== undefined && !isDeleted(post) && canSeePost(site, viewer, post);
  const listed = (post: Post) => readable(post) && post.type === 'regular' && !post.hidden && !post.topic.unlisted;
  if (site.era === 'B1') return site.posts.newestUpTo(before, FEED_PAGE, listed);

  const page: Post[] = [];
  if (site.era === 'A') {
    const top = asked > 0 ? asked : (site.posts.downFrom(before).next().value?.id ?? 0);
    for (const post of site.posts.downFrom(top)) {
      if (post.id <= top - FEED_PAGE) break;
      // The earliest query had only the permission check, so whispers, small actions and unlisted topics get through.
      if (readable(post)) page.push(post);
    }
    return page.sort((a, b) => b.createdAt - a.createdAt);
  }
  for (const post of site.posts.downFrom(site.era === 'C' ? before - 1 : before)) {
    if (listed(post) && page.push(post) === FEED_PAGE) break;
  }
  return page;
}

const isBroken = ({ site }: RequestContext, posts: Post[]) => posts.some(({ id }) => site.brokenPosts.includes(id));

function showFeed(context: RequestContext): SandboxResponse {
  const posts = feed(context);
  if (isBroken(context, posts)) return serverError();
  return json({ latest_posts: posts.map((post) => feedPostJson(context.site, context.viewer, post)) });
}

/** The posts in the caller's messages and in those of the caller's groups. An admin gets everyone's. */
function showPrivatePosts({ site, viewer, query }: RequestContext): SandboxResponse {
  if (!viewer) return notFound();
  const asked = Number.parseInt(query.get('before') ?? '', 10);
  const before = asked > 0 ? asked : Number.POSITIVE_INFINITY;
  const page: Post[] = [];
  for (const post of site.posts.downFrom(site.era === 'C' ? before - 1 : before)) {
    if (post.topic.category || isDeleted(post) || !canSeePost(site, viewer, post)) continue;
    if (!site.listsGroupMessages && post.topic.recipients.some((name) => site.groups.has(name))) continue;
    if (page.push(post) === FEED_PAGE) break;
  }
  return json({ private_posts: page.map((post) => feedPostJson(site, viewer, post)) });
}

function showPost(context: RequestContext, post: Post | undefined, render = asJson): SandboxResponse {
  if (!post?.committed || (isDeleted(post) && !isStaff(context.viewer))) return notFound();
  if (!canSeePost(context.site, context.viewer, post)) return forbidden();
  return isBroken(context, [post]) ? serverError() : render(context, post);
}

function asJson({ site, viewer }: RequestContext, post: Post): SandboxResponse {
  return json(postJson(site, viewer, post));
}

function asPage({ site, viewer }: RequestContext, post: Post): SandboxResponse {
  const title = escapeHtml(post.topic.title);
  const text = escapeHtml(textOf(postJson(site, viewer, post).cooked));
  const author = escapeHtml(post.user.username);
  return html(200, `<!doctype html><title>${title}</title><h1>${title}</h1><p>by ${author}</p><p>${text}</p>`);
}

function withTopic(
  { site, viewer }: RequestContext,
  topic: Topic | undefined,
  show: (topic: Topic) => SandboxResponse,
) {
  if (!topic || topic.posts.length === 0) return notFound();
  if (canSeeTopic(viewer, topic)) return site.brokenTopics.includes(topic.id) ? serverError() : show(topic);
  if (!site.detailed404) return notFound();
  return topic.deletedAt === undefined ? forbidden() : notFound(410);
}

function topicPosts(context: RequestContext, id: string): SandboxResponse {
  const { site, viewer, query } = context;
  return withTopic(context, site.topics.get(Number(id)), (topic) => {
    const ids = new Set(query.getAll('post_ids[]').map(Number));
    const stream = topic.posts.filter((post) => isInStream(site, viewer, post));
    const posts =
      ids.size > 0
        ? stream.filter((post) => ids.has(post.id)).slice(0, site.maxPostsByIds)
        : stream.slice(0, CHUNK_SIZE);
    if (isBroken(context, posts)) return serverError();
    return json({ post_stream: { posts: posts.map((post) => inStream(context, post)) }, id: topic.id });
  });
}

function showTopic(context: RequestContext, id: string): SandboxResponse {
  const { site, viewer } = context;
  return withTopic(context, site.topics.get(Number(id)), (topic) => {
    const stream = topic.posts.filter((post) => isInStream(site, viewer, post));
    if (isBroken(context, stream.slice(0, CHUNK_SIZE))) return serverError();
    return json({
      post_stream: {
        posts: stream.slice(0, CHUNK_SIZE).map((post) => inStream(context, post)),
        stream: stream.length < MEGA_TOPIC_POSTS ? stream.map((post) => post.id) : undefined,
      },
      ...topicViewJson(site, viewer, topic),
      chunk_size: CHUNK_SIZE,
      thumbnails: null,
      details: {
        created_by: userJson(site, topic.user),
        last_poster: userJson(site, stream.at(-1)?.user ?? topic.user),
        ...(!topic.category && participantsJson(site, viewer, topic)),
      },
    });
  });
}

function inStream({ site, viewer, query }: RequestContext, post: Post) {
  const fields = (query.has('include_raw') ? postJson : streamPostJson)(site, viewer, post);
  return Object.assign(fields, { link_counts: linkCountsJson(site, post) });
}

export const postRoutes: ForumRoute[] = [
  [/^\/posts\.json$/, showFeed],
  [/^\/private-posts\.json$/, showPrivatePosts],
  [/^\/posts\/(\d+)\.json$/, (context, id) => showPost(context, context.site.posts.get(Number(id)))],
  [
    /^\/posts\/by_number\/(\d+)\/(\d+)\.json$/,
    (context, topicId, number) => {
      const post = context.site.topics.get(Number(topicId))?.posts.find((each) => each.number === Number(number));
      return showPost(context, post);
    },
  ],
  [/^\/p\/(\d+)$/, (context, id) => showPost(context, context.site.posts.get(Number(id)), asPage)],
  [
    /^\/t\/external_id\/([\w-]+)\.json$/,
    (context, externalId) => {
      const found = [...context.site.topics.values()].find((topic) => topic.externalId === externalId);
      const { redirectOrigin, basePath, baseUrl } = context.site;
      const base = redirectOrigin ? redirectOrigin + basePath : baseUrl;
      return withTopic(context, found, ({ slug, id }) => redirect(301, `${base}/t/${slug}/${id}.json`));
    },
  ],
  [/^\/t\/(\d+)\/posts\.json$/, topicPosts],
  [/^\/t\/(?:(?!\d+\/)[^/]+\/)?(\d+)\.json$/, showTopic],
];
