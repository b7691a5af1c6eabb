export interface Category {
  id: number;
  slug: string;
  name: string;
  parent: Category | undefined;
  restricted: boolean;
  /** Listed in the site setting `default_categories_muted`. */
  muted: boolean;
}

export interface User {
  id: number;
  username: string;
  name: string;
  locale?: string;
  /** Default: the username at example.com. */
  email?: string;
  /** The user has not confirmed their e-mail address. */
  isInactive?: boolean;
  trustLevel: number;
  /** The member has chosen to hide their profile. */
  hidesProfile?: boolean;
  admin: boolean;
  moderator: boolean;
  canReadRestricted: boolean;
  /** If false, only staff can send the user a personal message. */
  allowsMessages: boolean;
  /** A suspended user cannot post, and only staff can send the user a personal message. */
  suspended: boolean;
  /** Names in lower case. The automatic groups are not listed. */
  groups: string[];
  /** By the field's name. */
  fields: Record<string, string>;
}

/** Undefined is an anonymous visitor. */
export type Viewer = User | undefined;

export const VISIBILITY_LEVELS = { public: 0, 'signed-in': 1, members: 2, staff: 3, owners: 4 } as const;
export const MESSAGEABLE_LEVELS = { nobody: 0, admins: 1, staff: 2, members: 3, everyone: 99 } as const;
export const NOTIFICATION_LEVELS = {
  muted: 0,
  regular: 1,
  tracking: 2,
  watching: 3,
  'watching-first-post': 4,
} as const;

export interface Group {
  id: number;
  name: string;
  /** The members follow from their roles. */
  automatic: boolean;
  visibility: keyof typeof VISIBILITY_LEVELS;
  membersVisibility: keyof typeof VISIBILITY_LEVELS;
  /** Only the system user is exempt. */
  messageableBy: keyof typeof MESSAGEABLE_LEVELS;
  /** Any user can join without asking. */
  publicAdmission: boolean;
  /** What the members hear of messages to the group. */
  notificationLevel: keyof typeof NOTIFICATION_LEVELS;
}

export const NOTIFICATION_TYPES = { mentioned: 1, replied: 2, private_message: 6, group_message_summary: 16 } as const;

export interface Notification {
  readonly id: number;
  readonly type: keyof typeof NOTIFICATION_TYPES;
  readonly user: User;
  /** The author of the post, or the editor who added a mention. */
  readonly actor: User;
  readonly post: Post;
  /** The earliest of the posts that this row stands for. */
  readonly firstUnread: Post;
  /** The group whose inbox a summary counts. */
  readonly group: Group | undefined;
  readonly createdAt: number;
}

export type Scope =
  'global:read' | 'topics:read' | 'topics:write' | 'posts:list' | 'posts:edit' | 'revisions:modify' | 'uploads:create';

export interface UserField {
  id: number;
  name: string;
  public: boolean;
  /** Nobody can sign up without filling it in. */
  required?: boolean;
}

export interface Key {
  key: string;
  kind: 'admin' | 'user';
  /** A global key has no scopes, and may do anything. */
  scopes: Scope[];
  user: User;
  /** The key acts as the user that the Api-Username header names. */
  allUsers: boolean;
  revoked: boolean;
  description?: string;
  lastUsedAt?: number;
  /** The request headers that authenticate with this key. */
  headers: Record<string, string>;
}

export interface Upload {
  url: string;
  thumbnailUrl: string;
  shortUrl: string;
  sha1: string;
  base62: string;
  extension: string;
  width: number;
  height: number;
  secure: boolean;
  bytes: Buffer;
  thumbnail: Buffer;
  /** The first post to embed a secure upload decides who may fetch it. */
  owner: Post | undefined;
}

export interface Topic {
  id: number;
  title: string;
  slug: string;
  /** Undefined for a personal message. */
  category: Category | undefined;
  /** Names of the users and groups that may read a personal message. */
  recipients: string[];
  user: User;
  tags: string[];
  createdAt: number;
  bumpedAt: number;
  deletedAt: number | undefined;
  unlisted: boolean;
  pinned: boolean;
  banner: boolean;
  closed: boolean;
  externalId: string | undefined;
  highestPostNumber: number;
  /** Visits with a browser. A request to the API is none. */
  views?: number;
  /** Only the committed posts. */
  posts: Post[];
}

export const POST_TYPES = { regular: 1, moderator_action: 2, small_action: 3, whisper: 4 } as const;

export interface Post {
  id: number;
  topicId: number;
  topic: Topic;
  number: number;
  type: keyof typeof POST_TYPES;
  user: User;
  cooked: string;
  raw: string;
  replyTo: number | undefined;
  likes: number;
  /** As staff see it. Other viewers' count leaves out hidden revisions. */
  version: number;
  revisions: Revision[];
  createdAt: number;
  updatedAt: number;
  deletedAt: number | undefined;
  /** The `event` field that the events plugin adds to the post's JSON. */
  event?: Record<string, unknown>;
  isFromEmail?: boolean;
  /** The clicks on each of the post's links, by address. */
  clicks?: Record<string, number>;
  /** The index of each voter's option in the post's poll. */
  votes?: Record<string, number>;
  userDeleted: boolean;
  hidden: boolean;
  committed: boolean;
}

/** The fields that a revision tracks. */
export interface PostContent {
  raw: string;
  cooked: string;
  title: string;
  tags: string[];
  categoryId: number | undefined;
}

export interface Revision {
  /** The version that this revision made. The first is 2. */
  readonly number: number;
  readonly user: User;
  readonly createdAt: number;
  /** Only staff can see a hidden revision. */
  readonly hidden: boolean;
  readonly before: PostContent;
  readonly after: PostContent;
}

export interface ForumEvent {
  type: 'post' | 'topic';
  event: 'post_created' | 'post_edited' | 'post_destroyed' | 'topic_edited' | 'topic_destroyed';
  /** The whole body of the webhook: `{ post }` or `{ topic }`. */
  payload: Record<string, unknown>;
}
