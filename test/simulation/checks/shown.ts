import { MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import type { Post } from '../../../sandbox/forum/forum.ts';
import { botPostsIn, type Preview, previewIn, singleSpaced } from '../bot-posts.ts';
import { type ForumCommand, mayAct } from '../forum-commands.ts';
import type { World } from '../world.ts';
import type { Check, Publication } from './publications.ts';
import { standingYesVotes } from './taps.ts';

/**
 * The preview that the writer had looked at, and those that arrived during the typing and count as seen.
 * docs/guarantees.md lists these cases under "As chosen".
 */
function previewsCoveredBy(world: World, { seen, typingTime, post }: ForumCommand) {
  const countsAsSeen = ({ createdAt, replyTo }: Post) => {
    const age = post.createdAt - createdAt;
    const own = world.recording.forumCommands.find(
      (each) => each.post.topic === post.topic && each.post.number === replyTo && each.post.user === post.user,
    );
    return age <= typingTime && (age >= 3 * MINUTE || (own && (own.kind === 'edit' || age >= 15 * SECOND)));
  };
  const later = botPostsIn(post.topic).filter((each) => each.id < post.id && countsAsSeen(each));
  return [seen, ...later.map((each) => previewIn(world, each))];
}

export const showsPost = (preview: Preview | undefined, { parameters, slides }: Publication['post']): boolean =>
  preview?.caption === singleSpaced(parameters.caption) &&
  preview.slides.join() === slides.map(({ bytes }) => bytes).join();

/** The moderators who approved this very caption and these slides, in this order. */
export function approversInForum(world: World, publication: Publication): string[] {
  const { post, postId, sentAt } = publication;
  const hasStory = world.accounts.some(({ id, rules }) => id === post.accountId && rules.some(({ story }) => story));
  const { collaborators } = post.parameters;
  const isPublished = (preview: Preview | undefined) =>
    showsPost(preview, post) &&
    preview?.hasStory === hasStory &&
    (!collaborators || collaborators === JSON.stringify([preview.collaborator]));
  return world.recording.forumCommands
    .filter((command) => command.kind === 'approve' && mayAct(command) && command.post.createdAt <= sentAt)
    .filter((command) => command.postId === postId && command.thread?.accountId === post.accountId)
    .filter((command) => previewsCoveredBy(world, command).some(isPublished))
    .map((command) => command.post.user.username)
    .concat(
      standingYesVotes(world, publication)
        .filter(({ accountId, preview }) => accountId === post.accountId && isPublished(preview))
        .map(({ username }) => username),
    );
}

/** A post that goes out on a moderator's approval is what that moderator had looked at. */
export const shown: Check = function* (world, _account, publications) {
  for (const publication of publications) {
    const { postId, sentAt, job: id } = publication;
    const review = world.recording.jobWrites.findLast(({ job, at }) => job.id === id && at <= sentAt)?.job.review;
    if (review?.state !== 'approved' || review.by?.via !== 'forum') continue;
    if (!approversInForum(world, publication).includes(review.by.name ?? ''))
      yield `Post ${postId} went out in a form that ${review.by.name} had not been shown.`;
  }
};
