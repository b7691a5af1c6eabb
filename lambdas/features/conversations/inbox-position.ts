import { MINUTE } from '../../domain/time.ts';
import type { InboxEntry, InboxPage } from '../../services/discourse/inbox.ts';
import type { InboxPosition } from '../../services/ledger/inbox.ts';

/** A post gets its id when it is written, and appears when it is committed. */
const LATE_COMMIT = 3 * MINUTE;
const MAX_PAGES = 10;
const MAX_SEEN = 200;

/** Every entry from before this time counts as old. */
export const positionAt = (at: number): InboxPosition => ({ floor: { id: Number.MAX_SAFE_INTEGER, at }, seen: [] });

const highestOf = (entries: InboxEntry[]): InboxEntry => ({
  id: Math.max(...entries.map(({ id }) => id)),
  at: Math.max(...entries.map(({ at }) => at)),
});

export interface InboxRead<E> {
  /** Oldest first. */
  added: E[];
  firstPage: E[];
  position: InboxPosition;
  isAtEnd: boolean;
}

/** Reads a list from its newest entry down to the position. That is one request unless much is new. */
export async function readNewEntries<E extends InboxEntry>(
  position: InboxPosition,
  fetchPage: (from: number | undefined) => Promise<InboxPage<E>>,
  now: number,
): Promise<InboxRead<E>> {
  const { unfinished } = position;
  const isOld = ({ id, at }: InboxEntry) => id <= position.floor.id && at <= position.floor.at;
  const pages: E[][] = [];
  let next = unfinished?.next;
  do {
    const page = await fetchPage(next);
    pages.push(page.entries);
    next = page.entries.slice(-1).some(isOld) ? undefined : page.next;
  } while (next !== undefined && pages.length < MAX_PAGES);

  const [firstPage = []] = pages;
  const isSeen = (entry: E) => position.seen.some(({ id, at }) => id === entry.id && at === entry.at);
  const byId = new Map(pages.flat().map((entry) => [entry.id, entry]));
  const added = [...byId.values()].filter((entry) => !isOld(entry) && !isSeen(entry)).sort((a, b) => a.id - b.id);
  // At the start, and after a restore of the forum, the floor is above every id.
  const newestId = Math.max(0, ...firstPage.map(({ id }) => id));
  const floor = unfinished ? position.floor : { ...position.floor, id: Math.min(position.floor.id, newestId) };
  const read = { added, firstPage, isAtEnd: !unfinished && next === undefined };

  if (!read.isAtEnd) {
    const top = unfinished?.top ?? highestOf([floor, ...firstPage]);
    return {
      ...read,
      position: next === undefined ? { floor: top, seen: [] } : { ...position, unfinished: { next, top } },
    };
  }
  if (added.length === 0)
    return { ...read, position: floor.id === position.floor.id ? position : { ...position, floor } };
  const seen = [...position.seen, ...added.map(({ id, at }) => ({ id, at, seenAt: now }))];
  const kept = seen.filter(({ seenAt }) => seenAt > now - LATE_COMMIT).slice(-MAX_SEEN);
  return {
    ...read,
    position: { floor: highestOf([floor, ...seen.filter((each) => !kept.includes(each))]), seen: kept },
  };
}
