import { Hono } from 'hono';
import { html } from 'hono/html';
import * as z from 'zod';
import type { Html } from '../../console/layout.ts';
import { commentsDueAt } from '../../lambdas/domain/job/follower-comments.ts';
import { isIn } from '../../lambdas/domain/job/job.ts';
import { createWebhookApp } from '../../lambdas/features/inbound/webhooks.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import type { Demo } from '../demo/demo.ts';
import type { InstagramPost } from '../instagram/model.ts';
import { livePosts } from './feed.ts';
import { threadAnchor } from './message-html.ts';
import type { TourThread } from './messages.ts';

const MAX_LENGTH = 2200;
const LATER = 'A post’s comments are passed on once an hour, so the newest waits. Try another post.';
const commentSchema = z.object({ text: z.string().trim().min(1).max(MAX_LENGTH) });

/** Says what became of the post's comments. */
function describeComments({ clock }: Deps, { job, topic }: TourThread): Html | undefined {
  if (!job?.comments?.length) return undefined;
  const waits = (commentsDueAt(job) ?? 0) > clock.now();
  return html`<p class="answer"><a href="#${threadAnchor(topic)}">Answer as the moderator</a>
    ${waits ? html`<br><span class="muted">${LATER}</span>` : ''}</p>`;
}

/** What stands under a post in the feed: the way to its thread, and a field for a follower's comment. */
export function commentForm(deps: Deps, { id }: InstagramPost, threads: TourThread[]): Html {
  const thread = threads.find(({ job }) => job && isIn(job, 'published') && job.status.publication.mediaId === id);
  return html`${thread && describeComments(deps, thread)}
    <form class="composer in-a-row" id="comment-${id}" method="post" action="/sandbox/comments/${id}">
      <input name="text" required maxlength="${MAX_LENGTH}" dir="auto" autocomplete="off" aria-label="Comment as a follower" placeholder="Comment…">
      <button type="submit">Send</button>
      <output></output>
    </form>`;
}

/** The bridge hears of the comment through its webhook for Meta, so the visitor need not wait for the next reading. */
export function commentRoutes(deps: Deps, demo: Demo): Hono {
  const webhook = createWebhookApp(deps, ['meta']);
  return new Hono().post('/sandbox/comments/:mediaId', async (context) => {
    const post = livePosts(deps, demo.instagram).find(({ id }) => id === context.req.param('mediaId'));
    if (!post) return context.text('This post is no longer on Instagram.', 404);
    const comment = commentSchema.safeParse(Object.fromEntries(await context.req.formData())).data;
    if (!comment) return context.text(`A comment has 1 to ${MAX_LENGTH} characters.`, 400);
    await webhook.request('/hooks/meta', { method: 'POST', ...demo.commentAsFollower(post.id, comment.text) });
    return context.redirect(`/#media-${post.id}`, 303);
  });
}
