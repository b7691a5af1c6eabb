import { INSIGHTS, type Insights } from '../../domain/job/engagement.ts';
import { ENGLISH_WORDING, type PlainCode, type Wording } from '../../domain/language/reason.ts';
import type { Report, ReportedPost, Totals } from './read-report.ts';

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
export const formatDate = (time: string | number, { language }: Wording, options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat(language === 'en' ? 'en-GB' : language, { ...options, calendar: 'gregory' }).format(
    new Date(time),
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
export const nameOfMonth = ({ month }: Pick<Report, 'month'>, wording = ENGLISH_WORDING): string =>
  formatDate(month, wording, { month: 'long', year: 'numeric', timeZone: 'UTC' });

/** Such as "5 Nov". */
export const dayOf = ({ timeZone }: Report, { publishedAt }: ReportedPost, wording = ENGLISH_WORDING): string =>
  formatDate(publishedAt, wording, { day: 'numeric', month: 'short', timeZone });

export function describeTotals({ totals: { posts, members, removed } }: Report, { say } = ENGLISH_WORDING): string {
  const details = removed > 0 ? [{ code: 'reportRemoved', count: removed } as const] : [];
  return say(posts === 0 ? 'reportNothing' : { code: 'reportTotals', posts, members, details });
}

/** Each row's label, the sentence that says what it counts, and its figure. */
const ROWS: [PlainCode, PlainCode | undefined, (totals: Totals) => number | null | undefined][] = [
  ['figurePosts', undefined, ({ posts }) => posts],
  ['figureViews', 'countsInsights', ({ insights }) => insights?.views],
  ['figureReach', 'countsInsights', ({ insights }) => insights?.reach],
  ['figureLikes', 'countsInsights', ({ insights }) => insights?.likes],
  ['figureComments', 'countsInsights', ({ insights }) => insights?.comments],
  ['figureSaves', 'countsInsights', ({ insights }) => insights?.saves],
  ['figureShares', 'countsInsights', ({ insights }) => insights?.shares],
  ['figurePageViews', 'countsPageViews', ({ linkPageViews }) => linkPageViews],
  ['figureTaps', 'countsTaps', ({ linkPageTaps }) => linkPageTaps],
  ['figureLinksSent', 'countsLinksSent', ({ linksSent }) => linksSent],
  ['figureFollowersAtStart', 'countsFollowers', ({ followersAtStart }) => followersAtStart],
  ['figureFollowersAtEnd', 'countsFollowers', ({ followersAtEnd }) => followersAtEnd],
];

/** The month beside the one before, as a table with a header. A figure that is unknown in both months has no row. */
export function compareMonths(report: Report, wording = ENGLISH_WORDING): { rows: string[][]; meanings: string[] } {
  const months = [report, report.previous];
  const known = ROWS.flatMap(([label, meaning, read]) => {
    const figures = months.map(({ totals }) => read(totals)?.toLocaleString(wording.language));
    return figures.some(Boolean) ? { label, meaning, figures } : [];
  });
  const meanings = new Set(known.flatMap(({ meaning }) => meaning ?? []));
  if (known.some(({ figures }) => figures.includes(undefined))) meanings.add('countsUnknown');
  return {
    rows: [
      ['', ...months.map((each) => nameOfMonth(each, wording))],
      ...known.map(({ label, figures }) => [wording.say(label), ...figures.map((figure) => figure ?? '–')]),
    ],
    meanings: [...meanings].map(wording.say),
  };
}
