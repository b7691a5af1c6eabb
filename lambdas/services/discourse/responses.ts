import * as z from 'zod';
import type { Category, Post, PostEvent, Tagged, Topic, Vote } from '../../domain/forum.ts';
import type { PlainCode } from '../../domain/language/reason.ts';
import { colour, normalizeName } from '../../domain/settings/values.ts';
import { isOwnPublicPost } from './own-posts.ts';

/** Schemas for Discourse's responses. They check only the fields that the bridge needs, in old and new formats. */

export const timestamp = z.string().transform(Date.parse).pipe(z.number());
const maybe = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);

export const errorResponse = z.object({
  error_type: z.string().optional(),
  extras: z.object({ wait_seconds: z.number().optional() }).optional(),
});

const POST_TYPES: Record<number, PlainCode> = { 2: 'moderatorNotice', 3: 'systemNotice', 4: 'whisper' };

const LIKE_ACTION = 2;

const eventFields = z
  .object({
    name: maybe(z.string()),
    starts_at: maybe(z.string()),
    ends_at: maybe(z.string()),
    timezone: maybe(z.string()),
    all_day: maybe(z.boolean()),
    recurrence: maybe(z.string()),
    location: maybe(z.string()),
    image_upload: maybe(z.object({ url: z.string(), original_filename: maybe(z.string()) })).catch(undefined),
  })
  .transform(
    (event): PostEvent => ({
      name: event.name,
      startsAt: event.starts_at,
      endsAt: event.ends_at,
      timeZone: event.timezone,
      isAllDay: event.all_day,
      recurrence: event.recurrence,
      location: event.location,
      picture: event.image_upload && { url: event.image_upload.url, name: event.image_upload.original_filename },
    }),
  );

/** Only a public poll names its voters. */
const pollFields = z
  .object({
    options: z.array(z.object({ id: z.string() })),
    preloaded_voters: maybe(z.record(z.string(), z.array(z.object({ id: z.number(), username: z.string() })))),
  })
  .transform(({ options, preloaded_voters: voters }) =>
    options.flatMap(({ id }, index) =>
      (voters?.[id] ?? []).map(({ id: userId, username }): Vote => ({ userId, username, isYes: index === 0 })),
    ),
  );

const postFields = z.object({
  id: z.int(),
  topic_id: z.int(),
  post_number: z.int(),
  post_type: z.int(),
  reply_to_post_number: maybe(z.number()),
  user_id: maybe(z.number()),
  username: maybe(z.string()),
  name: maybe(z.string()),
  created_at: timestamp,
  updated_at: maybe(timestamp),
  cooked: maybe(z.string()),
  raw: maybe(z.string()),
  event: maybe(eventFields).catch(undefined),
  actions_summary: maybe(z.array(z.object({ id: z.number(), count: maybe(z.number()) }))).catch(undefined),
  polls: maybe(z.array(pollFields)).catch(undefined),
  version: maybe(z.number()),
  is_localized: maybe(z.boolean()).catch(undefined),
  via_email: maybe(z.boolean()),
  trust_level: maybe(z.number()),
  staff: maybe(z.boolean()),
  admin: maybe(z.boolean()),
  moderator: maybe(z.boolean()),
  hidden: maybe(z.boolean()),
  user_deleted: maybe(z.boolean()),
  deleted_at: maybe(z.string()),
  topic_title: maybe(z.string()),
  category_id: maybe(z.number()),
});

function ineligibleReasonOf(post: z.infer<typeof postFields>): PlainCode | undefined {
  if (post.deleted_at || post.user_deleted) return 'deleted';
  if (post.hidden) return 'hidden';
  if (post.post_type !== 1) return POST_TYPES[post.post_type] ?? 'irregularPost';
  return isOwnPublicPost(post) ? 'ownPost' : undefined;
}

const toPost = (post: z.infer<typeof postFields>): Post => ({
  id: post.id,
  topicId: post.topic_id,
  number: post.post_number,
  replyToNumber: post.reply_to_post_number,
  isWithdrawn: Boolean(post.deleted_at || post.user_deleted || post.hidden) || post.post_type === 3,
  userId: post.user_id,
  username: post.username ?? '',
  name: post.name?.trim() || undefined,
  createdAt: post.created_at,
  updatedAt: post.updated_at ?? post.created_at,
  cooked: post.cooked ?? '',
  raw: post.raw,
  event: post.event,
  likes: post.actions_summary?.find(({ id }) => id === LIKE_ACTION)?.count ?? 0,
  votes: post.polls?.[0],
  isLocalized: post.is_localized,
  isFromEmail: post.via_email,
  version: post.version ?? 1,
  trustLevel: post.trust_level ?? 0,
  staff: Boolean(post.staff || post.admin || post.moderator),
  ineligibleReason: ineligibleReasonOf(post),
});

export const postResponse = postFields.transform(toPost);

export const topicPostsResponse = z.object({ post_stream: z.object({ posts: z.array(postResponse) }) });

/** A row of the feed. If `post` is missing, the row could not be parsed and only its id is known. */
export interface FeedRow {
  id: number;
  post?: Post;
  title?: string | undefined;
  categoryId?: number | undefined;
  /** The feed has no tags. They are filled in after the post's topic has been fetched. */
  tags?: string[] | undefined;
}

