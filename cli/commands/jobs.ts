import type { Bridge } from '../../lambdas/bridge/bridge.ts';
import { INSIGHTS } from '../../lambdas/job/audience.ts';
import type { Job, State } from '../../lambdas/job/job.ts';
import { type JobView, viewer } from '../../lambdas/operate/view.ts';
import { fold } from '../../lambdas/settings/values.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';
import { print, printJson, printTable, shortTime } from '../terminal.ts';

export async function findJobs({ ledger }: Bridge, isWanted: (job: Job) => boolean): Promise<Job[]> {
  const found: Job[] = [];
  for await (const job of ledger.jobs.all()) if (isWanted(job)) found.push(job);
  return found.sort((a, b) => a.postId - b.postId || a.id.localeCompare(b.id));
}

const shorten = (text: string) => ([...text].length > 40 ? `${[...text].slice(0, 39).join('')}…` : text);

export const figures = (insights: JobView['insights']): string =>
  INSIGHTS.flatMap((name) => (insights?.[name] === undefined ? [] : [`${insights[name]} ${name}`])).join(', ');

function detail({ state, reason, permalink, dueAt, notes, overstays, insights, comments }: JobView): string {
  const due = dueAt && `Due ${shortTime(dueAt)}.`;
  const latest = comments[0] && `Latest comment, by ${comments[0].username}: ${shorten(comments[0].text)}`;
  return [
    state === 'published' && !overstays && permalink ? permalink : reason,
    due,
    figures(insights),
    latest,
    ...notes,
  ]
    .filter(Boolean)
    .join(' ');
}

export async function printJobs(bridge: Bridge, found: Job[], { json }: Options): Promise<void> {
  const views = found.map(await viewer(bridge));
  if (json) return printJson(views);
  if (views.length === 0) return print('No jobs.');
  printTable([
    ['JOB', 'ACCOUNT', 'STATE', 'TITLE', 'DETAIL'],
    ...views.map((view) => [view.id, view.account, view.state, shorten(view.title), detail(view)]),
  ]);
}

export function jobs(options: Options & { state?: State; user?: string }): Promise<void> {
  const { state, user } = options;
  const isWanted = ({ status, username }: Job) =>
    (!state || status.state === state) && (!user || fold(username) === fold(user).replace(/^@/, ''));
  return withSession(options, async ({ bridge }) => printJobs(bridge, await findJobs(bridge, isWanted), options));
}
