import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Post } from '../../domain/forum.ts';
import type { KnownName, KnownNames, KnownTag, RuleName } from '../../domain/rules/known-names.ts';
import { normalizeName } from '../../domain/settings/values.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { TagLookup } from './tag-lookup.ts';

/** Asks the forum what the names in the rules stand for, and records the results in `KnownNames`. */

const userResponse = z.object({ user: z.object({ id: z.int() }) });

function record(names: KnownNames, name: RuleName, found: Pick<KnownName, 'ids' | 'tags' | 'isUnreadable'>): void {
  const before = names.get(name);
  const after = { ...before, kind: name.kind, name: name.name, ...found };
  if (!isDeepStrictEqual(before, after)) names.set(after);
}

export async function resolveTag(lookup: TagLookup, names: KnownNames, name: string): Promise<void> {
  const byId = new Map<number, KnownTag>();
  const lost: KnownTag[] = [];
  for (const known of names.get({ kind: 'tag', name })?.tags ?? []) {
    const found = await lookup.follow(known);
    if (found) byId.set(found.id, found);
    else lost.push(known);
  }
  // After a rename, a member who types the old name creates a new tag. The rule then means both tags.
  const named = await lookup.findByName(name);
  if (named && !byId.has(named.id)) byId.set(named.id, named);

  const tags = [...byId.values(), ...lost.filter(({ id }) => !byId.has(id))];
  record(names, { kind: 'tag', name }, { ids: tags.map(({ id }) => id), tags, isUnreadable: tags.length > byId.size });
}

/** Every post carries its author's id, so a user who has been found once never needs to be read again. */
async function resolveUser(forum: Forum, names: KnownNames, user: RuleName): Promise<void> {
  if (names.idsOf(user).length > 0) return;
  const response = await forum.get(`/u/${encodeURIComponent(user.name)}.json`, userResponse, 'bridge');
  record(names, user, { ids: response instanceof NotAccessible ? [] : [response.user.id] });
}

async function resolveCategory(forum: Forum, names: KnownNames, category: RuleName): Promise<void> {
  const knownIds = names.idsOf(category);
  const categories = await forum.categoriesIncluding(knownIds);
  const ids = [...new Set([...knownIds, ...categories.candidatesFor(category.name).map(({ id }) => id)])];
  const isUnreadable = ids.length > 0 && !ids.some((id) => categories.get(id));
  record(names, category, { ids, isUnreadable });
}

export function resolveName(forum: Forum, names: KnownNames, name: RuleName): Promise<void> {
  if (name.kind === 'tag') return resolveTag(new TagLookup(forum, 'bridge'), names, name.name);
  return (name.kind === 'user' ? resolveUser : resolveCategory)(forum, names, name);
}

/** Like `resolveName`, but a public tag that has not changed costs none of the key's requests. */
export async function confirmName(forum: Forum, names: KnownNames, name: RuleName): Promise<void> {
  const [tag, ...others] = names.get(name)?.tags ?? [];
  if (tag?.address === encodeURIComponent(name.name) && others.length === 0 && (await forum.hasKey())) {
    const found = await new TagLookup(forum, 'anonymous').find(tag.address);
    if (found?.id === tag.id && found.name === tag.name) return;
  }
  await resolveName(forum, names, name);
}

/** Learns an excluded user's id from their post. On a forum that hides profiles, there is no other way. */
export function recordAuthor(names: KnownNames, { username, userId }: Post): void {
  const known = names.get({ kind: 'user', name: normalizeName(username) });
  if (known && userId !== undefined && !known.ids.includes(userId))
    names.set({ ...known, ids: [...known.ids, userId] });
}
