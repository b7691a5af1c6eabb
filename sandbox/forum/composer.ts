import { userNamed } from './administration.ts';
import { cook } from './cook.ts';
import type { ForumState } from './forum-state.ts';
import { canMessage, canSeeCategory, canSeePost, canSeeTopic, canWhisper, isStaff } from './guardian.ts';
import { edit } from './moderation.ts';
import {
  checkMemberLimits,
  type Draft,
  refuse,
  validateExternalId,
  validateMessageTitle,
  validateText,
  validateTopicTitle,
} from './post-validation.ts';
import { createTopic, reply, sendMessage } from './posting.ts';
import type { Post, Topic } from './records.ts';

export interface ReplyOptions {
  /** A post number. */
  replyTo?: number;
  whisper?: boolean;
  noBump?: boolean;
}

export interface MessageDraft {
  /** Names of users and groups. */
  to: string[];
  title: string;
  raw: string;
  externalId?: string;
}

export interface TopicDraft extends Omit<MessageDraft, 'to'> {
  categoryId: number | undefined;
  unlisted?: boolean;
}

function draftOf(site: ForumState, username: string, typed: string, topic?: Topic): Draft {
  const raw = typed.trimEnd();
  return {
    author: userNamed(site, username),
    raw,
    cooked: cook(site, raw),
    kind: topic?.category ? 'topic' : 'message',
  };
}

/** A user replies in Markdown. Throws `PostRefusedError` where Discourse would refuse the reply. */
export function writeAs(
  site: ForumState,
  username: string,
  topicId: number,
  raw: string,
  options: ReplyOptions = {},
): Post {
  const topic = site.topics.get(topicId);
  const draft = draftOf(site, username, raw, topic);
  const { author } = draft;
  if (!topic || topic.deletedAt !== undefined || !canSeeTopic(author, topic) || (topic.closed && !isStaff(author))) {
    refuse('This topic may have been closed or deleted');
  }
  if (options.whisper && !canWhisper(site, author)) refuse('You are not permitted to whisper');
  validateText(site, draft);
  checkMemberLimits(site, draft, topic);
  const { replyTo } = options;
  // A reply to a whisper is always a whisper.
  const whisper = options.whisper || topic.posts.some((post) => post.number === replyTo && post.type === 'whisper');
  const { bumpedAt } = topic;
  const post = reply(site, topicId, {
    username,
    raw: draft.raw,
    cooked: draft.cooked,
    type: whisper ? 'whisper' : 'regular',
    replyTo,
  });
  if (options.noBump) topic.bumpedAt = bumpedAt;
  return post;
}

export interface MailOptions extends ReplyOptions {
  /** How long the mail took to arrive. */
  delayMs?: number;
  /** What Discourse trims from the mail, such as a signature. */
  trimmed?: string;
}

/** A user replies by e-mail. The post has the mail's date, and counts as updated when the mail arrived. */
export function mailAs(
  site: ForumState,
  username: string,
  topicId: number,
  text: string,
  options: MailOptions = {},
): Post {
  const { delayMs = 10_000, trimmed } = options;
  const summary = "<summary title='Show trimmed content'>&#183;&#183;&#183;</summary>";
  const isKept = trimmed && !site.topic(topicId).category;
  const raw = isKept ? `${text}\n\n<details class='elided'>\n${summary}\n\n${trimmed}\n\n</details>` : text;
  const post = writeAs(site, username, topicId, raw, options);
  return Object.assign(post, { createdAt: post.createdAt - delayMs, isFromEmail: true });
}

/** The Markdown that Discourse's rich editor, which is everyone's default, makes of typed text. */
export const toRichEditorMarkdown = (typed: string): string =>
  typed.replace(/[`*\\~[\]]|(?<!\w)_|_(?!\w)/g, '\\$&').replace(/^(?:[->]|\+ |#{1,6} )/gm, '\\$&');

/** A user starts a personal message in Markdown. Throws `PostRefusedError` where Discourse would refuse it. */
export function messageAs(site: ForumState, username: string, { to, title, raw, externalId }: MessageDraft): Post {
  const draft = draftOf(site, username, raw);
  validateMessageTitle(site, title);
  for (const name of to) {
    const target = site.groups.get(name.toLowerCase()) ?? site.users.get(name.toLowerCase());
    if (!target) refuse('A recipient could not be found');
    if (!canMessage(draft.author, target)) refuse(`You cannot send a personal message to ${name}`);
  }
  if (externalId !== undefined) validateExternalId(site, externalId);
  validateText(site, draft);
  checkMemberLimits(site, draft);
  return sendMessage(site, { username, to, title, externalId, raw: draft.raw, cooked: draft.cooked });
}

/** A user starts a topic in Markdown. Throws `PostRefusedError` where Discourse would refuse it. */
export function startTopicAs(site: ForumState, username: string, { categoryId, raw, ...topic }: TopicDraft): Post {
  const draft: Draft = { ...draftOf(site, username, raw), kind: 'topic' };
  const { author } = draft;
  const category = site.categories.find(({ id }) => id === categoryId);
  if (!category || !canSeeCategory(author, category)) refuse('Category can’t be blank');
  if (topic.unlisted && !isStaff(author) && author.trustLevel < 4) refuse('You cannot create an unlisted topic');
  validateTopicTitle(site, topic.title);
  if (topic.externalId !== undefined) validateExternalId(site, topic.externalId);
  validateText(site, draft);
  checkMemberLimits(site, draft);
  return createTopic(site, { ...topic, username, category: category.id, raw: draft.raw, cooked: draft.cooked });
}

/** A user edits a post in Markdown. Staff and trust level 4 can edit any post that they can see. */
export function editAs(site: ForumState, username: string, postId: number, raw: string): void {
  const post = site.post(postId);
  const draft = draftOf(site, username, raw, post.topic);
  const { author: editor } = draft;
  const mayEdit = editor === post.user || isStaff(editor) || editor.trustLevel === 4;
  if (!mayEdit || !canSeePost(site, editor, post)) refuse('You are not permitted to edit this post');
  validateText(site, draft);
  edit(site, postId, { raw: draft.raw, cooked: draft.cooked, by: username });
}