const row = z.union([
  postFields.transform(
    (post): FeedRow => ({ id: post.id, post: toPost(post), title: post.topic_title, categoryId: post.category_id }),
  ),
  z.object({ id: z.int() }).transform((only): FeedRow => only),
]);

export const feedResponse = z.object({ latest_posts: z.array(row) }).transform((feed) => feed.latest_posts);

/** Discourse sent tags as strings until early 2026, and sends objects since then. */
const tag = z.union([
  z.string().transform((name) => ({ name, id: undefined })),
  z.object({ name: z.string(), id: z.int().optional().catch(undefined) }),
]);

const toTagged = (tags: z.infer<typeof tag>[] = []): Tagged => ({
  tags: tags.map(({ name }) => normalizeName(name)),
  tagIds: tags.flatMap(({ id }) => id ?? []),
});

/** A topic that is made the forum's banner changes its archetype, and stays public. */
const PUBLIC_ARCHETYPES = ['regular', 'banner'];

function ineligibleReasonOfTopic(topic: {
  archetype: string;
  deleted_at?: string | undefined;
  visible: boolean;
}): PlainCode | undefined {
  if (topic.archetype === 'private_message') return 'personalMessage';
  if (!PUBLIC_ARCHETYPES.includes(topic.archetype)) return 'irregularTopic';
  if (topic.deleted_at) return 'deleted';
  return topic.visible ? undefined : 'unlisted';
}

export const topicResponse = z
  .object({
    id: z.int(),
    title: z.string(),
    fancy_title: maybe(z.string()),
    category_id: maybe(z.number()),
    archetype: z.string(),
    visible: z.boolean(),
    deleted_at: maybe(z.string()),
    tags: maybe(z.array(tag)),
    post_stream: maybe(z.object({ posts: z.array(row), stream: maybe(z.array(z.number())) })),
  })
  .transform((topic): Topic & { posts: Post[]; postIds: number[] } => ({
    id: topic.id,
    title: topic.title,
    htmlTitle: topic.fancy_title,
    categoryId: topic.category_id,
    ...toTagged(topic.tags),
    ineligibleReason: ineligibleReasonOfTopic(topic),
    posts: topic.post_stream?.posts.flatMap(({ post }) => post ?? []) ?? [],
    postIds: topic.post_stream?.stream ?? [],
  }));

export type FullTopic = z.infer<typeof topicResponse>;

export const topicListResponse = z
  .object({
    topic_list: z.object({
      more_topics_url: maybe(z.string()),
      tags: maybe(z.array(z.object({ id: z.int(), name: z.string().transform(normalizeName) }))).catch(undefined),
      topics: z.array(
        z.object({
          id: z.int(),
          created_at: timestamp,
          category_id: maybe(z.number()),
          visible: maybe(z.boolean()),
          like_count: maybe(z.number()).catch(undefined),
          pinned_globally: maybe(z.boolean()),
          tags: maybe(z.array(tag)),
        }),
      ),
    }),
  })
  .transform(({ topic_list: list }) => ({
    hasMore: list.more_topics_url !== undefined && list.topics.length > 0,
    /** The tag whose list this is. Older forums give its id here too. */
    tag: list.tags?.[0],
    // Staff are shown unlisted topics too.
    topics: list.topics
      .filter(({ visible }) => visible ?? true)
      .map(({ id, created_at, category_id, tags, like_count, pinned_globally }) => ({
        id,
        isPinned: pinned_globally ?? false,
        /** The likes of all the topic's posts. */
        likes: like_count ?? 0,
        createdAt: created_at,
        categoryId: category_id,
        ...toTagged(tags),
      })),
  }));

export type TopicList = z.infer<typeof topicListResponse>;

const categoryFields = z.object({
  id: z.int(),
  slug: z.string(),
  name: z.string(),
  color: colour.optional().catch(undefined),
  parent_category_id: maybe(z.number()),
  read_restricted: maybe(z.boolean()),
  notification_level: maybe(z.number()),
  get subcategory_list() {
    return z.array(categoryFields).nullish();
  },
});

const MUTED = 0;

function flatten(category: z.infer<typeof categoryFields>, parentId?: number): Category[] {
  const { id, slug, name, color } = category;
  return [
    {
      id,
      slug,
      name,
      color,
      parentId: category.parent_category_id ?? parentId,
      restricted: category.read_restricted ?? false,
      muted: category.notification_level === MUTED,
    },
    ...(category.subcategory_list ?? []).flatMap((child) => flatten(child, id)),
  ];
}

const categoryList = z.array(categoryFields).transform((list) => list.flatMap((category) => flatten(category)));

export const siteResponse = z.object({ categories: maybe(categoryList), lazy_load_categories: maybe(z.boolean()) });
export const categoriesResponse = z.object({ category_list: z.object({ categories: categoryList }) });
export const categoryResponse = z.object({ category: categoryFields.transform((category) => flatten(category)) });

export const basicInfoResponse = z.object({
  title: maybe(z.string()),
  logo_url: maybe(z.string()),
  locale: maybe(z.string()).catch(undefined),
  header_background_color: colour.optional().catch(undefined),
  header_primary_color: colour.optional().catch(undefined),
});
