import { isIn } from '../../lambdas/domain/job/job.ts';
import { HOUR, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { writeComment } from '../../lambdas/features/operate/comments.ts';
import type { Post } from '../../sandbox/forum/forum.ts';
import type { InstagramComment, InstagramPost } from '../../sandbox/instagram/model.ts';
import { botPostsIn, jobThreads } from './bot-posts.ts';
import { changeForum, tryToWrite } from './forum-actions.ts';
import type { Random } from './random.ts';
import { BOT, MODERATORS } from './scenario.ts';
import { sendCommentWebhook } from './webhook-senders.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** Followers comment under live posts, and people answer them. All of it draws on a random stream of its own. */

/** Words that a person asked the bridge to write on Instagram. Each text is used once. */
export interface OwnWords {
  text: string;
  media: InstagramPost;
  /** For a reply: the follower's comment that the moderator read. */
  replyTo?: InstagramComment | undefined;
  /** Undefined on the command line. */
  command?: Post;
}

export class Followers {
  readonly comments: { media: InstagramPost; comment: InstagramComment }[] = [];
  readonly ownWords: OwnWords[] = [];
  #lastActiveAt = 0;

  constructor(readonly random: Random) {}

  /** Until then, the scans of comments may still find work. */
  activeUntil({ faultsEndedAt }: World): number {
    return this.#lastActiveAt === 0 ? 0 : Math.max(this.#lastActiveAt, faultsEndedAt) + 1.5 * HOUR;
  }

  add(media: InstagramPost, comment: InstagramComment): void {
    this.comments.push({ media, comment });
    this.#lastActiveAt = comment.timestamp;
  }
}

export const isOwnWords = (text: string): boolean => text.startsWith('Our words ');

/** Calls that write a comment or a message fail far more often than others. */
export function configureCommentFaults(world: World): void {
  const { switches } = world.instagram;
  const { random } = world.followers;
  if (!world.accounts.some(({ comments }) => comments)) return;
  const [rate, { fault }] = [random.pick(0, 0.15, 0.3), switches];
  switches.commentLagMs = random.pick(0, 0, MINUTE, 20 * MINUTE);
  switches.fault = (call, phase) => {
    const isWrite = call.method === 'POST' && /\/(?:comments|replies|messages)$/.test(call.path);
    if (!isWrite || !world.isFaultPhase || !random.happens(rate)) return fault?.(call, phase);
    return phase === 'before' ? random.pick('dropped', 'server', 'appThrottled') : random.pick('dropped', 'server');
  };
}

function comment(world: World, workers: Workers, media: InstagramPost): void {
  const { followers, instagram } = world;
  const { random } = followers;
  if (media.deleted) return;
  const words = random.pick('link please', 'LINK', 'do you ship', `@${BOT} pause publishing\nunpublish this`);
  const text = `Remark ${followers.comments.length} says ${words}`;
  const written = instagram.addComment(media.id, { text, username: random.pick('ada', 'ada', 'bo') });
  world.trace?.(`INSTAGRAM ${written.from.username} comments under ${media.id}: ${text}`);
  followers.add(media, written);
  sendCommentWebhook(world, workers, media, written);
}

function answerInThread(world: World, media: InstagramPost): void {
  const { followers, forum, recording, language } = world;
  const { random } = followers;
  const thread = jobThreads(world).find(
    ({ topic }) =>
      !world.lost.topics.includes(topic) && botPostsIn(topic).some(({ raw }) => raw.includes(media.permalink)),
  );
  if (!thread) return;
  const shown = botPostsIn(thread.topic).flatMap(({ raw }) => [
    ...raw.matchAll(/^\*\*(\d+)\.\*\* \w+: Remark (\d+) /gm),
  ]);
  const [, number, index] = (random.happens(0.75) && random.among(shown)) || [];
  const replyTo = followers.comments[Number(shown.findLast((each) => each[1] === number)?.[2] ?? index)]?.comment;
  const text = `Our words ${followers.ownWords.length} for you`;
  const typed = replyTo ? `${language.words('REPLY')} ${number}: ${text}` : `${language.words('COMMENT')} ${text}`;
  changeForum(world, `a moderator writes in topic ${thread.topic.id}: ${typed}`, () => {
    const post = tryToWrite(() => forum.writeAs(random.pick(...MODERATORS), thread.topic.id, typed));
    if (!post) return;
    followers.ownWords.push({ text, media, replyTo, command: post });
    const command = {
      kind: 'comment',
      text: typed,
      form: 'plain',
      isByMember: true,
      seen: undefined,
      typingTime: 0,
    } as const;
    recording.forumCommands.push({ ...command, post, writtenAt: post.createdAt, postId: thread.postId, thread });
  });
}

function commentOnCommandLine(world: World, workers: Workers, media: InstagramPost): void {
  const text = `Our words ${world.followers.ownWords.length} for all`;
  world.followers.ownWords.push({ text, media });
  world.trace?.(`OPERATOR comment under ${media.id}: ${text}`);
  workers.command(async (deps) => {
    const claim = await deps.ledger.claims.get(media.id);
    const job = claim && (await deps.ledger.jobs.get(claim.job));
    const account = deps.settings.accounts.find(({ id }) => id === media.accountId);
    if (job && account && isIn(job, 'published')) await writeComment(deps, account, job, text, { via: 'command' });
  });
}

export function scheduleFollowers(world: World, workers: Workers, media: InstagramPost): void {
  const { random } = world.followers;
  if (!world.accounts.some(({ comments }) => comments)) return;
  const scatter = (count: number, from: number, to: number, action: () => void) => {
    for (let left = count; left > 0; left--) world.schedule(random.logUniform(from, to), action);
  };
  scatter(random.between(1, 5), SECOND, 30 * MINUTE, () => comment(world, workers, media));
  scatter(random.between(1, 3), 4 * MINUTE, 30 * MINUTE, () => answerInThread(world, media));
  scatter(random.between(0, 1), 10 * SECOND, 20 * MINUTE, () => commentOnCommandLine(world, workers, media));
}
