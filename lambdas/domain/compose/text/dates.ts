const DAY = 86_400_000;
const WRITTEN = /^(\d{4})-(\d\d?)-(\d\d?)(?:[T ](\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?)?$/;
/** Each zone needs formats of its own, which are slow to make. No real post has this many. */
const MAX_FORMATS = 200;

export interface Period {
  /** A date alone, a time without an offset in `timeZone`, or a time with an offset. */
  start: string;
  end?: string | undefined;
  timeZone?: string | undefined;
  /** Names only the day of the week. */
  isWeekly?: boolean;
}

/** `clock` is what a clock in the zone shows, read as if it were UTC. */
interface Moment {
  clock: number;
  hasTime: boolean;
}

function toLanguageTag(locale = 'en'): string {
  // Discourse's Serbian is written in Latin letters.
  const tag = locale === 'sr' ? 'sr-Latn' : locale.replace('_', '-');
  return /^[a-z]{2,3}(?:-Latn|-[A-Z]{2})?$/.test(tag) ? tag : 'en';
}

/** Writes dates as a person would, in the forum's language. It never reads the clock, so a post's words stay the same. */
export class DateWriter {
  readonly #language: string;
  readonly #year: number;
  readonly #homeZone: string | undefined;
  readonly #formats = new Map<string, Intl.DateTimeFormat | undefined>();

  /** The year in which the post was written and the bridge's own time zone go without saying. */
  constructor(locale: string | undefined, writtenAt: number, homeZone: string | undefined) {
    this.#language = toLanguageTag(locale);
    this.#year = new Date(writtenAt).getUTCFullYear();
    this.#homeZone = homeZone;
  }

  /** Returns undefined if the start is not a date. */
  write({ start, end, timeZone, isWeekly }: Period): string | undefined {
    const from = this.#read(start, timeZone);
    if (!from) return undefined;
    const until = this.#read(end ?? '', timeZone);
    const to = until && until.clock > from.clock ? until : undefined;
    const needsYear = [from, to].some((each) => each && new Date(each.clock).getUTCFullYear() !== this.#year);
    const date = { day: 'numeric', month: 'long', year: needsYear ? 'numeric' : undefined } as const;
    const days = this.#format({ weekday: 'long', ...(isWeekly ? {} : date) });
    const times = this.#format({ timeStyle: 'short' });
    const comma = /^(?:ja|zh|ko|th)/.test(this.#language) ? ' ' : /^(?:ar|fa|ur|ug)/.test(this.#language) ? '، ' : ', ';
    const writeMoment = ({ clock, hasTime }: Moment) =>
      days.format(clock) + (hasTime ? comma + times.format(clock) : '');

    let text = writeMoment(from);
    if (to && from.hasTime && Math.floor(from.clock / DAY) === Math.floor(to.clock / DAY))
      text = days.format(from.clock) + comma + times.formatRange(from.clock, to.clock);
    else if (to) text += ` – ${writeMoment(to)}`;
    const zone = timeZone ?? (WRITTEN.exec(start)?.[6] && 'UTC');
    if (!from.hasTime || !zone || zone === this.#homeZone) return text;
    const instant = from.clock - this.#offsetAt(from.clock - this.#offsetAt(from.clock, zone), zone);
    const abbreviation = this.#nameZone(instant, zone, this.#language, 'short') ?? '';
    // Where a language has no abbreviation, people name the place, and not an offset such as GMT+3.
    if (!/\p{N}/u.test(abbreviation)) return `${text} ${abbreviation}`.trim();
    return `${text} (${this.#nameZone(instant, zone, this.#language, 'shortGeneric') ?? abbreviation})`;
  }

  #read(written: string, zone: string | undefined): Moment | undefined {
    const [, year, month = '', day = '', hour, minute = '00', offset] = WRITTEN.exec(written.trim()) ?? [];
    const [mm, dd, hh] = [month, day, hour ?? '0'].map((part) => part.padStart(2, '0'));
    const local = `${year}-${mm}-${dd}T${hh}:${minute}`;
    const clock = Date.parse(`${local}Z`);
    if (!year || Number.isNaN(clock)) return undefined;
    const instant = Date.parse(local + offset);
    if (Number.isNaN(instant) || !offset) return { clock, hasTime: hour !== undefined };
    return { clock: instant + this.#offsetAt(instant, zone ?? 'UTC'), hasTime: true };
  }

  #offsetAt(instant: number, zone: string): number {
    const [, sign, hours, minutes] =
      /([+-])(\d\d):(\d\d)/.exec(this.#nameZone(instant, zone, 'en', 'longOffset') ?? '') ?? [];
    return sign ? (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000 : 0;
  }

  #nameZone(
    instant: number,
    timeZone: string,
    language: string,
    timeZoneName: 'short' | 'shortGeneric' | 'longOffset',
  ) {
    const key = `${timeZoneName} ${timeZone}`;
    if (!this.#formats.has(key) && this.#formats.size < MAX_FORMATS) {
      try {
        this.#formats.set(key, new Intl.DateTimeFormat(language, { timeZone, timeZoneName }));
      } catch {
        // The author may have typed any zone.
        this.#formats.set(key, undefined);
      }
    }
    const parts = this.#formats.get(key)?.formatToParts(instant);
    return parts?.find(({ type }) => type === 'timeZoneName')?.value;
  }

  #format(options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
    const key = JSON.stringify(options);
    const format =
      this.#formats.get(key) ?? new Intl.DateTimeFormat([this.#language, 'en'], { ...options, timeZone: 'UTC' });
    this.#formats.set(key, format);
    return format;
  }
}
