import { type Job, publicationOf } from '../../lambdas/domain/job/job.ts';
import type { Story } from '../../lambdas/domain/job/publication.ts';
import { changePublication } from '../../lambdas/domain/job/story.ts';
import { CURSOR_ITEM, type Cursor } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { type Http, type HttpResponse, readBytes } from '../../lambdas/services/http/http.ts';
import { JOB_ITEM } from '../../lambdas/services/ledger/item-kinds.ts';
import { parseItem, serializeItem } from '../../lambdas/services/ledger/item-store.ts';
import type { Item, Table } from '../../lambdas/services/ledger/table.ts';
import { jobIn } from './recording.ts';

/** Wrappers that change what the bridge reads or writes. mutants.ts removes safeguards with them. */

export type Responses = Map<string, HttpResponse>;

/** Stores the responses for posts and topics. While `isStale` is true, a repeated request gets the stored response. */
export const withCachedPosts =
  (http: Http, seen: Responses, isStale: () => boolean): Http =>
  async (request) => {
    const path = /\/(?:posts|t)\/\d+\.json/.exec(request.url)?.[0];
    if (!path) return http(request);
    const key = `${path} ${request.headers?.['api-key']}`;
    const response = (isStale() && seen.get(key)) || (await http(request));
    const cached = { ...response, body: [await readBytes(response, 2 ** 20, path)] };
    seen.set(key, cached);
    return cached;
  };

/** Changes the stored fields of an account as they are read. */
export const withAccountFields = (
  table: Table,
  change: (body: { pausedAt?: number; lastPublishedAt?: number; schedules?: object[] }) => object,
): Table => ({
  ...table,
  async get(pk) {
    const item = (await table.get(pk)) as Item | undefined;
    if (!item || !pk.startsWith('account#')) return item;
    const body = item.body as object;
    return { ...item, body: { ...body, ...change(body) } };
  },
});

/** Changes the text of the responses to some requests. */
export const withResponseText =
  (http: Http, path: RegExp, change: (text: string) => string): Http =>
  async (request) => {
    const response = await http(request);
    if (!path.test(request.url)) return response;
    const text = (await readBytes(response, 2 ** 24, request.url)).toString();
    return { ...response, body: [Buffer.from(change(text))] };
  };

/** Reports some writes as done, and drops them. */
export const withoutWrites = (table: Table, isDropped: (item: Item) => boolean): Table => ({
  ...table,
  put: async (item) => isDropped(item) || table.put(item),
});

/** Changes each job as it is written. */
export const withJobs = (table: Table, change: (job: Job) => Job): Table => ({
  ...table,
  put(item) {
    const job = jobIn(item);
    return table.put(job ? serializeItem(JOB_ITEM, change(job)) : item);
  },
});

/** Changes a published job's story as it is written. */
export const withStory = (table: Table, change: (story: Story) => Story | undefined): Table =>
  withJobs(table, (job) => {
    const { story, intent } = publicationOf(job) ?? {};
    return story && intent ? changePublication(job, intent.containerId, { story: change(story) }) : job;
  });

/** Changes the cursor as it is read. */
export const withCursor = (table: Table, change: (cursor: Cursor) => void): Table => ({
  ...table,
  async get(pk) {
    const item = await table.get(pk);
    if (!item || pk !== 'cursor') return item;
    const cursor = parseItem(CURSOR_ITEM, item as Item);
    change(cursor);
    return serializeItem(CURSOR_ITEM, cursor);
  },
});
