import { nameToEmoji } from 'gemoji';
import { Hono } from 'hono';
import { html, raw } from 'hono/html';
import { getMimeType } from 'hono/utils/mime';
import { fileResponse } from '../../console/file-response.ts';
import { type Html, stateBadge } from '../../console/layout.ts';
import { THREAD_TOPIC_ITEM } from '../../lambdas/features/conversations/thread-item.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import { DEMO_BOT, type Demo } from '../demo/demo.ts';
import type { Post, Topic } from '../forum/forum.ts';

const SHOWN = 12;
const SUGGESTIONS = ['approve this', 'slides: 2, 1', 'caption: What a view!', 'reject this'];

/** The sandboxes have no pages of their own, so their addresses become places on this page. */
function localAddress({ settings }: Deps, { forum, instagram }: Demo, address: string): string {
  const published = settings.accounts
    .flatMap(({ id }) => instagram.feed(id))
    .find(({ permalink }) => permalink === address);
  if (published) return `#media-${published.id}`;
  if (!address.startsWith(`${forum.baseUrl}/`) && !address.startsWith('/')) return address;
  const upload = /\/([0-9a-f]{40})\.\w+$/.exec(address)?.[1];
  const postId = /\/p\/(\d+)$/.exec(address)?.[1];
  return upload ? `/sandbox/uploads/${upload}` : postId ? `#post-${postId}` : '#forum';
}

/** The forum has sanitised the HTML, and has escaped every `<` that does not open a tag. */
function message(deps: Deps, demo: Demo, { id, user, cooked, votes = {} }: Post): Html {
  const body = cooked
    .replace(/<div class="poll".*?<\/div>/s, (poll) => {
      const buttons = [...poll.matchAll(/<li[^>]*>(.*?)<\/li>/g)].map(
        ([, label], index) =>
          `<button type="button" data-vote="/sandbox/votes/${id}/${index}" aria-pressed="${Object.values(votes).includes(index)}">${label}</button>`,
      );
      return `<p class="suggestions">${buttons.join('')}</p>`;
    })
    .replace(
      /<img [^>]*class="emoji" alt=":([\w+-]+):"[^>]*>/g,
      (image, name: string) => (Object.hasOwn(nameToEmoji, name) && nameToEmoji[name]) || image,
    )
    .replace(
      /<div class="video-placeholder-container" data-video-src=("[^"]*")><\/div>/g,
      '<video src=$1 controls playsinline></video>',
    )
    .replace(
      /(<(?:a|img|video)\b[^>]*? (?:href|src)=")([^"]*)/g,
      (_, start: string, address: string) => start + localAddress(deps, demo, address),
    );
  const isBot = user.username === DEMO_BOT;
  return html`<div class="message ${isBot ? 'from-bridge' : 'from-you'}" id="message-${id}">
    <p class="author">${isBot ? DEMO_BOT : 'You, the moderator'}</p>${raw(body)}</div>`;
}

async function thread(deps: Deps, demo: Demo, { id, title, posts, createdAt }: Topic): Promise<Html> {
  const jobId = (await deps.ledger.store(THREAD_TOPIC_ITEM).get(String(id)))?.jobId;
  const job = jobId === undefined ? undefined : await deps.ledger.jobs.get(jobId);
  return html`<details class="card thread" id="thread-${id}-${createdAt}" open>
    <summary><span dir="auto">${title}</span>
      <span id="state-${id}" data-live><span id="badge-${id}">${job ? stateBadge(job.status.state) : ''}</span></span></summary>
    <div class="messages" id="messages-${id}" tabindex="0" data-live>${posts.map((post) => message(deps, demo, post))}</div>
    <form class="composer" method="post" action="/sandbox/messages/${id}" data-done="Sent.">
      <div class="suggestions">${SUGGESTIONS.map((text) => html`<button type="button" data-suggestion>${text}</button>`)}</div>
      <textarea name="text" rows="2" required maxlength="32000" dir="auto" aria-label="Your reply" placeholder="Choose a reply above, or write one"></textarea>
      <button class="primary">Reply</button>
      <output></output>
    </form>
  </details>`;
}

/** The personal messages that the bridge has sent to the moderators, as the sandbox forum holds them. */
export async function threadList(deps: Deps, demo: Demo): Promise<Html> {
  const topics = [...demo.forum.topics.values()]
    .filter(({ category }) => !category)
    .slice(-SHOWN)
    .reverse();
  const threads = await Promise.all(topics.map((topic) => thread(deps, demo, topic)));
  const empty = html`<p class="card muted" id="no-threads">The bridge is writing its first message…</p>`;
  return html`<div id="threads" data-live>${threads.length > 0 ? threads : empty}</div>`;
}

export const messageRoutes = (demo: Demo): Hono =>
  new Hono()
    .get('/sandbox/uploads/:sha1', (context) => {
      const upload = demo.forum.uploads.get(context.req.param('sha1'));
      if (!upload) return context.notFound();
      // Browsers play M4V and MOV files as MP4.
      const type = getMimeType(`upload.${upload.extension}`) ?? 'video/mp4';
      return fileResponse(upload.bytes, type, context.req.header('range'));
    })
    .post('/sandbox/votes/:postId/:option', (context) => {
      demo.voteAsModerator(Number(context.req.param('postId')), Number(context.req.param('option')));
      return context.body(null, 204);
    })
    .post('/sandbox/messages/:topicId', async (context) => {
      const text = String((await context.req.formData()).get('text') ?? '');
      demo.replyAsModerator(Number(context.req.param('topicId')), text.replaceAll('\r\n', '\n').trimEnd());
      return context.redirect('/#review', 303);
    });
