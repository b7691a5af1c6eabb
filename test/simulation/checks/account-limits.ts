import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { DAY } from '../../../lambdas/domain/time.ts';
import { localDay, momentOf, START } from '../local-time.ts';

/** When an account's own settings forbid publishing. This is worked out here, without the bridge's gates. */

export interface Period {
  from: number;
  to: number;
}

/** The periods outside the account's hours that overlap the given period. */
export function closedHours({ hours }: Account, { from, to }: Period): Period[] {
  if (!hours) return [];
  const closed: Period[] = [];
  let closedAt = 0;
  for (let day = Math.floor((from - START) / DAY) - 2; closedAt <= to; day++) {
    if (!hours.days.includes(localDay(hours.timeZone, day).weekday)) continue;
    const opensAt = momentOf(hours.timeZone, day, hours.from);
    if (opensAt > from && opensAt > closedAt) closed.push({ from: closedAt, to: opensAt });
    closedAt = momentOf(hours.timeZone, hours.to < hours.from ? day + 1 : day, hours.to);
  }
  return closed;
}

/** The periods in which `minGap` or `dailyLimit` forbids a post, given the times of all posts in ascending order. */
export const closedByLimits = ({ minGap, dailyLimit }: Account, times: number[]): Period[] =>
  times.map((at, index) => ({ from: at, to: Math.max(at + minGap, (times[index - dailyLimit + 1] ?? 0) + DAY) }));

/** How much of a period is covered by at least one of the others. */
export function coveredTime({ from, to }: Period, others: Period[]): number {
  let covered = 0;
  let reached = from;
  for (const other of others.toSorted((a, b) => a.from - b.from)) {
    const end = Math.min(other.to, to);
    covered += Math.max(0, end - Math.max(reached, other.from));
    reached = Math.max(reached, end);
  }
  return covered;
}
