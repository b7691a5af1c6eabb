import { NotAccessible } from '../discourse/client.ts';
import { Forum } from '../discourse/forum.ts';
import { inlineText } from '../discourse/markdown.ts';
import { findMessage } from '../discourse/personal-messages.ts';
import { postResponse } from '../discourse/responses.ts';
import { messageGroup } from '../discourse/writes.ts';
import { toBridgeError } from '../errors/bridge-error.ts';
import type { Post } from '../forum/types.ts';
import { parseMention } from '../forum-commands/parse-mention.ts';
import { parseReply } from '../forum-commands/parse-reply.ts';
import { hashOf } from '../hash/hash.ts';
import type { Job } from '../job/job.ts';
import type { Deps } from '../runtime/deps.ts';
import { MINUTE } from '../time/clock.ts';
import { CommandAuthorizer, EDITED_COMMAND, isEdited } from './authorize.ts';
import { hasMarker } from './marker.ts';
import { type MentionOutcome, type MentionResponse, runMention } from './run-mention.ts';

/** Each mention costs a few forum requests, and anyone can write one. */
const MAX_MENTIONS_AT_ONCE = 15;

/** Later mentions wait this long for one that fails. After that they pass it, because one of them may be a pause. */
const KEEP_ORDER_FOR = 5 * MINUTE;

const mentionHelp = (botName: string): MentionResponse => ({
  title: 'What the Instagram bridge understands',
  text: `**Nothing was done, because I did not understand that.** Write one of these on a line of its own:

- \`@${botName} publish this post\` opens a message here, where you can edit and approve the post.
- \`@${botName} publish the top 3\` does the same for the topic’s most-liked replies that have a photo or video.
- \`@${botName} unpublish this post\` takes it off Instagram.
- \`@${botName} show the queue\`
- \`@${botName} pause publishing\`
- \`@${botName} resume publishing\`

"This post" is the post that you answer, or else the topic’s first post.`,
});

async function findThreadJob(deps: Deps, { topicId }: Post): Promise<Job | undefined> {
  const { ledger } = deps;
  const thread = await ledger.threadTopics.get(String(topicId));
  if (!thread) return undefined;
  // After a restore, the topic id may belong to an ordinary topic.
  const topic = await new Forum(deps).topic(topicId, 'bridge');
  return topic instanceof NotAccessible || !topic.ineligibleReason ? undefined : ledger.jobs.get(thread.jobId);
}

/** A worker may have opened a thread and then failed, before it stored the thread's topic id. */
async function isInUnrecordedThread(forum: Forum, { topicId }: Post, botId: number): Promise<boolean> {
  const first = await forum.get(`/posts/by_number/${topicId}/1.json`, postResponse, 'bridge');
  return !(first instanceof NotAccessible) && first.userId === botId && hasMarker(first.raw ?? '');
}

/** Returns false if the mention's command is unfinished. */
async function handleMention(
  deps: Deps,
  group: string,
  authorizer: CommandAuthorizer,
  postId: number,
): Promise<boolean> {
  const forum = new Forum(deps);
  const mention = await forum.post(postId, 'bridge');
  if (mention instanceof NotAccessible) return true;
  const { username: botName } = authorizer.bot;
  const parsed = parseMention(mention.raw ?? '', botName);
  if (parsed.kind === 'conversation' || !(await authorizer.isFromModerator(mention))) return true;

  const threadJob = await findThreadJob(deps, mention);
  // The thread itself responds to its own commands, such as "@bot approve this".
  const isReply = parseReply(mention.raw ?? '', botName).kind !== 'conversation';
  if (isReply && (threadJob || (await isInUnrecordedThread(forum, mention, authorizer.bot.id)))) return true;
  // The id has no date, because publishing a draft dates its posts anew. A restore that loses a post loses the response too.
  const id = hashOf('mention', deps.settings.name, String(mention.id));
  if (await findMessage(forum, id)) return true;

  let response: MentionOutcome;
  if (parsed.kind === 'unclear') response = mentionHelp(botName);
  else if (isEdited(mention)) response = { title: 'Instagram: an edited command was ignored', text: EDITED_COMMAND };
  else response = await runMention(deps, parsed, mention, botName, threadJob);
  if (response === 'unfinished') return false;
  if (!response) return true;
  const raw = `${response.text}\n\nThis responds to [a post by ${inlineText(mention.username)}](${forum.url}/p/${mention.id}).`;
  await messageGroup(forum, { id, group, title: response.title, raw });
  return true;
}

/** Handles the pending mentions in the order in which they were written. A mention that fails stays pending. */
export async function handleMentions(deps: Deps): Promise<void> {
  const { ledger, settings, telemetry, clock } = deps;
  const group = settings.moderators;
  let inbox = await ledger.inbox.get('');
  if (!group || !inbox) return;
  let authorizer: CommandAuthorizer | undefined;
  for (const { postId, since } of inbox.pendingMentions.slice(0, MAX_MENTIONS_AT_ONCE)) {
    try {
      authorizer ??= await CommandAuthorizer.create(deps, group);
      if (!(await handleMention(deps, group, authorizer, postId))) continue;
    } catch (error) {
      telemetry.logError(error);
      if (toBridgeError(error).kind !== 'permanent') {
        if (clock.now() - since < KEEP_ORDER_FOR) return;
        continue;
      }
    }
    inbox = await ledger.inbox.change(inbox, (current) => ({
      ...current,
      pendingMentions: current.pendingMentions.filter((each) => each.postId !== postId),
    }));
  }
}
