import { INSIGHTS, type Insights } from '../../domain/job/engagement.ts';
import { ENGLISH_WORDING, type Wording } from '../../domain/language/reason.ts';
import type { Report, ReportedPost } from './read-report.ts';

/** The wording that the command and the moderators' message share. It holds no text of a member. */

const FIGURES = {
  views: 'reportViews',
  reach: 'reportReach',
  likes: 'reportLikes',
  comments: 'reportComments',
  saves: 'reportSaves',
  shares: 'reportShares',
} as const;

/** A report covers a Gregorian month, also in a language that has another calendar. */
const formatDate = (iso: string, { language }: Wording, options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat(language === 'en' ? 'en-GB' : language, { ...options, calendar: 'gregory' }).format(
    new Date(iso),
  );

export const formatList = (items: string[], { language }: Wording): string =>
  new Intl.ListFormat(language, { style: 'narrow' }).format(items);

export function describeInsights(insights: Insights | null, wording = ENGLISH_WORDING): string {
  const figures = INSIGHTS.flatMap((name) => {
    const count = insights?.[name];
    return count === undefined ? [] : wording.say({ code: FIGURES[name], count });
  });
  return formatList(figures, wording);
}

/** Such as "November 2026". */
export const nameOfMonth = ({ month }: Report, wording = ENGLISH_WORDING): string =>
  formatDate(month, wording, { month: 'long', year: 'numeric', timeZone: 'UTC' });

/** Such as "5 Nov". */
export const dayOf = ({ timeZone }: Report, { publishedAt }: ReportedPost, wording = ENGLISH_WORDING): string =>
  formatDate(publishedAt, wording, { day: 'numeric', month: 'short', timeZone });

export function describeTotals(
  { totals: { posts, members, removed, insights } }: Report,
  wording = ENGLISH_WORDING,
): string[] {
  const { say } = wording;
  if (posts === 0) return [say('reportNothing')];
  const details = removed > 0 ? [{ code: 'reportRemoved', count: removed } as const] : [];
  return [
    say({ code: 'reportTotals', posts, members, details }),
    ...(insights ? [say({ code: 'reportInTotal', figures: describeInsights(insights, wording) })] : []),
  ];
}
