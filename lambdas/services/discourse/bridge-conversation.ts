import type { Post } from '../../domain/forum.ts';
import { resemblesCommand } from '../../domain/language/parse-mention.ts';
import { type BotDeps, fetchBotUser } from './bot-user.ts';
import type { Forum } from './forum.ts';

/** Whether a post is the bot's own, or a command to it, even a mistyped one. Such a post is never published. */
export async function isBridgeConversation(deps: BotDeps, forum: Forum, post: Post): Promise<boolean> {
  if (!deps.settings.moderators || !(await forum.hasKey())) return false;
  const bot = await fetchBotUser(deps, forum);
  // A topic's list of posts has no Markdown.
  const text = post.raw ?? post.cooked.replace(/<[^<>]*>/g, '');
  return post.userId === bot.id || resemblesCommand(text, bot.username, await forum.wording());
}
