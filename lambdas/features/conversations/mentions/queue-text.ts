import { type AccountState, reasonOfStop } from '../../../domain/account/account-state.ts';
import type { Job } from '../../../domain/job/job.ts';
import type { PlainCode, Wording } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import { inlineText, sayInMarkdown } from '../../../services/discourse/markdown.ts';
import { type ListState, statePartition } from '../../../services/ledger/index-keys.ts';
import { listFirstComing } from '../../operate/coming-jobs.ts';
import { toView } from '../../operate/job-view.ts';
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
  lines: string[],
): Promise<string[]> {
  if (lines.length === 0) return [];
  const more =
    lines.length < MAX_LISTED ? 0 : (await deps.ledger.count(statePartition(account.id, state))) - MAX_LISTED;
  const all = [...lines, ...(more > 0 ? [wording.say({ code: 'queueMore', count: more })] : [])];
  return [`**${wording.say(heading)}**\n\n${all.map((line) => `- ${line}`).join('\n')}`];
}

async function describeWithThreads(
  deps: Deps,
  account: Account,
  state: ListState,
  wording: Wording,
): Promise<string[]> {
  const entries = await deps.ledger.list(statePartition(account.id, state), { limit: MAX_LISTED });
  const jobs = (await Promise.all(entries.map(({ id }) => deps.ledger.jobs.get(id)))).filter(
    (job) => job !== undefined,
  );
  return Promise.all(
    jobs.map(async (job) => {
      const url = await findThreadUrl(deps, job);
      return url ? `${postLink(deps, job)}: ${wording.say({ code: 'queueOpenThread', url })}` : postLink(deps, job);
    }),
  );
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

  const lines = (await listFirstComing(deps, account, MAX_LISTED)).map(({ job, wait }) => {
    const when = describeExpectedTime(deps, account, toView(deps, job, wait), wording);
    return `${postLink(deps, job)}: ${when ?? inlineText(wording.say(wait?.reason ?? 'turn'))}`;
  });
  const coming = await describeList(deps, account, 'waiting', 'queueComing', wording, lines);
  parts.push(...(coming.length > 0 ? coming : [wording.say('queueEmpty')]));
  for (const [state, heading] of NEEDS_A_PERSON) {
    const listed = await describeWithThreads(deps, account, state, wording);
    parts.push(...(await describeList(deps, account, state, heading, wording, listed)));
  }
  return parts.join('\n\n');
}

export async function describeQueue(deps: Deps, wording: Wording): Promise<string> {
  return (
    await Promise.all(deps.settings.accounts.map((account) => describeAccountQueue(deps, account, wording)))
  ).join('\n\n');
}
