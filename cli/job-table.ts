import { nameOfPost } from '../lambdas/domain/job/describe-state.ts';
import type { Job } from '../lambdas/domain/job/job.ts';
import { shortTime } from '../lambdas/domain/language/format-time.ts';
import { timeZoneOf } from '../lambdas/domain/settings/time-zone.ts';
import { formatInsights, type JobView, labelOfState, presentJobs } from '../lambdas/features/operate/job-view.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import type { Options } from './options.ts';
import { print, printJson, printTable } from './terminal.ts';

export const shorten = (text: string) => ([...text].length > 40 ? `${[...text].slice(0, 39).join('')}…` : text);

function describeTime({ dueAt, expectedAt, expectedIfResumedAt }: JobView, timeZone: string): string | null {
  if (expectedAt) return `Expected ${shortTime(expectedAt, timeZone)}.`;
  if (expectedIfResumedAt) return `Expected ${shortTime(expectedIfResumedAt, timeZone)} if the account is resumed now.`;
  return dueAt && `Next check ${shortTime(dueAt, timeZone)}.`;
}

function detail(view: JobView, timeZone: string): string {
  const { state, reason, permalink, notes, overstays, mayRepeat, insights, comments } = view;
  const latest = comments[0] && `Latest comment, by ${comments[0].username}: ${shorten(comments[0].text)}`;
  return [
    state === 'published' && !overstays && permalink ? permalink : reason,
    ...mayRepeat.map(
      (copy) =>
        `It may repeat ${nameOfPost({ ...copy, title: shorten(copy.title) })}, which is live${copy.permalink ? `: ${copy.permalink}` : '.'}`,
    ),
    describeTime(view, timeZone),
    formatInsights(insights),
    latest,
    ...notes,
  ]
    .filter(Boolean)
    .join(' · ');
}

export async function printJobs(deps: Deps, found: Job[], { json }: Options): Promise<void> {
  const views = await presentJobs(deps, found);
  if (json) return printJson(views);
  if (views.length === 0) return print('No jobs.');
  const { settings } = deps;
  const accountOf = (view: JobView) => settings.accounts.find(({ name }) => name === view.account);
  printTable([
    ['POST', 'TITLE', 'JOB', 'ACCOUNT', 'STATE', 'DETAIL'],
    ...views.map((view) => [
      `P${view.postId}`,
      shorten(view.title),
      view.id,
      view.account,
      labelOfState(view.state, view.reasonCode),
      detail(view, timeZoneOf(settings, accountOf(view))),
    ]),
  ]);
}
