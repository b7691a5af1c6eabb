import * as z from 'zod';
import { NotAccessible, type Reader } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { userFieldId } from '../../../services/discourse/members.ts';
import { keyUser } from './api-key.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';

const shown = z.boolean().optional();
const fieldsResponse = z.object({
  user_fields: z
    .array(z.object({ id: z.number(), name: z.string(), show_on_profile: shown, show_on_user_card: shown }))
    .nullish(),
});

/** Tries the profiles of recent authors. A member can hide their own profile, so one readable profile is enough. */
async function areProfilesHidden(forum: Forum, reader: Reader): Promise<boolean> {
  const authors = new Set((await forum.feed()).flatMap(({ post }) => post?.username || []));
  for (const username of [...authors].slice(0, 3).concat('system')) {
    const profile = await forum.get(`/u/${encodeURIComponent(username)}.json`, z.unknown(), reader);
    if (!(profile instanceof NotAccessible)) return false;
  }
  return true;
}

export async function checkProfileField(forum: Forum, wanted: string): Promise<CheckResult> {
  const id = await userFieldId(forum, wanted);
  const field = (await forum.require('/site.json', fieldsResponse)).user_fields?.find((each) => String(each.id) === id);
  if (!field) return failed(`The forum has no profile field with the id ${id}. Write the field’s name instead.`);
  const isHandle = wanted === forum.deps.settings.forum.userFields.handle;
  if (await areProfilesHidden(forum, isHandle ? 'anonymous' : 'bridge')) {
    const problem = `"${field.name}" cannot be read, because the forum hides profiles from visitors.`;
    return isHandle
      ? warning(`${problem} So no public post gets its author’s handle. Turn off "hide user profiles from public".`)
      : failed(`${problem} Set DISCOURSE_API_KEY, or turn off "hide user profiles from public".`);
  }
  if (field.show_on_profile || field.show_on_user_card) return ok(`"${field.name}" can be read.`);
  const isReadable = (await forum.hasKey()) && (await keyUser(forum)).staff;
  if (isHandle) {
    const fix = `"${field.name}" is private, so no public post gets its handle. Show it on the public profile.`;
    return isReadable ? warning(fix) : failed(fix);
  }
  const fix = 'Show it on the public profile, or use a moderator’s key.';
  return isReadable
    ? ok(`"${field.name}" can be read.`)
    : failed(`"${field.name}" is private, so it reads as empty. ${fix}`);
}
