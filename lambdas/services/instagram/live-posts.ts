import * as z from 'zod';
import type { Insights } from '../../domain/job/engagement.ts';
import { GraphError } from './errors.ts';
import type { Graph } from './graph.ts';
import { listedPost, pageOf } from './instagram.ts';

/** Calls about a post that is live. */

const webAddress = z.url({ protocol: /^https?$/ });
const permalinkResponse = z.object({ permalink: webAddress });

export const readPermalink = async (graph: Graph, mediaId: string): Promise<string> =>
  (await graph.call('GET', `/${mediaId}`, permalinkResponse, { parameters: { fields: 'permalink' } })).permalink;

/** Meta leaves out `media_url` for copyrighted material. The address of a picture expires within days. */
const profilePost = listedPost
  .extend({ permalink: webAddress.optional(), media_url: webAddress.optional(), thumbnail_url: webAddress.optional() })
  .transform(({ media_url, thumbnail_url, ...post }) => ({
    ...post,
    pictureUrl: post.media_type === 'VIDEO' ? thumbnail_url : media_url,
  }));

export type ProfilePost = z.infer<typeof profilePost>;

/** The account's newest posts with their pictures, newest first. */
export async function listProfilePosts(graph: Graph, count: number): Promise<ProfilePost[]> {
  const fields = 'id,caption,timestamp,media_type,permalink,media_url,thumbnail_url';
  const parameters = { fields, limit: String(count) };
  return (await graph.call('GET', `/${graph.account.id}/media`, pageOf(profilePost), { parameters })).data;
}

/** Says whether Instagram's whole list of the account's stories lacks this one. */
export async function isStoryUnlisted(graph: Graph, mediaId: string): Promise<boolean> {
  const page = pageOf(z.object({ id: z.string() }));
  const parameters = { fields: 'id', limit: '100' };
  const { data, paging } = await graph.call('GET', `/${graph.account.id}/stories`, page, { parameters });
  return !paging?.next && !data.some(({ id }) => id === mediaId);
}

export async function deletePost(graph: Graph, mediaId: string): Promise<void> {
  await graph.call('DELETE', `/${mediaId}`, z.object({ success: z.literal(true) }));
}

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
