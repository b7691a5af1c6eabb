import * as z from 'zod';
import { Setback } from '../job/setback.ts';
import { fold } from '../settings/values.ts';
import { Refused } from './client.ts';
import type { Forum } from './forum.ts';

const fieldsAnswer = z.object({ user_fields: z.array(z.object({ id: z.number(), name: z.string() })).nullish() });
const userAnswer = z.object({ user: z.object({ user_fields: z.record(z.string(), z.unknown()).nullish() }) });

/** A ticked box is "true". Anything that is not plainly a yes is a no. */
const YES = /^(?:true|t|yes|y|1)$/i;

export interface Member {
  /** As they typed it. */
  handle: string | undefined;
  /** Undefined where the bridge cannot see the field. */
  consents: boolean | undefined;
}

/** The id of a profile field that the settings give by name or id. */
export async function userFieldId(forum: Forum, wanted: string): Promise<string> {
  if (/^\d+$/.test(wanted)) return wanted;
  const fields = (await forum.require('/site.json', fieldsAnswer)).user_fields ?? [];
  const field = fields.find(({ name }) => fold(name) === wanted);
  if (field) return String(field.id);
  const known = fields.map(({ name }) => `"${name}"`).join(', ') || 'none';
  throw new Setback('transient', `The forum has no profile field "${wanted}" (forum.userFields). It has: ${known}.`);
}

/** What an author has put in the fields of `forum.userFields`, read afresh. */
export async function readMember(forum: Forum, username: string, needsConsent: boolean): Promise<Member> {
  const { handle, consent } = forum.access.settings.forum.userFields;
  if (!username || !(handle || needsConsent)) return { handle: undefined, consents: undefined };
  const answer = await forum.get(`/u/${encodeURIComponent(username)}.json`, userAnswer, 'bridge');
  const fields = answer instanceof Refused ? {} : (answer.user.user_fields ?? {});
  const read = async (field: string | undefined) => {
    const value = field ? fields[await userFieldId(forum, field)] : undefined;
    return value === undefined ? undefined : String(value ?? '').trim();
  };
  const said = needsConsent ? await read(consent) : undefined;
  return { handle: (await read(handle)) || undefined, consents: said === undefined ? undefined : YES.test(said) };
}
