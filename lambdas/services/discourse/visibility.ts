import { BridgeError } from '../../domain/errors.ts';
import type { Post, Topic } from '../../domain/forum.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import { allowsPrivate, anyRuleAllowsPrivate, usesTags } from '../../domain/rules/match.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { NotAccessible, type Reader } from './client.ts';
import type { Forum } from './forum.ts';

/** A post that may be published, as the forum returned it. */
export interface VisiblePost {
  post: Post;
  topic: Topic;
  /** The post was read with the key, from a restricted category that an `allowPrivate` rule names. */
  isPrivate: boolean;
  /** Includes tags that only the key can see. Use these to match rules, and never publish them. */
  allTags: string[];
  allTagIds: number[];
}

export interface NotVisible {
  reason: Reason;
  /** The forum returned the post or its topic, marked as deleted, hidden or similar. */
  isIneligible?: boolean;
  /** The forum refused an anonymous visitor because it requires login. */
  loginRequired?: boolean;
  /** The forum also refused the request that was made with the key. */
  wasKeyRefused?: boolean;
}

type ReadResult = Pick<VisiblePost, 'post' | 'topic'> | NotVisible | NotAccessible;

async function read(forum: Forum, postId: number, reader: Reader): Promise<ReadResult> {
  const post = await forum.post(postId, reader);
  if (post instanceof NotAccessible) return post;
  if (post.ineligibleReason)
    return { reason: { code: 'postIs', what: { code: post.ineligibleReason } }, isIneligible: true };
  const topic = await forum.topic(post.topicId, reader);
  if (topic instanceof NotAccessible) return topic;
  // Between the two requests, a restored forum can give the id to another post.
  if (topic.posts.some(({ id, createdAt }) => id === post.id && createdAt !== post.createdAt))
    throw new BridgeError('transient', `Post ${postId} changed while it was read.`);
  return topic.ineligibleReason
    ? { reason: { code: 'topicIs', what: { code: topic.ineligibleReason } }, isIneligible: true }
    : { post, topic };
}

/**
 * The privacy check. A post is public only if an anonymous visitor can read the post and its topic.
 * Throws if the forum gives no clear response.
 */
export async function readVisiblePost(
  forum: Forum,
  account: Account,
  postId: number,
): Promise<VisiblePost | NotVisible> {
  const anonymousRead = await read(forum, postId, 'anonymous');
  if ('reason' in anonymousRead) return anonymousRead;
  const hasKey = await forum.hasKey();

  if (!(anonymousRead instanceof NotAccessible)) {
    const topicReadWithKey =
      hasKey && usesTags(account) ? await forum.topic(anonymousRead.topic.id, 'bridge') : anonymousRead.topic;
    const { tags, tagIds } = topicReadWithKey instanceof NotAccessible ? anonymousRead.topic : topicReadWithKey;
    return { ...anonymousRead, isPrivate: false, allTags: tags, allTagIds: tagIds };
  }

  const needsKey = anyRuleAllowsPrivate([account]);
  const keyedRead = hasKey && needsKey ? await read(forum, postId, 'bridge') : undefined;
  if (keyedRead && !(keyedRead instanceof NotAccessible)) {
    if ('reason' in keyedRead) return keyedRead;
    const { categoryId, tags, tagIds } = keyedRead.topic;
    const categories = await forum.categories(categoryId);
    if (account.rules.some((rule) => allowsPrivate(rule, categoryId, categories))) {
      return { ...keyedRead, isPrivate: true, allTags: tags, allTagIds: tagIds };
    }
  }
  const { loginRequired } = anonymousRead;
  return {
    loginRequired,
    wasKeyRefused: keyedRead instanceof NotAccessible,
    reason: withDetails(
      { code: loginRequired ? 'loginRequired' : 'notPublic' },
      needsKey && !hasKey && { code: 'privateNeedsKey' },
    ),
  };
}
