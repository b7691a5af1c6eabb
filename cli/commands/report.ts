import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { accountsNamed } from '../../lambdas/features/operate/find-accounts.ts';
import { type Report, type ReportedPost, readReport } from '../../lambdas/features/report/read-report.ts';
import {
  compareMonths,
  dayOf,
  describeInsights,
  describeTotals,
  nameOfMonth,
} from '../../lambdas/features/report/report-words.ts';
import { shorten } from '../job-table.ts';
import type { Options } from '../options.ts';
import { writeCsv } from '../report-csv.ts';
import { withSession } from '../session.ts';
import { print, printJson, printTable } from '../terminal.ts';

const nameCells = ({ postId, title, username }: ReportedPost) => [`P${postId}`, shorten(title), username];

function printSection(heading: string, rows: string[][]): void {
  if (rows.length === 0) return;
  print(`\n${heading}`);
  printTable(rows.map((row) => ['', ...row]));
}

function printReport(found: Report): void {
  print(`Account ${found.account}, ${nameOfMonth(found)} (${found.timeZone})`);
  for (const line of [describeTotals(found), ...found.notes]) print(`  ${line}`);
  const { rows, meanings } = compareMonths(found);
  printSection('Figures', rows);
  printSection(
    'What the figures count',
    meanings.map((meaning) => [meaning]),
  );
  printSection(
    'Best posts',
    found.best.map((post, index) => [`${index + 1}.`, ...nameCells(post), describeInsights(post.insights)]),
  );
  printSection(
    'Featured members',
    found.members.map(({ username, posts }) => [username, String(posts)]),
  );
  printSection(
    'What went out',
    found.posts.map((post) => [
      dayOf(found, post),
      ...nameCells(post),
      post.removed ? 'taken down' : (post.permalink ?? ''),
    ]),
  );
}

export function report(options: Options & { month?: string; account?: string; csv?: boolean }): Promise<void> {
  if (options.csv && options.json) throw new SettingsError('Choose either --csv or --json.');
  return withSession({ ...options, worksOffline: true }, async ({ deps }) => {
    const accounts = accountsNamed(deps.settings, options.account);
    const reports = await Promise.all(accounts.map((account) => readReport(deps, account, options.month)));
    if (options.csv) return void process.stdout.write(writeCsv(reports, deps.settings.forum.url));
    if (options.json) return printJson(reports);
    for (const [index, found] of reports.entries()) {
      if (index > 0) print();
      printReport(found);
    }
  });
}
