import * as z from 'zod';
import type { Graph } from './graph.ts';
import { created, pageOf } from './instagram.ts';

/** Calls about the comments under a live post. */

/** Meta accepts no idempotency key, so a repeated call adds a second comment. */
export const addComment = (graph: Graph, mediaId: string, message: string, deadline: number): Promise<string> =>
  graph.call('POST', `/${mediaId}/comments`, created, { parameters: { message }, deadline });

export const addReply = (graph: Graph, commentId: string, message: string, deadline: number): Promise<string> =>
  graph.call('POST', `/${commentId}/replies`, created, { parameters: { message }, deadline });

/** Safe to repeat. */
export async function setHidden(graph: Graph, commentId: string): Promise<void> {
  await graph.call('POST', `/${commentId}`, z.object({ success: z.literal(true) }), { parameters: { hide: 'true' } });
}

const FIELDS = 'id,text,timestamp,username,from,hidden';
const PAGE_SIZE = 50;

const node = z.object({
  id: z.string(),
  text: z.string().default(''),
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
  username: z.string().optional(),
  from: z.object({ id: z.string().optional(), username: z.string().optional() }).optional(),
  hidden: z.boolean().optional(),
});
const commentPage = pageOf(node.extend({ replies: z.object({ data: z.array(node) }).optional() }));

export interface ListedComment {
  id: string;
  text: string;
  at: number;
  username: string;
  /** The writer's id, which is scoped to the account. */
  writerId: string | undefined;
  isOwn: boolean;
  isHidden: boolean;
  /** Set for a reply. */
  parentId: string | undefined;
}

export interface CommentList {
  /** Oldest first. */
  comments: ListedComment[];
  /** The list has every top-level comment from this time on. It is 0 if the list is whole. */
  completeFrom: number;
  calls: number;
}

/** Whether to read another page, after this many pages that reach back to this time. */
export type ReadsOn = (pages: number, oldestAt: number) => boolean;

async function list(graph: Graph, path: string, fields: string, readsOn: ReadsOn): Promise<CommentList> {
  const toComment = ({ id, text, timestamp, username, from, hidden }: z.infer<typeof node>, parentId?: string) => ({
    id,
    text,
    at: timestamp,
    username: username ?? from?.username ?? '',
    writerId: from?.id,
    isOwn: from?.id === graph.account.id,
    isHidden: hidden === true,
    parentId,
  });
  const found: ListedComment[] = [];
  let after: string | undefined;
  for (let calls = 1; ; calls++) {
    const parameters = { fields, limit: String(PAGE_SIZE), ...(after && { after }) };
    const { data, paging } = await graph.call('GET', path, commentPage, { parameters });
    for (const each of data)
      found.push(...(each.replies?.data ?? []).map((reply) => toComment(reply, each.id)), toComment(each));
    after = data.length > 0 ? paging?.next && paging.cursors?.after : undefined;
    const oldestAt = data.at(-1)?.timestamp ?? 0;
    if (after && readsOn(calls, oldestAt)) continue;
    return { comments: found.reverse().sort((a, b) => a.at - b.at), completeFrom: after ? oldestAt + 1 : 0, calls };
  }
}

/** A post's newest comments, each with the first page of its replies. */
export const listComments = (graph: Graph, mediaId: string, readsOn: ReadsOn): Promise<CommentList> =>
  list(graph, `/${mediaId}/comments`, `${FIELDS},replies{${FIELDS}}`, readsOn);

export const listReplies = (graph: Graph, commentId: string, readsOn: ReadsOn): Promise<CommentList> =>
  list(graph, `/${commentId}/replies`, FIELDS, readsOn);

const counted = z.object({ id: z.string(), comments_count: z.number().default(0) });

export const readCommentCount = async (graph: Graph, mediaId: string): Promise<number> =>
  (await graph.call('GET', `/${mediaId}`, counted, { parameters: { fields: 'comments_count' } })).comments_count;

const countedPage = pageOf(counted.extend({ timestamp: node.shape.timestamp }));

/** The account's newest posts with their counts of comments, in one call. */
export async function listCommentCounts(graph: Graph, limit: number) {
  const parameters = { fields: 'id,timestamp,comments_count', limit: String(limit) };
  const { data } = await graph.call('GET', `/${graph.account.id}/media`, countedPage, { parameters });
  return data.map(({ id, timestamp, comments_count }) => ({ mediaId: id, at: timestamp, count: comments_count }));
}
