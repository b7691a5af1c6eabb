import { BridgeError, toBridgeError } from '../../../domain/errors.ts';
import type { Post } from '../../../domain/forum.ts';
import type { Job } from '../../../domain/job/job.ts';
import { parseAnswer } from '../../../domain/language/parse-answer.ts';
import type { ParsedMention } from '../../../domain/language/parse-mention.ts';
import { parseMention } from '../../../domain/language/parse-mention.ts';
import type { ReplySubject } from '../../../domain/language/parse-reply.ts';
import { parseReply } from '../../../domain/language/parse-reply.ts';
import type { Correspondents } from '../../../domain/language/phrases.ts';
import { DEFAULT_ANSWERS } from '../../../domain/settings/consent-message.ts';
import { MINUTE } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { sayInMarkdown } from '../../../services/discourse/markdown.ts';
import { messageGroup } from '../../../services/discourse/writes.ts';
import type { Inbox } from '../../../services/ledger/inbox.ts';
import { INBOX_ITEM } from '../../../services/ledger/inbox.ts';
import { CommandAuthorizer, isEdited } from '../authorize.ts';
import { hearMember } from '../authors/hear-author.ts';
import { findPlace } from './find-place.ts';
import { describeCommands, describeRefusal, formatCommand, type Responder } from './response-text.ts';
import { ResponseThread } from './response-thread.ts';
import { type MentionOutcome, runMention, stopTargets } from './run-mention.ts';

/** Each mention costs a few forum requests, and anyone can write one. */
const MAX_MENTIONS_AT_ONCE = 15;

/** Later mentions wait this long for one that fails. After that they pass it, because one of them may be a pause. */
const KEEP_ORDER_FOR = 5 * MINUTE;

/** A contest works for up to a minute at a time. */
const ACT_WITHIN = 2 * MINUTE;

/**
 * Lets a mention that is read now have effects only for a short time. While a worker stalls, another can handle the
 * mention and later commands, or the forum can be restored.
 */
function withTimeToAct(deps: Deps): Deps {
  const deadline = deps.clock.now() + ACT_WITHIN;
  const ledger = deps.ledger.withWriteCheck(() => {
    if (deps.clock.now() > deadline) throw new BridgeError('transient', 'A mention took too long, and is read again.');
  });
  return { ...deps, ledger };
}

function explainRefusal(parsed: ParsedMention, post: Post, responder: Responder): string {
  if (parsed.kind !== 'command') return describeCommands(responder);
  if (isEdited(post)) return responder.wording.say('mentionEdited');
  const command = formatCommand(responder, parsed.command === 'publish' ? 'PUBLISH_POST' : 'UNPUBLISH_POST');
  return sayInMarkdown(responder.wording, { code: 'mentionWhichPost', command });
}

const isTargetUnclear = (parsed: ParsedMention, { replyToNumber = 1 }: Post): boolean =>
  parsed.kind === 'command' &&
  (parsed.command === 'publish' || parsed.command === 'unpublish') &&
  parsed.quotedNumbers.some((number) => number !== replyToNumber);

/** One pending post, and how far its handling has got. */
interface Pending {
  post: Post;
  notifiedAt: number | undefined;
  /** Call this once the post can no longer stop a publication that it has not stopped yet. */
  markHeard(): void;
}

/** Returns undefined if the command's response is the job's own thread. */
async function runCommand(
  deps: Deps,
  { post, notifiedAt, markHeard }: Pending,
  parsed: ParsedMention,
  responder: Responder,
  threadJob: Job | undefined,
): Promise<MentionOutcome> {
  // The date identifies the command, and publishing a draft gives the draft's posts new dates.
  const mention = { ...post, createdAt: notifiedAt ?? post.createdAt };
  if (parsed.kind !== 'command' || isEdited(post) || (!threadJob && isTargetUnclear(parsed, post))) {
    const stopped = await stopTargets(deps, mention, parsed.quotedNumbers, responder.wording);
    markHeard();
    return { text: [...stopped, explainRefusal(parsed, post, responder)].join('\n\n') };
  }
  if (parsed.command !== 'pause' && parsed.command !== 'unpublish') markHeard();
  const outcome = await runMention(deps, parsed, mention, responder, threadJob);
  markHeard();
  return outcome;
}

