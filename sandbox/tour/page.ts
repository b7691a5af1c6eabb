import { Hono } from 'hono';
import { html } from 'hono/html';
import type { Html } from '../../console/layout.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import type { Demo } from '../demo/demo.ts';
import { PostRefusedError } from '../forum/post-validation.ts';
import type { SandboxInstagram } from '../instagram/instagram.ts';
import { commentForm, commentRoutes } from './comments.ts';
import { feedList, feedRoutes } from './feed.ts';
import { composer, composerRoutes, topicList } from './forum.ts';
import { languageForm, languageRoutes } from './language.ts';
import { sandboxLayout } from './layout.ts';
import { listThreads, messageRoutes, threadList } from './messages.ts';

const introduction = html`<div class="introduction">
    <h1>This bridge publishes the Discourse posts that you choose to Instagram.</h1>
    <p class="muted">They become photos, carousels, cards and reels. The bridge is real. The forum and Instagram are sandboxes, so nothing leaves this machine.</p>
  </div>
  <nav class="steps" aria-label="Parts of this page">
    <a href="#forum">Forum</a><a href="#review">Review</a><a href="#instagram">Instagram</a>
  </nav>`;

const step = (id: string, heading: string, hint: string, content: Html) =>
  html`<section id="${id}"><h2>${heading}</h2><p class="hint muted">${hint}</p>${content}</section>`;

async function tour(deps: Deps, demo: Demo): Promise<Html> {
  const threads = await listThreads(deps, demo);
  const [topics, messages] = await Promise.all([topicList(deps, demo, threads), threadList(deps, demo, threads)]);
  const feed = feedList(deps, demo.instagram, (post) => commentForm(deps, post, threads));
  return html`${introduction}<div class="tour">
    ${step('forum', 'Post on the forum', 'The category decides what happens.', html`${composer()}${topics}`)}
    ${step('review', 'Answer as the moderator', 'The bridge asks in a forum message. One tap decides.', html`${languageForm(demo)}${messages}`)}
    ${step('instagram', 'See it on Instagram', 'A video takes half a minute. Comments reach the moderator.', feed)}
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
    .route('/', commentRoutes(deps, demo))
    .route('/', languageRoutes(deps, demo))
    .route('/', messageRoutes(deps, demo));
}

/** The tour of a demo, or only the sandbox Instagram of a rehearsal. */
export function sandboxRoutes(deps: Deps, instagram: SandboxInstagram, demo: Demo | undefined): Hono {
  const routes = new Hono().route('/', feedRoutes(deps, instagram));
  if (demo) return routes.route('/', tourRoutes(deps, demo));
  return routes.get('/', (context) =>
    context.html(sandboxLayout('Rehearsal', html`<h1>Sandbox Instagram</h1>${feedList(deps, instagram)}`)),
  );
}
