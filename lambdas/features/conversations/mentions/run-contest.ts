import { InvalidStateError } from '../../../domain/errors.ts';
import { hashOf } from '../../../domain/hash.ts';
import type { Actor } from '../../../domain/job/actor.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import { reasonOfError } from '../../../domain/refusals.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { MINUTE } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { inlineText, sayInMarkdown } from '../../../services/discourse/markdown.ts';
import { ContestRunner, describeContestNotes, isDecided } from '../../operate/contest.ts';
import type { Contest } from '../../operate/contest-item.ts';
import { CONTEST_ITEM } from '../../operate/contest-item.ts';
import { describeJob, withAccount } from './response-text.ts';

/** One run leaves the poller its share of the forum's rate limit. The mention stays pending, so the next run goes on. */
const MAX_STEPS = 25;
const MAX_TIME = MINUTE;

async function describeContest(deps: Deps, account: Account, contest: Contest, wording: Wording): Promise<string> {
  const { forum } = deps.settings;
  const lines: string[] = [];
  for (const [index, { postId, number, username, likes, jobId, hadJob }] of contest.winners.entries()) {
    const job = await deps.ledger.jobs.get(jobId);
    const outcome = !job
      ? ''
      : hadJob || job.lacksConsent
        ? await describeJob(deps, account, job, wording)
        : wording.say('contestOwnThread');
    const url = `${forum.url}/p/${postId}`;
    const winner = sayInMarkdown(wording, { code: 'contestWinner', number, name: inlineText(username), url, likes });
    lines.push(`${index + 1}. ${winner} ${outcome.replaceAll('\n', ' ')}`);
  }
  const topic = withAccount(deps, account, `[${inlineText(contest.title)}](${forum.url}/t/${contest.topicId})`);
  const heading = sayInMarkdown(wording, { code: 'contestHeading', topic });
  return [heading, lines.join('\n'), ...describeContestNotes(contest, wording).map(inlineText)]
    .filter(Boolean)
    .join('\n\n');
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
  wording: Wording,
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
    return await describeContest(deps, account, contest, wording);
  } catch (error) {
    if (!(error instanceof InvalidStateError)) throw error;
    const url = `${deps.settings.forum.url}/t/${topicId}`;
    return sayInMarkdown(wording, { code: 'contestRefused', url, why: inlineText(wording.say(reasonOfError(error))) });
  }
}
