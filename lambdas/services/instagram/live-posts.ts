import * as z from 'zod';
import type { Comment, Insights } from '../../domain/job/engagement.ts';
import { GraphError } from './errors.ts';
import type { Graph } from './graph.ts';
import { pageOf } from './instagram.ts';

/** Calls about a post that is live. */

const permalinkResponse = z.object({ permalink: z.url({ protocol: /^https?$/ }) });

export const readPermalink = async (graph: Graph, mediaId: string): Promise<string> =>
  (await graph.call('GET', `/${mediaId}`, permalinkResponse, { parameters: { fields: 'permalink' } })).permalink;

export async function deletePost(graph: Graph, mediaId: string): Promise<void> {
  await graph.call('DELETE', `/${mediaId}`, z.object({ success: z.literal(true) }));
}

const commentPage = pageOf(
  z.object({
    id: z.string(),
    text: z.string().default(''),
    timestamp: z.string().transform(Date.parse).pipe(z.number()),
    username: z.string().optional(),
    from: z.object({ id: z.string().optional() }).optional(),
  }),
);

/** The newest page of top-level comments, without the account's own comments. Undefined if Meta lists none at all. */
export async function readComments(graph: Graph, mediaId: string): Promise<Comment[] | undefined> {
  const parameters = { fields: 'id,text,timestamp,username,from' };
  const { data } = await graph.call('GET', `/${mediaId}/comments`, commentPage, { parameters });
  if (data.length === 0) return undefined;
  return data
    .filter(({ from }) => from?.id !== graph.account.id)
    .map(({ id, text, timestamp, username = '' }) => ({ id, text, username, at: timestamp }));
}

const commentCountResponse = z.object({ comments_count: z.number() }).transform(({ comments_count }) => comments_count);

export const readCommentCount = (graph: Graph, mediaId: string): Promise<number> =>
  graph.call('GET', `/${mediaId}`, commentCountResponse, { parameters: { fields: 'comments_count' } });

/** Maps Meta's metric names to the bridge's. */
const METRICS: Record<string, keyof Insights> = {
  views: 'views',
  reach: 'reach',
  likes: 'likes',
  comments: 'comments',
  saved: 'saves',
  shares: 'shares',
};
const insightsResponse = z.object({
  data: z.array(z.object({ name: z.string(), values: z.array(z.object({ value: z.number() })) })),
});

async function readMetrics(graph: Graph, mediaId: string, names: string[]): Promise<Insights> {
  const parameters = { metric: names.join(',') };
  const { data } = await graph.call('GET', `/${mediaId}/insights`, insightsResponse, { parameters });
  const insights: Insights = {};
  for (const { name, values } of data) {
    const ours = METRICS[name];
    if (ours && values[0]) insights[ours] = values[0].value;
  }
  return insights;
}

function ignoreRefusedMetric(error: unknown): undefined {
  if (error instanceof GraphError && error.kind === 'permanent' && error.info.code === 100) return undefined;
  throw error;
}

/** One refused metric fails the whole call, and no code says which it was. So each metric is then read alone. */
export async function readInsights(graph: Graph, mediaId: string): Promise<Insights> {
  const read = (names: string[]) => readMetrics(graph, mediaId, names).catch(ignoreRefusedMetric);
  const names = Object.keys(METRICS);
  const all = await read(names);
  if (all) return all;
  const insights: Insights = {};
  for (const name of names) Object.assign(insights, await read([name]));
  return insights;
}
