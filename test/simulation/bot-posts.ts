import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import type { Post, Topic } from '../../sandbox/forum/forum.ts';
import { BOT } from './scenario.ts';
import type { World } from './world.ts';

/** Reads the bot's posts as a person does: by their text and pictures, and never by their hidden markers. */

export interface JobThread {
  topic: Topic;
  accountId: string;
  postId: number;
  /** The number in the title of the post's topic. It tells apart two posts that a restore gave the same id. */
  titleNumber: string | undefined;
}

export interface Preview {
  caption: string;
  /** The bytes of each slide, as text. */
  slides: string[];
  hasStory: boolean;
  collaborator: string | undefined;
}

export const botPostsIn = ({ posts }: Topic): Post[] => posts.filter(({ user }) => user.username === BOT);

export const titleNumberIn = (text = ''): string | undefined => /Content number (\d+)/.exec(text)?.[1];

const ABOUT = { post: String.raw`\[.*?/p/(?<postId>\d+)\)`, account: '(?<name>main|second)' };

export function jobThreads({ allTopics, accounts, language }: World): JobThread[] {
  return allTopics().flatMap((topic) => {
    if (topic.user.username !== BOT) return [];
    const opening = topic.posts[0]?.raw ?? '';
    const about = language.find(opening, 'threadAboutAccount', ABOUT) ?? language.find(opening, 'threadAbout', ABOUT);
    const { postId, name } = about?.groups ?? {};
    const account = accounts.find((each) => each.name === (name ?? each.name));
    return postId && account
      ? { topic, accountId: account.id, postId: Number(postId), titleNumber: titleNumberIn(about?.[0]) }
      : [];
  });
}

export const singleSpaced = (text = ''): string => text.replace(/\s+/g, ' ').trim();

const markdown = new MarkdownIt({ html: true });

/** The words that a person sees where a post has this Markdown. */
const visibleText = (source: string): string => singleSpaced(textContent(parseDocument(markdown.render(source))));

/** Undefined unless the post shows both pictures and a caption. */
export function previewIn({ allUploads, language }: World, { raw }: Post): Preview | undefined {
  const uploads = allUploads();
  const pictures = [...raw.matchAll(/^!\[.*\]\((.*)\)$/gm)];
  const isStory = ([markup]: RegExpExecArray) => markup.startsWith(`![${language.words('altStory')}|`);
  const slides = pictures
    .filter((picture) => !isStory(picture))
    .map(([, address = '']) =>
      String(uploads.find(({ sha1, base62 }) => address.includes(sha1) || address.includes(base62))?.bytes),
    );
  const quote = /^\n\n((?:>.*\n?)+)/.exec(raw.split(language.words('captionLabel'))[1] ?? '')?.[1];
  if (!quote || slides.length === 0) return undefined;
  const collaborator = language.find(raw, 'collaboratorLabel', { handle: '(.*)' })?.[1];
  return {
    caption: visibleText(quote),
    slides,
    hasStory: pictures.some(isStory),
    collaborator: collaborator && visibleText(collaborator).replace(/\p{Bidi_Control}/gu, ''),
  };
}

/** The bot responds to a reply in the same thread, and to a mention in its running thread with the moderators. */
export const responsesTo = ({ allTopics, lost, language }: World, command: Post): Post[] =>
  allTopics()
    .flatMap(botPostsIn)
    // A worker that stalls across a restore can respond to a lost post, whose id a later command gets.
    .filter((post) => post.id > command.id && lost.posts.includes(post) === lost.posts.includes(command))
    .filter((post) =>
      post.topic === command.topic
        ? post.replyTo === command.number
        : language.find(post.raw, 'mentionRespondsTo', { url: String.raw`\S*/p/(\d+)` })?.[1] === `${command.id}` &&
          post.raw.includes(command.user.username),
    );
