import { nameToEmoji } from 'gemoji';
import { html, raw } from 'hono/html';
import type { Html } from '../../console/layout.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import { DEMO_BOT, type Demo } from '../demo/demo.ts';
import type { Post, Topic } from '../forum/forum.ts';

/** Each run starts with the same ids. The time keeps a page that is still open from mixing up two runs' threads. */
export const threadAnchor = ({ id, createdAt }: Topic): string => `thread-${id}-${createdAt}`;

/** The sandboxes have no pages of their own, so their addresses become places on this page. */
function localAddress({ settings }: Deps, { forum, instagram }: Demo, address: string): string {
  const published = settings.accounts
    .flatMap(({ id }) => instagram.feed(id))
    .find(({ permalink }) => permalink === address);
  if (published) return `#media-${published.id}`;
  if (!address.startsWith(`${forum.baseUrl}/`) && !address.startsWith('/')) return address;
  const upload = /\/([0-9a-f]{40})\.\w+$/.exec(address)?.[1];
  if (upload) return `/sandbox/uploads/${upload}`;
  const topic = forum.topics.get(Number(/\/t\/(?:[\w-]*[a-z][\w-]*\/)?(\d+)/.exec(address)?.[1]));
  if (topic && !topic.category) return `#${threadAnchor(topic)}`;
  const postId = topic?.posts[0]?.id ?? /\/p\/(\d+)$/.exec(address)?.[1];
  return postId ? `#post-${postId}` : '#forum';
}

function pollButtons({ id, votes = {} }: Post, poll: string): string {
  const buttons = [...poll.matchAll(/<li[^>]*>(.*?)<\/li>/g)].map(
    ([, label], index) =>
      `<button type="button" data-vote="/sandbox/votes/${id}/${index}" aria-pressed="${Object.values(votes).includes(index)}">${label}</button>`,
  );
  return `<p class="poll">${buttons.join('')}</p>`;
}

/** One or more paragraphs that each hold a picture or a video, perhaps under a label. */
const SLIDES = /(?:<p>(?:<strong>[^<]*<\/strong><br>\s*)?(?:<img [^>]*>|<video [^>]*><\/video>)<\/p>\s*)+/g;

/** A click on a picture opens it at its full size. */
const thumbnails = (slides: string) =>
  `<div class="thumbnails">${slides.replace(/<img src=("[^"]*")([^>]*)>/g, '<a href=$1 target="_blank"><img src=$1$2 loading="lazy"></a>')}</div>`;

/** The forum has sanitised the HTML, and has escaped every `<` that does not open a tag. */
export function messageHtml(deps: Deps, demo: Demo, post: Post): Html {
  const body = post.cooked
    .replace(/<div class="poll".*?<\/ul>\s*<\/div>/s, (poll) => pollButtons(post, poll))
    .replace(
      /<img [^>]*class="emoji" alt=":([\w+-]+):"[^>]*>/g,
      (image, name: string) => (Object.hasOwn(nameToEmoji, name) && nameToEmoji[name]) || image,
    )
    .replace(
      /<div class="video-placeholder-container" data-video-src=("[^"]*")><\/div>/g,
      '<video src=$1 controls playsinline></video>',
    )
    .replace(SLIDES, thumbnails)
    .replace(
      /(<(?:a|img|video)\b[^>]*? (?:href|src)=")([^"]*)/g,
      (_, start: string, address: string) => start + localAddress(deps, demo, address),
    );
  const isBot = post.user.username === DEMO_BOT;
  return html`<div class="message ${isBot ? 'from-bridge' : 'from-you'}" id="message-${post.id}">
    <p class="author">${isBot ? DEMO_BOT : 'You, the moderator'}</p><div dir="auto">${raw(body)}</div></div>`;
}
