import * as z from 'zod';
import type { KnownNames, RuleName } from '../../../domain/rules/known-names.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { resolveTag } from '../../../services/discourse/resolve-names.ts';
import { TagLookup } from '../../../services/discourse/tag-lookup.ts';
import { type CheckResult, failed, ok, unchecked, warning } from './finding.ts';

const tagResponse = z.object({ tag_info: z.object({ staff: z.boolean().optional() }) });

/** A sentence for a tag that was renamed, merged or translated. It is empty otherwise. */
export function describeOtherNames(names: KnownNames, tag: RuleName): string {
  const others = (names.get(tag)?.tags ?? []).filter(({ name }) => name !== tag.name).map(({ name }) => `"${name}"`);
  return others.length > 0 ? ` The forum shows it as ${others.join(' and ')}.` : '';
}

export async function checkTag(forum: Forum, names: KnownNames, name: string): Promise<CheckResult> {
  const lookup = new TagLookup(forum, 'bridge');
  await resolveTag(lookup, names, name);
  for (const address of names.tagAddresses(name)) {
    if ((await lookup.firstPage(address)) instanceof NotAccessible) continue;
    // A synonym has information of its own, but topics carry its target.
    const target = names.get({ kind: 'tag', name })?.tags?.find((tag) => tag.address === address);
    const byName = target && (await lookup.findByName(target.name));
    const { result, message } = await checkWhoMayTag(
      forum,
      byName && byName.id === target.id ? byName.address : address,
    );
    return { result, message: message + describeOtherNames(names, { kind: 'tag', name }) };
  }
  return failed(
    `The bridge can see no tag "${name}". Create it in a tag group that everyone can see and only staff can use. Note that a hidden tag needs a key that can see it.`,
  );
}

async function checkWhoMayTag(forum: Forum, address: string): Promise<CheckResult> {
  const path = `/tag/${address}/info.json`;
  const info = await forum.get(path, tagResponse, 'bridge');
  const staff = info instanceof NotAccessible ? undefined : info.tag_info.staff;
  if (staff) return ok('The tag’s group stops ordinary members from adding it.');
  if (staff === undefined) return unchecked('The tag exists, but the forum does not say who may add it.');
  // Discourse does not mark a hidden tag as staff-only.
  const open = await forum.get(path, tagResponse, 'anonymous');
  if (open instanceof NotAccessible) {
    return open.loginRequired
      ? warning(
          'Unless the tag is hidden from members, any member can add it and so publish a post. Check its tag group.',
        )
      : ok('The tag is hidden from visitors, and the key can see it.');
  }
  return warning(
    'Any member who may tag topics can add this tag and so publish a post. Put the tag in a tag group that only staff can use.',
  );
}
