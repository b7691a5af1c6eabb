import type { Element } from 'domhandler';
import { DateTime } from 'luxon';
import type { PostEvent } from '../../forum.ts';
import type { Reason } from '../../language/reason.ts';
import type { DateWriter } from './dates.ts';
import { toPlainTitle } from './plain-title.ts';
import { shortenText } from './shorten.ts';

export interface EventText {
  name: string;
  when: string;
  where: string | undefined;
  /** Undefined if the event repeats, and its next date is unknown. */
  endsAt: number | undefined;
  notes: Reason[];
}

const MAX_FIELD = 200;
/** An online event's location is often the link to join it, with or without a scheme. */
const ADDRESS = /(?:https?:\/\/|\b[\w.-]+\.[a-z]{2,}\/)[^\s)]*/gi;

function readPlace(location: string): string | undefined {
  const labels = location.slice(0, 5 * MAX_FIELD).replace(/\[([^[\]]+)\]\([^\s()]+\)/g, '$1');
  const place = toPlainTitle(labels.replace(ADDRESS, '').replace(/\(\s*\)/g, '')).replace(
    /^[\s,:;|/–-]+|[\s,:;|/–-]+$/g,
    '',
  );
  return shortenText(place, MAX_FIELD) || undefined;
}

/** An event without an end lasts an hour, as on the forum. A date alone means the whole day. */
function readEnd(start: string, end: string | undefined, zone: string): number | undefined {
  const last = end || start;
  const moment = DateTime.fromISO(last.replace(' ', 'T'), { zone });
  if (!moment.isValid) return undefined;
  return (last.includes(':') ? moment.plus({ hours: end ? 0 : 1 }) : moment.endOf('day')).toMillis();
}

/** The JSON comes first, because the markup of a recurring event keeps its first date. The meeting link is never read. */
export function readEvent({ attribs }: Element, json: PostEvent | undefined, dates: DateWriter): EventText | undefined {
  const [start = '', end] = json?.startsAt
    ? // The forum makes up an end where the author gave none.
      [json.startsAt, attribs['data-end'] && json.endsAt]
    : [attribs['data-start'], attribs['data-end']];
  const length = (json?.isAllDay ?? attribs['data-all-day'] === 'true') ? 'YYYY-MM-DD'.length : undefined;
  const timeZone = json?.timeZone ?? attribs['data-timezone'] ?? 'UTC';
  const when = dates.write({ start: start.slice(0, length), end: end?.slice(0, length), timeZone });
  if (!when) return undefined;

  const isFirstOfMany = !json?.startsAt && Boolean(attribs['data-recurrence']);
  const notes: Reason[] = [];
  if (json?.recurrence || attribs['data-recurrence'])
    notes.push({ code: json?.startsAt ? 'eventNextDate' : 'eventFirstDate' });
  if (attribs['data-closed'] === 'true') notes.push({ code: 'eventClosed' });
  const location = json?.location ?? attribs['data-location'] ?? '';
  if (attribs['data-url'] || location.slice(0, 5 * MAX_FIELD).search(ADDRESS) >= 0)
    notes.push({ code: 'eventLinkLeftOut' });
  return {
    name: toPlainTitle(shortenText(json?.name ?? attribs['data-name'] ?? '', MAX_FIELD)),
    when: when.replace(/\s/g, ' ').replace(/^\p{Ll}/u, (letter) => letter.toUpperCase()),
    where: readPlace(location),
    endsAt: isFirstOfMany ? undefined : readEnd(start.slice(0, length), end?.slice(0, length), timeZone),
    notes,
  };
}
