import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { html } from 'hono/html';
import * as z from 'zod';
import { type Html, stateBadge } from '../../console/layout.ts';
import { readCursor } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { createJobPresenter, labelOfState } from '../../lambdas/features/operate/job-view.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import type { Demo } from '../demo/demo.ts';
import { type DemoFile, writeTopic } from '../demo/member-post.ts';
import { DEMO_CATEGORIES, SAMPLE_POLL, sampleEvent } from '../demo/samples.ts';
import { drawScene, sceneFor } from '../demo/scenes.ts';
import { threadAnchor } from './message-html.ts';
import type { TourThread } from './messages.ts';

const MAX_UPLOAD_MB = 100;
const MAX_UPLOAD_BYTES = MAX_UPLOAD_MB * 2 ** 20;
const TOO_LARGE = `The sandbox forum takes up to ${MAX_UPLOAD_MB} MB in a post. Choose fewer or smaller files.`;

const postSchema = z.object({
  title: z.string().trim().min(1).max(255),
  text: z.string().max(64_000),
  category: z.string().refine((slug) => Object.hasOwn(DEMO_CATEGORIES, slug)),
  sample: z.string().optional(),
});

export const composer =
  (): Html => html`<form class="card composer" method="post" action="/sandbox/posts" enctype="multipart/form-data"
    data-done="Posted. The list below shows what becomes of it.">
  <label>Title <input name="title" required maxlength="255" placeholder="What I saw today" dir="auto"></label>
  <label>Text <textarea name="text" rows="3" maxlength="32000" dir="auto" placeholder="Markdown works. Text alone becomes a card."></textarea></label>
  <div class="suggestions">
    <button type="button" data-insert="${sampleEvent()}">Add an event</button>
    <button type="button" data-insert="${SAMPLE_POLL}">Add a poll</button>
  </div>
  <label>Category <select name="category">
    ${Object.entries(DEMO_CATEGORIES).map(([slug, label]) => html`<option value="${slug}">${label}</option>`)}
  </select></label>
  <label>Pictures or a video <input type="file" name="files" multiple
    accept="image/jpeg,image/png,image/webp,image/avif,image/gif,video/mp4,video/quicktime"
    data-max-bytes="${MAX_UPLOAD_BYTES}" data-too-large="${TOO_LARGE}"></label>
  <label class="inline"><input type="checkbox" name="sample"> Add a sample picture</label>
  <button type="submit" class="primary">Post to the forum</button>
  <output></output>
</form>`;

/** The topics, newest first, each with what the bridge did and what it left out. */
export async function topicList(deps: Deps, { forum }: Demo, threads: TourThread[]): Promise<Html> {
  const accountId = deps.settings.accounts[0]?.id ?? '';
  const reached = (await readCursor(deps.ledger))?.feed.scannedTo ?? 0;
  const posts = forum.posts
    .all()
    .filter(({ topic }) => topic.category)
    .reverse();
  const jobs = await Promise.all(posts.map(({ id }) => deps.ledger.newestJob(accountId, id)));
  const present = await createJobPresenter(
    deps,
    jobs.flatMap((job) => job ?? []),
  );

  const topicsByJob = new Map(threads.map(({ job, topic }) => [job?.id, topic]));

  const rows = posts.map(({ id, topic }, index) => {
    const job = jobs[index];
    const view = job && present(job);
    const thread = job && topicsByJob.get(job.id);
    const unselected = !forum.isPublic(id)
      ? 'It is private, so it never goes out.'
      : id > reached
        ? 'Just posted.'
        : 'No rule selects this category.';
    return html`<li id="post-${id}"><span dir="auto">${topic.title}</span>${view ? stateBadge(labelOfState(view.state, view.reasonCode)) : ''}
      <small>${view?.reason ?? unselected}
        ${view?.state === 'published' ? html`<a href="#media-${view.mediaId}">See it</a>` : ''}
        ${thread ? html`<a href="#${threadAnchor(thread)}">Read the message</a>` : ''}</small>
      ${view?.notes.map((note) => html`<small class="note">${note}</small>`)}</li>`;
  });
  return html`<ul class="card rows" id="posts" data-live>${rows}</ul>`;
}

export function composerRoutes({ forum }: Demo): Hono {
  const limit = bodyLimit({ maxSize: MAX_UPLOAD_BYTES, onError: (context) => context.text(TOO_LARGE, 413) });
  return new Hono().post('/sandbox/posts', limit, async (context) => {
    const data = await context.req.formData();
    const post = postSchema.safeParse(Object.fromEntries(data)).data;
    if (!post) return context.text('A post needs a title, and one of the categories.', 400);
    // A browser sends an empty file field as a file without a name.
    const chosen = data.getAll('files').flatMap((file) => (typeof file !== 'string' && file.name ? file : []));
    const files: DemoFile[] = await Promise.all(
      chosen.map(async (file) => ({ name: file.name, bytes: Buffer.from(await file.arrayBuffer()) })),
    );
    if (post.sample) files.push({ name: 'Mountains and pines.jpg', bytes: await drawScene(sceneFor(post.title)) });
    await writeTopic(forum, { ...post, username: 'you', files });
    return context.redirect('/', 303);
  });
}
