import { z } from 'zod';
import { authorise, type GraphContext } from './auth.ts';
import { invalid, SandboxGraphError } from './graph-errors.ts';
import { parseJsonParameter } from './graph-protocol.ts';
import { DAY_MS } from './model.ts';

const HOURLY_LIMIT = 750;
const MAX_BYTES = 1000;
const NEEDED = { instagram: undefined, facebook: 'pages_messaging', unified: 'instagram_manage_messages' };

/** `POST /{id}/messages`. Facebook Login takes only a Page's id and token, and the other logins only the account's id. */
export function sendPrivateReply(context: GraphContext, accountId: string, isToPage = false): object {
  const { state, token, call } = context;
  const { host, switches, now } = state.config;
  const login = host === 'instagram' ? 'instagram' : switches.login;
  const account = authorise(context, accountId, 'comment');
  if (isToPage !== (login === 'facebook')) throw new SandboxGraphError('capability');
  const needed = NEEDED[login];
  if ((needed && !account.permissions.includes(needed)) || (isToPage && !token.isPageToken))
    throw new SandboxGraphError('permission');
  if (switches.developmentMode || !switches.privateReplies[login]) throw new SandboxGraphError('permission');

  const { recipient = '', message = '' } = call.parameters;
  const { comment_id: commentId } = parseJsonParameter(recipient, z.object({ comment_id: z.string() }), 'recipient');
  const { text } = parseJsonParameter(message, z.object({ text: z.string().min(1) }), 'message');
  if (Buffer.byteLength(text) > MAX_BYTES) throw invalid(`the text is over ${MAX_BYTES} bytes`);
  const sent = account.privateReplies;
  if (sent.filter(({ timestamp }) => timestamp > now() - DAY_MS / 24).length >= HOURLY_LIMIT)
    throw new SandboxGraphError('messagesThrottled');

  const post = state.postsOfComments.get(commentId);
  const comment = post?.accountId === accountId ? post.comments.find(({ id }) => id === commentId) : undefined;
  if (!post || !comment || post.deleted || comment.from.id === accountId)
    throw new SandboxGraphError('notForPrivateReply');
  if (now() > comment.timestamp + 7 * DAY_MS || sent.some((each) => each.commentId === commentId))
    throw new SandboxGraphError('notForPrivateReply');
  sent.push({ mediaId: post.id, commentId, to: comment.from, text, timestamp: now() });
  return { recipient_id: comment.from.id, message_id: `m_${state.nextId()}` };
}
