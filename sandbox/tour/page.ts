import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Html } from '../../console/layout.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import type { Demo } from '../demo/demo.ts';
import { PostRefusedError } from '../forum/post-validation.ts';
import type { SandboxInstagram } from '../instagram/instagram.ts';
import { feedList, feedRoutes } from './feed.ts';
import { composer, composerRoutes, topicList } from './forum.ts';
import { sandboxLayout } from './layout.ts';
import { messageRoutes, threadList } from './messages.ts';

const introduction = html`<div class="introduction">
    <h1>This bridge publishes the Discourse posts that you choose to Instagram, as photos, carousels, cards and reels.</h1>
    <p class="muted">The bridge here is the real one. The forum and Instagram are sandboxes, so nothing leaves this machine.</p>
  </div>
  <nav class="steps" aria-label="Parts of this page">
    <a href="#forum">Forum</a><a href="#review">Review</a><a href="#instagram">Instagram</a>
  </nav>`;

const step = (id: string, heading: string, hint: string, content: Html) =>
  html`<section id="${id}"><h2>${heading}</h2><p class="hint muted">${hint}</p>${content}</section>`;

async function tour(deps: Deps, demo: Demo): Promise<Html> {
  const [topics, threads] = await Promise.all([topicList(deps, demo), threadList(deps, demo)]);
  return html`${introduction}<div class="tour">
    ${step('forum', 'Post on the forum', 'The category decides what happens.', html`${composer}${topics}`)}
    ${step('review', 'Answer as the moderator', 'The bridge asks in a forum message.', threads)}
    ${step('instagram', 'See it on Instagram', 'A photo takes seconds, and a video half a minute.', feedList(deps, demo.instagram))}
  </div>`;
}

/** The page of `run` without settings: write a post, approve one, and see them arrive. */
function tourRoutes(deps: Deps, demo: Demo): Hono {
  return new Hono()
    .onError((error, context) => {
      if (error instanceof PostRefusedError) return context.text(`The forum refused this: ${error.message}`, 422);
      throw error;
    })
    .get('/', async (context) => context.html(sandboxLayout('Sandbox', await tour(deps, demo))))
    .route('/', composerRoutes(demo))
    .route('/', messageRoutes(demo));
}

/** The tour of a demo, or only the sandbox Instagram of a rehearsal. */
export function sandboxRoutes(deps: Deps, instagram: SandboxInstagram, demo: Demo | undefined): Hono {
  const routes = new Hono().route('/', feedRoutes(deps, instagram));
  if (demo) return routes.route('/', tourRoutes(deps, demo));
  return routes.get('/', (context) =>
    context.html(sandboxLayout('Rehearsal', html`<h1>Sandbox Instagram</h1>${feedList(deps, instagram)}`)),
  );
}
