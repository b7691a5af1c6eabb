import { addUser, userNamed } from './administration.ts';
import type { CategoryReference, ForumState } from './forum-state.ts';
import { rawOf } from './markup.ts';
import { notifyOfMentions } from './notifications.ts';
import { attach, insertPost, slugOf } from './posting.ts';
import type { Post, Topic, User } from './records.ts';
import { revise } from './revisions.ts';
import { resolveTags } from './tags.ts';
import { claimSecureUploads } from './uploads.ts';
import { forgetRemovedLinks } from './visits.ts';
import { emitPost, emitTopic } from './webhooks.ts';

const DEFAULT_MODERATOR = 'moderator';

export interface Edit {
  cooked?: string;
  raw?: string;
  /** The topic's title. Its revision belongs to the first post. */
  title?: string;
  /** The editor's username. Default: the post's author. */
  by?: string;
}

export interface TopicChange {
  /** A username. Default: `moderator`, who is created as a moderator on first use. */
  by?: string;
}

export interface Tagging extends TopicChange {
  /** The change is made from a topic list. See the switch `bulkTaggingMakesRevision`. */
  bulk?: boolean;
}

function editorNamed(site: ForumState, username = DEFAULT_MODERATOR): User {
  const isNewModerator = username === DEFAULT_MODERATOR && !site.users.has(username);
  return isNewModerator ? addUser(site, { username, moderator: true }) : userNamed(site, username);
}

/** A change to a topic is recorded as a revision of its first post. */
function reviseTopic(site: ForumState, topic: Topic, editor: User, change: () => void): void {
  const [first] = topic.posts;
  if (first) revise(site, first, editor, change);
  else change();
}

/** Changes `updated_at`, and makes a revision unless the edit is within the grace period. See `revise`. */
export function edit(site: ForumState, postId: number, { cooked, raw, title, by }: Edit): void {
  const post = site.post(postId);
  const { topic } = post;
  const editor = by === undefined ? post.user : editorNamed(site, by);
  const retitle = () => title !== undefined && Object.assign(topic, { title, slug: slugOf(title) });
  if (post.number > 1) reviseTopic(site, topic, editor, retitle);
  revise(site, post, editor, () => {
    if (cooked !== undefined) rebake(site, postId, cooked);
    post.raw = raw ?? (cooked === undefined ? post.raw : rawOf(cooked));
    retitle();
  });
  notifyOfMentions(site, post, editor);
  if (title === undefined) emitPost(site, 'post_edited', post);
  else emitTopic(site, 'topic_edited', topic);
}

/** Post-processing: `cooked` changes, with no new timestamp, version or webhook. */
export function rebake(site: ForumState, postId: number, cooked: string): void {
  const post = site.post(postId);
  post.cooked = cooked;
  forgetRemovedLinks(post);
  claimSecureUploads(site, post);
}

/**
 * If the author deletes a post, it stays with placeholder text. If staff delete a first post, its topic is deleted too.
 */
export function deletePost(site: ForumState, postId: number, by: 'staff' | 'author' = 'staff'): void {
  const post = site.post(postId);
  const takesTopic = by === 'staff' && post.number === 1;
  if (by === 'staff') post.deletedAt = site.now();
  else revise(site, post, post.user, () => Object.assign(post, { userDeleted: true }), true);
  if (takesTopic) post.topic.deletedAt = post.deletedAt;
  emitPost(site, 'post_destroyed', post);
  if (post.number === 1) emitTopic(site, 'topic_destroyed', post.topic);
}

export function recover(site: ForumState, postId: number): void {
  const post = site.post(postId);
  post.deletedAt = undefined;
  revise(site, post, post.user, () => Object.assign(post, { userDeleted: false }), true);
  if (post.number === 1) post.topic.deletedAt = undefined;
}

export function hide(site: ForumState, postId: number): void {
  site.post(postId).hidden = true;
}

export function unhide(site: ForumState, postId: number): void {
  site.post(postId).hidden = false;
}

/**
 * Replaces the topic's tags, and makes a revision of its first post. The revision is hidden if only hidden tags
 * change. Does not bump the topic.
 */
export function setTags(site: ForumState, topicId: number, tags: string[], { by, bulk }: Tagging = {}): void {
  const topic = site.topic(topicId);
  const change = () => Object.assign(topic, { tags: resolveTags(site, tags) });
  if (bulk && !site.bulkTaggingMakesRevision) change();
  else reviseTopic(site, topic, editorNamed(site, by), change);
  emitTopic(site, 'topic_edited', topic);
}

/** Makes a revision of the topic's first post. */
export function moveTopic(site: ForumState, topicId: number, to: CategoryReference, { by }: TopicChange = {}): void {
  const topic = site.topic(topicId);
  reviseTopic(site, topic, editorNamed(site, by), () => Object.assign(topic, { category: site.category(to) }));
  emitTopic(site, 'topic_edited', topic);
}

/** Staff make a personal message public. Its posts keep their ids, and the topic keeps its external id. */
export function convertToTopic(
  site: ForumState,
  topicId: number,
  category: CategoryReference,
  change: TopicChange = {},
): void {
  if (site.topic(topicId).category) throw new Error(`Topic ${topicId} is not a personal message.`);
  moveTopic(site, topicId, category, change);
}

/** The topic's archetype becomes `banner`, and it stays public. A forum has at most one banner. */
export function makeBanner(site: ForumState, topicId: number): void {
  removeBanner(site);
  site.topic(topicId).banner = true;
}

export function removeBanner(site: ForumState): void {
  for (const topic of site.topics.values()) topic.banner = false;
}

export function unlist(site: ForumState, topicId: number, unlisted = true): void {
  site.topic(topicId).unlisted = unlisted;
}

/** A shared draft or timed topic goes live: the ids stay, the timestamps move up to now, and the edit history goes. */
export function publishDraft(site: ForumState, topicId: number, category: CategoryReference): void {
  const topic = site.topic(topicId);
  const now = site.now();
  for (const post of topic.posts) site.posts.redate(post, now);
  Object.assign(topic, { createdAt: now, bumpedAt: now, unlisted: false, category: site.category(category) });
  if (topic.posts[0]) Object.assign(topic.posts[0], { version: 1, revisions: [] });
  emitTopic(site, 'topic_edited', topic);
}

/** Copies a first post to another topic. The original stays. The copy has a new id and the original's `created_at`. */
export function moveFirstPost(site: ForumState, topicId: number, toTopicId: number): Post {
  const [original] = site.topic(topicId).posts;
  if (!original) throw new Error(`Topic ${topicId} has no first post yet. Commit it first.`);
  const { cooked, raw, createdAt, user } = original;
  const copy = insertPost(site, site.topic(toTopicId), { cooked, raw, createdAt, username: user.username });
  copy.updatedAt = site.now();
  copy.topic.bumpedAt = copy.updatedAt;
  attach(copy);
  emitPost(site, 'post_created', copy);
  return copy;
}
