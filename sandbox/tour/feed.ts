import { Hono } from 'hono';
import { html } from 'hono/html';
import { fileResponse } from '../../console/file-response.ts';
import type { Html } from '../../console/layout.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import type { SandboxInstagram } from '../instagram/instagram.ts';
import type { InstagramComment, InstagramPost } from '../instagram/model.ts';

const SHOWN = 50;

export const livePosts = ({ settings }: Deps, instagram: SandboxInstagram): InstagramPost[] =>
  settings.accounts
    .flatMap(({ id }) => instagram.feed(id))
    .filter(({ deleted }) => !deleted)
    .sort((a, b) => b.timestamp - a.timestamp);

const carouselControls = (count: number) => html`<span class="count"><span class="position">1</span> of ${count}</span>
  <button class="arrow" data-step="-1" aria-label="Previous slide" disabled>‹</button>
  <button class="arrow" data-step="1" aria-label="Next slide">›</button>`;

const commentHtml = ({ from, text }: InstagramComment) =>
  html`<p class="comment"><strong>${from.username}</strong> <bdi>${text}</bdi></p>`;

function article({ id, type, timestamp, slides, caption, comments }: InstagramPost, footer: Html | undefined): Html {
  const media = slides.map(({ kind, alt, width, height }, index) => {
    // Each run starts with the same ids. The time keeps a browser from showing an earlier run's picture.
    const address = `/sandbox/media/${id}/${index}?at=${timestamp}`;
    return kind === 'video'
      ? html`<video src="${address}" controls playsinline preload="metadata"></video>`
      : html`<img src="${address}" alt="${alt ?? ''}" width="${width}" height="${height}" loading="lazy">`;
  });
  return html`<article class="card post" id="media-${id}">
    <div class="carousel">
      <div class="slides">${media}</div>
      ${slides.length > 1 ? carouselControls(slides.length) : ''}
      ${type === 'VIDEO' ? html`<span class="count">Reel</span>` : ''}
    </div>
    <p class="caption" dir="auto">${caption ?? ''}</p>
    ${comments.filter(({ hidden }) => !hidden).map(commentHtml)}
    ${footer}
  </article>`;
}

/** What the sandbox Instagram itself shows, not what the ledger believes. */
export function feedList(deps: Deps, instagram: SandboxInstagram, footerOf?: (post: InstagramPost) => Html): Html {
  const posts = livePosts(deps, instagram).slice(0, SHOWN);
  const empty = html`<p class="muted" id="no-posts">No posts yet.</p>`;
  return html`<div class="feed" id="feed" data-live>${posts.length > 0 ? posts.map((post) => article(post, footerOf?.(post))) : empty}</div>`;
}

export const feedRoutes = (deps: Deps, instagram: SandboxInstagram): Hono =>
  new Hono().get('/sandbox/media/:id/:slide', (context) => {
    const post = livePosts(deps, instagram).find(({ id }) => id === context.req.param('id'));
    const slide = post?.slides[Number(context.req.param('slide'))];
    if (!slide) return context.notFound();
    return fileResponse(slide.bytes, slide.kind === 'video' ? 'video/mp4' : 'image/jpeg', context.req.header('range'));
  });
