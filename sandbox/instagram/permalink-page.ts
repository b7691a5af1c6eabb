import type { SandboxResponse } from '../http.ts';
import type { InstagramState } from './instagram-state.ts';
import { hasExpired, type InstagramSlide } from './model.ts';

const STYLE =
  'body{font:15px/1.4 system-ui;max-width:480px;margin:2em auto;padding:0 1em}img,video{width:100%}p{white-space:pre-wrap}';
const POLICY = "default-src 'none'; img-src 'self'; media-src 'self'; style-src 'unsafe-inline'";

const escaped = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const respond = (status: number, type: string, body: string | Buffer): SandboxResponse => ({
  status,
  headers: { 'content-type': type, 'content-security-policy': POLICY, 'x-content-type-options': 'nosniff' },
  body,
});

const figure = (slide: InstagramSlide, source: string): string =>
  slide.kind === 'video'
    ? `<video controls src="${source}"></video>`
    : `<img src="${source}" alt="${escaped(slide.alt ?? '')}">`;

/** Serves the post at `/p/<shortcode>/`, each slide at `/p/<shortcode>/<n>`, and a reel's cover at `…/cover`. */
export function permalinkPage(state: InstagramState, path: string): SandboxResponse {
  const [, , shortcode = '', index] = path.split('/');
  const post = state.pages.get(shortcode);
  const slide = index === 'cover' ? post?.slides[0]?.cover : index ? post?.slides[Number(index)] : undefined;
  if (!post || post.deleted || hasExpired(post, state.config.now()) || (index && !slide))
    return respond(404, 'text/plain', 'This post is not available.');
  if (slide) return respond(200, slide.kind === 'video' ? 'video/mp4' : 'image/jpeg', slide.bytes);
  const username = escaped(state.accounts.get(post.accountId)?.username ?? '');
  const lines = [
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
    `<title>${username} on the sandbox Instagram</title><style>${STYLE}</style>`,
    `<h1>${username}</h1><small>Sandbox: this is not on Instagram.</small>`,
    ...post.slides.map((each, position) => figure(each, `/p/${post.shortcode}/${position}`)),
    `<p dir="auto">${escaped(post.caption ?? '')}</p>`,
    ...post.comments.map(({ from, text }) => `<p dir="auto"><b>${escaped(from.username)}</b> ${escaped(text)}</p>`),
  ];
  return respond(200, 'text/html; charset=utf-8', lines.join('\n'));
}
