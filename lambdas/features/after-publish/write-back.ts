import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import { hashOf } from '../../domain/hash.ts';
import { REPLY_SHOWS_WITHIN } from '../../domain/job/publish-transitions.ts';
import { isSamePost } from '../../domain/job/source.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { describeReason, withDetails } from '../../domain/language/reason.ts';
import { alertGroups } from '../../domain/settings/alert-groups.ts';
import { SECOND } from '../../domain/time.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { isOwnPublicPost, markAsOwn } from '../../services/discourse/own-posts.ts';
import { postResponse } from '../../services/discourse/responses.ts';
import { fetchPosts } from '../../services/discourse/topic-posts.ts';
import { createPost, messageGroup } from '../../services/discourse/writes.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/**
 * A reply is sent within this time after the attempt is saved, or not at all. So the next attempt will see the reply.
 */
const REPLY_WITHIN = 30 * SECOND;
const enqueuedResponse = z.object({ action: z.literal('enqueued') });
/** Tells people if the forum made a public reply in place of a whisper. */
async function checkWhisper(context: PublishedJobContext, forum: Forum, reply: Post | undefined): Promise<void> {
  const { deps, job } = context;
  if (job.ruleSnapshot?.writeBack !== 'whisper' || !reply || reply.ineligibleReason === 'whisper') return;
  const note: Reason = { code: 'whisperIsPublic', url: `${forum.url}/p/${reply.id}` };
  const reason = describeReason(note);
  context.addNote(note);
  deps.telemetry.log('error', 'task', { task: 'writeBack', error: reason });
  const group = alertGroups(deps.settings).join(',');
  if (!group) return;
  const { say } = await forum.wording();
  const title = say({ code: 'alertPublicReplyTitle', id: `P${job.postId}` });
  const raw = say(note);
  try {
    await messageGroup(forum, { id: hashOf(job.id, 'public reply'), group, title, raw });
  } catch (error) {
    if (!(error instanceof BridgeError) || error.kind !== 'permanent') throw error;
    deps.telemetry.log('error', 'alert', { reason: error.message });
  }
}

/**
 * Posts the Instagram link in the topic. A reply has no idempotency key, so a retry first looks for the reply in the
 * topic.
 */
export async function writeBack(context: PublishedJobContext): Promise<boolean> {
  const { deps, account, job } = context;
  const { publication, replyTry, removal } = job.status;
  const { permalink } = publication;
  const mode = job.ruleSnapshot?.writeBack;
  if (removal || !account.rules.some((rule) => rule.writeBack !== 'off')) return true;
  if (!permalink || (replyTry && context.now < replyTry.at + REPLY_SHOWS_WITHIN)) return false;

  const forum = new Forum(deps);
  const post = await forum.post(job.postId, 'bridge');
  const topic = post instanceof NotAccessible ? post : await forum.topic(post.topicId, 'bridge');
  if (post instanceof NotAccessible || topic instanceof NotAccessible || post.ineligibleReason) return true;
  if (!isSamePost(job, post, topic.title)) return true;
  const newPostIds = topic.postIds.filter((id) => replyTry && id > replyTry.after);
  const earlier = (await fetchPosts(forum, topic.id, newPostIds)).filter(({ cooked }) => cooked.includes(permalink));
  if (earlier.length > 0) {
    // A member may have posted the link too.
    await checkWhisper(context, forum, earlier.find(isOwnPublicPost));
    return true;
  }

  const { say } = await forum.wording();
  const at = context.now;
  await context.saveIntent({
    replyTry: { at, after: replyTry?.after ?? topic.postIds.reduce((a, b) => Math.max(a, b), 0) },
  });
  try {
    const fields = {
      topic_id: topic.id,
      reply_to_post_number: post.number,
      raw: markAsOwn(`${say('nowOnInstagram')} ${permalink}`),
      auto_track: false,
    };
    const response = await createPost(
      forum,
      mode === 'whisper' ? { ...fields, whisper: 'true' } : fields,
      at + REPLY_WITHIN,
    );
    if (enqueuedResponse.safeParse(response).success) context.addNote({ code: 'linkInReviewQueue' });
    await checkWhisper(context, forum, postResponse.safeParse(response).data);
  } catch (error) {
    if (!(error instanceof BridgeError) || error.kind !== 'permanent') throw error;
    context.addNote(withDetails({ code: 'linkNotWritten' }, error.message));
  }
  return true;
}
