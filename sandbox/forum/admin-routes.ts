import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { SandboxResponse } from '../http.ts';
import { addKey, addUser } from './administration.ts';
import type { ForumState } from './forum-state.ts';
import { addGroup, addMember } from './groups.ts';
import { isStaff } from './guardian.ts';
import { isScope } from './key-scopes.ts';
import { type Key, MESSAGEABLE_LEVELS, NOTIFICATION_LEVELS, type User, VISIBILITY_LEVELS } from './records.ts';
import {
  badParameter,
  type ForumRoute,
  forbidden,
  json,
  notFound,
  parameters,
  type RequestContext,
} from './responses.ts';
import { userJson } from './serializers.ts';

/** The routes with which an admin makes users, groups, tag groups and keys. */

const NAME = /^\w[\w.-]{1,18}[a-z\d]$/i;
const MIN_PASSWORD_LENGTH = 10;

const invalid = (message: string) => json({ errors: [message] }, 422);
const isNameTaken = (site: ForumState, name: string) =>
  [site.users, site.groups].some((all) => all.has(name.toLowerCase()));
const userWithId = (site: ForumState, id: string) => [...site.users.values()].find((user) => user.id === Number(id));
const emailOf = (user: User) => user.email ?? `${user.username.toLowerCase()}@example.com`;
const existingNames = (site: ForumState, names = '') =>
  names.split(',').filter((name) => site.users.has(name.toLowerCase()));

/** Discourse hides its admin routes from everyone else. */
const forAdmins =
  (action: ForumRoute[1]): ForumRoute[1] =>
  (context, ...groups) =>
    context.viewer?.admin ? action(context, ...groups) : notFound();

const newUser = z.object({
  username: z.string(),
  email: z.string(),
  password: z.string(),
  name: z.string().default(''),
  active: z.boolean().optional(),
  invite_code: z.string().optional(),
});

/** Nearly every failure has status 200. */
function createUser({ site, viewer, key, request }: RequestContext): SandboxResponse {
  const refuse = (message: string) => json({ success: false, message });
  const params = newUser.safeParse(parameters(request)).data;
  if (!params) return badParameter('username, email or password');
  const { username, email, name } = params;
  if (!site.allowNewRegistrations) return refuse('New account registrations are not allowed at this time.');
  if (site.inviteCode !== undefined && params.invite_code !== site.inviteCode)
    return refuse('The invite code is wrong.');
  if (site.userFields.some((field) => field.required)) return refuse('You have not completed all the user fields.');
  if (!NAME.test(username)) return refuse('Username must have 3 to 20 letters, numbers, dashes, dots or underscores.');
  if (isNameTaken(site, username)) return refuse('Username must be unique.');
  if (!z.email().safeParse(email).success) return refuse('Primary email is invalid.');
  if (params.password.length < MIN_PASSWORD_LENGTH) return refuse('Password is too short.');
  // The forum does not reveal that an address is taken.
  const isEmailTaken = [...site.users.values()].some((user) => emailOf(user) === email.toLowerCase());
  const active = !isEmailTaken && params.active === true && viewer?.admin === true && key?.kind === 'admin';
  if (!isEmailTaken) addUser(site, { username, name, email: email.toLowerCase(), trustLevel: 0, isInactive: !active });
  return json({ success: true, active, message: active ? 'Your account is ready.' : 'Check your mail.' });
}

function showUserDetails({ site }: RequestContext, id: string): SandboxResponse {
  const user = userWithId(site, id);
  if (!user) return notFound();
  const posts = site.posts.all().filter((post) => post.user === user && post.topic.category);
  const { admin, moderator } = user;
  return json({ ...userJson(site, user), admin, moderator, active: !user.isInactive, post_count: posts.length });
}

function showEmails({ site, viewer }: RequestContext, username: string): SandboxResponse {
  const user = site.users.get(username.toLowerCase());
  if (!user) return notFound();
  return viewer?.admin || viewer === user ? json({ email: emailOf(user), secondary_emails: [] }) : forbidden();
}

function grantModeration(context: RequestContext, id: string): SandboxResponse {
  const user = userWithId(context.site, id);
  if (!user) return notFound();
  if (user.moderator) return forbidden();
  user.moderator = true;
  return showUserDetails(context, id);
}

/** Reads a level's number as its name. */
const level = <Name extends string>(levels: Record<Name, number>, usual: NoInfer<Name>) => {
  const names = Object.keys(levels).filter((name): name is Name => name in levels);
  return z
    .literal(names.map((name) => levels[name]))
    .optional()
    .transform((number) => names.find((name) => levels[name] === number) ?? usual);
};

const newGroup = z.object({
  group: z.object({
    name: z.string(),
    usernames: z.string().optional(),
    messageable_level: level(MESSAGEABLE_LEVELS, 'nobody'),
    default_notification_level: level(NOTIFICATION_LEVELS, 'watching'),
    visibility_level: level(VISIBILITY_LEVELS, 'public'),
    members_visibility_level: level(VISIBILITY_LEVELS, 'public'),
    public_admission: z.boolean().default(false),
  }),
});

function createGroup({ site, request }: RequestContext): SandboxResponse {
  const params = newGroup.safeParse(parameters(request)).data?.group;
  if (!params) return badParameter('group');
  if (!NAME.test(params.name)) return invalid('Name must have 3 to 20 letters, numbers, dashes, dots or underscores.');
  if (isNameTaken(site, params.name)) return invalid('Name has already been taken.');
  const { id, name } = addGroup(site, {
    name: params.name,
    members: existingNames(site, params.usernames),
    messageableBy: params.messageable_level,
    notificationLevel: params.default_notification_level,
    visibility: params.visibility_level,
    membersVisibility: params.members_visibility_level,
    publicAdmission: params.public_admission,
  });
  return json({ basic_group: { id, name } });
}

