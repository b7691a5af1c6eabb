import type { InstagramPost } from '../../../sandbox/instagram/model.ts';
import { isOwnWords } from '../followers.ts';
import { hasUncountedStep } from '../ledger-restore.ts';
import { BOT, SOLD_COMMENT } from '../scenario.ts';
import type { World } from '../world.ts';
import type { Check } from './publications.ts';

export const firstCommentsOn = ({ comments, accountId }: InstagramPost) =>
  comments.filter(({ from, text }) => from.id === accountId && text !== SOLD_COMMENT && !isOwnWords(text));

export const writtenByBridge = ({ allPosts }: World) =>
  allPosts().filter(({ user }) => user.username === 'system' || user.username === BOT);

/**
 * A post has at most one first comment and one write-back, as its rule asks. No command, and no forum post of the bridge, is published.
 */
export const followUps: Check = function* (world, { rules: [rule] }, publications) {
  const written = writtenByBridge(world);
  for (const { post, postId, contentId, history, job } of publications) {
    const most = hasUncountedStep(world, job) ? 2 : 1;
    const comments = firstCommentsOn(post).length;
    if (comments > (rule?.firstComment ? most : 0)) yield `Content ${contentId} has ${comments} first comments.`;

    const replies = written.filter(
      ({ number, raw, topic }) => number > 1 && topic.user.username !== BOT && raw.includes(post.permalink),
    );
    // A reply that a restore has lost may be written again.
    const lost = replies.filter((reply) => world.lost.posts.includes(reply)).length;
    if (Math.max(lost, replies.length - lost) > (rule?.writeBack === 'off' ? 0 : most))
      yield `Content ${contentId} has ${replies.length} write-backs.`;
    for (const { topic, type } of replies) {
      if (topic !== history?.post.topic) yield `Content ${contentId} has its write-back in another topic.`;
      if ((type === 'whisper') !== (rule?.writeBack === 'whisper'))
        yield `Content ${contentId} has a ${type} write-back.`;
    }
    // After a restore, a command or a post of the bridge can have the id of a lost post.
    if (history) continue;
    if (world.recording.forumCommands.some((command) => command.post.id === postId))
      yield `The command ${postId} was published.`;
    if (written.some(({ id }) => id === postId)) yield `The bridge’s own post ${postId} was published.`;
  }
};
