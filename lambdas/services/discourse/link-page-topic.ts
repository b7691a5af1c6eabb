import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import type { Category, Post } from '../../domain/forum.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { externalIdOf } from './personal-messages.ts';
import { isForumRefusal } from './refusal.ts';
import { postResponse, topicResponse } from './responses.ts';
import { createPost } from './writes.ts';

/** Finds and creates an account's link-in-bio topic. The forum allows one topic for each external id. */

const RECOVER = 'Recover the topic, or remove linkInBio from the settings.';

const externalId = (account: Account) => externalIdOf(hashOf('linkInBio', account.id));

/** The topic's first post, with its Markdown. Undefined if the topic has not been created. */
export async function findLinkPage(forum: Forum, account: Account): Promise<Post | undefined> {
  const topic = await forum.get(`/t/external_id/${externalId(account)}.json`, topicResponse, 'bridge');
  if (topic instanceof NotAccessible) return undefined;
  const first = topic.posts.find(({ number }) => number === 1);
  const post = first && (await forum.post(first.id, 'bridge'));
  if (!post || post instanceof NotAccessible || post.isWithdrawn || topic.ineligibleReason === 'deleted')
    throw new BridgeError('permanent', `The topic ${forum.url}/t/${topic.id} is deleted or hidden. ${RECOVER}`);
  return post;
}

const linkCount = z.object({ url: z.string(), clicks: z.number(), reflection: z.boolean().nullish() });

const totalsResponse = z
  .object({
    id: z.int(),
    views: z.number(),
    post_stream: z.object({
      posts: z.array(z.object({ post_number: z.int(), link_counts: z.array(linkCount).nullish() })),
    }),
  })
  .transform(({ id, views, post_stream: { posts } }) => {
    const links = posts.find(({ post_number }) => post_number === 1)?.link_counts ?? [];
    // A reflection is another topic's link to this page.
    const own = links.filter(({ url, reflection }) => !reflection && /\/p\/\d+$/.test(url));
    return { topicId: id, views, clicks: Object.fromEntries(own.map(({ url, clicks }) => [url, clicks])) };
  });

/** The page's views, and the clicks on each link that it has now. A request for JSON does not count as a view. */
export async function readLinkPageTotals(forum: Forum, account: Account) {
  const totals = await forum.get(`/t/external_id/${externalId(account)}.json`, totalsResponse, 'bridge');
  return totals instanceof NotAccessible ? undefined : totals;
}

/** Throws a `permanent` error unless visitors can read the category. */
export async function findLinkPageCategory(forum: Forum, name: string): Promise<Category> {
  const categories = await forum.categories();
  const category = categories.find(name);
  if (!category) {
    const problem = categories.candidatesFor(name).length > 0 ? 'is ambiguous' : 'does not exist';
    throw new BridgeError('permanent', `The category "${name}" ${problem}. Write its id in linkInBio.category.`);
  }
  if (categories.isRestricted(category.id))
    throw new BridgeError('permanent', `Visitors cannot read "${category.name}". Choose a public linkInBio.category.`);
  return category;
}

export async function createLinkPage(forum: Forum, account: Account, categoryId: number, raw: string): Promise<Post> {
  const words = (await forum.wording()).say('linkPageTitle');
  // The titles of public topics must be unique.
  const title = forum.deps.settings.accounts.length > 1 ? `${words} (${account.name})` : words;
  const fields = { title, raw, category: categoryId, unlist_topic: 'true', external_id: externalId(account) };
  const response = await createPost(forum, fields).catch((error: unknown) => {
    if (!isForumRefusal(error)) throw error;
    throw new BridgeError(
      'permanent',
      `${error.message} If the topic was deleted, it is not created again. ${RECOVER}`,
    );
  });
  const post = postResponse.safeParse(response).data;
  if (!post) throw new BridgeError('permanent', 'The forum holds the topic for approval. Make its user a moderator.');
  return post;
}
