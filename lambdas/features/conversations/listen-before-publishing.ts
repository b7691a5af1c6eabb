import { toServiceError } from '../../domain/errors.ts';
import type { Job } from '../../domain/job/job.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import { anyRuleAsksConsent } from '../../domain/rules/match.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { normalizeName } from '../../domain/settings/values.ts';
import { SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { fetchBotUser } from '../../services/discourse/bot-user.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchMessagePosts, findMessage } from '../../services/discourse/personal-messages.ts';
import type { Listen, Unheard } from '../publish/listen.ts';
import { readInbox } from './read-inbox.ts';
import { threadMessageId, threadStoreOf } from './thread-lease.ts';
import { hashReplies } from './thread-reading.ts';

/** The part of the last check before publishing that makes sure that nobody has said no. It handles no reply itself. */

const LOOK_AGAIN_AFTER = 15 * SECOND;

/** Closes the account's gate for a moment, so that the other jobs do not each find out the same. */
async function closeAccount({ ledger, clock }: Deps, account: Account, reason: Reason, until = 0): Promise<Unheard> {
  const limited = { reason, until: Math.max(until, clock.now() + LOOK_AGAIN_AFTER) };
  await ledger.changeAccount(account.id, (state) =>
    (state.limited?.until ?? 0) > limited.until ? state : { ...state, limited },
  );
  return { affects: 'everyPost', reason };
}

async function checkInbox(deps: Deps, account: Account, job: Job): Promise<Unheard | undefined> {
  const read = await readInbox(deps);
  if (!read) return undefined;
  const { readProblem, pendingMentions } = read.inbox;
  if (readProblem)
    return closeAccount(deps, account, withDetails({ code: 'inboxUnreadable' }, readProblem.reason), readProblem.until);
  const unheard = pendingMentions.filter(({ isHeard }) => !isHeard);
  if (!read.isAtEnd || unheard.some(({ isFromModerator }) => isFromModerator))
    return closeAccount(deps, account, { code: 'readingInbox' });
  return unheard.some(({ username }) => normalizeName(username) === normalizeName(job.username))
    ? { affects: 'thisPost', reason: { code: 'readingAuthor' } }
    : undefined;
}

/** The thread is looked up on the forum also if the ledger knows of none, because the ledger may have forgotten it. */
async function checkThread(deps: Deps, job: Job, authorId: number | undefined): Promise<Unheard | undefined> {
  const forum = new Forum(deps);
  const thread = await threadStoreOf(deps, authorId).get(job.id);
  const message = await findMessage(forum, threadMessageId(deps, job.id, authorId, thread?.replaced ?? 0));
  if (message?.isPrivate) {
    const { id: botId } = await fetchBotUser(deps, forum);
    if (hashReplies(await fetchMessagePosts(forum, message), botId) === thread?.repliesHash && thread) return undefined;
    // A yes ends with the message that holds it.
  } else if (authorId === undefined || thread?.topicId === undefined) return undefined;

  const { id, accountId, version } = job;
  const withAuthor = authorId !== undefined;
  await deps.queue.send({ kind: 'thread', accountId, id, withAuthor }, accountId, `${id}.${version}.${withAuthor}`);
  return { affects: 'thisPost', reason: { code: 'readingThread' } };
}

export const listenBeforePublishing: Listen = async (deps, account, job) => {
  const { settings, telemetry } = deps;
  const authorId = job.consent?.userId ?? (anyRuleAsksConsent(settings) ? job.source?.authorId : undefined);
  const checks = [
    checkInbox(deps, account, job),
    settings.moderators ? checkThread(deps, job, undefined) : undefined,
    authorId === undefined ? undefined : checkThread(deps, job, authorId),
  ];
  const results = await Promise.all(
    checks.map((check) =>
      check?.catch((caught: unknown): Unheard => {
        const error = toServiceError(caught);
        telemetry.logError(error);
        return {
          affects: 'thisPost',
          reason: withDetails({ code: 'threadUnreadable' }, telemetry.redactor.clean(error.message)),
        };
      }),
    ),
  );
  return results.find((result) => result !== undefined);
};
