import type { Post } from '../../../domain/forum.ts';
import type { ParsedMention } from '../../../domain/language/parse-mention.ts';
import type { Deps } from '../../../services/deps.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { fetchMessage } from '../../../services/discourse/personal-messages.ts';
import { postResponse } from '../../../services/discourse/responses.ts';
import { type RefusedRecovery, recoverThread } from '../forgotten-thread.ts';
import { hasMarker } from '../marker.ts';
import { THREAD_TOPIC_ITEM } from '../thread-item.ts';
import { isResponse } from './response-thread.ts';

/** Where a pending post was written. */
export interface Place {
  /** A `notice` is a message of the bridge about no job, such as the weekly message, a report or an alert. */
  kind: 'topic' | 'message' | 'notice' | 'forgottenThread';
  /** The post is in a personal message to the bot, so it needs no mention. */
  isToBot: boolean;
  /** Set in a job's thread. */
  jobId?: string | undefined;
  /** Why the job of a forgotten thread could not be made again. */
  refused?: RefusedRecovery | undefined;
}

interface Reading {
  post: Post;
  parsed: ParsedMention;
  botId: number;
  isFromModerator: boolean;
}

/** Also recovers a thread that the ledger has forgotten. */
export async function findPlace(deps: Deps, { post, parsed, botId, isFromModerator }: Reading): Promise<Place> {
  const forum = new Forum(deps);
  // After a restore of the forum, a thread's topic id may belong to an ordinary topic.
  const message = await fetchMessage(forum, post.topicId);
  if (!message) return { kind: 'topic', isToBot: false };
  const stored = await deps.ledger.store(THREAD_TOPIC_ITEM).get(String(post.topicId));
  const jobId = stored?.isReplaced ? undefined : stored?.jobId;
  const place: Place = { kind: 'message', isToBot: !message.hasGroups && message.userIds.includes(botId), jobId };
  if (jobId !== undefined && !(isFromModerator && parsed.kind !== 'notMentioned')) return place;

  const first =
    post.number === 1 ? post : await forum.get(`/posts/by_number/${post.topicId}/1.json`, postResponse, 'bridge');
  if (first instanceof NotAccessible || first.userId !== botId) return place;
  // That id may also belong to the thread of responses, which is about no job.
  if (isResponse(first)) return { ...place, jobId: undefined };
  if (jobId !== undefined) return place;
  if (!hasMarker(first.raw ?? '')) return { ...place, kind: 'notice' };
  const recovery = await recoverThread(deps, message, { first, post, isFromModerator });
  if (!recovery) return { ...place, isToBot: true };
  return { kind: 'forgottenThread', isToBot: false, refused: recovery === true ? undefined : recovery };
}
