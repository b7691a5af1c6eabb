import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { isSamePost } from '../../domain/job/source.ts';
import { alertGroups } from '../../domain/settings/alert-groups.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { OWN_REPLY } from '../../services/discourse/responses.ts';
import { createPost, messageGroup } from '../../services/discourse/writes.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/**
 * A reply is sent within this time after the attempt is saved, or not at all. So the next attempt will see the reply.
 */
const REPLY_WITHIN = 30 * SECOND;
const RETRY_AFTER = 3 * MINUTE;
const POSTS_PER_REQUEST = 20;

const WHISPER = 4;

const replySchema = z.object({ id: z.int(), post_type: z.int(), cooked: z.string().nullish() });
const postsResponse = z.object({ post_stream: z.object({ posts: z.array(replySchema) }) });
const enqueuedResponse = z.object({ action: z.literal('enqueued') });
type Reply = z.infer<typeof replySchema>;

async function findReplies(forum: Forum, topicId: number, postIds: number[], permalink: string): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (let from = 0; from < postIds.length; from += POSTS_PER_REQUEST) {
    const query = postIds.slice(from, from + POSTS_PER_REQUEST).map((id) => `post_ids[]=${id}`);
    const { post_stream } = await forum.require(`/t/${topicId}/posts.json?${query.join('&')}`, postsResponse);
    replies.push(...post_stream.posts.filter(({ cooked }) => cooked?.includes(permalink)));
    if (replies.some(isOwn)) break;
  }
  return replies;
}

/** A member may have posted the link too. */
const isOwn = ({ cooked }: Reply): boolean => cooked?.startsWith(`<p>${OWN_REPLY}`) === true;

/** Tells people if the forum made a public reply in place of a whisper. */
async function checkWhisper(context: PublishedJobContext, forum: Forum, reply: Reply | undefined): Promise<void> {
  const { deps, job } = context;
  if (job.ruleSnapshot?.writeBack !== 'whisper' || !reply || reply.post_type === WHISPER) return;
  const reason =
    `The link was sent as a whisper, but the forum made it a public reply: ${forum.url}/p/${reply.id}. ` +
    'Delete that reply if members should not see it. Check "whispers allowed groups" on the forum, or turn writeBack off.';
  context.addNote(reason);
  deps.telemetry.log('error', 'task', { task: 'writeBack', error: reason });
  const group = alertGroups(deps.settings).join(',');
  if (!group) return;
  const title = `The Instagram link of post P${job.postId} is a public reply`;
  try {
    await messageGroup(forum, { id: hashOf(job.id, 'public reply'), group, title, raw: reason });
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
  if (!permalink || (replyTry && context.now < replyTry.at + RETRY_AFTER)) return false;

  const forum = new Forum(deps);
  const post = await forum.post(job.postId, 'bridge');
  const topic = post instanceof NotAccessible ? post : await forum.topic(post.topicId, 'bridge');
  if (post instanceof NotAccessible || topic instanceof NotAccessible || post.ineligibleReason) return true;
  if (!isSamePost(job, post, topic.title)) return true;
  const newPostIds = topic.postIds.filter((id) => replyTry && id > replyTry.after);
  const earlier = await findReplies(forum, topic.id, newPostIds, permalink);
  if (earlier.length > 0) {
    await checkWhisper(context, forum, earlier.find(isOwn));
    return true;
  }

  const at = context.now;
  context.change({ replyTry: { at, after: replyTry?.after ?? topic.postIds.reduce((a, b) => Math.max(a, b), 0) } });
  await context.save();
  try {
    const fields = {
      topic_id: topic.id,
      reply_to_post_number: post.number,
      raw: `${OWN_REPLY} ${permalink}`,
      auto_track: false,
    };
    const response = await createPost(
      forum,
      mode === 'whisper' ? { ...fields, whisper: 'true' } : fields,
      at + REPLY_WITHIN,
    );
    if (enqueuedResponse.safeParse(response).success)
      context.addNote('The reply with the link waits in the forum’s review queue.');
    await checkWhisper(context, forum, replySchema.safeParse(response).data);
  } catch (error) {
    if (!(error instanceof BridgeError) || error.kind !== 'permanent') throw error;
    context.addNote(`The link was not put in the topic. ${error.message}`);
  }
  return true;
}
