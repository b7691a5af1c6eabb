import * as z from 'zod';
import { normalizeName } from '../../../domain/settings/values.ts';
import { TagLookup } from '../../../services/discourse/tag-lookup.ts';
import type { ForumWithKey } from './forum-admin.ts';
import { type Confirm, type Step, StepRefusedError } from './step.ts';

const [EVERYONE, STAFF] = [0, 3];
const [MAY_USE, MAY_SEE] = [1, 3];

/** Older forums list `tag_names`, and name the groups in `permissions`. */
const tagGroup = z
  .object({
    name: z.string(),
    tag_names: z.array(z.string()).optional(),
    tags: z.array(z.object({ name: z.string() })).optional(),
    permissions: z.record(z.string(), z.number()),
  })
  .transform(({ name, tag_names, tags, permissions }) => ({
    name,
    tags: (tags?.map((tag) => tag.name) ?? tag_names ?? []).map(normalizeName),
    isRestricted: Object.keys(permissions).length > 0 && (permissions[EVERYONE] ?? permissions.everyone) !== MAY_USE,
  }));
const createdResponse = z.object({ tag_group: z.object({ id: z.number() }) });
const tagGroupsResponse = z.object({ tag_groups: z.array(tagGroup) });

const listTagGroups = async (forum: ForumWithKey) =>
  (await forum.find('/tag_groups.json', tagGroupsResponse))?.tag_groups ?? [];

const isStaffTag = (groups: z.infer<typeof tagGroup>[], tag: string) =>
  groups.some(({ tags, isRestricted }) => isRestricted && tags.includes(normalizeName(tag)));

export async function planTag(forum: ForumWithKey, name: string, confirm: Confirm): Promise<Step> {
  const existing = await new TagLookup(forum, 'bridge').findByName(name);
  const tag = existing?.name ?? name;
  const groups = await listTagGroups(forum);
  if (isStaffTag(groups, tag))
    return { subject: 'tag', kind: 'present', text: `Ordinary members cannot add the tag "${tag}".` };

  const groupName = `Instagram (${tag})`;
  const byHand = `At ${forum.url}/tag_groups, put the tag "${tag}" in a tag group "${groupName}" that everyone can see and only staff can use.`;
  if (groups.some((group) => group.name === groupName)) return { subject: 'tag', kind: 'manual', text: byHand };
  if (existing && !(await confirm(`The tag "${tag}" exists, and members can add it. Let only staff add it?`))) {
    const text = `The tag "${tag}" stays as it is, so any member who adds it selects a post for Instagram.`;
    return { subject: 'tag', kind: 'present', text };
  }
  return {
    subject: 'tag',
    kind: 'planned',
    text: existing ? `Let only staff add the tag "${tag}".` : `Make the tag "${tag}", which only staff can add.`,
    byHand,
    async run() {
      const fields = { name: groupName, permissions: { [EVERYONE]: MAY_SEE, [STAFF]: MAY_USE } };
      // Older forums know only `tag_names`. In early 2026, `tags` took only tags that exist.
      const tags = existing && [{ id: existing.id, name: tag }];
      const created = await forum.write('POST', '/tag_groups.json', { ...fields, tag_names: [tag], tags });
      if (isStaffTag(await listTagGroups(forum), tag)) return;
      // Discourse has announced the end of `tag_names`. Its newer versions make a tag that is given without an id.
      const id = createdResponse.safeParse(created).data?.tag_group.id;
      if (id) await forum.write('PUT', `/tag_groups/${id}.json`, { ...fields, tags: tags ?? [{ name: tag }] });
      if (!isStaffTag(await listTagGroups(forum), tag))
        throw new StepRefusedError(`The forum reported success, but "${tag}" is not a tag for staff.`);
    },
  };
}
