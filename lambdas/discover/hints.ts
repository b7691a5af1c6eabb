import type { Bridge } from '../bridge/bridge.ts';
import { Refused } from '../discourse/client.ts';
import { MINUTE } from '../job/clock.ts';
import { Setback } from '../job/setback.ts';
import { liesIn, placesOf } from '../rules/history.ts';
import { hurry } from '../watch/chores.ts';
import { hintRequestsPerMinute } from './budget.ts';
import { asNewPost } from './follow.ts';
import { offerTo } from './offer.ts';
import { offerTopic } from './offer-topic.ts';
import { Round, Spent } from './round.ts';
import { withWatch } from './sweep.ts';

/** A webhook's hint does now what the feed or a sweep would do soon, and never more: it may be a replay. */

/** Between two sweeps. Only a sweep sees enough at once to tell a flood of tags. */
const LATE_TAGS = 3;

async function offerPost(round: Round, id: number): Promise<void> {
  const { cursor, forum, bridge } = round;
  if (id <= cursor.position || cursor.offered.includes(id)) return;
  const post = await forum.post(id, 'bridge');
  if (post instanceof Refused || post.barred) return;
  const accounts = bridge.settings.accounts.filter(
    ({ rules }) => post.number === 1 || rules.some(({ posts }) => posts === 'all'),
  );
  const topic = accounts.length > 0 ? await round.topic(post.topicId) : undefined;
  if (!topic || topic instanceof Refused || topic.barred) return;
  const row = { id, post, title: topic.title, categoryId: topic.categoryId };
  for (const account of accounts)
    await offerTo(round, account, row, { ...asNewPost(account, cursor), tags: topic.tags });
}

async function offerChangedTopic(round: Round, id: number): Promise<void> {
  const { cursor, forum, bridge } = round;
  const topic = await round.topic(id);
  if (topic instanceof Refused || topic.barred) return;
  const known = await forum.categories(topic.categoryId);
  for (const place of placesOf(bridge.settings.accounts)) {
    if (!liesIn(place, topic, known) || cursor.judged[place.key]?.includes(id)) continue;
    await withWatch(round, place, async (watch) => {
      if (watch.seen.includes(id) || watch.dormant.includes(id)) return;
      if (place.kind !== 'tag') return void (await offerTopic(round, place, id));
      const hinted = new Set(watch.hinted).add(id);
      if (watch.baselinePasses > 0 || hinted.size > LATE_TAGS) return;
      watch.hinted = [...hinted];
      await offerTopic(round, place, id, { head: watch.head });
    });
  }
}

export async function followHint(bridge: Bridge, { kind, id }: { kind: 'post' | 'topic'; id: number }): Promise<void> {
  const { ledger, clock, telemetry, memory } = bridge;
  const postIds = kind === 'post' ? [id] : ((await ledger.topics.get(String(id)))?.postIds ?? []);
  for (const postId of postIds) await hurry(bridge, postId);

  // The forum's limit is shared with the poller, and with every other user of an admin key.
  const now = clock.now();
  if (now >= (memory.hints?.until ?? 0)) memory.hints = undefined;
  memory.hints ??= { left: await hintRequestsPerMinute(bridge), until: now + MINUTE };
  const { hints } = memory;
  const cursor = hints.left > 0 ? await ledger.cursor() : undefined;
  if (!cursor?.probedAt || now < (cursor.backoff?.until ?? 0)) return;

  const round = new Round(bridge, cursor, { requests: hints.left, until: now + MINUTE });
  try {
    await (kind === 'post' ? offerPost : offerChangedTopic)(round, id);
    hints.left -= round.counts.requests;
  } catch (error) {
    if (!(error instanceof Setback || error instanceof Spent)) throw error;
    const wait = error instanceof Setback ? error.detail.retryAfter : undefined;
    Object.assign(hints, wait ? { left: 0, until: clock.now() + wait } : { left: hints.left - round.counts.requests });
    telemetry.log('info', 'hint', { reason: `Left to the poller. ${error.message}` });
  }
}
