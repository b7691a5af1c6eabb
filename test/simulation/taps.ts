import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { Post, Topic } from '../../sandbox/forum/forum.ts';
import type { Preview } from './bot-posts.ts';
import { botPostsIn, previewIn } from './bot-posts.ts';
import { changeForum, tryToWrite } from './forum-actions.ts';
import { GROUP } from './scenario.ts';
import type { World } from './world.ts';

/** A vote in one of the bot's polls, or the withdrawal of a vote. */
export interface Tap {
  username: string;
  /** A member of the group in a moderators' thread, or the author in their own. */
  isEntitled: boolean;
  /** Undefined for an author. */
  accountId: string | undefined;
  postId: number;
  poll: Post;
  preview: Preview | undefined;
  isYes: boolean | undefined;
  at: number;
}

function vote(world: World, tap: Omit<Tap, 'at' | 'isEntitled'>, author: string | undefined): void {
  const { forum, recording } = world;
  const { username, poll, isYes, accountId, postId } = tap;
  changeForum(world, `${username} votes ${isYes} in post ${poll.id}`, () =>
    tryToWrite(() => {
      forum.voteAs(username, poll.id, isYes === undefined ? undefined : Number(!isYes));
      const isEntitled = author ? username === author : (forum.users.get(username)?.groups.includes(GROUP) ?? false);
      recording.taps.push({ ...tap, isEntitled, at: world.now() });
      if (isEntitled && accountId && isYes === false) recording.commands.push({ kind: 'reject', accountId, postId });
    }),
  );
}

/** Taps on the newest preview or an older one, and may change that vote later. Returns false if there is no poll. */
export function tapInThread(
  world: World,
  username: string,
  { topic, postId, accountId, author }: { topic: Topic; postId: number; accountId?: string; author?: string },
  isYes: boolean,
): boolean {
  const { random } = world;
  const polls = botPostsIn(topic).filter(({ raw }) => world.language.says(raw, 'pollApprove', 'pollYes'));
  const poll = random.happens(0.8) ? polls.at(-1) : random.among(polls);
  if (!poll) return false;
  const tap = { username, accountId, postId, poll, preview: previewIn(world, poll), isYes };
  const delay = random.logUniform(SECOND, 3 * MINUTE);
  world.scheduleOnForum(delay, () => vote(world, tap, author));
  if (random.happens(0.25)) {
    const changed = { ...tap, isYes: random.pick(!isYes, undefined) };
    world.scheduleOnForum(delay + random.logUniform(SECOND, 10 * MINUTE), () => vote(world, changed, author));
  }
  return true;
}
