import type { ForumState } from './forum-state.ts';
import type { Category, Group, Post, Revision, Topic, User, Viewer } from './records.ts';

const AUTOMATIC_GROUPS = new Map<string, (user: User) => boolean>([
  ['admins', (user) => user.admin],
  ['moderators', (user) => user.moderator],
  ['staff', isStaff],
]);

export function isStaff(viewer: Viewer): boolean {
  return viewer !== undefined && (viewer.admin || viewer.moderator);
}

export function isInGroup(user: User, name: string): boolean {
  const trustLevel = /^trust_level_(\d)$/.exec(name)?.[1];
  if (trustLevel) return user.trustLevel >= Number(trustLevel);
  return AUTOMATIC_GROUPS.get(name.toLowerCase())?.(user) ?? user.groups.includes(name.toLowerCase());
}

export function canWhisper({ whispersAllowedGroups: groups }: ForumState, viewer: Viewer): boolean {
  return viewer !== undefined && groups.some((name) => viewer.admin || isInGroup(viewer, name));
}

function meetsVisibility(viewer: Viewer, group: Group, level: Group['visibility']): boolean {
  if (!viewer) return level === 'public';
  if (level === 'owners') return viewer.admin;
  if (level === 'staff') return isStaff(viewer);
  return level !== 'members' || isStaff(viewer) || isInGroup(viewer, group.name);
}

export const canSeeGroup = (viewer: Viewer, group: Group) => meetsVisibility(viewer, group, group.visibility);
export const canSeeMembers = (viewer: Viewer, group: Group) => meetsVisibility(viewer, group, group.membersVisibility);

/** What the group's own setting says. `canMessage` decides whether a message is accepted. */
export function isMessageable(user: User, { name, messageableBy }: Group): boolean {
  const members = isStaff(user) || isInGroup(user, name);
  return { nobody: false, admins: user.admin, staff: isStaff(user), members, everyone: true }[messageableBy];
}

export function canMessage(sender: User, target: User | Group): boolean {
  if (!('username' in target)) return sender.id < 0 || isMessageable(sender, target);
  return isStaff(sender) || (sender.trustLevel > 0 && target.allowsMessages && !target.suspended);
}

/** A subcategory of a restricted category is restricted too. */
export function isRestricted(category: Category): boolean {
  return category.restricted || (category.parent !== undefined && isRestricted(category.parent));
}

export function canSeeCategory(viewer: Viewer, category: Category): boolean {
  return !isRestricted(category) || viewer?.admin === true || viewer?.canReadRestricted === true;
}

/** An unlisted topic is visible to anyone who has its address. */
export function canSeeTopic(viewer: Viewer, topic: Topic): boolean {
  if (topic.posts.length === 0 || (topic.deletedAt !== undefined && !isStaff(viewer))) return false;
  if (topic.category) return canSeeCategory(viewer, topic.category);
  if (!viewer) return false;
  const isViewer = (name: string) => name === viewer.username.toLowerCase() || isInGroup(viewer, name);
  return viewer.admin || viewer === topic.user || topic.recipients.some(isViewer);
}

export function isDeleted(post: Post): boolean {
  return post.deletedAt !== undefined || post.topic.deletedAt !== undefined;
}

/** A hidden post keeps its place in the topic, with a notice in place of its text. */
export function isInStream(site: ForumState, viewer: Viewer, post: Post): boolean {
  if (post.type === 'whisper' && !canWhisper(site, viewer)) return false;
  return post.committed && (isStaff(viewer) || !isDeleted(post));
}

export function canSeeText(viewer: Viewer, post: Post): boolean {
  return !post.hidden || isStaff(viewer) || viewer === post.user;
}

export function canSeePost(site: ForumState, viewer: Viewer, post: Post): boolean {
  return canSeeTopic(viewer, post.topic) && isInStream(site, viewer, post) && canSeeText(viewer, post);
}

export function canSeeTag(site: ForumState, viewer: Viewer, tag: string): boolean {
  return isStaff(viewer) || !site.hiddenTags.includes(tag);
}

export function canSeeEditHistory(site: ForumState, viewer: Viewer, post: Post): boolean {
  return (site.editHistoryPublic && !post.hidden) || isStaff(viewer) || viewer === post.user;
}

export function visibleRevisions(viewer: Viewer, post: Post): Revision[] {
  return post.revisions.filter((revision) => !revision.hidden || isStaff(viewer));
}

/** Whether the post is regular and listed, and an anonymous visitor can read it now. Ignores caches. */
export function isPublic(site: ForumState, postId: number): boolean {
  const post = site.posts.get(postId);
  if (!post || site.loginRequired) return false;
  return canSeePost(site, undefined, post) && post.type === 'regular' && !post.userDeleted && !post.topic.unlisted;
}
