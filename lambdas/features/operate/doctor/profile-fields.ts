import type { Reader } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { fetchProfile, userFieldId, userFieldsResponse } from '../../../services/discourse/members.ts';
import { keyUser } from './api-key.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';

/** Tries the profiles of the least trusted recent authors. The forum refuses a profile, or sends a hidden profile without its fields. */
async function sampleProfiles(
  forum: Forum,
  reader: Reader,
  publicFieldId: string | undefined,
): Promise<'allRefused' | 'someHidden' | 'readable'> {
  const posts = (await forum.feed()).flatMap(({ post }) => post ?? []);
  const authors = new Set(posts.sort((a, b) => a.trustLevel - b.trustLevel).flatMap(({ username }) => username || []));
  let isAnyReadable = false;
  for (const username of [...authors].slice(0, 3).concat('system')) {
    const profile = await fetchProfile(forum, username, reader);
    const lacksField = profile && publicFieldId && profile.user_fields?.[publicFieldId] === undefined;
    if (profile?.profile_hidden || lacksField) return 'someHidden';
    isAnyReadable ||= profile !== undefined;
  }
  return isAnyReadable ? 'readable' : 'allRefused';
}

export async function checkProfileField(forum: Forum, wanted: string): Promise<CheckResult> {
  const id = await userFieldId(forum, wanted);
  const field = (await forum.require('/site.json', userFieldsResponse)).user_fields?.find(
    (each) => String(each.id) === id,
  );
  if (!field) return failed(`The forum has no profile field with the id ${id}. Write the field’s name instead.`);
  const isHandle = wanted === forum.deps.settings.forum.userFields.handle;
  const isPublic = field.show_on_profile || field.show_on_user_card;
  const profiles = await sampleProfiles(forum, isHandle ? 'anonymous' : 'bridge', isPublic ? id : undefined);
  if (profiles === 'allRefused') {
    const problem = `"${field.name}" cannot be read, because the forum hides profiles from visitors.`;
    return isHandle
      ? warning(`${problem} So no public post gets its author’s handle. Turn off "hide user profiles from public".`)
      : failed(`${problem} Set DISCOURSE_API_KEY, or turn off "hide user profiles from public".`);
  }
  if (isPublic && profiles === 'readable') return ok(`"${field.name}" can be read.`);
  const isReadable = (await forum.hasKey()) && (await keyUser(forum)).staff;
  if (isPublic) {
    const problem = `"${field.name}" may be unreadable for new members, because the forum hides their profiles.`;
    return isReadable
      ? ok(`"${field.name}" can be read.`)
      : warning(`${problem} Use a moderator’s key, or turn off "hide new user profiles".`);
  }
  if (isHandle) {
    const fix = `"${field.name}" is private, so no public post gets its handle. Show it on the public profile.`;
    return isReadable ? warning(fix) : failed(fix);
  }
  const fix = 'Show it on the public profile, or use a moderator’s key.';
  return isReadable
    ? ok(`"${field.name}" can be read.`)
    : failed(`"${field.name}" is private, so it reads as empty. ${fix}`);
}
