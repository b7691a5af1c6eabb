import type { Post } from '../../domain/forum.ts';
import { jobId } from '../../domain/job/job.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import type { PersonalMessage } from '../../services/discourse/personal-messages.ts';
import { fetchMessagePosts, findMessage } from '../../services/discourse/personal-messages.ts';
import { isRequestRefusal, requestPost } from '../operate/request-post.ts';
import { actorOf } from './authorize.ts';
import { readMarker } from './marker.ts';
import { changeInbox, withReplies } from './pending-replies.ts';
import { noticeForgottenThread, threadMessageId, threadStoreOf } from './thread-lease.ts';

export interface RefusedRecovery {
  postId: number;
  refusal: Error;
}

/** The bridge's first post in a thread links to the post that the thread is about. */
function readPostId({ settings }: Deps, { raw = '' }: Post): number {
  return Number.parseInt(raw.split(`](${settings.forum.url}/p/`)[1] ?? '', 10);
}

/** Another bridge can use the same forum user, so the message must have one of this bridge's ids. */
async function findOwner(deps: Deps, forum: Forum, message: PersonalMessage, postId: number) {
  for (const account of deps.settings.accounts) {
    const id = (await deps.ledger.newestJob(account.id, postId))?.id ?? jobId(account.id, postId);
    for (const authorId of message.hasGroups ? [undefined] : message.userIds) {
      const thread = await threadStoreOf(deps, authorId).get(id);
      const found = await findMessage(forum, threadMessageId(deps, id, authorId, thread?.replaced ?? 0));
      if (found?.id === message.id) return { account, id, authorId, isKnown: thread !== undefined };
    }
  }
  return undefined;
}

/**
 * For a post in a thread of the bridge that the inbox could not assign to a job. Either a worker has just opened the
 * thread, or the ledger has forgotten it. A moderator's reply brings a forgotten post back, for review.
 * Returns false if the reply still needs a listener, and the refusal if the post cannot be brought back.
 */
export async function recoverThread(
  deps: Deps,
  message: PersonalMessage,
  { first, post, isFromModerator }: { first: Post; post: Post; isFromModerator: boolean },
): Promise<boolean | RefusedRecovery> {
  const postId = readPostId(deps, first);
  const owner = postId > 0 ? await findOwner(deps, new Forum(deps), message, postId) : undefined;
  if (!owner) return true;
  const { account, id, authorId, isKnown } = owner;
  if (!isKnown) await noticeForgottenThread(deps, account.id, message);

  if (!(await deps.ledger.jobs.get(id))) {
    if (authorId !== undefined || !isFromModerator) return authorId === undefined;
    const options = { isSuggestion: true, reviewReason: { code: 'ledgerRestored' } } as const;
    const actor = { ...actorOf(post), commandId: undefined };
    try {
      await requestPost(deps, account, postId, actor, options);
      return true;
    } catch (error) {
      if (!isRequestRefusal(error)) throw error;
      // A restored inbox reads replies again that have had their response.
      const posts = await fetchMessagePosts(new Forum(deps), message);
      const hasResponse = posts.some(
        ({ userId, raw }) => userId === first.userId && readMarker(raw)?.answers === post.id,
      );
      return hasResponse || { postId, refusal: error };
    }
  }
  // The reply stays pending until the thread has been read, because the queue or the forum may fail.
  const reply = { postId: post.id, accountId: account.id, jobId: id, authorId, since: deps.clock.now() };
  await changeInbox(deps, (inbox) => withReplies(inbox, [reply]));
  const withAuthor = authorId !== undefined;
  await deps.queue.send({ kind: 'thread', accountId: account.id, id, withAuthor }, account.id, `recover.${post.id}`);
  return true;
}
