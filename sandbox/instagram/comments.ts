import type { GraphContext } from './auth.ts';
import { invalid, SandboxGraphError } from './graph-errors.ts';
import { type FieldReaders, fieldSelector, metaTime, paginate } from './graph-protocol.ts';
import type { InstagramComment, InstagramPost } from './model.ts';
import { findOwnPost } from './posts.ts';

const COMMENT_FIELDS: FieldReaders<InstagramComment> = {
  id: (comment) => comment.id,
  text: (comment) => comment.text,
  timestamp: (comment) => metaTime(comment.timestamp),
  username: (comment) => comment.from.username,
  from: (comment) => comment.from,
  hidden: (comment) => comment.hidden ?? false,
  like_count: () => 0,
  parent_id: (comment) => comment.parentId,
};
const DEFAULT_FIELDS = ['text', 'timestamp'];
const NESTED_REPLIES = 25;

export function findComment(context: GraphContext, id: string) {
  const { post, account } = findOwnPost(context, context.state.postsOfComments.get(id)?.id ?? '', 'comment');
  const comment = post.comments.find((each) => each.id === id);
  if (!comment) throw new SandboxGraphError('missing');
  return { post, account, comment };
}

function listedComments({ state: { config } }: GraphContext, { comments }: InstagramPost): InstagramComment[] {
  const { developmentMode, commentLagMs } = config.switches;
  return developmentMode ? [] : comments.filter(({ timestamp }) => timestamp + commentLagMs <= config.now());
}

export function listComments(context: GraphContext, id: string): object {
  const { call } = context;
  const fields = /replies\{(.*)\}/.exec(call.parameters.fields ?? '')?.[1] ?? '';
  const selectReply = fieldSelector({ ...call, parameters: { fields } }, COMMENT_FIELDS, DEFAULT_FIELDS);
  const listed = listedComments(context, findOwnPost(context, id, 'comment').post);
  const replies = (comment: InstagramComment) => {
    const data = listed.filter(({ parentId }) => parentId === comment.id).slice(-NESTED_REPLIES);
    return data.length > 0 ? { data: data.toReversed().map(selectReply) } : undefined;
  };
  const select = fieldSelector(call, { ...COMMENT_FIELDS, replies }, DEFAULT_FIELDS);
  return paginate(context, listed, { maxLimit: 50, shown: ({ parentId }) => !parentId, select });
}

export function listReplies(context: GraphContext, id: string): object {
  const select = fieldSelector(context.call, COMMENT_FIELDS, DEFAULT_FIELDS);
  const listed = listedComments(context, findComment(context, id).post);
  return paginate(context, listed, { maxLimit: 50, shown: ({ parentId }) => parentId === id, select });
}

function readMessage({ call }: GraphContext): string {
  const { message } = call.parameters;
  if (!message?.trim() || message.length > 2200) throw invalid('message must have 1 to 2200 characters');
  return message;
}

export function createComment(context: GraphContext, id: string): object {
  const { post, account } = findOwnPost(context, id, 'comment');
  const from = { id: account.id, username: account.username };
  return { id: context.state.addComment(post, readMessage(context), from).id };
}

export function createReply(context: GraphContext, id: string): object {
  const { post, account, comment } = findComment(context, id);
  if (comment.hidden) throw invalid('a hidden comment cannot be answered');
  const from = { id: account.id, username: account.username };
  return { id: context.state.addComment(post, readMessage(context), from, comment).id };
}

/** The account's own comments stay visible. */
export function hideComment(context: GraphContext, id: string): object {
  const { account, comment } = findComment(context, id);
  const { hide } = context.call.parameters;
  if (hide !== 'true' && hide !== 'false') throw invalid('hide must be true or false');
  comment.hidden = hide === 'true' && comment.from.id !== account.id;
  return { success: true };
}
