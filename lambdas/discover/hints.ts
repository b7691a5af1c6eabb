import type { Bridge } from '../bridge/bridge.ts';
import { Refused } from '../discourse/client.ts';
import { MINUTE } from '../job/clock.ts';
import { Setback } from '../job/setback.ts';
import { placesOf } from '../rules/history.ts';
import { hurry } from '../watch/chores.ts';
import { asNewPost } from './follow.ts';
import { offerTo } from './offer.ts';
import { offerTopic } from './offer-topic.ts';
import { Round, Spent } from './round.ts';
import { withWatch } from './sweep.ts';

/** A webhook's hint does now what the feed or a sweep would do soon, and never more: it may be a replay. */

const REQUESTS = 10;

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
    const { key, kind, name } = place;
    const isThere =
      kind === 'tag'
        ? topic.tags.includes(name)
        : kind === 'forum' || known.isWithin(topic.categoryId, known.find(name));
    if (!isThere || cursor.judged[key]?.includes(id)) continue;
    await withWatch(round, place, async (watch) => {
      if (watch.seen.includes(id) || watch.dormant.includes(id) || (kind === 'tag' && watch.baselinePasses > 0)) return;
      await offerTopic(round, place, id, kind === 'tag' ? { head: watch.head } : {});
    });
  }
}

export async function followHint(bridge: Bridge, { kind, id }: { kind: 'post' | 'topic'; id: number }): Promise<void> {
  const { ledger, clock, telemetry } = bridge;
  const postIds = kind === 'post' ? [id] : ((await ledger.topics.get(String(id)))?.postIds ?? []);
  for (const postId of postIds) await hurry(bridge, postId);

  const cursor = await ledger.cursor();
  if (!cursor?.probedAt || clock.now() < (cursor.backoff?.until ?? 0)) return;
  const round = new Round(bridge, cursor, { requests: REQUESTS, until: clock.now() + MINUTE });
  try {
    await (kind === 'post' ? offerPost : offerChangedTopic)(round, id);
  } catch (error) {
    if (!(error instanceof Setback || error instanceof Spent)) throw error;
    telemetry.log('info', 'hint', { reason: `Left to the poller. ${error.message}` });
  }
}
