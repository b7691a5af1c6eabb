import { selectFrom } from './cook.ts';
import type { ForumState } from './forum-state.ts';
import { isStaff } from './guardian.ts';
import type { Topic, User } from './records.ts';

/** `denseLength` is the default of a Japanese or Chinese forum. */
const MINIMUM = {
  topic: { length: 20, denseLength: 8, distinctBytes: 7 },
  message: { length: 10, denseLength: 3, distinctBytes: 3 },
};
const MAX_LENGTH = 32_000;
const MAX_MENTIONS = 10;
const NEW_USER = { images: 1, links: 2, mentions: 2, betweenPostsMs: 30_000 };
const BETWEEN_POSTS_MS = 5_000;
const BETWEEN_TOPICS_MS = 15_000;
const UNIQUE_FOR_MS = 300_000;
const MAX_CONSECUTIVE_REPLIES = 3;
const MESSAGES_A_DAY = 20;
const DAY_MS = 86_400_000;

/** The forum refuses a post. The API answers 429 if `waitSeconds` is set, and 422 otherwise. */
export class PostRefusedError extends Error {
  readonly waitSeconds: number | undefined;

  constructor(message: string, waitSeconds?: number) {
    super(message);
    this.waitSeconds = waitSeconds;
  }
}

export interface Draft {
  author: User;
  raw: string;
  cooked: string;
  kind: keyof typeof MINIMUM;
}

export function refuse(message: string): never {
  throw new PostRefusedError(message);
}

/** Applies to staff too, and to edits. */
export function validateText(site: ForumState, draft: Draft): void {
  const { raw, kind } = draft;
  const { distinctBytes } = MINIMUM[kind];
  const length = MINIMUM[kind][/^(?:ja|zh)/.test(site.locale) ? 'denseLength' : 'length'];
  if (countedLength(raw) < length) refuse(`Body is too short (minimum is ${length} characters)`);
  if ([...raw].length > MAX_LENGTH) refuse(`Body is limited to ${MAX_LENGTH} characters`);
  const isAllCapitals = raw === raw.toUpperCase() && raw !== raw.toLowerCase();
  if (isAllCapitals || new Set(Buffer.from(raw)).size < distinctBytes) {
    refuse('Body seems unclear, is it a complete sentence?');
  }
  refuseBlockedWords(site, raw);
  if (!isStaff(draft.author)) validateEmbeds(draft);
}

/** Comments do not count. An emoji code, or a run of white space, counts as one character. */
function countedLength(raw: string): number {
  const counted = raw
    .replace(/<!--.*?-->/gs, '')
    .replace(/:\w+(?::\w+)?:/g, 'X')
    .replace(/\s+/g, ' ');
  return [...counted.trim()].length;
}

function validateEmbeds({ author, cooked, kind }: Draft): void {
  const count = (selector: string) => selectFrom(cooked, selector).length;
  const isNew = author.trustLevel === 0;
  const mentions = isNew ? NEW_USER.mentions : MAX_MENTIONS;
  if (count('.mention') > mentions) refuse(`You can only mention ${mentions} users in a post.`);
  if (!isNew) return;
  if (count('img:not(.emoji), .video-placeholder-container') > NEW_USER.images) {
    refuse('New users can only put one embedded media item in a post.');
  }
  if (kind === 'topic' && count('a[href]:not(.mention, .mention-group)') > NEW_USER.links) {
    refuse(`New users can only put ${NEW_USER.links} links in a post.`);
  }
}

export function validateMessageTitle(site: ForumState, title: string): void {
  const { length } = [...title];
  if (length < 2 || length > 255) refuse('Title must have 2 to 255 characters');
  const emoji = [...new Intl.Segmenter().segment(title)].filter(({ segment }) =>
    /\p{Emoji_Presentation}|\uFE0F/u.test(segment),
  );
  if (emoji.length > 1) refuse("Title can't have more than 1 emoji");
  refuseBlockedWords(site, title);
}

export function validateTopicTitle(site: ForumState, title: string): void {
  if ([...title].length < 15) refuse('Title is too short (minimum is 15 characters)');
  validateMessageTitle(site, title);
  const isSame = (topic: Topic) =>
    topic.category && topic.deletedAt === undefined && topic.title.toLowerCase() === title.toLowerCase();
  if ([...site.topics.values()].some(isSame)) refuse('Title has already been used');
}

/** A deleted topic keeps its external id. */
export function validateExternalId(site: ForumState, externalId: string): void {
  if (!/^[\w-]{1,50}$/.test(externalId)) refuse('External ID is invalid');
  const taken = [...site.topics.values()].some((topic) => topic.externalId?.toLowerCase() === externalId.toLowerCase());
  if (taken) refuse('External ID has already been taken');
}

function refuseBlockedWords(site: ForumState, text: string): void {
  for (const word of site.blockedWords) {
    const pattern = word.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '\\S*');
    const found = new RegExp(`(?<![\\p{L}\\p{N}_])${pattern}(?![\\p{L}\\p{N}_])`, 'iu').exec(text);
    if (found) refuse(`You can't post the word '${found[0]}'; it's not allowed.`);
  }
}

/** The limits that staff are exempt from. Without `topic`, the post starts a personal message. */
export function checkMemberLimits(site: ForumState, { author, raw }: Draft, topic?: Topic): void {
  if (author.suspended) refuse('You cannot post while you are suspended');
  if (isStaff(author)) return;
  const now = site.now();
  const today = site.posts.all().filter((post) => post.user === author && now - post.createdAt < DAY_MS);
  if (today.some((post) => post.raw === raw && now - post.createdAt < UNIQUE_FOR_MS)) {
    refuse('Body is too similar to what you recently posted');
  }
  if (topic?.category && topic.user !== author) {
    const run = topic.posts.slice(-MAX_CONSECUTIVE_REPLIES).filter((post) => post.user === author).length;
    if (run === MAX_CONSECUTIVE_REPLIES) refuse(`No more than ${run} consecutive replies are allowed`);
  }
  const requirePause = (since: { createdAt: number } | undefined, pauseMs: number) => {
    const seconds = since ? Math.ceil((since.createdAt + pauseMs - now) / 1000) : 0;
    if (seconds > 0) throw new PostRefusedError(`You are posting too quickly. Wait ${seconds} seconds.`, seconds);
  };
  if (!topic) {
    const firstPosts = today.filter((post) => post.number === 1);
    requirePause(firstPosts.filter((post) => !post.topic.category).at(-MESSAGES_A_DAY), DAY_MS);
    requirePause(firstPosts.at(-1), BETWEEN_TOPICS_MS);
  }
  requirePause(today.at(-1), author.trustLevel === 0 ? NEW_USER.betweenPostsMs : BETWEEN_POSTS_MS);
}
