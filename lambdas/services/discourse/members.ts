import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import { normalizeName } from '../../domain/settings/values.ts';
import { NotAccessible, type Reader } from './client.ts';
import type { Forum } from './forum.ts';

const userFieldsResponse = z.object({ user_fields: z.array(z.object({ id: z.number(), name: z.string() })).nullish() });
const userResponse = z.object({ user: z.object({ user_fields: z.record(z.string(), z.unknown()).nullish() }) });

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

/** Fetches a member's profile field, with no cache. Returns undefined if the reader cannot see the field. */
async function readField(forum: Forum, username: string, field: string | undefined, reader: Reader) {
  if (!username || !field) return undefined;
  const response = await forum.get(`/u/${encodeURIComponent(username)}.json`, userResponse, reader);
  const value =
    response instanceof NotAccessible ? undefined : response.user.user_fields?.[await userFieldId(forum, field)];
  return value === undefined ? undefined : String(value ?? '').trim();
}

/** The handle as the member typed it. It appears in the caption, so a public post uses only a public field. */
export async function fetchInstagramHandle(
  forum: Forum,
  username: string,
  isPrivate: boolean,
): Promise<string | undefined> {
  const { handle } = forum.deps.settings.forum.userFields;
  return (await readField(forum, username, handle, isPrivate ? 'bridge' : 'anonymous')) || undefined;
}

/** Whether the member has given consent. Returns undefined if the bridge cannot see the field. */
export async function fetchConsent(forum: Forum, username: string): Promise<boolean | undefined> {
  const value = await readField(forum, username, forum.deps.settings.forum.userFields.consent, 'bridge');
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
