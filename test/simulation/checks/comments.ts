import { isIn } from '../../../lambdas/domain/job/job.ts';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import type { InstagramComment, InstagramPost } from '../../../sandbox/instagram/model.ts';
import { botPostsIn, jobThreads, responsesTo } from '../bot-posts.ts';
import { mayRead, snapshotsBetween } from '../ground-truth.ts';
import { isForgotten } from '../ledger-restore.ts';
import type { World } from '../world.ts';
import type { Check } from './publications.ts';

/** Whether the bridge could read and write the comments of this post until the end of the run. */
function isWithinReach({ recording, instagram }: World, media: InstagramPost): boolean {
  const isAllowed = instagram.account(media.accountId).permissions.some((name) => name.endsWith('comments'));
  const isLive = [...recording.jobs.values()].some(
    (job) => isIn(job, 'published') && job.status.publication.mediaId === media.id,
  );
  return isAllowed && isLive && !media.deleted;
}

/** A ledger from before the first scan takes `comments` as just turned on. docs/guarantees.md states this limit. */
function isBeforeSettingIsKnown(world: World, accountId: string, { timestamp }: InstagramComment): boolean {
  const firstScan = world.recording.accountWrites.find(({ state }) => state.id === accountId && state.commentScan);
  return firstScan !== undefined && isForgotten(world, firstScan.at) && isForgotten(world, timestamp);
}

/** A person's words appear at most once, in the right place. Words that the bot accepted appear, or the bot says otherwise. */
export const ownComments: Check = function* (world, account) {
  const all = world.instagram.feed(account.id).flatMap(({ comments }) => comments);
  for (const { text, media, replyTo, command } of world.followers.ownWords) {
    if (media.accountId !== account.id) continue;
    const written = all.filter((comment) => comment.text === text);
    if (written.length > 1) yield `“${text}” is on Instagram ${written.length} times.`;
    if (written.some(({ parentId }) => parentId !== replyTo?.id)) yield `“${text}” answers the wrong comment.`;
    if (written.length > 0 || !command) continue;
    const responses = responsesTo(world, command)
      .map(({ raw }) => raw)
      .join();
    if (world.language.says(responses, 'commentIsLive'))
      yield `The bot says that “${text}” is on Instagram, and it is not.`;
    const isGivenUp = jobThreads(world).some(({ topic }) => botPostsIn(topic).some(({ raw }) => raw.includes(text)));
    if (
      world.language.says(responses, 'commentFollows') &&
      !isGivenUp &&
      isWithinReach(world, media) &&
      !world.ledgerGap
    )
      yield `“${text}” was accepted, and never written.`;
  }
};

/** Each follower's comment reaches the moderators once, and a thread gets at most one such message an hour. */
export const passedOnComments: Check = function* (world, account) {
  const threads = jobThreads(world).filter(({ accountId }) => accountId === account.id);
  const messages = threads
    .flatMap(({ topic }) => botPostsIn(topic))
    .filter(({ raw }) => world.language.says(raw, 'commentsHeading'));
  // A message that a restore of the forum has lost may be written again.
  const kept = messages.filter((post) => !world.lost.posts.includes(post));
  for (const [index, { media, comment }] of world.followers.comments.entries()) {
    if (media.accountId !== account.id) continue;
    const shows = ({ raw }: { raw: string }) => raw.includes(`: Remark ${index} says`);
    if (kept.filter(shows).length > 1) yield `Remark ${index} was passed on more than once.`;
    if (!messages.some(shows) && isWithinReach(world, media) && !isBeforeSettingIsKnown(world, account.id, comment))
      yield `Remark ${index} (${comment.id}) was never passed on.`;
  }
  for (const [index, post] of kept.entries()) {
    const before = kept[index - 1];
    if (before?.topic === post.topic && post.createdAt - before.createdAt < HOUR - MINUTE)
      yield `Topic ${post.topic.id} got two messages with comments within an hour.`;
  }
  if (messages.some(({ raw }) => /^\*\*\d+\.\*\* \w+: Our words/m.test(raw)))
    yield 'The account’s own comment was passed on.';
};

/** A follower gets a post's link at most once, after asking, and only while the post is public. */
export const privateReplies: Check = function* (world, account, publications) {
  const sent = world.instagram.account(account.id).privateReplies;
  for (const reply of sent) {
    const { mediaId, commentId, to, text, timestamp } = reply;
    if (sent.find((other) => other.mediaId === mediaId && other.to.id === to.id) !== reply)
      yield `${to.username} got the link of ${mediaId} again.`;
    const { post, postId, history } = publications.find((each) => each.post.id === mediaId) ?? {};
    if (!/link/i.test(post?.comments.find(({ id }) => id === commentId)?.text ?? ''))
      yield `${to.username} got a link without asking.`;
    if (postId && !text.endsWith(`/p/${postId}`)) yield `${to.username} got the link of another post.`;
    const recent = history ? snapshotsBetween(history, timestamp - 5 * MINUTE, timestamp) : undefined;
    if (recent && !recent.some((snapshot) => mayRead({ ...account, rules: [] }, snapshot)))
      yield `${to.username} got the link of post ${postId}, which is not public.`;
  }
};
