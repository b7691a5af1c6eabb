import { createHash } from 'node:crypto';
import type { CategoryReference, ForumState } from './forum-state.ts';
import type { Category, Key, Scope, User, UserField } from './records.ts';

const SCOPES_BY_ACCESS = {
  read: ['global:read'],
  write: [],
  'topics:write': ['topics:write'],
} satisfies Record<string, Scope[]>;

export interface NewCategory {
  slug: string;
  name?: string;
  parent?: CategoryReference;
  restricted?: boolean;
  /** See `muteCategory`. */
  muted?: boolean;
}

export type NewUser = { username: string } & Partial<Omit<User, 'id'>>;

export interface NewKey extends Partial<Pick<Key, 'key' | 'kind' | 'scopes' | 'allUsers'>> {
  /** Short for `scopes`: `read`, the default, is any GET, `write` is anything, and `topics:write` is that scope alone. */
  access?: keyof typeof SCOPES_BY_ACCESS;
  /** Default: `system`, an admin. */
  username?: string;
}

export function addCategory(site: ForumState, options: NewCategory): Category {
  const { slug, name, parent, restricted = false, muted = false } = options;
  const category = {
    id: site.categories.length + 1,
    slug,
    name: name ?? slug.charAt(0).toUpperCase() + slug.slice(1).replaceAll('-', ' '),
    parent: parent === undefined ? undefined : site.category(parent),
    restricted,
    muted,
  };
  site.categories.push(category);
  return category;
}

export function restrictCategory(site: ForumState, category: CategoryReference, restricted = true): void {
  site.category(category).restricted = restricted;
}

/**
 * Mutes a category by default, for visitors and members. A topic list then leaves it out, unless the list is asked
 * for that very category. Lists of categories give it `notification_level: 0`. The feed of posts is not affected.
 */
export function muteCategory(site: ForumState, category: CategoryReference, muted = true): void {
  site.category(category).muted = muted;
}

/** The category keeps its id. */
export function renameCategory(
  site: ForumState,
  category: CategoryReference,
  changes: Partial<Pick<Category, 'slug' | 'name'>>,
): void {
  Object.assign(site.category(category), changes);
}

/** The user keeps their id and posts. The profile answers 404 under the old name, which someone else may take. */
export function renameUser(site: ForumState, from: string, to: string): void {
  const user = userNamed(site, from);
  site.users.delete(from.toLowerCase());
  site.users.set(to.toLowerCase(), Object.assign(user, { username: to }));
  for (const topic of site.topics.values()) {
    topic.recipients = topic.recipients.map((name) => (name === from.toLowerCase() ? to.toLowerCase() : name));
  }
}

/** As Discourse's UserAnonymizer: the user keeps their id and posts, gets a name such as anon123, and loses the profile. */
export function anonymiseUser(site: ForumState, username: string): User {
  const user = Object.assign(userNamed(site, username), { name: '', fields: {} });
  renameUser(site, username, `anon${48_000_000 + user.id}`);
  return user;
}

/** Creates the user, or updates an existing user with that name. */
export function addUser(site: ForumState, { username, fields = {}, ...changes }: NewUser): User {
  for (const [field, value] of Object.entries(fields)) setUserField(site, username, field, value);
  return Object.assign(userNamed(site, username), changes);
}

/** Creates the user on first use. */
export function userNamed(site: ForumState, username: string): User {
  const system = username === 'system';
  const user = site.users.get(username.toLowerCase()) ?? {
    id: system ? -1 : site.users.size + 1,
    username,
    name: '',
    trustLevel: system ? 4 : 1,
    admin: system,
    moderator: system,
    canReadRestricted: false,
    allowsMessages: true,
    suspended: false,
    groups: [],
    fields: {},
  };
  site.users.set(username.toLowerCase(), user);
  return user;
}

/** Creates the field, or updates an existing field with that name. */
export function addUserField(
  site: ForumState,
  { name, ...changes }: { name: string; public?: boolean; required?: boolean },
): UserField {
  const known = site.userFields.find((field) => field.name === name);
  if (known) return Object.assign(known, changes);
  const field = { id: site.userFields.length + 1, name, public: true, ...changes };
  site.userFields.push(field);
  return field;
}

export function setUserField(site: ForumState, username: string, field: string, value: string | undefined): void {
  addUserField(site, { name: field });
  const { fields } = userNamed(site, username);
  if (value === undefined) delete fields[field];
  else fields[field] = value;
}

export function addKey(site: ForumState, options: NewKey = {}): Key {
  const { kind = 'admin', access = 'read', allUsers = false, username = 'system' } = options;
  const secret = options.key ?? createHash('sha256').update(`sandbox key ${site.keys.size}`).digest('hex');
  const headers: Key['headers'] =
    kind === 'admin' ? { 'api-key': secret, 'api-username': username } : { 'user-api-key': secret };
  const scopes = options.scopes ?? SCOPES_BY_ACCESS[access];
  const key = { key: secret, kind, scopes, allUsers, user: userNamed(site, username), revoked: false, headers };
  site.keys.set(secret, key);
  return key;
}

export function revokeKey(site: ForumState, key: Key | string): void {
  const known = site.keys.get(typeof key === 'string' ? key : key.key);
  if (!known) throw new Error('The sandbox forum has no such key. Add it first.');
  known.revoked = true;
}
