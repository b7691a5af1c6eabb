import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { isIn } from '../../domain/job/job.ts';
import { requestCheck } from '../../domain/job/publish-transitions.ts';
import { keyOfSource } from '../../domain/rules/rule-sources.ts';
import { watchedTagsOf } from '../../domain/rules/when-tagged.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { BadResponseError } from '../../services/discourse/client.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';
import type { PollRun } from './poll-run.ts';
import { findTagLists } from './source-lists.ts';

/**
 * Finds the topics that have got a tag of `whenTagged`, and asks for a check of their live posts. No list is ordered by
 * the time of tagging. So each sweep reads the newest topics with the tag, and a few further pages in turn.
 */

const FURTHER_PAGES_PER_SWEEP = 4;
/** Keeps the item small. An older topic's tag is found by the post's regular checks. */
const MAX_TOPICS = 3000;
const MAX_PAGES = 100;
/** The forum caches what a visitor reads for a minute, and the check must see the tag. */
const FORUM_CACHE = MINUTE;

const taggedTopicsSchema = z.object({
  version: z.number(),
  key: z.string(),
  /** The topics that the last pass and this one have listed, and those of this pass alone. */
  seenIds: z.array(z.number()),
  listedIds: z.array(z.number()),
  /** The next further page, and the number of its list. */
  list: z.number(),
  page: z.number(),
});

type TaggedTopics = z.infer<typeof taggedTopicsSchema>;

export const TAGGED_TOPICS_ITEM: ItemKind<TaggedTopics> = {
  prefix: 'tagged#',
  schema: taggedTopicsSchema,
  idOf: ({ key }) => key,
};

const newest = (...ids: number[][]) => [...new Set(ids.flat())].sort((a, b) => b - a).slice(0, MAX_TOPICS);

async function requestChecks({ ledger, clock }: Deps, account: Account, topicId: number): Promise<void> {
  for (const postId of (await ledger.topics.get(String(topicId)))?.postIds ?? []) {
    const stored = await ledger.newestJob(account.id, postId);
    if (stored)
      await ledger.jobs.change(stored, (job) =>
        isIn(job, 'published') ? requestCheck(job, clock.now() + FORUM_CACHE) : job,
      );
  }
}

async function readPages(run: PollRun, account: Account, tag: string, state: TaggedTopics): Promise<void> {
  // A muted category has a list of its own, which is read if a rule with the tag covers it.
  const rules = account.rules.map((rule) => ({ ...rule, tags: watchedTagsOf(rule) }));
  const source = { key: state.key, account: { ...account, rules }, kind: 'tag', name: tag } as const;
  const lists = await findTagLists(run, source, state.seenIds);
  const read = async (path: string, page: number): Promise<boolean> => {
    const { topics = [], hasMore = false } = (await lists.read(path, page)) ?? {};
    const ids = topics.map(({ id }) => id);
    for (const id of ids) if (!state.seenIds.includes(id)) await requestChecks(run.deps, account, id);
    Object.assign(state, { seenIds: newest(state.seenIds, ids), listedIds: newest(state.listedIds, ids) });
    return hasMore && page + 1 < MAX_PAGES;
  };

  const longLists: string[] = [];
  for (const path of lists.paths) if (await read(path, 0)) longLists.push(path);
  for (let left = FURTHER_PAGES_PER_SWEEP, path = longLists[state.list]; path; path = longLists[state.list]) {
    if (left-- === 0) return;
    Object.assign(state, (await read(path, state.page)) ? { page: state.page + 1 } : { list: state.list + 1, page: 1 });
  }
  // A post whose topic has lost the tag returns to the link page.
  for (const id of state.seenIds) if (!state.listedIds.includes(id)) await requestChecks(run.deps, account, id);
  Object.assign(state, { seenIds: state.listedIds, listedIds: [], list: 0, page: 1 });
}

export async function watchTags(run: PollRun): Promise<void> {
  const { ledger, settings, telemetry } = run.deps;
  const store = ledger.store(TAGGED_TOPICS_ITEM);
  for (const account of settings.accounts) {
    for (const tag of new Set(account.rules.flatMap(watchedTagsOf))) {
      const key = keyOfSource(account, 'tag', tag);
      const stored = (await store.get(key)) ?? { version: 0, key, seenIds: [], listedIds: [], list: 0, page: 1 };
      const state = { ...stored };
      try {
        await readPages(run, account, tag, state);
      } catch (error) {
        if (!(error instanceof BadResponseError)) throw error;
        telemetry.log('warn', 'rules', { reason: error.message });
      } finally {
        if (!isDeepStrictEqual(state, stored)) await store.trySave(state);
      }
    }
  }
}
