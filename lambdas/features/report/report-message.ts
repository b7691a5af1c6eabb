import type { DateTime } from 'luxon';
import type { Wording } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { inlineText, sayInMarkdown } from '../../services/discourse/markdown.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import {
  limitList,
  linkToPost,
  type MessageOptions,
  type PeriodicMessage,
  toBullets,
  toSection,
} from './message-parts.ts';
import { monthOf } from './read-counts.ts';
import { type Report, type ReportedPost, readReport } from './read-report.ts';
import { compareMonths, dayOf, describeInsights, describeTotals, formatList, nameOfMonth } from './report-words.ts';

/** Together with the table and the five best posts, these keep the message under Discourse's limit of 32,000 characters. */
const MAX_POSTS_LENGTH = 18_000;
const MAX_MEMBERS_LENGTH = 4000;

/** The report in Markdown. `share` is the part of a forum post that its lists may take. */
export function writeReportMessage(
  deps: Deps,
  report: Report,
  wording: Wording,
  { hasMembersText, share = 1 }: MessageOptions & { share?: number },
): string {
  const { say } = wording;
  const name = (reported: ReportedPost) => {
    const post = linkToPost(deps, reported, wording, { hasMembersText });
    return hasMembersText
      ? sayInMarkdown(wording, { code: 'reportPostBy', post, name: inlineText(reported.username) })
      : post;
  };
  const whereabouts = ({ removed, permalink }: ReportedPost) =>
    removed ? ` · ${say('reportTakenDown')}` : permalink ? ` · [Instagram](<${encodeURI(permalink)}>)` : '';

  const best = report.best.map(
    (post, index) => `${index + 1}. ${name(post)}\n   ${describeInsights(post.insights, wording)}`,
  );
  const members = report.members.map(
    ({ username, posts }) => inlineText(username) + (posts > 1 ? ` (${posts.toLocaleString(wording.language)})` : ''),
  );
  const posts = report.posts.map((post) => `${dayOf(report, post, wording)}: ${name(post)}${whereabouts(post)}`);
  const { rows, meanings } = compareMonths(report, wording);
  const table = rows.map((cells) => `| ${cells.join(' | ')} |`).toSpliced(1, 0, '|---|--:|--:|');
  const account = deps.settings.accounts.length > 1 ? ` (${inlineText(report.account)})` : '';
  return [
    `**${say({ code: 'reportHeading', month: nameOfMonth(report, wording) })}**${account}`,
    describeTotals(report, wording),
    table.join('\n'),
    report.notes.join(' '),
    meanings.length > 0 && `[details="${say('reportMeanings')}"]\n${meanings.join('\n\n')}\n[/details]`,
    !hasMembersText && say('reportNoNames'),
    toSection(wording, 'reportBest', best.join('\n')),
    hasMembersText &&
      toSection(wording, 'reportMembers', formatList(limitList(members, share * MAX_MEMBERS_LENGTH, wording), wording)),
    toSection(wording, 'reportPosts', toBullets(limitList(posts, share * MAX_POSTS_LENGTH, wording))),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** This month so far, for every account, in one post. */
export async function prepareReports(deps: Deps, wording: Wording): Promise<PeriodicMessage['write']> {
  const { accounts } = deps.settings;
  const reports = await Promise.all(accounts.map((account) => readReport(deps, account, undefined, wording)));
  const share = 1 / (4 * accounts.length);
  return (options) =>
    reports.map((report) => writeReportMessage(deps, report, wording, { ...options, share })).join('\n\n---\n\n');
}

/** The report of the month that ended at `start`. There is none for the months before the account's first post. */
export async function prepareMonthlyMessage(
  deps: Deps,
  account: Account,
  wording: Wording,
  start: DateTime,
): Promise<PeriodicMessage | undefined> {
  const month = start.minus({ months: 1 }).startOf('month');
  const report = await readReport(deps, account, monthOf(month), wording);
  const earlier = { ...statePartition(account.id, 'published'), to: month.toMillis() };
  if (report.posts.length === 0 && (await deps.ledger.list(earlier, { limit: 1 })).length === 0) return undefined;
  return {
    kind: 'report',
    period: report.month,
    title: wording.say({ code: 'reportTitle', month: nameOfMonth(report, wording) }),
    write: (options) => writeReportMessage(deps, report, wording, options),
  };
}
