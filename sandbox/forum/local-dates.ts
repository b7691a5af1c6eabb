import { DateTime, IANAZone } from 'luxon';
import { type Attributes, dataAttributes, readAttributes } from './bbcode-attributes.ts';
import { escapeHtml } from './markup.ts';

const DATE_TAG = /^\[(?:date(=[^\]\n]+)|date-range( [^\]\n]+))\]/;

/** The text is the time in UTC, which a browser replaces with the reader's own. `format` does not change it here. */
function dateHtml({ date = '', time, timezone, ...others }: Attributes): string {
  const zone = timezone && IANAZone.isValidZone(timezone) ? timezone : undefined;
  const day = DateTime.fromFormat(date, 'y-M-d').toISODate() ?? 'Invalid date';
  const moment = DateTime.fromISO(time ? `${day}T${time}` : day, { zone: zone ?? 'UTC' }).toUTC();
  const text = moment.toISO({ suppressMilliseconds: true }) ?? 'Invalid date';
  const attributes = dataAttributes({ date: day, time, timezone: zone, ...others });
  return `<span class="discourse-local-date"${attributes}>${escapeHtml(text)}</span>`;
}

function rangeHtml({ from, to, ...others }: Attributes): string {
  const ends = Object.entries({ from, to }).flatMap(([range, moment]) => {
    const [date, time] = moment?.split('T') ?? [];
    return date ? dateHtml({ ...others, date, time, range }) : [];
  });
  return ends.join('→');
}

/** Cooks the `[date=…]` or `[date-range …]` with which `source` begins, if it does. */
export function cookDateTag(source: string): { html: string; length: number } | undefined {
  const [whole, date, range = ''] = DATE_TAG.exec(source) ?? [];
  if (!whole) return undefined;
  const html = date ? dateHtml(readAttributes(`date${date}`)) : rangeHtml(readAttributes(range));
  return { html, length: whole.length };
}
