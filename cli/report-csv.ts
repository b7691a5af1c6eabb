import { stringify } from 'csv-stringify/sync';
import { DateTime } from 'luxon';
import { INSIGHTS } from '../lambdas/domain/job/engagement.ts';
import type { Report } from '../lambdas/features/report/read-report.ts';

const COLUMNS = [
  'account',
  'published',
  'timeZone',
  'postId',
  'title',
  'username',
  'forumUrl',
  'permalink',
  'removed',
  ...INSIGHTS,
  'linksSent',
];

/**
 * Many countries' spreadsheets split a row at semicolons, whatever the quotes say. So a cell can also begin after a
 * semicolon, and the apostrophe that keeps it text goes there too.
 */
const FORMULA_START = /(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

const toText = (text: string) =>
  text
    .replace(/[\s\p{Cc}\u202A-\u202E\u2066-\u2069]+/gu, ' ')
    .trim()
    .replace(FORMULA_START, "'");

/** One row for each post. The byte order mark makes Excel read the file as UTF-8. */
export function writeCsv(reports: Report[], forumUrl: string): string {
  const rows = reports.flatMap(({ account, timeZone, posts }) =>
    posts.map(({ publishedAt, postId, title, username, permalink, removed, insights, linksSent }) => [
      account,
      DateTime.fromISO(publishedAt, { zone: timeZone, locale: 'en-GB' }).toFormat('yyyy-MM-dd HH:mm'),
      timeZone,
      postId,
      title,
      username,
      `${forumUrl}/p/${postId}`,
      permalink,
      String(removed),
      ...INSIGHTS.map((name) => insights?.[name]),
      linksSent,
    ]),
  );
  return stringify([COLUMNS, ...rows], { bom: true, record_delimiter: 'windows', cast: { string: toText } });
}
