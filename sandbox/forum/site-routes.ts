import type { SandboxResponse } from '../http.ts';
import { userNamed } from './administration.ts';
import { categoriesJson, visibleCategories } from './category-routes.ts';
import type { ForumState } from './forum-state.ts';
import { canWhisper, isStaff } from './guardian.ts';
import { POST_TYPES, type User } from './records.ts';
import { type ForumRoute, forbidden, json, notFound, plain, type RequestContext } from './responses.ts';
import { userJson } from './serializers.ts';

const VERSIONS = { A: '3.2.0', B1: '3.3.0', B2: '3.4.0.beta4', C: '3.5.0' };
const DESCRIPTION = 'A forum that exists only for rehearsal.';

function profileJson(site: ForumState, user: User) {
  return { ...userJson(site, user), admin: user.admin, moderator: user.moderator, trust_level: user.trustLevel };
}

function siteInfo(context: RequestContext): SandboxResponse {
  const { site, viewer } = context;
  return json({
    default_archetype: 'regular',
    post_types: POST_TYPES,
    can_create_tag: isStaff(viewer),
    can_tag_topics: viewer !== undefined,
    user_fields: site.userFields.map((field) => ({
      id: field.id,
      name: field.name,
      field_type: 'text',
      editable: true,
      show_on_profile: field.public,
      show_on_user_card: field.public,
      position: field.id,
    })),
    lazy_load_categories: site.lazyLoadCategories || undefined,
    // With lazy loading, only the categories in the caller's sidebar are sent. Sandbox users have no sidebar.
    categories: site.lazyLoadCategories ? [] : categoriesJson(context, visibleCategories(context)),
  });
}

function basicInfo({ site }: RequestContext): SandboxResponse {
  const logo = site.logo?.url ?? `${site.baseUrl}/images/discourse-logo-sketch.png`;
  return json({
    logo_url: logo,
    logo_small_url: logo,
    apple_touch_icon_url: logo,
    favicon_url: logo,
    mobile_logo_url: logo,
    title: site.title,
    description: DESCRIPTION,
    header_primary_color: site.headerColours.primary,
    header_background_color: site.headerColours.background,
    login_required: site.loginRequired,
    locale: site.locale,
    include_in_discourse_discover: false,
  });
}

function about({ site }: RequestContext): SandboxResponse {
  const users = [...site.users.values()].filter((user) => user.id > 0);
  return json({
    about: {
      version: VERSIONS[site.era],
      title: site.title,
      description: DESCRIPTION,
      locale: site.locale,
      https: site.baseUrl.startsWith('https:'),
      admins: users.filter((user) => user.admin).map((user) => userJson(site, user)),
      moderators: users.filter((user) => user.moderator).map((user) => userJson(site, user)),
      stats: { topics_count: site.topics.size, posts_count: site.posts.all().length, users_count: users.length },
    },
  });
}

function currentUser({ site, viewer }: RequestContext): SandboxResponse {
  if (!viewer) return plain(404, '');
  return json({
    current_user: { ...profileJson(site, viewer), staff: isStaff(viewer), whisperer: canWhisper(site, viewer) },
  });
}

/** Works only with an Api-Key. A global key has no scopes. */
function keyScopes({ key }: RequestContext): SandboxResponse {
  if (key?.kind !== 'admin') return plain(404, '');
  const scopes = key.scopes.map((scope) => scope.split(':'));
  return json({ scopes: scopes.map(([resource, action]) => ({ resource, action, key: action })) });
}

function showUser({ site, viewer }: RequestContext, username: string): SandboxResponse {
  if (site.hideProfiles && !viewer) return forbidden();
  // Every forum has the system user.
  const user = username === 'system' ? userNamed(site, username) : site.users.get(username.toLowerCase());
  if (!user) return notFound();
  const seesAll = isStaff(viewer) || viewer === user;
  // "hide new user profiles" is on by default. Discourse also hides trust level 1 without posts, which is not modelled.
  const isHiddenAsNew = user.trustLevel === 0 && !isStaff(user) && (viewer?.trustLevel ?? 0) === 0;
  if (!seesAll && (user.hidesProfile || isHiddenAsNew))
    return json({ user: { ...userJson(site, user), profile_hidden: true } });
  const shown = site.userFields.filter((field) => field.public || seesAll);
  const values = Object.fromEntries(shown.map((field) => [field.id, user.fields[field.name] ?? null]));
  const own = seesAll && { locale: user.locale ?? null, user_option: { hide_profile: user.hidesProfile ?? false } };
  return json({ user: { ...profileJson(site, user), ...own, user_fields: shown.length > 0 ? values : undefined } });
}

export const siteRoutes: ForumRoute[] = [
  [/^\/site\.json$/, siteInfo],
  [/^\/site\/basic-info\.json$/, basicInfo],
  [/^\/site\/settings\.json$/, ({ site }) => json({ default_locale: site.locale, poll_enabled: site.pollsEnabled })],
  [/^\/about\.json$/, about],
  [/^\/session\/current\.json$/, currentUser],
  [/^\/session\/scopes\.json$/, keyScopes],
  [/^\/u\/([^/]+)\.json$/, showUser],
];
