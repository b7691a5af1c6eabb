import { backoff, DAY, MINUTE } from '../../../domain/time.ts';
import type { Cursor, Gap } from './cursor-item.ts';

const FIRST_RECHECK_WAIT = 4 * MINUTE;
export const MAX_RECHECK_WAIT = DAY;
/** The wait doubles after each check, so this many checks take a week. */
const MAX_CHECKS = 15;
const MAX_GAPS = 300;
/** Of a longer gap, only this many ids at each end are read again. */
const MAX_IDS_AT_EACH_END = 98;

export interface IdSpan {
  from: number;
  to: number;
}

/** Owns the part of the cursor that lists the ids where a reply may still appear, such as one that a flag has hidden. */
export class MissingReplies {
  readonly #cursor: Pick<Cursor, 'missingReplies'>;

  constructor(cursor: Pick<Cursor, 'missingReplies'>) {
    this.#cursor = cursor;
  }

  /** Nothing is remembered unless an account has a rule that selects replies. */
  sync(selectsReplies: boolean): void {
    if (selectsReplies) this.#cursor.missingReplies ??= { gaps: [] };
    else delete this.#cursor.missingReplies;
  }

  has(postId: number): boolean {
    return this.#cursor.missingReplies?.gaps.some(([from, to]) => from <= postId && postId <= to) ?? false;
  }

  /** The checks of an id that is already listed start again. */
  add(spans: IdSpan[], now: number): void {
    for (const span of spans) this.remove(span);
    const checkAt = now + FIRST_RECHECK_WAIT;
    const added = spans.flatMap(({ from, to }): Gap[] =>
      to - from < 2 * MAX_IDS_AT_EACH_END
        ? [[from, to, 0, checkAt]]
        : [
            [from, from + MAX_IDS_AT_EACH_END - 1, 0, checkAt],
            [to - MAX_IDS_AT_EACH_END + 1, to, 0, checkAt],
          ],
    );
    this.#change((gaps) => [...gaps, ...added].slice(-MAX_GAPS));
  }

  remove({ from: first, to: last }: IdSpan): void {
    this.#change((gaps) =>
      gaps
        .flatMap(([from, to, ...schedule]): Gap[] => [
          [from, Math.min(to, first - 1), ...schedule],
          [Math.max(from, last + 1), to, ...schedule],
        ])
        .filter(([from, to]) => from <= to),
    );
  }

  /** The lowest gap that is due to be read again. */
  nextDue(now: number): IdSpan | undefined {
    const due = this.#cursor.missingReplies?.gaps.filter(([, , , checkAt]) => checkAt <= now) ?? [];
    const [lowest] = due.sort(([a], [b]) => a - b);
    return lowest && { from: lowest[0], to: lowest[1] };
  }

  /** Schedules the next check of the due gaps that start in the span. The rest of a longer gap stays due. */
  recordChecked(span: IdSpan, now: number): void {
    this.#change((gaps) =>
      gaps.flatMap((gap): Gap[] => {
        const [from, to, checks, checkAt] = gap;
        if (checkAt > now || from < span.from || from > span.to) return [gap];
        const wait = backoff(checks + 2, FIRST_RECHECK_WAIT, MAX_RECHECK_WAIT);
        const checked: Gap[] = checks + 1 < MAX_CHECKS ? [[from, Math.min(to, span.to), checks + 1, now + wait]] : [];
        return to > span.to ? [...checked, [span.to + 1, to, checks, checkAt]] : checked;
      }),
    );
  }

  #change(change: (gaps: Gap[]) => Gap[]): void {
    const state = this.#cursor.missingReplies;
    if (state) state.gaps = change(state.gaps);
  }
}
