import { coversCategory, type RuleSource } from '../../domain/rules/rule-sources.ts';
import { BadResponseError, NotAccessible } from '../../services/discourse/client.ts';
import { resolveTag } from '../../services/discourse/resolve-names.ts';
import type { TopicList } from '../../services/discourse/responses.ts';
import { TagLookup } from '../../services/discourse/tag-lookup.ts';
import type { PollRun } from './poll-run.ts';
import type { SweepContext } from './sweep-context.ts';
import { categoryListPath } from './topic-lists.ts';

/** The lists that together show every topic of a source. */
export interface SourceLists {
  /** A tag's own list leaves out muted categories, so each of those has a list of its own. */
  paths: string[];
  tagIds: number[];
  mutedCategoryIds: number[];
  /** The muted categories that have no list, because no rule with the tag covers them. */
  unlistedCategoryIds: number[];
  /** Returns undefined while the bridge may not read the list. */
  read(path: string, page: number): Promise<Pick<TopicList, 'topics' | 'hasMore'> | undefined>;
}

function missingTagError(name: string): BadResponseError {
  const fix = 'If the tag was replaced, correct the rule. If it is hidden, use an API key whose user can see it.';
  return new BadResponseError('transient', `The forum no longer shows the tag "${name}" to the bridge. ${fix}`);
}

/** Follows the source's tag through renames and merges. Throws if the forum has shown the tag before, and does not now. */
export async function findTagLists(run: PollRun, source: RuleSource, seenTopicIds: number[]): Promise<SourceLists> {
  const { forum, deps } = run;
  const names = await run.knownNames();
  const lookup = new TagLookup(forum, 'bridge');
  await resolveTag(lookup, names, source.name);
  await deps.ledger.knownNames.saveChanges(names, deps.settings.accounts);

  const tagIds = names.idsOf({ kind: 'tag', name: source.name });
  const firstPages = new Map<string, TopicList>();
  const addresses: string[] = [];
  for (const address of names.tagAddresses(source.name)) {
    const page = await lookup.firstPage(address);
    if (page instanceof NotAccessible) continue;
    firstPages.set(`/tag/${address}`, page);
    addresses.push(address);
  }
  if (addresses.length === 0 && tagIds.length + seenTopicIds.length > 0) throw missingTagError(source.name);

  const categories = await forum.categories();
  const muted = categories.all.filter(({ id }) => categories.isMuted(id));
  const covered = new Set(muted.filter((category) => coversCategory(source, category.id, categories)));
  const prefixes = ['/tag', ...[...covered].map(({ id }) => `/tags/c/${encodeURI(categories.path(id))}/${id}`)];
  return {
    paths: prefixes.flatMap((prefix) => addresses.map((address) => `${prefix}/${address}`)),
    tagIds,
    mutedCategoryIds: muted.map(({ id }) => id),
    unlistedCategoryIds: muted.filter((category) => !covered.has(category)).map(({ id }) => id),
    async read(path, page) {
      const response = (page === 0 && firstPages.get(path)) || (await forum.topics(path, page));
      firstPages.delete(path);
      if (!(response instanceof NotAccessible)) return response;
      if (path.startsWith('/tag/')) throw missingTagError(source.name);
      // The category was deleted or restricted after the categories were last read.
      return { topics: [], hasMore: false };
    },
  };
}

/** Throws if the forum does not have the source's category. */
export async function findSourceLists(run: PollRun, context: SweepContext): Promise<SourceLists> {
  const { kind, name } = context.source;
  if (kind === 'tag') return findTagLists(run, context.source, context.state.seenTopicIds);
  const categories = await run.forum.categories();
  const category = categories.find(name);
  if (kind === 'category' && !category) throw new BadResponseError('transient', categories.problem(name));
  return {
    paths: [kind === 'category' && category ? categoryListPath(categories, category.id) : '/latest'],
    tagIds: [],
    mutedCategoryIds: [],
    unlistedCategoryIds: [],
    async read(path, page) {
      const response = await run.forum.topics(path, page);
      return response instanceof NotAccessible ? undefined : response;
    },
  };
}
