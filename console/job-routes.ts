import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { LRUCache } from 'lru-cache';
import { messageOf, PostChangedError, VersionConflictError } from '../lambdas/domain/errors.ts';
import type { Content } from '../lambdas/domain/job/content.ts';
import type { Job } from '../lambdas/domain/job/job.ts';
import { NoUsablePictureError } from '../lambdas/domain/job/unusable-uploads.ts';
import { describeReason, textReason } from '../lambdas/domain/language/reason.ts';
import { hasFailedWithUploads } from '../lambdas/features/operate/check-card.ts';
import { accountOfJob } from '../lambdas/features/operate/find-accounts.ts';
import { pause, resume } from '../lambdas/features/operate/pause.ts';
import { composeJob } from '../lambdas/features/preview/compose-job.ts';
import type { ConsoleDeps } from './deps.ts';
import { fileResponse } from './file-response.ts';
import { actionFields, createActions } from './job-actions.ts';
import { contentPart, jobCards } from './job-card.ts';
import { jobEditor } from './job-editor.ts';
import { consoleBody, listPage } from './job-lists.ts';
import { layout } from './layout.ts';
import { listQuery } from './list-query.ts';
import { createSlideCache, type DrawSlide, LeftOutError } from './slide-cache.ts';
import { zoneOf } from './time.ts';

const CACHED_POSTS = 30;

/** The page's script asks for JSON. A plain form is sent back to its page. */
const wantsJson = (context: Context) => context.req.header('accept') === 'application/json';
const goBack = (context: Context) => context.redirect(context.req.header('referer') ?? '/jobs', 303);

const describeError = ({ telemetry }: ConsoleDeps, error: unknown) => telemetry.redactor.clean(messageOf(error));
const cardOf = async (deps: ConsoleDeps, job: Job) => html`${await jobCards(deps, [job])}`;

function addPageRoutes(app: Hono, deps: ConsoleDeps, hasSandbox: boolean): void {
  const { ledger } = deps;

  app.get('/', async (context) => {
    const query = listQuery.safeParse(context.req.query()).data;
    return query ? context.html(layout(await listPage(deps, query), hasSandbox)) : context.notFound();
  });

  app.get('/:id', async (context) => {
    const job = await ledger.jobs.get(context.req.param('id'));
    if (!job) return context.notFound();
    const back = html`<p class="more"><a href="/jobs?tab=week&account=${job.accountId}">← The week</a></p>`;
    return context.html(layout({ title: job.title, body: consoleBody(back, await jobCards(deps, [job])) }, hasSandbox));
  });

  app.get('/:id/card', async (context) => {
    const job = await ledger.jobs.get(context.req.param('id'));
    return job ? context.html(await cardOf(deps, job)) : context.notFound();
  });
}

function addPreviewRoutes(app: Hono, deps: ConsoleDeps, draw: DrawSlide): void {
  const { ledger, settings } = deps;
  const drafts = new LRUCache<string, Content>({ max: CACHED_POSTS });

  const offersCard = async (job: Job, content: Content) =>
    (!job.edits?.card && hasFailedWithUploads(job, content)) ||
    draw(content, 0).then(
      () => false,
      (error: unknown) => error instanceof NoUsablePictureError,
    );

  // Both parts show what would go out now, so they read the forum.
  app.get('/:id/:part{draft|editor}', async (context) => {
    const job = await ledger.jobs.get(context.req.param('id'));
    if (!job) return context.notFound();
    const found = await composeJob(deps, accountOfJob(settings, job), job).catch((error: unknown) => ({
      reason: textReason(describeError(deps, error)),
    }));
    if ('reason' in found) return context.html(html`<p class="muted">No preview. ${describeReason(found.reason)}</p>`);
    for (const content of [found.unedited, found.content]) drafts.set(content.key, content);
    if (context.req.param('part') === 'editor')
      return context.html(jobEditor(job, found, zoneOf(settings, job.accountId), await offersCard(job, found.content)));
    const { title } = found.topic;
    const renamed = title === job.title ? '' : html`<p>Its title is now “<bdi>${title}</bdi>”.</p>`;
    return context.html(html`${renamed}${contentPart(job, found.content, zoneOf(settings, job.accountId))}`);
  });

  app.get('/:id/slides/:key/:slide', async (context) => {
    const { id, key, slide } = context.req.param();
    const content = [(await ledger.jobs.get(id))?.content, drafts.get(key)].find((each) => each?.key === key);
    if (!content) return context.notFound();
    try {
      const file = await draw(content, Number(slide));
      const type = content.slides[Number(slide)]?.kind === 'video' ? 'video/mp4' : 'image/jpeg';
      return file ? fileResponse(file, type, context.req.header('range')) : context.notFound();
    } catch (error) {
      if (error instanceof LeftOutError) return context.text(describeError(deps, error), 410);
      return context.text(`There is no preview. ${describeError(deps, error)}`, 422);
    }
  });
}

function addActionRoutes(app: Hono, deps: ConsoleDeps, draw: DrawSlide): void {
  const { ledger, settings } = deps;
  const actions = createActions(deps, draw);

  app.post('/accounts/:id/:action{pause|resume}', async (context) => {
    const account = settings.accounts.find(({ id }) => id === context.req.param('id'));
    if (!account) return context.notFound();
    const isPause = context.req.param('action') === 'pause';
    await (isPause ? pause : resume)(deps, account);
    return wantsJson(context) ? context.json({ message: isPause ? 'Paused.' : 'Resumed.' }) : goBack(context);
  });

  app.post('/:id/:action', async (context) => {
    const { id, action } = context.req.param();
    const job = await ledger.jobs.get(id);
    const act = Object.hasOwn(actions, action) ? actions[action] : undefined;
    if (!job || !act) return context.notFound();
    const fields = actionFields.parse(await context.req.parseBody());
    // If the publisher wrote first, the job's new state decides.
    const acting = act(job, fields).catch(async (error: unknown) => {
      if (!(error instanceof VersionConflictError)) throw error;
      return act((await ledger.jobs.get(id)) ?? job, fields);
    });
    if (!wantsJson(context)) return acting.then(() => goBack(context));
    const { status, ...result } = await acting.then(
      (message) => ({ status: 200 as const, message }),
      (error: unknown) => ({
        status: 409 as const,
        message: describeError(deps, error),
        hasChanged: error instanceof PostChangedError,
      }),
    );
    return context.json({ ...result, card: String(await cardOf(deps, (await ledger.jobs.get(id)) ?? job)) }, status);
  });
}

export function consoleRoutes(deps: ConsoleDeps, hasSandbox: boolean): Hono {
  const app = new Hono();
  const draw = createSlideCache(deps);
  addPageRoutes(app, deps, hasSandbox);
  addPreviewRoutes(app, deps, draw);
  addActionRoutes(app, deps, draw);
  return app;
}
