import type { Job } from '../../../domain/job/job.ts';
import { ENGLISH_WORDING } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { type ListState, statePartition } from '../../../services/ledger/index-keys.ts';
import { expectedTimeOf, type JobView, presentJobs } from '../../operate/job-view.ts';
import { describeExpectedTime, postLink } from '../state-text.ts';
import { THREAD_ITEM } from '../thread-item.ts';

/** Lists in Markdown what is coming, and what needs a moderator. */

const MAX_LISTED = 15;

const NEEDS_A_PERSON: [ListState, string][] = [
  ['held', 'May or may not be on Instagram'],
  ['overstaying', 'Should come off Instagram'],
  ['review', 'Waiting for approval'],
  ['failed', 'Could not be published'],
];

export async function threadLink({ ledger, settings }: Deps, job: Job): Promise<string | undefined> {
  const topicId = (await ledger.store(THREAD_ITEM).get(job.id))?.topicId;
  return topicId === undefined ? undefined : `[open its message](${settings.forum.url}/t/${topicId})`;
}

async function describeList(
  deps: Deps,
  account: Account,
  state: ListState,
  heading: string,
  toLines: (jobs: Job[]) => Promise<string[]>,
): Promise<string[]> {
  const { ledger } = deps;
  const range = statePartition(account.id, state);
  const entries = await ledger.list(range, { limit: MAX_LISTED });
  const jobs = (await Promise.all(entries.map(({ id }) => ledger.jobs.get(id)))).filter((job) => job !== undefined);
  if (jobs.length === 0) return [];
  const more = entries.length < MAX_LISTED ? 0 : (await ledger.count(range)) - MAX_LISTED;
  const lines = [...(await toLines(jobs)), ...(more > 0 ? [`and ${more} more`] : [])];
  return [`**${heading}**\n\n${lines.map((line) => `- ${line}`).join('\n')}`];
}

async function describeAccountQueue(deps: Deps, account: Account): Promise<string> {
  const { pausedAt, stop } = await deps.ledger.account(account.id);
  const parts = deps.settings.accounts.length > 1 ? [`### ${inlineText(account.name)}`] : [];
  if (pausedAt !== undefined) parts.push('**Publishing is paused.**');
  else if (stop) parts.push(`**Publishing has stopped.** ${inlineText(stop.reason)}`);

  const coming = await describeList(deps, account, 'waiting', 'Coming', async (jobs) => {
    const views = await presentJobs(deps, jobs);
    const timeOf = (view: JobView) => expectedTimeOf(view) ?? 'unknown';
    return views
      .toSorted((a, b) => timeOf(a).localeCompare(timeOf(b)))
      .map(
        (view) =>
          `${postLink(deps, view)}: ${describeExpectedTime(deps, account, view, ENGLISH_WORDING) ?? inlineText(view.reason)}`,
      );
  });
  parts.push(...(coming.length > 0 ? coming : ['No post is waiting to go out.']));
  const withThreads = (jobs: Job[]) =>
    Promise.all(jobs.map(async (job) => [postLink(deps, job), await threadLink(deps, job)].filter(Boolean).join(': ')));
  for (const [state, heading] of NEEDS_A_PERSON)
    parts.push(...(await describeList(deps, account, state, heading, withThreads)));
  return parts.join('\n\n');
}

export async function describeQueue(deps: Deps): Promise<string> {
  return (await Promise.all(deps.settings.accounts.map((account) => describeAccountQueue(deps, account)))).join('\n\n');
}
