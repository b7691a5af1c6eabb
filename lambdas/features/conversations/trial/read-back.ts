import { isDeepStrictEqual } from 'node:util';
import { findUploads } from '../../../domain/compose/text/find-uploads.ts';
import { parseCooked } from '../../../domain/compose/text/parse-cooked-html.ts';
import { toServiceError } from '../../../domain/errors.ts';
import type { Post } from '../../../domain/forum.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { fetchNotifications, fetchPrivatePosts } from '../../../services/discourse/inbox.ts';
import { fetchMessage, type PersonalMessage } from '../../../services/discourse/personal-messages.ts';
import { download } from '../../../services/discourse/uploads.ts';
import { type CheckResult, failed, ok, warning } from '../../operate/doctor/finding.ts';
import { isEdited } from '../authorize.ts';
import { positionAt, readNewEntries } from '../inbox-position.ts';
import { hasMarker, readMarker } from '../marker.ts';
import type { SentMessage } from './send-trial-message.ts';

/** Compares what the forum returns with what was sent. A mismatch names the route, the field and the effect. */

export function checkExternalId(found: PersonalMessage | undefined, sent: SentMessage): CheckResult {
  const route = 'GET /t/external_id/ID.json';
  const effect = 'The bridge would not find its own messages again, and would read no reply.';
  if (!found) return failed(`${route} finds nothing, although the message was sent with that external_id. ${effect}`);
  if (found.id !== sent.topicId)
    return failed(`${route} leads to the topic ${found.id}, and the message is the topic ${sent.topicId}. ${effect}`);
  return ok('The message is found by its external id, through the forum’s redirect.');
}

/** Returns the message, or throws what is wrong with it. */
export async function readTopic(forum: Forum, { topicId, postId }: SentMessage): Promise<PersonalMessage> {
  const route = 'GET /t/ID.json';
  const message = await fetchMessage(forum, topicId);
  if (!message)
    throw new Error(`${route} does not show the topic as a personal message. The bridge would read no reply.`);
  if (!message.postIds.includes(postId))
    throw new Error(`${route} lacks the post in post_stream.stream. The bridge would read no reply.`);
  return message;
}

export const checkRecipients = ({ hasGroups }: PersonalMessage): CheckResult =>
  hasGroups
    ? ok('The message is private, and the group is in it.')
    : failed(
        'GET /t/ID.json names no group in details.allowed_groups. The bridge could take the moderators’ message for an author’s.',
      );

export function checkMarker(post: Post, sent: SentMessage, botId: number): CheckResult {
  const route = 'GET /t/ID/posts.json?include_raw=true';
  const effect = 'The bridge would not know what it has shown and answered.';
  if (post.raw === undefined) return failed(`${route} gives the post without raw. ${effect}`);
  if (!isDeepStrictEqual(readMarker(post.raw), sent.marker))
    return failed(`${route} gives a raw that no longer begins with the bridge’s HTML comment. ${effect}`);
  if (post.userId !== botId)
    return failed(`${route} gives the user_id ${post.userId}, and the key’s user has the id ${botId}. ${effect}`);
  if (isEdited(post)) {
    return failed(
      `${route} shows the new post as edited, in version ${post.version}. A vote in an edited post does not count. Check for a plugin or an automation that edits posts.`,
    );
  }
  return post.cooked.includes('ig-bridge {')
    ? warning(`${route} has the bridge’s HTML comment in cooked, so moderators may see it as text.`)
    : ok('The post comes back unedited, with its hidden marker.');
}

export async function checkPicture(forum: Forum, { cooked }: Post): Promise<CheckResult> {
  const [photo] = findUploads(parseCooked(cooked).nodes, forum.deps.settings.forum).photos;
  if (!photo) {
    return failed(
      'The post’s cooked has no picture for the short_url that POST /uploads.json gave. Moderators would approve pictures that they cannot see.',
    );
  }
  try {
    for await (const _ of download(forum, photo.source, true, Number.POSITIVE_INFINITY)) break;
    return ok('The post shows the picture, and the file can be fetched.');
  } catch (error) {
    const cause = toServiceError(error).message;
    return warning(`The post has the picture, but the bridge cannot fetch it. Look at the message yourself. ${cause}`);
  }
}

export async function checkInbox(forum: Forum, { id, createdAt }: Post): Promise<CheckResult> {
  const route = 'GET /private-posts.json';
  const fetchPage = (before: number | undefined) => fetchPrivatePosts(forum, before);
  const { added } = await readNewEntries(positionAt(createdAt - 1), fetchPage, forum.deps.clock.now());
  const entry = added.find((each) => each.id === id);
  if (!entry) return failed(`${route} does not list the message’s post. The bridge would notice no reply.`);
  if (!entry.isOwn)
    return failed(`${route} lists the post without yours: true. The bridge would take its own posts for replies.`);
  return hasMarker(entry.raw)
    ? ok('The list of messages, in which the bridge finds replies, has the post.')
    : failed(`${route} lists the post without its marker in raw. The bridge would miss mentions in its threads.`);
}

export async function checkNotifications(forum: Forum): Promise<CheckResult> {
  await fetchNotifications(forum);
  return ok('The list of notifications, in which the bridge finds mentions, can be read.');
}
