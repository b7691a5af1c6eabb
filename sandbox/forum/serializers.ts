import type { ForumState } from './forum-state.ts';
import { canSeeEditHistory, canSeeTag, canSeeText, isInGroup, isStaff, visibleRevisions } from './guardian.ts';
import { escapeHtml, textOf } from './markup.ts';
import { pollsJson } from './polls.ts';
import { POST_TYPES, type Post, type Topic, type User, type Viewer } from './records.ts';
import { linksIn } from './visits.ts';

const EXCERPT_LENGTH = 300;

export const timestamp = (at: number | undefined) => (at === undefined ? null : new Date(at).toISOString());
const notice = (raw: string) => ({ raw, cooked: `<p>${raw}</p>` });
export const DELETED_BY_AUTHOR = notice('(post deleted by author)');

export function archetype(topic: Topic): string {
  if (topic.banner) return 'banner';
  return topic.category ? 'regular' : 'private_message';
}

export function userJson(site: ForumState, { id, username, name }: User) {
  return { id, username, name, avatar_template: `${site.basePath}/letter_avatar/${username}/{size}/1.png` };
}

export function tagJson(site: ForumState, name: string) {
  if (site.tagStyle === 'strings') return { id: site.tagId(name), name };
  return { id: site.tagId(name), name: site.tagTranslations.get(name) ?? name, slug: name };
}

function textFor(viewer: Viewer, post: Post): Pick<Post, 'cooked' | 'raw'> {
  if (post.userDeleted) return DELETED_BY_AUTHOR;
  return canSeeText(viewer, post) ? post : notice('This post was flagged and is temporarily hidden.');
}

function withoutOmitted<Fields extends object>({ omittedPostFields }: ForumState, fields: Fields): Fields {
  for (const name of omittedPostFields) Reflect.deleteProperty(fields, name);
  return fields;
}

/** A post in a topic's stream. It has no `raw`, and only the id and slug of its topic. */
export function streamPostJson(site: ForumState, viewer: Viewer, post: Post) {
  const { user, topic } = post;
  const mayChange = isStaff(viewer) || viewer === user;
  return withoutOmitted(site, {
    id: post.id,
    name: user.name,
    username: user.username,
    avatar_template: userJson(site, user).avatar_template,
    created_at: timestamp(post.createdAt),
    updated_at: timestamp(post.updatedAt),
    cooked: textFor(viewer, post).cooked,
    post_number: post.number,
    post_type: POST_TYPES[post.type],
    reply_to_post_number: post.replyTo ?? null,
    yours: viewer === user,
    topic_id: topic.id,
    topic_slug: topic.slug,
    display_username: user.name,
    primary_group_name: null,
    version: visibleRevisions(viewer, post).length + 1,
    can_view_edit_history: canSeeEditHistory(site, viewer, post),
    can_edit: mayChange,
    can_delete: mayChange,
    user_title: null,
    actions_summary: post.likes > 0 ? [{ id: 2, count: post.likes }] : viewer ? [{ id: 2, can_act: true }] : [],
    moderator: user.moderator,
    admin: user.admin,
    staff: isStaff(user),
    user_id: user.id,
    hidden: post.hidden,
    trust_level: user.trustLevel,
    deleted_at: timestamp(post.deletedAt),
    user_deleted: post.userDeleted,
    edit_reason: null,
    wiki: false,
    via_email: post.isFromEmail,
    event: post.event,
    polls: canSeeText(viewer, post) ? pollsJson(site, post, userJson) : undefined,
    post_url: site.era === 'C' ? `/t/${topic.slug}/${topic.id}/${post.number}` : undefined,
  });
}

/** Only a topic's stream has these counts. Each address is listed once, and a post without links has no list. */
export function linkCountsJson(site: ForumState, post: Post) {
  const counts = linksIn(post).map((url) => ({
    url,
    internal: url.startsWith(site.baseUrl),
    reflection: false,
    clicks: post.clicks?.[url] ?? 0,
  }));
  return counts.length > 0 ? counts : undefined;
}

export function postJson(site: ForumState, viewer: Viewer, post: Post) {
  return Object.assign(streamPostJson(site, viewer, post), withoutOmitted(site, { raw: textFor(viewer, post).raw }));
}

export function feedPostJson(site: ForumState, viewer: Viewer, post: Post) {
  const fields = postJson(site, viewer, post);
  const text = site.era === 'C' ? textOf(fields.cooked) : undefined;
  return Object.assign(fields, {
    topic_title: post.topic.title,
    topic_html_title: escapeHtml(post.topic.title),
    category_id: post.topic.category?.id ?? null,
    excerpt: text?.slice(0, EXCERPT_LENGTH),
    truncated: text === undefined ? undefined : text.length > EXCERPT_LENGTH,
  });
}

/** The fields that a topic's page and a row of a topic list share. */
export function topicJson(site: ForumState, viewer: Viewer, topic: Topic) {
  const counted = topic.posts.filter((post) => post.type !== 'whisper' && post.deletedAt === undefined);
  const tags = topic.tags.filter((tag) => canSeeTag(site, viewer, tag));
  return {
    id: topic.id,
    title: topic.title,
    fancy_title: escapeHtml(topic.title),
    slug: topic.slug,
    category_id: topic.category?.id ?? null,
    archetype: archetype(topic),
    visible: !topic.unlisted,
    closed: topic.closed,
    archived: false,
    pinned: topic.pinned,
    pinned_globally: topic.pinned,
    created_at: timestamp(topic.createdAt),
    last_posted_at: timestamp(counted.at(-1)?.createdAt),
    posts_count: counted.length,
    highest_post_number: counted.at(-1)?.number ?? 0,
    like_count: counted.reduce((sum, post) => sum + post.likes, 0),
    views: topic.views ?? 0,
    image_url: null,
    tags: site.tagStyle === 'strings' ? tags : tags.map((tag) => tagJson(site, tag)),
    tags_descriptions: {},
  };
}

export function topicViewJson(site: ForumState, viewer: Viewer, topic: Topic) {
  return {
    ...topicJson(site, viewer, topic),
    user_id: topic.user.id,
    deleted_at: timestamp(topic.deletedAt),
    external_id: topic.externalId,
  };
}

/** Who is in a personal message. A user who is in it through a group is left out, unless that user is the viewer. */
export function participantsJson(site: ForumState, viewer: Viewer, { user, recipients }: Topic) {
  const groups = recipients.flatMap((name) => site.groups.get(name) ?? []);
  const users = new Set([user, ...recipients.flatMap((name) => site.users.get(name) ?? [])]);
  const isListed = (each: User) => each === viewer || !groups.some((group) => isInGroup(each, group.name));
  return {
    allowed_users: [...users].filter(isListed).map((each) => userJson(site, each)),
    allowed_groups: groups.map(({ id, name }) => ({ id, name })),
  };
}
