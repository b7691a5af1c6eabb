import { isDeepStrictEqual } from 'node:util';
import { Refused, Unreadable } from '../discourse/client.ts';
import { MINUTE } from '../job/clock.ts';
import { newWatch, type Start, type Watch } from '../job/cursor.ts';
import { messageOf, Setback } from '../job/setback.ts';
import { type Place, placesOf } from '../rules/history.ts';
import { unknownExclusions } from '../rules/match.ts';
import { offerTopic } from './offer-topic.ts';
import { type Round, Spent } from './round.ts';
import { giveSecondChances, noteSkipped, RECENT } from './second-chance.ts';
import { sweepTag } from './sweep-tag.ts';

const MAX_PAGES = 3;
const REMEMBERED = 2000;

/** The newest topics of a category or the whole forum: a published draft or a moved topic keeps its old post ids. */
async function sweepNewest(round: Round, place: Place, start: Start, watch: Watch): Promise<void> {
  const { forum, cursor, bridge } = round;
  let list = '/latest';
  if (place.kind === 'category') {
    const known = await forum.categories();
    const category = known.find(place.name);
    if (!category) {
      cursor.problems[place.key] = known.problem(place.name);
      bridge.telemetry.log('error', 'rules', { reason: cursor.problems[place.key] });
      return;
    }
    list = `/c/${encodeURI(known.path(category.id))}/${category.id}/l/latest`;
  }

  watch.seen = [...new Set([...watch.seen, ...(cursor.judged[place.key] ?? [])])].slice(-REMEMBERED);
  const horizon = Math.max(start.at - MINUTE, bridge.clock.now() - RECENT);
  for (let page = 0; page < MAX_PAGES; page++) {
    const answer = await forum.topics(list, page);
    if (answer instanceof Refused) return;
    const recent = answer.topics.filter(({ createdAt }) => createdAt >= horizon);
    for (const { id } of recent.toReversed()) {
      if (!watch.seen.includes(id) && (await offerTopic(round, place, id))) watch.seen.push(id);
    }
    await giveSecondChances(round, place, watch, recent);
    if (!answer.hasMore || recent.length < answer.topics.length) return;
  }
}

/** Runs `visit` on a place's watch, and stores what it has changed even if the round ends halfway. */
export async function withWatch(round: Round, place: Place, visit: (watch: Watch, start: Start) => Promise<void>) {
  const { forum, cursor, bridge } = round;
  const start = cursor.starts[place.key];
  if (!start) return;
  const reader = (await forum.hasKey()) ? (bridge.settings.forum.apiUsername ?? 'key') : 'anonymous';
  const basis = place.kind === 'tag' ? `${start.at} ${reader}` : `${start.at}`;
  const stored = await bridge.ledger.watches.get(place.key);
  const watch: Watch =
    stored?.basis === basis
      ? structuredClone(stored)
      : { ...newWatch(place.key, basis, bridge.clock.now()), version: stored?.version ?? 0 };
  try {
    await noteSkipped(round, place, watch);
    await visit(watch, start);
  } finally {
    if (!isDeepStrictEqual(watch, stored)) await bridge.ledger.watches.trySave(watch);
  }
}

/** Finds what appears behind the cursor. A round of sweeps that runs out of requests goes on in the next run. */
export async function sweep(round: Round): Promise<void> {
  const { cursor, bridge } = round;
  for (const place of placesOf(bridge.settings.accounts).filter(({ key }) => cursor.unswept.includes(key))) {
    try {
      delete cursor.problems[place.key];
      await withWatch(round, place, (watch, start) =>
        place.kind === 'tag' ? sweepTag(round, place, watch) : sweepNewest(round, place, start, watch),
      );
      delete cursor.judged[place.key];
      const [slip] = unknownExclusions(place.account, await round.forum.categories());
      if (slip) cursor.problems[place.key] ??= slip;
    } catch (error) {
      // One list that cannot be read, or stored, must not keep the others from their turn.
      if (error instanceof Spent || (error instanceof Setback && !(error instanceof Unreadable))) throw error;
      const reason = bridge.telemetry.redactor.clean(messageOf(error));
      cursor.problems[place.key] = reason;
      bridge.telemetry.log('error', 'rules', { reason });
    }
    cursor.unswept = cursor.unswept.filter((key) => key !== place.key);
  }
}
