import { toBridgeError } from '../../../domain/errors.ts';
import type { Post } from '../../../domain/forum.ts';
import { hashOf } from '../../../domain/hash.ts';
import type { Job } from '../../../domain/job/job.ts';
import { parseAnswer } from '../../../domain/language/parse-answer.ts';
import type { ParsedMention } from '../../../domain/language/parse-mention.ts';
import { parseMention } from '../../../domain/language/parse-mention.ts';
import type { ReplySubject } from '../../../domain/language/parse-reply.ts';
import { parseReply } from '../../../domain/language/parse-reply.ts';
import type { Correspondents } from '../../../domain/language/phrases.ts';
import { ENGLISH_WORDING } from '../../../domain/language/reason.ts';
import { DEFAULT_ANSWERS } from '../../../domain/settings/consent-message.ts';
import { MINUTE } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { fetchMessage, findMessage } from '../../../services/discourse/personal-messages.ts';
import { postResponse } from '../../../services/discourse/responses.ts';
import { messageGroup } from '../../../services/discourse/writes.ts';
import type { Inbox } from '../../../services/ledger/inbox.ts';
import { INBOX_ITEM } from '../../../services/ledger/inbox.ts';
import { CommandAuthorizer, isEdited } from '../authorize.ts';
import { hearMember } from '../authors/hear-author.ts';
import { recoverThread } from '../forgotten-thread.ts';
import { hasMarker } from '../marker.ts';
import { THREAD_TOPIC_ITEM } from '../thread-item.ts';
import { type MentionOutcome, type MentionResponse, runMention, stopTargets } from './run-mention.ts';

/** Each mention costs a few forum requests, and anyone can write one. */
const MAX_MENTIONS_AT_ONCE = 15;

/** Later mentions wait this long for one that fails. After that they pass it, because one of them may be a pause. */
const KEEP_ORDER_FOR = 5 * MINUTE;

const mentionHelp = (botName: string): MentionResponse => ({
  title: 'What the Instagram bridge understands',
  text: `**I did not understand that.** Write one of these on a line of its own:

- \`@${botName} publish this post\` opens a message here, where you can edit and approve the post.
- \`@${botName} publish the top 3\` does the same for the topic’s most-liked replies that have a photo or video.
- \`@${botName} unpublish this post\` takes it off Instagram.
- \`@${botName} show the queue\`
- \`@${botName} pause publishing\`
- \`@${botName} resume publishing\`

"This post" is the post that you answer, or else the topic’s first post.`,
});

const askWhichPost = (botName: string, command: string): MentionResponse => ({
  title: 'Instagram: which post do you mean?',
  text: `**Which post do you mean?** You quoted one post, and answered another. Please use the Reply button of the post itself, and write only \`@${botName} ${command} this post\`.`,
});

const isTargetUnclear = (parsed: ParsedMention, { replyToNumber = 1 }: Post): boolean =>
  parsed.kind === 'command' &&
  (parsed.command === 'publish' || parsed.command === 'unpublish') &&
  parsed.quotedNumbers.some((number) => number !== replyToNumber);

/** One pending post, and how far its handling has got. */
interface Pending {
  post: Post;
  /** Call this once the post can no longer stop a publication that it has not stopped yet. */
  markHeard(): void;
}

/** Returns undefined if the command's response is the job's own thread. */
async function runCommand(
  deps: Deps,
  { post, markHeard }: Pending,
  parsed: ParsedMention,
  botName: string,
  threadJob: Job | undefined,
): Promise<MentionOutcome> {
  if (parsed.kind !== 'command' || isEdited(post) || (!threadJob && isTargetUnclear(parsed, post))) {
    const stopped = await stopTargets(deps, post, parsed.quotedNumbers);
    markHeard();
    const { title, text } =
      parsed.kind !== 'command'
        ? mentionHelp(botName)
        : isEdited(post)
          ? { title: 'Instagram: an edited command was ignored', text: ENGLISH_WORDING.say('commandEdited') }
          : askWhichPost(botName, parsed.command);
    return { title, text: [...stopped, text].join('\n\n') };
  }
  if (parsed.command !== 'pause' && parsed.command !== 'unpublish') markHeard();
  const outcome = await runMention(deps, parsed, post, botName, threadJob);
  markHeard();
  return outcome;
}

