import { DateTime } from 'luxon';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { DAY } from '../../domain/time.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { readLinkPageTotals } from '../../services/discourse/link-page-topic.ts';
import { readFollowerCount } from '../../services/instagram/identity.ts';
import { COUNTS_ITEM, type Counts } from './counts-item.ts';

/** A reading stands for the start or the end of a month if it is this close to it. */
export const MAX_READING_LAG = DAY;

const loadCounts = async ({ ledger }: Deps, { id }: Account): Promise<Counts> =>
  (await ledger.store(COUNTS_ITEM).get(id)) ?? { version: 0, accountId: id, visits: {}, followers: {} };

const inZone = ({ settings }: Deps, account: Account, time: number) =>
  DateTime.fromMillis(time, { zone: timeZoneOf(settings, account), locale: 'en-GB' });

export const monthOf = (time: DateTime): string => time.toFormat('yyyy-MM', { locale: 'en-GB' });

/** Whether a reading at `now` can still count for the month of `earlier`. */
const isInTimeFor = (earlier: DateTime, now: DateTime) =>
  now.toMillis() <= earlier.endOf('month').toMillis() + MAX_READING_LAG;

/** Adds what the link page's totals have grown by to the month of the reading before. */
export async function countVisits(deps: Deps, account: Account): Promise<void> {
  const counts = await loadCounts(deps, account);
  const totals = await readLinkPageTotals(new Forum(deps), account);
  if (!totals) return;
  const at = deps.clock.now();
  const now = inZone(deps, account, at);
  const { page: before } = counts;
  const visits = { ...counts.visits };
  const add = (month: string, views: number, taps: number) => {
    const sum = visits[month] ?? { from: at, views: 0, taps: undefined };
    const hasTaps = sum.taps !== undefined || Object.keys(totals.clicks).length > 0;
    visits[month] = {
      from: sum.from,
      until: at,
      views: sum.views + views,
      ...(hasTaps && { taps: (sum.taps ?? 0) + taps }),
    };
  };
  if (before?.topicId === totals.topicId && isInTimeFor(inZone(deps, account, before.at), now)) {
    // A total goes down when the forum is restored from a backup.
    const growth = (total: number, earlier = 0) => Math.max(0, total - earlier);
    const taps = Object.entries(totals.clicks).reduce(
      (sum, [url, total]) => sum + growth(total, before.clicks[url]),
      0,
    );
    add(monthOf(inZone(deps, account, before.at)), growth(totals.views, before.views), taps);
  }
  add(monthOf(now), 0, 0);
  // If another worker has saved a reading meanwhile, the next reading counts from that one.
  await deps.ledger.store(COUNTS_ITEM).trySave({ ...counts, visits, page: { ...totals, at } });
}

/** A month's first reading is also the last one of the month before. */
async function countFollowers(deps: Deps, account: Account): Promise<void> {
  const { stop, limited } = await deps.ledger.account(account.id);
  if (stop || deps.clock.now() < (limited?.until ?? 0)) return;
  const last = await readFollowerCount(createInstagramClient(deps, account));
  if (last === undefined) return;
  const until = deps.clock.now();
  const now = inZone(deps, account, until);
  const monthBefore = now.minus({ months: 1 });
  await deps.ledger.store(COUNTS_ITEM).change(await loadCounts(deps, account), (counts) => {
    const followers = { ...counts.followers };
    const [present, ended] = [followers[monthOf(now)], followers[monthOf(monthBefore)]];
    if (!present && ended && isInTimeFor(monthBefore, now)) followers[monthOf(monthBefore)] = { ...ended, until, last };
    followers[monthOf(now)] = { from: until, first: last, ...present, until, last };
    return { ...counts, followers };
  });
}

/** A failure of the forum does not cost the reading of Instagram, nor the other way round. */
export async function readCounts(deps: Deps, account: Account): Promise<void> {
  try {
    if (account.linkInBio) await countVisits(deps, account);
  } finally {
    await countFollowers(deps, account);
  }
}
