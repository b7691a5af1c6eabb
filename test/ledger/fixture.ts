import { DynamoDBDocumentClient, PutCommand } from '@aws-sdk/lib-dynamodb';
import * as z from 'zod';
import { SCAN_ITEM } from '../../lambdas/features/after-publish/scan-comments.ts';
import { LINK_ITEM } from '../../lambdas/features/after-publish/send-links.ts';
import { RESPONSE_THREAD_ITEM } from '../../lambdas/features/conversations/mentions/response-thread.ts';
import {
  AUTHOR_THREAD_ITEM,
  THREAD_ITEM,
  THREAD_TOPIC_ITEM,
} from '../../lambdas/features/conversations/thread-item.ts';
import { CURSOR_ITEM } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { IMPORTS_ITEM } from '../../lambdas/features/discover/imports-item.ts';
import { LIKES_STATE_ITEM } from '../../lambdas/features/discover/likes/likes-state.ts';
import { SWEEP_STATE_ITEM } from '../../lambdas/features/discover/sweep-state.ts';
import { UNTAGGED_POST_ITEM } from '../../lambdas/features/discover/untagged-post.ts';
import { TAGGED_TOPICS_ITEM } from '../../lambdas/features/discover/watch-tags.ts';
import { CONTEST_ITEM } from '../../lambdas/features/operate/contest-item.ts';
import { TEST_UPLOAD_ITEM } from '../../lambdas/features/operate/doctor/test-upload-item.ts';
import { KNOWN_ACCOUNTS_ITEM } from '../../lambdas/features/operate/known-accounts.ts';
import { LIVE_POSTS_ITEM } from '../../lambdas/features/publish/live-posts-item.ts';
import { COUNTS_ITEM } from '../../lambdas/features/report/counts-item.ts';
import { INBOX_ITEM } from '../../lambdas/services/ledger/inbox.ts';
import type { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { LINK_PAGE_ITEM } from '../../lambdas/services/ledger/link-page.ts';
import type { Table } from '../../lambdas/services/ledger/table.ts';
import type { Message, Queue } from '../../lambdas/services/queue.ts';
import { lightboxImage, type Post, type SandboxForum } from '../../sandbox/forum/forum.ts';
import { type AwsAccess, clientsFor } from '../aws/access.ts';

/** One folder for each release, named after its version. */
export const LEDGERS = 'test/fixtures/ledgers';

/** Stand-ins for the sandboxes' addresses, whose ports change. */
export const KEPT_URLS = { forum: 'https://forum.invalid', instagram: 'https://instagram.invalid' };

const item = z.looseObject({ pk: z.string(), body: z.looseObject({}) });
export type RawItem = z.infer<typeof item>;

const topic = z.object({
  at: z.number(),
  title: z.string(),
  category: z.string(),
  tags: z.array(z.string()),
  isDeleted: z.boolean(),
});
export type KeptTopic = z.infer<typeof topic>;

/** What a release stored, with enough of the forum and Instagram to carry on from there. */
export const fixtureSchema = z.object({
  at: z.number(),
  settings: z.looseObject({}),
  /** In base64. Kept, since content keys depend on its bytes. */
  photo: z.string(),
  topics: z.array(topic),
  feed: z.array(z.object({ account: z.string(), id: z.string(), caption: z.string(), timestamp: z.number() })),
  messages: z.array(z.unknown()),
  items: z.array(item),
});
export type Fixture = z.infer<typeof fixtureSchema>;

/** A second ledger, with the kinds of item that conversations, time slots and the link page need. Release 0.1 has none. */
export const COMMUNITY_FILE = 'community.json';
/** A third, with what happens after a post is live. Releases before 0.3 have none. */
export const MARKETPLACE_FILE = 'marketplace.json';
export const communitySchema = fixtureSchema.pick({ at: true, settings: true, messages: true, items: true });

export function writeTopic(forum: SandboxForum, photo: string, { title, category, tags }: KeptTopic): Post {
  const bytes = Buffer.concat([Buffer.from(photo, 'base64'), Buffer.from(title)]);
  const cooked = lightboxImage(forum.addUpload({ bytes, extension: 'jpg', width: 400, height: 400 }));
  return forum.createTopic({ title, category, tags, cooked });
}

/** Returns a list that gains one message of each shape that is sent from now on. */
export function recordMessages(queue: Queue): Message[] {
  const messages: Message[] = [];
  const shapeOf = (message: Message) => Object.keys(message).join() + message.kind;
  const send = queue.send.bind(queue);
  queue.send = (message, ...rest) => {
    if (!messages.some((each) => shapeOf(each) === shapeOf(message))) messages.push(message);
    return send(message, ...rest);
  };
  return messages;
}

export const replaceEach = (text: string, pairs: [from: string, to: string][]): string =>
  pairs.reduce((result, [from, to]) => result.replaceAll(from, to), text);

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const each of items) all.push(each);
  return all;
}

export const readItems = async (table: Table): Promise<RawItem[]> =>
  (await collect(table.scan(''))).map((each) => item.parse(each)).sort((a, b) => (a.pk < b.pk ? -1 : 1));

/** As they are, past the ledger and its conditions. */
export async function writeItems(access: AwsAccess, TableName: string, items: RawItem[]): Promise<void> {
  const client = DynamoDBDocumentClient.from(clientsFor(access).dynamodb);
  for (const Item of items) await client.send(new PutCommand({ TableName, Item }));
  client.destroy();
}

/** The kinds of item that features declare. The ledger's own kinds need no list. */
const FEATURE_ITEMS = [
  KNOWN_ACCOUNTS_ITEM,
  INBOX_ITEM,
  THREAD_ITEM,
  AUTHOR_THREAD_ITEM,
  THREAD_TOPIC_ITEM,
  CONTEST_ITEM,
  LINK_PAGE_ITEM,
  CURSOR_ITEM,
  SWEEP_STATE_ITEM,
  LIKES_STATE_ITEM,
  IMPORTS_ITEM,
  TEST_UPLOAD_ITEM,
  LIVE_POSTS_ITEM,
  UNTAGGED_POST_ITEM,
  TAGGED_TOPICS_ITEM,
  RESPONSE_THREAD_ITEM,
  SCAN_ITEM,
  LINK_ITEM,
  COUNTS_ITEM,
];

/** The store of every kind of item, by a name. */
export const storesOf = (ledger: Ledger) => ({
  ...Object.fromEntries(Object.entries(ledger).filter(([, items]) => typeof items.all === 'function')),
  ...Object.fromEntries(FEATURE_ITEMS.map((kind) => [`${kind.prefix} items`, ledger.store(kind)])),
});

export async function openAll(ledger: Ledger): Promise<Record<string, unknown[]>> {
  const kinds = Object.entries(storesOf(ledger));
  return Object.fromEntries(await Promise.all(kinds.map(async ([kind, items]) => [kind, await collect(items.all())])));
}
