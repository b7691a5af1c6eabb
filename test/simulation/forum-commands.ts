import { isIn } from '../../lambdas/domain/job/job.ts';
import { HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import type { Post } from '../../sandbox/forum/forum.ts';
import type { JobThread, Preview } from './bot-posts.ts';
import { localTime } from './local-time.ts';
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

function draftEdit({ random, recording, now, scenario, language }: World, { postId }: JobThread): Draft {
  // The checks find a publication's forum post by the link in its caption.
  const caption = `Wording ${recording.forumCommands.length} of ${random.between(1, 999)} for /p/${postId}`;
  const slides = random.pick<number[]>([1], [2], [2, 1], [2, 1], [3, 1, 2]);
  const at = Math.ceil((now() + random.logUniform(5 * MINUTE, 6 * HOUR)) / MINUTE) * MINUTE;
  const time = localTime(at, scenario.settings.timeZone, 'yyyy-MM-dd HH:mm');
  const [captionLine, timeLine] = [`${language.words('CAPTION')} ${caption}`, `${language.words('AT')} ${time}`];
  return random.pick<Draft>(
    { kind: 'edit', text: captionLine, edits: { caption } },
    {
      kind: 'edit',
      text: `${language.words('SLIDES')} ${slides.join(', ')} ${language.words('ONLY')}`,
      edits: { slides },
    },
    { kind: 'edit', text: timeLine, edits: { at } },
    { kind: 'edit', text: `${timeLine}\n${captionLine}`, edits: { at, caption } },
    { kind: 'edit', text: language.words('RESET'), edits: { reset: true } },
  );
}

/** Nobody states anything false, so a person waits until the post has had time to appear on Instagram. */
function draftOutcome(
  { recording, instagram, now, language }: World,
  { accountId, postId }: JobThread,
): Draft | undefined {
  const job = [...recording.jobs.values()].findLast((each) => each.accountId === accountId && each.postId === postId);
  if (!job || !isIn(job, 'held')) return undefined;
  const { containerId, deadline } = job.status.intent;
  if (instagram.feed(accountId).some((post) => post.containerId === containerId))
    return { kind: 'resolve', text: language.words('LIVE') };
  return now() > deadline + 10 * MINUTE ? { kind: 'resolve', text: language.words('NOT_LIVE') } : undefined;
}

/** Most replies suit the bot's last post. The others come at an unsuitable moment. */
export function draftReply(world: World, thread: JobThread, lastText: string): Draft | undefined {
  const { random, language } = world;
  const words = language.words('APPROVE');
  const approve: Draft = {
    kind: 'approve',
    text: random.pick(words, `${words.toUpperCase()} 👍`, `@${BOT} ${words}`, `approve P${thread.postId}, thanks`),
  };
  const retry: Draft = { kind: 'retry', text: language.words('RETRY') };
  if (random.happens(0.12)) return { kind: 'talk', text: random.pick(...SENTENCES) };
  if (language.says(lastText, 'stateHeld')) return draftOutcome(world, thread);
  if (language.offers(lastText, 'APPROVE') && random.happens(0.9))
    return random.happens(0.65) ? approve : draftEdit(world, thread);
  if (language.offers(lastText, 'RETRY') && random.happens(0.6)) return retry;
  return random.pick<Draft>(
    approve,
    retry,
    draftEdit(world, thread),
    draftEdit(world, thread),
    { kind: 'reject', text: language.words('REJECT') },
    { kind: 'unpublish', text: language.words('UNPUBLISH') },
    { kind: 'typo', text: random.pick('aprove this', 'rejetc this') },
  );
}

export function draftMention({ random, language }: World): Draft {
  const [kind, words] = random.pick(
    ['publish', 'publish this post'],
    ['publish', language.words('PUBLISH_POST')],
    ['publish', language.words('PUBLISH_POST')],
    ['unpublish', language.words('UNPUBLISH_POST')],
    ['pause', language.words('PAUSE')],
    ['resume', language.words('RESUME')],
    ['queue', language.words('SHOW_QUEUE')],
    ['typo', 'pubish this post'],
  );
  return { kind, text: `@${BOT} ${words}` };
}
