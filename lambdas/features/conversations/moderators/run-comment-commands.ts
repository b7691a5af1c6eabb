import type { Job } from '../../../domain/job/job.ts';
import type { CommentCommand } from '../../../domain/language/parse-comment-command.ts';
import { hideComment, replyToComment, writeComment } from '../../operate/comments.ts';
import { actorOf } from '../authorize.ts';
import type { ThreadReading } from '../thread-reading.ts';
import { explainRefusal, type ReplyContext, type ReplyResult } from './run-reply.ts';

type Context = Omit<ReplyContext, 'job' | 'previews'> & { reading: ThreadReading };

async function run(context: Context, job: Job, command: CommentCommand, index: number): Promise<ReplyResult> {
  const { deps, account, reply, reading, wording } = context;
  const writer = actorOf(reply);
  const actor = { ...writer, commandId: `${writer.commandId}.${index}` };
  // A ledger that went back can give a number to another comment. The moderator means the one in the thread.
  const choose = (number: number) => ({
    number,
    id: reading.ownPosts.findLast(({ post, comments }) => post.id < reply.id && comments?.[number])?.comments?.[number],
  });
  if (command.action === 'hide') {
    await hideComment(deps, account, job, choose(command.number));
    return { lead: wording.say({ code: 'commentIsHidden', number: command.number }), show: 'nothing' };
  }
  const { state } = await (command.action === 'reply'
    ? replyToComment(deps, account, job, choose(command.number), command.text, actor)
    : writeComment(deps, account, job, command.text, actor));
  if (state === 'refused' || state === 'unconfirmed') return { lead: '', show: 'state' };
  return { lead: wording.say(state === 'live' ? 'commentIsLive' : 'commentFollows'), show: 'nothing' };
}

/** Carries out a moderator's `comment:`, `reply 3:` and `hide comment 3`. The response has a line for each. */
export async function runCommentCommands(
  context: Context,
  commands: CommentCommand[],
  loadJob: () => Promise<Job>,
): Promise<ReplyResult> {
  const results: ReplyResult[] = [];
  for (const [index, command] of commands.entries()) {
    const result = await run(context, await loadJob(), command, index).catch((error: unknown) =>
      explainRefusal(context, error),
    );
    const label = commands.length > 1 && result.lead && 'number' in command ? `**${command.number}:** ` : '';
    results.push({ ...result, lead: label + result.lead });
  }
  return {
    lead: results.flatMap(({ lead }) => lead || []).join('\n\n'),
    show: results.some(({ show }) => show === 'state') ? 'state' : 'nothing',
  };
}
