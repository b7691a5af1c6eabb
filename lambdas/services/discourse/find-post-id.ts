import { publicForumUrl } from '../../domain/settings/public-url.ts';
import { SettingsError } from '../../domain/settings/settings-error.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { postResponse } from './responses.ts';

/** Resolves what a person typed to a post id: an id, a code such as P123, or the address of a post or topic. */
export async function findPostId(forum: Forum, typed: string): Promise<number> {
  const reference = typed.trim();
  const id = /^p?(\d{1,15})$/i.exec(reference)?.[1];
  if (id) return Number(id);

  const url = URL.parse(reference);
  // A link in a caption has the forum's public address.
  const publicUrl = new URL(publicForumUrl(forum.deps.settings));
  const own = url?.host === publicUrl.host ? publicUrl : new URL(forum.url);
  if (url && /^https?:$/.test(url.protocol) && url.host !== own.host) {
    throw new SettingsError(`${reference} is not on the forum in the settings, ${forum.url}.`);
  }
  const path = url?.pathname.slice(own.pathname.replace(/\/$/, '').length) ?? '';
  const short = /^\/(?:p|posts)\/(\d+)/.exec(path)?.[1];
  if (short) return Number(short);
  const [, topicId, number = '1'] = /^\/t\/(?:(?!\d+\/)[^/]+\/)?(\d+)(?:\/(\d+))?/.exec(path) ?? [];
  if (!topicId)
    throw new SettingsError(`"${typed}" is not a post’s id, its code (P123), or a post’s or topic’s address.`);

  const topic = await forum.topic(Number(topicId), 'bridge');
  if (topic instanceof NotAccessible)
    throw new Error(`There is no topic at ${reference}, or the bridge may not read it.`);
  const post =
    topic.posts.find((each) => each.number === Number(number)) ??
    (await forum.get(`/posts/by_number/${topicId}/${number}.json`, postResponse, 'bridge'));
  if (post instanceof NotAccessible)
    throw new Error(`There is no post at ${reference}, or the bridge may not read it.`);
  return post.id;
}

/** Resolves what a person typed to a topic id: the topic's id or address, or the code or address of one of its posts. */
export async function findTopicId(forum: Forum, typed: string): Promise<number> {
  if (/^\d{1,15}$/.test(typed.trim())) return Number(typed);
  const post = await forum.post(await findPostId(forum, typed), 'bridge');
  if (post instanceof NotAccessible)
    throw new Error(`There is no post ${typed.trim()}, or the bridge may not read it.`);
  return post.topicId;
}