function addMembers({ site, viewer, request }: RequestContext, id: string): SandboxResponse {
  const group = [...site.groups.values()].find((each) => each.id === Number(id));
  if (!group) return notFound();
  if (!viewer?.admin || group.automatic) return forbidden();
  const usernames = existingNames(
    site,
    z.object({ usernames: z.string() }).safeParse(parameters(request)).data?.usernames,
  );
  if (usernames.length === 0) return badParameter('usernames');
  for (const username of usernames) addMember(site, group.name, username);
  return json({ success: 'OK', usernames });
}

const newTagGroup = z.object({
  name: z.string().min(1),
  tag_names: z.array(z.string()).default([]),
  tags: z.array(z.object({ id: z.number().optional(), name: z.string().optional() })).default([]),
  permissions: z.record(z.string().regex(/^\d+$/), z.number()).default({ 0: 1 }),
});

/** `tags` wins over `tag_names`, on a forum that knows it. */
function tagsOfGroup(site: ForumState, { tags, tag_names }: z.infer<typeof newTagGroup>): string[] {
  if (tags.length === 0 || site.tagStyle === 'strings') return site.takesTagNames ? tag_names : [];
  return tags.flatMap(({ id, name }) => {
    if (id === undefined) return (site.makesTagsWithoutId && name) || [];
    return [...site.tagIds].find(([, each]) => each === id)?.[0] ?? [];
  });
}

/** Creates a tag group, or updates the one with this id. */
function saveTagGroup({ site, viewer, request }: RequestContext, groupId?: string): SandboxResponse {
  if (!isStaff(viewer)) return forbidden();
  const existing = site.tagGroups.find(({ id }) => id === Number(groupId));
  if (groupId && !existing) return notFound();
  const params = newTagGroup.safeParse(parameters(request)).data;
  if (!params) return badParameter('tag_group');
  const { name, permissions } = params;
  if (site.tagGroups.some((group) => group !== existing && group.name.toLowerCase() === name.toLowerCase()))
    return invalid('Name has already been taken.');
  const tags = tagsOfGroup(site, params);
  if (permissions[0] === undefined) site.hiddenTags.push(...tags);
  else if (permissions[0] !== 1) site.staffTags.push(...tags);
  const id = existing?.id ?? site.tagGroups.length + 3;
  const group = { id, name, tagIds: tags.map((tag) => site.tagId(tag)), permissions };
  if (existing) Object.assign(existing, group);
  else site.tagGroups.push(group);
  return json({ tag_group: { id, name, permissions } });
}

const keyJson = (site: ForumState, key: Key) => ({
  id: [...site.keys.values()].indexOf(key) + 1,
  truncated_key: key.key.slice(0, 4),
  description: key.description ?? null,
  last_used_at: key.lastUsedAt === undefined ? null : new Date(key.lastUsedAt).toISOString(),
  revoked_at: key.revoked ? new Date(site.now()).toISOString() : null,
  user: key.allUsers ? null : userJson(site, key.user),
});

const newKey = z.object({
  key: z.object({
    description: z.string().min(1),
    username: z.string().optional(),
    scopes: z.array(z.object({ scope_id: z.string() })).default([]),
  }),
});

/** This response is the only one that holds the secret. A key without a username is for all users. */
function createKey({ site, request }: RequestContext): SandboxResponse {
  const params = newKey.safeParse(parameters(request)).data?.key;
  if (!params) return badParameter('key');
  const { username, description } = params;
  if (username && !site.users.has(username.toLowerCase())) return notFound();
  const scopes = params.scopes.map(({ scope_id }) => scope_id);
  if (!scopes.every(isScope)) return badParameter('scope_id');
  const key = addKey(site, {
    key: randomBytes(32).toString('hex'),
    scopes,
    ...(username ? { username } : { allUsers: true }),
  });
  key.description = description;
  return json({ key: { ...keyJson(site, key), key: key.key } });
}

function listKeys({ site }: RequestContext): SandboxResponse {
  return json({ keys: [...site.keys.values()].flatMap((key) => (key.kind === 'admin' ? keyJson(site, key) : [])) });
}

function revokeKey({ site }: RequestContext, id: string): SandboxResponse {
  const key = [...site.keys.values()][Number(id) - 1];
  if (!key) return notFound();
  key.revoked = true;
  return json({ key: keyJson(site, key) });
}

export const adminRoutes: Record<'GET' | 'POST' | 'PUT', ForumRoute[]> = {
  GET: [
    [/^\/admin\/users\/(-?\d+)\.json$/, forAdmins(showUserDetails)],
    [/^\/u\/([^/]+)\/emails\.json$/, showEmails],
    [/^\/admin\/api\/keys\.json$/, forAdmins(listKeys)],
  ],
  POST: [
    [/^\/users\.json$/, createUser],
    [/^\/admin\/groups\.json$/, forAdmins(createGroup)],
    [/^\/tag_groups\.json$/, saveTagGroup],
    [/^\/admin\/api\/keys\.json$/, forAdmins(createKey)],
    [/^\/admin\/api\/keys\/(\d+)\/revoke(?:\.json)?$/, forAdmins(revokeKey)],
  ],
  PUT: [
    [/^\/admin\/users\/(\d+)\/grant_moderation\.json$/, forAdmins(grantModeration)],
    [/^\/tag_groups\/(\d+)\.json$/, saveTagGroup],
    [/^\/groups\/(\d+)\/members\.json$/, addMembers],
  ],
};
