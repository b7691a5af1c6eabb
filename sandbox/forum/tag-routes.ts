import type { SandboxResponse } from '../http.ts';
import { canSeeCategory, canSeeTag, isStaff } from './guardian.ts';
import { listedTopics, topicList } from './list-routes.ts';
import { type ForumRoute, forbidden, json, notFound, type RequestContext, redirect } from './responses.ts';
import { tagJson } from './serializers.ts';

const GROUP_IDS = { everyone: 0, staff: 3 };
const PERMISSIONS = { full: 1, readonly: 3 };

function visibleTags({ site, viewer }: RequestContext): string[] {
  const names = new Set([...site.tagIds.keys(), ...site.hiddenTags, ...site.staffTags]);
  return [...names].filter((name) => canSeeTag(site, viewer, name));
}

/** `wanted` is a name. On forums whose tags are objects it can also be `ID` or `SLUG/ID`, and the id decides. */
function withTag(context: RequestContext, wanted: string, show: (tag: string) => SandboxResponse): SandboxResponse {
  const id = context.site.tagStyle === 'objects' ? /^(?:.+\/)?(\d+)$/.exec(wanted)?.[1] : undefined;
  const tag = visibleTags(context).find((name) =>
    id ? context.site.tagId(name) === Number(id) : name.toLowerCase() === wanted.toLowerCase(),
  );
  return tag === undefined ? notFound() : show(tag);
}

const countTopics = (context: RequestContext, tag: string) =>
  listedTopics(context, (topic) => topic.tags.includes(tag)).length;

function tagRowJson(context: RequestContext, tag: string) {
  const { site } = context;
  const fields = tagJson(site, tag);
  const target = site.tagSynonyms.get(tag);
  const isOld = site.tagStyle === 'strings';
  return {
    ...fields,
    id: isOld ? tag : fields.id,
    text: fields.name,
    count: countTopics(context, tag),
    pm_count: 0,
    target_tag: target === undefined || isOld ? (target ?? null) : tagJson(site, target),
  };
}

function tagGroups({ site }: RequestContext) {
  const staffOnly = { [GROUP_IDS.staff]: PERMISSIONS.full };
  const named = site.tagGroups.map(({ tagIds, ...group }) => ({
    ...group,
    tags: [...site.tagIds].flatMap(([name, id]) => (tagIds.includes(id) ? name : [])),
  }));
  const isUngrouped = (tag: string) => !named.some(({ tags }) => tags.includes(tag));
  const implied = [
    { id: 1, name: 'Hidden', tags: site.hiddenTags.filter(isUngrouped), permissions: staffOnly },
    {
      id: 2,
      name: 'Staff only',
      tags: site.staffTags.filter(isUngrouped),
      permissions: { [GROUP_IDS.everyone]: PERMISSIONS.readonly, ...staffOnly },
    },
  ].filter((group) => group.tags.length > 0);
  return [...implied, ...named];
}

/** A synonym has information of its own, which does not name its target. */
function tagInfo(context: RequestContext, tag: string): SandboxResponse {
  const { site } = context;
  const groups = tagGroups(context).filter((group) => group.tags.includes(tag));
  return json({
    tag_info: {
      ...tagJson(context.site, tag),
      topic_count: countTopics(context, tag),
      staff: [...site.hiddenTags, ...site.staffTags].includes(tag),
      synonyms: [...site.tagSynonyms].filter(([, target]) => target === tag).map(([name]) => tagRowJson(context, name)),
      tag_group_names: context.viewer?.admin ? groups.map((group) => group.name) : undefined,
      category_ids: [],
    },
  });
}

function allTags(context: RequestContext): SandboxResponse {
  const tags = visibleTags(context).map((tag) => tagRowJson(context, tag));
  // Only admins are shown tags that no topic uses.
  return json({ tags: tags.filter((tag) => tag.count > 0 || context.viewer?.admin), extras: { categories: [] } });
}

function allTagGroups(context: RequestContext): SandboxResponse {
  const { site, viewer } = context;
  if (!isStaff(viewer)) return forbidden();
  return json({
    tag_groups: tagGroups(context).map(({ tags, ...group }) => ({
      ...group,
      one_per_topic: false,
      ...(site.tagStyle === 'strings'
        ? { tag_names: tags, parent_tag_name: [] }
        : { tags: tags.map((tag) => tagJson(site, tag)), parent_tag: [] }),
    })),
  });
}

/** `prefix` is the part of the path before the tag. A synonym redirects to its target. */
function tagList(context: RequestContext, prefix: string, wanted: string, ending: string): SandboxResponse {
  const { site, viewer, request } = context;
  const categoryId = /(\d+)\/$/.exec(prefix)?.[1];
  const category = site.categories[Number(categoryId) - 1];
  if (categoryId && !(category && canSeeCategory(viewer, category))) return notFound();
  return withTag(context, wanted, (tag) => {
    const target = site.tagSynonyms.get(tag);
    if (target === undefined) return topicList(context, { category, tag });
    const name = encodeURIComponent(target);
    const path = site.tagStyle === 'objects' ? `${name}/${site.tagId(target)}` : name;
    return redirect(301, `${site.baseUrl}${prefix}${path}${ending}${request.url.search}`);
  });
}

export const tagRoutes: ForumRoute[] = [
  [/^\/tag\/([^/]+(?:\/\d+)?)\/info\.json$/, (context, name) => withTag(context, name, (tag) => tagInfo(context, tag))],
  [/^(\/tag\/|\/tags\/c\/(?:[^/]+\/)*?\d+\/)([^/]+(?:\/\d+)?)((?:\/l\/latest)?\.json)$/, tagList],
  [/^\/tags\.json$/, allTags],
  [/^\/tag_groups\.json$/, allTagGroups],
];