/** Returns false if the post's work is unfinished. */
async function handlePost(deps: Deps, authorizer: CommandAuthorizer, pending: Pending): Promise<boolean> {
  const { ledger, settings } = deps;
  const { post } = pending;
  const forum = new Forum(deps);
  const { id: botId, username: botName } = authorizer.bot;
  const wording = await forum.wording();
  const correspondents = { botName, writer: post, wording };
  const parsed = parseMention(post.raw ?? '', correspondents);
  const isFromModerator = await authorizer.isFromModerator(post);

  const place = await findPlace(deps, { post, parsed, botId, isFromModerator });
  const respond = async (text: string) => {
    if (settings.moderators) await new ResponseThread(deps, settings.moderators, botId).respond(post, text, wording);
  };

  if (place.kind === 'forgottenThread' && parsed.kind !== 'command') {
    if (place.refused) await respond(describeRefusal(deps, place.refused.postId, place.refused.refusal, wording));
    return true;
  }
  if (place.kind === 'notice' && isFromModerator && parsed.kind === 'notMentioned') {
    // A decision there must not seem to count.
    const { kind } = parseReply(post.raw ?? '', { ...correspondents, postId: 0 });
    if ((kind === 'decision' || kind === 'edit') && !post.isWithdrawn && authorizer.isCurrent(post)) {
      pending.markHeard();
      await respond(`${wording.say('nothingDone')} ${wording.say('decideInOwnMessage')}`);
      return true;
    }
  }
  // A thread responds to its own replies, such as "@bot approve this".
  const threadJob = place.jobId === undefined ? undefined : await ledger.jobs.get(place.jobId);
  if (threadJob && !(isFromModerator && isCommandForBot(parsed, post, { ...correspondents, postId: threadJob.postId })))
    return true;
  if (post.userId === botId || post.isWithdrawn || parsed.kind === 'courtesy') return true;

  if (!isFromModerator || parsed.kind === 'notMentioned') {
    const isForBot = parsed.kind !== 'notMentioned' || (place.isToBot && !isCourtesy(post, correspondents));
    const response = isForBot ? await hearMember(deps, post) : undefined;
    pending.markHeard();
    if (response) await messageGroup(forum, response);
    if (response || !isForBot || !isFromModerator) return true;
  }
  if (!settings.moderators || !authorizer.isCurrent(post)) return true;

  const responses = new ResponseThread(deps, settings.moderators, botId);
  if (await responses.hasResponseTo(post)) return true;
  const response = await runCommand(
    deps,
    place.kind === 'topic' ? pending : { ...pending, notifiedAt: undefined },
    parsed,
    { botName, wording },
    threadJob,
  );
  if (response === 'unfinished') return false;
  if (!response) return true;
  await responses.respond(post, response.text, wording).catch((error: unknown) => {
    if (!response.ifRefused || toBridgeError(error).kind !== 'permanent') throw error;
    return responses.respond(post, response.ifRefused, wording);
  });
  return true;
}

const isCommandForBot = (parsed: ParsedMention, { raw = '' }: Post, subject: ReplySubject): boolean =>
  parsed.kind === 'command' && (parsed.command === 'pause' || parseReply(raw, subject).kind === 'mention');

const isCourtesy = ({ raw = '' }: Post, correspondents: Correspondents): boolean =>
  parseAnswer(raw, DEFAULT_ANSWERS, correspondents).kind === 'courtesy';

/** A moved post keeps its date, and a published draft keeps its topic. A restored forum's new post keeps neither. */
const isAnotherPost = ({ topicId, notifiedAt = 0 }: Inbox['pendingMentions'][number], post: Post): boolean =>
  topicId !== undefined && topicId !== post.topicId && post.createdAt > notifiedAt;

/** Handles the moderators' posts in the order in which they were written, and then the others. A post that fails stays pending. */
export async function handleMentions(deps: Deps): Promise<void> {
  const { ledger, settings, telemetry, clock } = deps;
  let inbox = await ledger.store(INBOX_ITEM).get('');
  if (!inbox) return;
  const isOverdue = ({ since }: { since: number }) => clock.now() - since >= KEEP_ORDER_FOR;
  const rank = (entry: Inbox['pendingMentions'][number]) =>
    entry.isHeard && isOverdue(entry) ? 2 : entry.isFromModerator ? 0 : 1;
  const entries = inbox.pendingMentions.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_MENTIONS_AT_ONCE);
  let authorizer: CommandAuthorizer | undefined;
  for (const entry of entries) {
    let { isHeard } = entry;
    let [isDone, keepsOrder] = [true, false];
    try {
      authorizer ??= await CommandAuthorizer.create(deps, settings.moderators);
      const timedDeps = withTimeToAct(deps);
      const post = await new Forum(deps).post(entry.postId, 'bridge');
      const markHeard = () => {
        isHeard = true;
      };
      if (!(post instanceof NotAccessible) && !isAnotherPost(entry, post))
        isDone = await handlePost(timedDeps, authorizer, { post, notifiedAt: entry.notifiedAt, markHeard });
    } catch (error) {
      telemetry.logError(error);
      isDone = toBridgeError(error).kind === 'permanent';
      keepsOrder = !isDone && entry.isFromModerator && !isOverdue(entry);
    }
    if (isDone || isHeard !== entry.isHeard) {
      const update = (each: typeof entry) =>
        each.postId !== entry.postId || each.topicId !== entry.topicId ? each : isDone ? [] : { ...each, isHeard };
      inbox = await ledger.store(INBOX_ITEM).change(inbox, (current) => ({
        ...current,
        pendingMentions: current.pendingMentions.flatMap(update),
      }));
    }
    if (keepsOrder) return;
  }
}