/** Returns false if the post's work is unfinished. */
async function handlePost(deps: Deps, authorizer: CommandAuthorizer, pending: Pending): Promise<boolean> {
  const { ledger, settings } = deps;
  const { post } = pending;
  const forum = new Forum(deps);
  const { id: botId, username: botName } = authorizer.bot;
  const correspondents = { botName, writer: post };
  const parsed = parseMention(post.raw ?? '', correspondents);
  const isFromModerator = await authorizer.isFromModerator(post);

  // After a restore of the forum, a thread's topic id may belong to an ordinary topic.
  const message = await fetchMessage(forum, post.topicId);
  const thread = message && (await ledger.store(THREAD_TOPIC_ITEM).get(String(post.topicId)));
  let isToBot = message !== undefined && !message.hasGroups && message.userIds.includes(botId);
  if (message && !thread) {
    const first =
      post.number === 1 ? post : await forum.get(`/posts/by_number/${post.topicId}/1.json`, postResponse, 'bridge');
    if (!(first instanceof NotAccessible) && first.userId === botId && hasMarker(first.raw ?? '')) {
      isToBot = !(await recoverThread(deps, message, { first, post, isFromModerator }));
      if (!isToBot && parsed.kind !== 'command') return true;
    }
  }
  // A thread responds to its own replies, such as "@bot approve this".
  const threadJob = thread && (await ledger.jobs.get(thread.jobId));
  if (threadJob && !(isFromModerator && isCommandForBot(parsed, post, { ...correspondents, postId: threadJob.postId })))
    return true;
  if (post.userId === botId || post.isWithdrawn || parsed.kind === 'courtesy') return true;

  if (!isFromModerator || parsed.kind === 'notMentioned') {
    const isForBot = parsed.kind !== 'notMentioned' || (isToBot && !isCourtesy(post, correspondents));
    const response = isForBot ? await hearMember(deps, post) : undefined;
    pending.markHeard();
    if (response) await messageGroup(forum, response);
    if (response || !isForBot || !isFromModerator) return true;
  }
  if (!settings.moderators || !authorizer.isCurrent(post)) return true;

  // The id has no date, because publishing a draft dates its posts anew. A restore that loses a post loses the response too.
  const id = hashOf('mention', settings.name, String(post.id));
  if (await findMessage(forum, id)) return true;
  const response = await runCommand(deps, pending, parsed, botName, threadJob);
  if (response === 'unfinished') return false;
  if (!response) return true;
  const raw = `${response.text}\n\nThis responds to [a post by ${inlineText(post.username)}](${forum.url}/p/${post.id}).`;
  await messageGroup(forum, { id, group: settings.moderators, title: response.title, raw });
  return true;
}

const isCommandForBot = (parsed: ParsedMention, { raw = '' }: Post, subject: ReplySubject): boolean =>
  parsed.kind === 'command' && (parsed.command === 'pause' || parseReply(raw, subject).kind === 'mention');

const isCourtesy = ({ raw = '' }: Post, correspondents: Correspondents): boolean =>
  parseAnswer(raw, DEFAULT_ANSWERS, correspondents).kind === 'courtesy';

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
      const post = await new Forum(deps).post(entry.postId, 'bridge');
      const markHeard = () => {
        isHeard = true;
      };
      if (!(post instanceof NotAccessible)) isDone = await handlePost(deps, authorizer, { post, markHeard });
    } catch (error) {
      telemetry.logError(error);
      isDone = toBridgeError(error).kind === 'permanent';
      keepsOrder = !isDone && entry.isFromModerator && !isOverdue(entry);
    }
    if (isDone || isHeard !== entry.isHeard) {
      const update = (each: typeof entry) => (each.postId !== entry.postId ? each : isDone ? [] : { ...each, isHeard });
      inbox = await ledger.store(INBOX_ITEM).change(inbox, (current) => ({
        ...current,
        pendingMentions: current.pendingMentions.flatMap(update),
      }));
    }
    if (keepsOrder) return;
  }
}
