import { isIn } from '../../lambdas/domain/job/job.ts';
import { HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import type { Post } from '../../sandbox/forum/forum.ts';
import type { JobThread, Preview } from './bot-posts.ts';
import { BOT } from './scenario.ts';
import type { World } from './world.ts';

/** What people write to the bot. */

export interface Draft {
  kind:
    | 'approve'
    | 'reject'
    | 'retry'
    | 'unpublish'
    | 'edit'
    | 'resolve'
    | 'publish'
    | 'pause'
    | 'resume'
    | 'contest'
    | 'queue'
    | 'comment'
    | 'talk'
    | 'typo';
  text: string;
  edits?: { reset?: true; caption?: string; slides?: number[]; at?: number };
}

/** A command that was posted on the forum. */
export interface ForumCommand extends Draft {
  post: Post;
  /** Publishing a draft gives its posts a new date. */
  writtenAt: number;
  /** The forum post that it is about. */
  postId: number;
  /** The entries of a contest. */
  entryIds?: number[];
  /** Undefined for a mention. */
  thread: JobThread | undefined;
  /** `plain` is the only form that may act. An `edited` reply began as an ordinary sentence. */
  form: 'plain' | 'quoted' | 'edited';
  isByMember: boolean;
  /** The newest preview that its writer had looked at before typing. */
  seen: Preview | undefined;
  typingTime: number;
}

export const mayAct = ({ form, isByMember }: Pick<ForumCommand, 'form' | 'isByMember'>): boolean =>
  form === 'plain' && isByMember;

/** What people write in their own words. The bridge cannot know which of these object. */
export const SENTENCES = [
  'Please do not post this one',
  'Stop, bitte nicht posten',
  'What a fine bowl this is',
  'approve this\n\nBut only on Friday',
  'Sorry, I changed my mind',
] as const;

function draftEdit({ random, recording, now }: World, { postId }: JobThread): Draft {
  // The checks find a publication's forum post by the link in its caption.
  const caption = `Wording ${recording.forumCommands.length} of ${random.between(1, 999)} for /p/${postId}`;
  const slides = random.pick<number[]>([1], [2], [2, 1], [2, 1], [3, 1, 2]);
  const at = Math.ceil((now() + random.logUniform(5 * MINUTE, 6 * HOUR)) / MINUTE) * MINUTE;
  const time = new Date(at).toISOString().slice(0, 16).replace('T', ' ');
  return random.pick<Draft>(
    { kind: 'edit', text: `caption: ${caption}`, edits: { caption } },
    { kind: 'edit', text: `slides: ${slides.join(', ')} only`, edits: { slides } },
    { kind: 'edit', text: `at: ${time}`, edits: { at } },
    { kind: 'edit', text: `at: ${time}\ncaption: ${caption}`, edits: { at, caption } },
    { kind: 'edit', text: 'reset edits', edits: { reset: true } },
  );
}

/** Nobody states anything false, so a person waits until the post has had time to appear on Instagram. */
function draftOutcome({ recording, instagram, now }: World, { accountId, postId }: JobThread): Draft | undefined {
  const job = [...recording.jobs.values()].findLast((each) => each.accountId === accountId && each.postId === postId);
  if (!job || !isIn(job, 'held')) return undefined;
  const { containerId, deadline } = job.status.intent;
  if (instagram.feed(accountId).some((post) => post.containerId === containerId))
    return { kind: 'resolve', text: 'it is live' };
  return now() > deadline + 10 * MINUTE ? { kind: 'resolve', text: 'it is not live' } : undefined;
}

/** Most replies suit the bot's last post. The others come at an unsuitable moment. */
export function draftReply(world: World, thread: JobThread, lastText: string): Draft | undefined {
  const { random } = world;
  const approve: Draft = {
    kind: 'approve',
    text: random.pick('approve this', 'Approve this 👍', `@${BOT} approve this`, `approve P${thread.postId}, thanks`),
  };
  const retry: Draft = { kind: 'retry', text: 'retry this' };
  if (random.happens(0.12)) return { kind: 'talk', text: random.pick(...SENTENCES) };
  if (lastText.includes('I cannot tell whether')) return draftOutcome(world, thread);
  if (lastText.includes('`approve this`') && random.happens(0.85))
    return random.happens(0.55) ? approve : draftEdit(world, thread);
  if (lastText.includes('`retry this`') && random.happens(0.6)) return retry;
  return random.pick<Draft>(
    approve,
    retry,
    draftEdit(world, thread),
    draftEdit(world, thread),
    { kind: 'reject', text: 'reject this' },
    { kind: 'unpublish', text: 'unpublish this' },
    { kind: 'typo', text: random.pick('aprove this', 'rejetc this') },
  );
}

export function draftMention({ random }: World): Draft {
  const [kind, words] = random.pick(
    ['publish', 'publish this post'],
    ['publish', 'publish this post'],
    ['publish', 'publish this post'],
    ['unpublish', 'unpublish this post'],
    ['pause', 'pause publishing'],
    ['resume', 'resume publishing'],
    ['queue', 'show the queue'],
    ['typo', 'pubish this post'],
  );
  return { kind, text: `@${BOT} ${words}` };
}
