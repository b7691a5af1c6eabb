import { DateTime } from 'luxon';
import { INSIGHTS, type Insights } from '../../domain/job/engagement.ts';
import { countOf } from '../../domain/language/count.ts';
import type { Report, ReportedPost } from './read-report.ts';

/** The wording that the command and the moderators' message share. It holds no text of a member. */

const locale = 'en-GB';

const describeFigure = (name: keyof Insights, figure: number) =>
  name === 'reach' ? `reach ${figure.toLocaleString(locale)}` : countOf(figure, name.slice(0, -1));

export const describeInsights = (insights: Insights | null): string =>
  INSIGHTS.flatMap((name) => (insights?.[name] === undefined ? [] : describeFigure(name, insights[name]))).join(', ');

/** Such as "November 2026". */
export const nameOfMonth = ({ month }: Report): string => DateTime.fromISO(month, { locale }).toFormat('LLLL yyyy');

/** Such as "5 Nov". */
export const dayOf = ({ timeZone }: Report, { publishedAt }: ReportedPost): string =>
  DateTime.fromISO(publishedAt, { zone: timeZone, locale }).toFormat('d LLL');

export function describeTotals({ totals: { posts, members, removed, insights } }: Report): string[] {
  if (posts === 0) return ['Nothing went out.'];
  return [
    `${countOf(posts, 'post')} by ${countOf(members, 'member')} went out.${removed > 0 ? ` Of these, ${removed} came down again.` : ''}`,
    ...(insights ? [`In total: ${describeInsights(insights)}.`] : []),
  ];
}
