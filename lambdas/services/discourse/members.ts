import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import { normalizeName } from '../../domain/settings/values.ts';
import { NotAccessible, type Reader } from './client.ts';
import type { Forum } from './forum.ts';

const flag = z.boolean().nullish();
export const userFieldsResponse = z.object({
  user_fields: z
    .array(z.object({ id: z.number(), name: z.string(), show_on_profile: flag, show_on_user_card: flag }))
    .nullish(),
});
const userResponse = z.object({
  user: z.object({
    user_fields: z.record(z.string(), z.unknown()).nullish(),
    /** The forum has hidden this profile from the reader, and has left out the fields. */
    profile_hidden: flag,
    /** Only staff see these. Older forums use the longer name. */
    user_option: z.object({ hide_profile: flag, hide_profile_and_presence: flag }).nullish(),
  }),
});
type Profile = z.infer<typeof userResponse>['user'];

/** Discourse stores a ticked box as "true". Any value that does not match counts as no consent. */
const YES = /^(?:true|t|yes|y|1)$/i;

/** The id of a profile field that the settings give by name or id. */
export async function userFieldId(forum: Forum, wanted: string): Promise<string> {
  if (/^\d+$/.test(wanted)) return wanted;
  const fields = (await forum.require('/site.json', userFieldsResponse)).user_fields ?? [];
  const field = fields.find(({ name }) => normalizeName(name) === wanted);
  if (field) return String(field.id);
  const known = fields.map(({ name }) => `"${name}"`).join(', ') || 'none';
  throw new BridgeError(
    'transient',
    `The forum has no profile field "${wanted}" (forum.userFields). It has: ${known}.`,
  );
}

/** Fetches a member's profile, with no cache. Returns undefined if the forum refuses the reader. */
export async function fetchProfile(forum: Forum, username: string, reader: Reader): Promise<Profile | undefined> {
  const response = await forum.get(`/u/${encodeURIComponent(username)}.json`, userResponse, reader);
  return response instanceof NotAccessible ? undefined : response.user;
}

/** Returns undefined if the profile does not show the field. */
async function readField(forum: Forum, profile: Profile | undefined, field: string) {
  const value = profile?.user_fields?.[await userFieldId(forum, field)];
  return value === undefined ? undefined : String(value ?? '').trim();
}

async function isFieldPublic(forum: Forum, wanted: string): Promise<boolean> {
  const id = await userFieldId(forum, wanted);
  const fields = (await forum.require('/site.json', userFieldsResponse)).user_fields ?? [];
  return fields.some((field) => String(field.id) === id && (field.show_on_profile || field.show_on_user_card));
}

export interface InstagramHandle {
  /** As the member typed it. */
  handle?: string | undefined;
  /** The forum hides the profile from visitors. */
  isProfileHidden?: boolean;
  /** The bridge could not read the field, or may not use it, because the profile is hidden. */
  isUnreadable?: boolean;
}

/**
 * The handle appears in the caption, so a public post uses only a public field. Discourse hides the profiles of new
 * members from visitors. The key then reads the field, unless the member has chosen to hide their profile.
 */
export async function fetchInstagramHandle(
  forum: Forum,
  username: string,
  isPrivate: boolean,
): Promise<InstagramHandle> {
  const field = forum.deps.settings.forum.userFields.handle;
  if (!username || !field) return {};
  const profile = await fetchProfile(forum, username, isPrivate ? 'bridge' : 'anonymous');
  if (!profile) return { isUnreadable: true };
  if (!profile.profile_hidden) return { handle: (await readField(forum, profile, field)) || undefined };

  const mayUseKey = !isPrivate && (await forum.hasKey()) && (await isFieldPublic(forum, field));
  const withKey = mayUseKey ? await fetchProfile(forum, username, 'bridge') : undefined;
  const isHiddenByMember = withKey?.user_option?.hide_profile || withKey?.user_option?.hide_profile_and_presence;
  const handle = isHiddenByMember ? undefined : await readField(forum, withKey, field);
  return { handle: handle || undefined, isProfileHidden: true, isUnreadable: handle === undefined };
}

/** Whether the member has given consent. Returns undefined if the bridge cannot see the field. */
export async function fetchConsent(forum: Forum, username: string): Promise<boolean | undefined> {
  const field = forum.deps.settings.forum.userFields.consent;
  if (!username || !field) return undefined;
  const value = await readField(forum, await fetchProfile(forum, username, 'bridge'), field);
  return value === undefined ? undefined : YES.test(value);
}

const localeResponse = z.object({ user: z.object({ locale: z.string().nullish() }) });

/** The language that a member has chosen. Only staff can see it. */
export async function fetchLocale(forum: Forum, username: string): Promise<string | undefined> {
  const response = await forum.get(
    `/u/${encodeURIComponent(username)}.json?skip_track_visit=true`,
    localeResponse,
    'bridge',
  );
  return response instanceof NotAccessible ? undefined : response.user.locale || undefined;
}
