import { BadResponseError } from './client.ts';
import type { Forum } from './forum.ts';
import type { FeedRow } from './responses.ts';

/**
 * The meaning of `before=N` depends on the version of Discourse. It returns the ids in (N-50, N], or the newest
 * 50 posts with id <= N (by date or by id), or, in current versions, the 50 highest ids below N.
 * With all four meanings, one response covers a stride of 49 ids.
 */
const PAGE = 50;
export const STRIDE = PAGE - 1;

/** For `catch`, where one request that the forum fails must not stop the other requests. */
export function ignoreBadResponse(error: unknown): undefined {
  if (!(error instanceof BadResponseError)) throw error;
}

export const headOf = (rows: FeedRow[]): number => Math.max(0, ...rows.map(({ id }) => id));

export const between = (rows: FeedRow[], after: number, upTo = Number.POSITIVE_INFINITY): FeedRow[] =>
  rows.filter(({ id }) => id > after && id <= upTo).sort((a, b) => a.id - b.id);

/** Whether a page holds every visible post from its highest id down to `position`. */
export function reachesBack(rows: FeedRow[], position: number): boolean {
  // If pages are ordered by date, a published draft puts one old id among the new ones. So check two rows.
  if (rows.length >= PAGE) return rows.slice(-2).every(({ id }) => id <= position);
  // If a page is not full but spans more than 50 ids, the forum has no older posts.
  const head = headOf(rows);
  return rows.some(({ id }) => id <= position || id <= head - PAGE);
}

export interface Window {
  /** Oldest first. */
  rows: FeedRow[];
  /** Every visible post up to this id has now been yielded. */
  upTo: number;
}

/** Yields every visible post with `from < id <= to`. In a gap of ids the stride doubles, if the forum allows it. */
export async function* walk(forum: Forum, from: number, to: number): AsyncGenerator<Window> {
  for (let position = from, stride = STRIDE; position < to; ) {
    const page = await forum.feed(Math.min(position + stride, to) + 1);
    const upTo = Math.min(position + stride, to);
    if (upTo - position > STRIDE && !reachesBack(page, position)) {
      stride = Math.max(STRIDE, Math.floor(stride / 4));
      continue;
    }
    const rows = between(page, position, upTo);
    stride = rows.length === 0 && page.some(({ id }) => id <= position) ? stride * 2 : STRIDE;
    position = upTo;
    yield { rows, upTo };
  }
}

/** Whether the posts up to `id` are older than `since`. An empty or failing page proves nothing. */
async function isOld(forum: Forum, id: number, since: number): Promise<boolean> {
  const rows = (await forum.feed(id + 1).catch(ignoreBadResponse)) ?? [];
  return rows.length > 0 && rows.every(({ post }) => post && post.createdAt < since);
}

/** Finds an id from before a recent time. It steps back from the newest id in doubling steps, to save requests. */
export async function idShortlyBefore(forum: Forum, since: number, head: number): Promise<number> {
  for (let back = STRIDE; back < head; back *= 2) if (await isOld(forum, head - back, since)) return head - back;
  return 0;
}

const SAMPLES = 12;

/**
 * Finds an id below which every post is older than `since`. Imported posts can have dates that are out of order,
 * so this takes samples from the lowest id upwards before it starts a binary search.
 */
export async function idBefore(forum: Forum, since: number, head: number): Promise<number> {
  const step = Math.max(STRIDE, Math.ceil(head / SAMPLES));
  let low = 0;
  while (low + step < head && (await isOld(forum, low + step, since))) low += step;
  for (let high = Math.min(head, low + step); high - low > STRIDE; ) {
    const middle = Math.floor((low + high) / 2);
    if (await isOld(forum, middle, since)) low = middle;
    else high = middle;
  }
  return low;
}
