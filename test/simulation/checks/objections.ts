import type { Job } from '../../../lambdas/domain/job/job.ts';
import { SECOND } from '../../../lambdas/domain/time.ts';
import type { Post } from '../../../sandbox/forum/forum.ts';
import type { AuthorThread } from '../author-actions.ts';
import { titleNumberIn } from '../bot-posts.ts';
import { LEAVING_MEMBER } from '../scenario.ts';
import type { World } from '../world.ts';
import { actionsOnJobs } from './commands.ts';
import type { Check } from './publications.ts';

/** Words that may be a no, in any form. */
interface Objection {
  post: Post;
  /** Whether it is about this job. */
  concerns(job: Job): boolean;
  /** Set for an author who was asked, and who alone can take the words back. */
  thread?: AuthorThread;
}

export function listObjections({ recording, lost }: World): Objection[] {
  const all: Objection[] = [
    ...recording.forumCommands
      .filter(
        ({ kind, isByMember, thread }) =>
          isByMember && thread && ['talk', 'typo', 'reject', 'unpublish'].includes(kind),
      )
      // The bridge checks the group when it reads a reply.
      .filter(({ post }) => post.user.username !== LEAVING_MEMBER)
      .map(({ post, thread }) => ({
        post,
        concerns: ({ postId, accountId, title }: Job) =>
          postId === thread?.postId && accountId === thread.accountId && titleNumberIn(title) === thread.titleNumber,
      })),
    ...recording.answers
      .filter(({ kind, post, thread }) => kind !== 'yes' && post.user.username === thread.author)
      .map(({ post, thread }) => ({ post, thread, concerns: ({ postId }: Job) => postId === thread.postId })),
    ...recording.messagesToBot.map((post) => ({
      post,
      concerns: ({ source }: Job) => source?.authorId === post.user.id && source.createdAt <= post.createdAt,
    })),
  ];
  return all.filter(({ post }) => !lost.posts.includes(post));
}

/** The last check may be 30 s old at the intent, and the call may follow 60 s later. */
const LAST_CHECK_AGE = 90 * SECOND;

/** No post goes out after an objection, unless a person has decided since that it may. */
export const objections: Check = function* (world, _account, publications) {
  const { recording } = world;
  const decisions = actionsOnJobs(world).filter(
    ({ kind }) => kind === 'approve' || kind === 'publish' || kind === 'retry',
  );
  for (const { job: id, postId, sentAt, startedAt } of publications) {
    const job = recording.jobWrites.findLast((write) => write.job.id === id && write.at <= sentAt)?.job;
    for (const { post, concerns, thread } of listObjections(world)) {
      if (!job || !concerns(job) || post.createdAt >= Math.max(startedAt, sentAt - LAST_CHECK_AGE)) continue;
      const isDecidedSince = decisions.some(({ job: decided, by, writtenAt }) => {
        const commandId = Number.parseInt(by?.commandId ?? '', 10);
        return (
          decided.id === id && writtenAt <= sentAt && (commandId ? commandId > post.id : writtenAt > post.createdAt)
        );
      });
      const isAgreedSince = recording.answers.some(
        (answer) =>
          answer.kind === 'yes' &&
          answer.thread.postId === postId &&
          answer.post.user === post.user &&
          answer.post.id > post.id &&
          answer.post.createdAt <= sentAt,
      );
      // On another account, the author's words put the post in review.
      const isOwnThread = thread && world.accounts.length === 1;
      if (isOwnThread ? !isAgreedSince : !isDecidedSince && !(thread && isAgreedSince))
        yield `Post ${postId} went out after ${post.user.username} wrote ${JSON.stringify(post.raw)} in post ${post.id}.`;
    }
  }
};
