import { type AccountState, reasonOfStop } from '../../../domain/account/account-state.ts';
import type { Job } from '../../../domain/job/job.ts';
import type { PlainCode, Wording } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import { inlineText, sayInMarkdown } from '../../../services/discourse/markdown.ts';
import { type ListState, statePartition } from '../../../services/ledger/index-keys.ts';
import { explainWaits } from '../../operate/explain-waits.ts';
import { expectedTimeOf, type JobView, presentJobs } from '../../operate/job-view.ts';
import { describeExpectedTime, postLink } from '../state-text.ts';
import { THREAD_ITEM } from '../thread-item.ts';

/** Lists in Markdown what is coming, and what needs a moderator. */

const MAX_LISTED = 15;

export const NEEDS_A_PERSON: [ListState, PlainCode][] = [
  ['held', 'queueHeld'],
  ['overstaying', 'queueOverstaying'],
  ['review', 'queueReview'],
  ['failed', 'queueFailed'],
];

export async function findThreadUrl({ ledger, settings }: Deps, job: Job): Promise<string | undefined> {
  const topicId = (await ledger.store(THREAD_ITEM).get(job.id))?.topicId;
  return topicId === undefined ? undefined : `${settings.forum.url}/t/${topicId}`;
}

async function describeList(
  deps: Deps,
  account: Account,
  state: ListState,
  heading: PlainCode,
  wording: Wording,
  toLines: (jobs: Job[]) => Promise<string[]>,
): Promise<string[]> {
  const { ledger } = deps;
  const range = statePartition(account.id, state);
  const entries = await ledger.list(range, { limit: MAX_LISTED });
  const jobs = (await Promise.all(entries.map(({ id }) => ledger.jobs.get(id)))).filter((job) => job !== undefined);
  if (jobs.length === 0) return [];
  const more = entries.length < MAX_LISTED ? 0 : (await ledger.count(range)) - MAX_LISTED;
  const lines = [...(await toLines(jobs)), ...(more > 0 ? [wording.say({ code: 'queueMore', count: more })] : [])];
  return [`**${wording.say(heading)}**\n\n${lines.map((line) => `- ${line}`).join('\n')}`];
}

/** Says that the account is paused or stopped, if it is. */
export function describeStandstill({ pausedAt, stop }: AccountState, wording: Wording): string | undefined {
  if (pausedAt !== undefined) return wording.say('queuePaused');
  return stop && sayInMarkdown(wording, { code: 'queueStopped', why: inlineText(wording.say(reasonOfStop(stop))) });
}

async function describeAccountQueue(deps: Deps, account: Account, wording: Wording): Promise<string> {
  const standstill = describeStandstill(await deps.ledger.account(account.id), wording);
  const parts = deps.settings.accounts.length > 1 ? [`### ${inlineText(account.name)}`] : [];
  if (standstill) parts.push(standstill);

  const coming = await describeList(deps, account, 'waiting', 'queueComing', wording, async (jobs) => {
    const views = await presentJobs(deps, jobs);
    const waits = views.every(expectedTimeOf) ? undefined : await explainWaits(deps, jobs);
    const whyOf = ({ id }: JobView) => inlineText(wording.say(waits?.get(id)?.reason ?? 'turn'));
    const timeOf = (view: JobView) => expectedTimeOf(view) ?? 'unknown';
    return views
      .toSorted((a, b) => timeOf(a).localeCompare(timeOf(b)))
      .map((view) => `${postLink(deps, view)}: ${describeExpectedTime(deps, account, view, wording) ?? whyOf(view)}`);
  });
  parts.push(...(coming.length > 0 ? coming : [wording.say('queueEmpty')]));
  const withThread = async (job: Job) => {
    const url = await findThreadUrl(deps, job);
    return url ? `${postLink(deps, job)}: ${wording.say({ code: 'queueOpenThread', url })}` : postLink(deps, job);
  };
  for (const [state, heading] of NEEDS_A_PERSON)
    parts.push(
      ...(await describeList(deps, account, state, heading, wording, (jobs) => Promise.all(jobs.map(withThread)))),
    );
  return parts.join('\n\n');
}

export async function describeQueue(deps: Deps, wording: Wording): Promise<string> {
  return (
    await Promise.all(deps.settings.accounts.map((account) => describeAccountQueue(deps, account, wording)))
  ).join('\n\n');
}
