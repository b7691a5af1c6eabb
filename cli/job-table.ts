import type { Job } from '../lambdas/domain/job/job.ts';
import { shortTime } from '../lambdas/domain/language/format-time.ts';
import { formatInsights, type JobView, labelOfState, presentJobs } from '../lambdas/features/operate/job-view.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import type { Options } from './options.ts';
import { print, printJson, printTable } from './terminal.ts';

export const shorten = (text: string) => ([...text].length > 40 ? `${[...text].slice(0, 39).join('')}…` : text);

function describeTime({ dueAt, expectedAt, expectedIfResumedAt }: JobView): string | null {
  if (expectedAt) return `Expected ${shortTime(expectedAt)}.`;
  if (expectedIfResumedAt) return `Expected ${shortTime(expectedIfResumedAt)} if the account is resumed now.`;
  return dueAt && `Next check ${shortTime(dueAt)}.`;
}

function detail(view: JobView): string {
  const { state, reason, permalink, notes, overstays, mayRepeat, insights, comments } = view;
  const latest = comments[0] && `Latest comment, by ${comments[0].username}: ${shorten(comments[0].text)}`;
  return [
    state === 'published' && !overstays && permalink ? permalink : reason,
    ...mayRepeat.map(
      (copy) => `It may repeat P${copy.postId}, which is live: ${copy.permalink ?? shorten(copy.title)}`,
    ),
    describeTime(view),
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
  printTable([
    ['JOB', 'ACCOUNT', 'STATE', 'TITLE', 'DETAIL'],
    ...views.map((view) => [
      view.id,
      view.account,
      labelOfState(view.state, view.reasonCode),
      shorten(view.title),
      detail(view),
    ]),
  ]);
}
