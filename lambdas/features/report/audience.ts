import type { DateTime } from 'luxon';
import { formatLongTime } from '../../domain/language/format-time.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Counts } from './counts-item.ts';
import { MAX_READING_LAG, monthOf } from './read-counts.ts';

/** A figure is null if it cannot be known. */
export interface Audience {
  linkPageViews: number | null;
  linkPageTaps: number | null;
  followersAtStart: number | null;
  /** While the month lasts: at the last reading. */
  followersAtEnd: number | null;
}

/** The figures of the month that begins at `start`, and a note if the link page's figures cover only a part of it. */
export function findAudience(
  counts: Counts | undefined,
  start: DateTime,
  now: number,
  language: string,
): { audience: Audience; notes: Reason[] } {
  const [visits, followers] = [counts?.visits[monthOf(start)], counts?.followers[monthOf(start)]];
  const isAtStart = (time: number) => time <= start.toMillis() + MAX_READING_LAG;
  // A day can have 25 hours, and its reading can be late.
  const end = now < start.endOf('month').toMillis() ? now - MAX_READING_LAG : start.endOf('month').toMillis();
  const isAtEnd = (time: number) => time >= end - MAX_READING_LAG;
  const format = (time: number) => formatLongTime(time, start.zoneName ?? 'UTC', language);
  // One reading alone shows no growth.
  const counted = visits && visits.until > visits.from ? visits : undefined;
  const isPartial = counted && !(isAtStart(counted.from) && isAtEnd(counted.until));
  return {
    audience: {
      linkPageViews: counted?.views ?? null,
      linkPageTaps: counted?.taps ?? null,
      followersAtStart: followers && isAtStart(followers.from) ? followers.first : null,
      followersAtEnd: followers && isAtEnd(followers.until) ? followers.last : null,
    },
    notes: isPartial ? [{ code: 'reportPartlyCounted', from: format(counted.from), until: format(counted.until) }] : [],
  };
}
