import { InvalidStateError } from '../../../domain/errors.ts';
import { hashOf } from '../../../domain/hash.ts';
import type { Actor } from '../../../domain/job/actor.ts';
import type { Job } from '../../../domain/job/job.ts';
import { ENGLISH_WORDING } from '../../../domain/language/reason.ts';
import { describeLikes } from '../../../domain/rules/likes.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { MINUTE } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { ContestRunner, describeContestNotes, isDecided } from '../../operate/contest.ts';
import type { Contest } from '../../operate/contest-item.ts';
import { CONTEST_ITEM } from '../../operate/contest-item.ts';
import { describeStateToModerators } from '../state-text.ts';
import { threadLink } from './queue-text.ts';

/** One run leaves the poller its share of the forum's rate limit. The mention stays pending, so the next run goes on. */
const MAX_STEPS = 25;
const MAX_TIME = MINUTE;

async function describeOutcome(deps: Deps, account: Account, job: Job, hadJob: boolean): Promise<string> {
  if (!hadJob && !job.lacksConsent) return 'It gets a message of its own, where you can edit and approve it.';
  const { summary } = await describeStateToModerators(deps, account, job, ENGLISH_WORDING);
  const link = await threadLink(deps, job);
  return link ? `${summary} To act on it, ${link}.` : summary;
}

async function describeContest(deps: Deps, account: Account, contest: Contest): Promise<string> {
  const { forum, accounts } = deps.settings;
  const where = accounts.length > 1 ? ` (${inlineText(account.name)})` : '';
  const lines: string[] = [];
  for (const [index, { postId, number, username, likes, jobId, hadJob }] of contest.winners.entries()) {
    const job = await deps.ledger.jobs.get(jobId);
    const outcome = job ? await describeOutcome(deps, account, job, hadJob) : '';
    const link = `[Reply ${number} by ${inlineText(username)}](${forum.url}/p/${postId})`;
    lines.push(`${index + 1}. ${link}, ${describeLikes(likes)}. ${outcome.replaceAll('\n', ' ')}`);
  }
  const heading = `The most-liked entries in [${inlineText(contest.title)}](${forum.url}/t/${contest.topicId})${where}:`;
  return [heading, lines.join('\n'), ...describeContestNotes(contest).map(inlineText)].filter(Boolean).join('\n\n');
}

/**
 * Carries a mention's contest forward, and returns the response, or undefined if the contest is unfinished.
 * The ranking is stored before any entry is queued. So after a crash, later likes cannot add a winner.
 */
export async function runContest(
  deps: Deps,
  account: Account,
  actor: Actor,
  { topicId, count }: { topicId: number; count: number },
): Promise<string | undefined> {
  const { ledger, clock } = deps;
  const id = hashOf(account.id, actor.commandId);
  const runner = new ContestRunner(deps, account, actor);
  const until = clock.now() + MAX_TIME;
  try {
    let contest = (await ledger.store(CONTEST_ITEM).get(id)) ?? (await runner.start(id, topicId, count));
    for (let steps = 0; !isDecided(contest); steps++) {
      if (steps === MAX_STEPS || clock.now() > until) return undefined;
      contest = await ledger.store(CONTEST_ITEM).save(await runner.step(contest));
    }
    return await describeContest(deps, account, contest);
  } catch (error) {
    if (!(error instanceof InvalidStateError)) throw error;
    return `No entry of [that topic](${deps.settings.forum.url}/t/${topicId}) was chosen. ${inlineText(error.message)}`;
  }
}
