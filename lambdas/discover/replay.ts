import { type Window, walk } from '../discourse/feed.ts';
import type { Replay } from '../job/cursor.ts';
import { placesOf } from '../rules/history.ts';
import type { Account } from '../settings/schema.ts';
import { asNewPost } from './follow.ts';
import { type Offer, offerTo } from './offer.ts';
import type { Round } from './round.ts';

/** How a backfill offers posts. The sweeps know which topics are tagged, which saves a request for all the others. */
export async function asBackfill(round: Round, account: Account, since: number): Promise<Offer> {
  const places = placesOf([account]).filter(({ kind }) => kind === 'tag');
  const watches = await Promise.all(places.map(({ key }) => round.bridge.ledger.watches.get(key)));
  const knownTo = Math.min(...watches.map((watch) => (watch?.baselinePasses === 0 ? watch.head : 0)));
  const tagged = new Set(watches.flatMap((watch) => [...(watch?.seen ?? []), ...(watch?.dormant ?? [])]));
  return {
    origin: 'backfill',
    isNews: (match, { id, createdAt, topicId }) =>
      createdAt >= since && (match.tags.length === 0 || id > knownTo || tagged.has(topicId)),
  };
}

/** Goes on until the replay is done or the account's backlog is full. */
export async function advance(
  round: Round,
  account: Account,
  replay: Replay,
  windows: AsyncIterable<Window> | Window[] = walk(round.forum, replay.position, replay.to),
): Promise<void> {
  const origin = replay.kind === 'backfill' ? 'backfill' : 'rule';
  if (!(await round.hasRoom(account.id, origin))) return;
  const offer =
    origin === 'backfill' ? await asBackfill(round, account, replay.since) : asNewPost(account, round.cursor);

  for await (const { rows, upTo } of windows) {
    for (const row of rows) {
      const { result } = await offerTo(round, account, row, offer);
      if (result === 'no room') return;
      if (result === 'recorded') replay.queued++;
      replay.position = row.id;
    }
    replay.position = upTo;
  }
}

export const isDone = ({ position, to }: Replay): boolean => position >= to;

/** A finished backfill stays in the cursor, as the record of what it queued. */
export async function runReplays(round: Round): Promise<void> {
  const { cursor, bridge } = round;
  // Overflow is new posts, and comes first.
  for (const replay of cursor.replays.toSorted((a, b) => b.kind.localeCompare(a.kind))) {
    const account = bridge.settings.accounts.find(({ id }) => id === replay.accountId);
    if (account && !isDone(replay)) await advance(round, account, replay);
    if (replay.kind === 'overflow' && isDone(replay))
      cursor.replays = cursor.replays.filter((other) => other !== replay);
  }
}
