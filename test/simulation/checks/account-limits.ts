import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';

/** When an account's own settings forbid publishing. This is worked out here, without the bridge's gates. */

export interface Period {
  from: number;
  to: number;
}

/** The periods outside the account's hours that overlap the given period. The hours must be in UTC. */
export function closedHours({ hours }: Account, { from, to }: Period): Period[] {
  if (!hours) return [];
  const closed: Period[] = [];
  let closedAt = 0;
  for (let day = from - (from % DAY) - DAY; closedAt <= to; day += DAY) {
    if (!hours.days.includes(new Date(day).getUTCDay() || 7)) continue;
    const opensAt = day + hours.from * MINUTE;
    if (opensAt > from && opensAt > closedAt) closed.push({ from: closedAt, to: opensAt });
    closedAt = day + hours.to * MINUTE + (hours.to < hours.from ? DAY : 0);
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
