import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import { LRUCache } from 'lru-cache';
import { BridgeError, messageOf, PostChangedError, VersionConflictError } from '../lambdas/domain/errors.ts';
import type { Content } from '../lambdas/domain/job/content.ts';
import { isIn, type Job } from '../lambdas/domain/job/job.ts';
import { NoUsablePictureError } from '../lambdas/domain/job/unusable-uploads.ts';
import { describeReason, textReason } from '../lambdas/domain/language/reason.ts';
import { hasFailedWithUploads } from '../lambdas/features/operate/check-card.ts';
import { accountOfJob } from '../lambdas/features/operate/find-accounts.ts';
import { pause, resume } from '../lambdas/features/operate/pause.ts';
import { readStatus } from '../lambdas/features/operate/status.ts';
import { composeJob } from '../lambdas/features/preview/compose-job.ts';
import { withComposedPost } from '../lambdas/features/preview/update-job-content.ts';
import { accountCard, stateOfAccount } from './account-card.ts';
import type { ConsoleDeps } from './deps.ts';
import { fileResponse } from './file-response.ts';
import { actionFields, createActions } from './job-actions.ts';
import { contentPart, jobCards, stateOfJob, titleOf } from './job-card.ts';
import { jobEditor } from './job-editor.ts';
import { consoleBody, listPage } from './job-lists.ts';
import { layout } from './layout.ts';
import { listAddress, listQuery } from './list-query.ts';
import { createProfileCache, fetchProfilePicture } from './profile-cache.ts';
import { tilePicture } from './profile-grid.ts';
import { createSlideCache, type DrawSlide } from './slide-cache.ts';
import { zoneOf } from './time.ts';

const CACHED_POSTS = 30;

/** The page's script asks for JSON. A plain form is sent back to its page. */
const wantsJson = (context: Context) => context.req.header('accept') === 'application/json';
const goBack = (context: Context) => context.redirect(context.req.header('referer') ?? '/jobs', 303);

const describeError = ({ telemetry }: ConsoleDeps, error: unknown) => telemetry.redactor.clean(messageOf(error));
const cardOf = async (deps: ConsoleDeps, job: Job) => html`${await jobCards(deps, [job])}`;

function addPageRoutes(app: Hono, deps: ConsoleDeps, hasSandbox: boolean): void {
  const { ledger, settings } = deps;
  const readProfile = createProfileCache(deps);

  app.get('/', async (context) => {
    const query = listQuery.safeParse(context.req.query()).data;
    return query
      ? context.html(layout(await listPage({ ...deps, readProfile }, query), hasSandbox))
      : context.notFound();
  });

  app.get('/accounts/:id/pictures/:mediaId', async (context) => {
    const { id, mediaId } = context.req.param();
    const account = settings.accounts.find((each) => each.id === id);
    const url = account && (await readProfile(account)).posts?.find((post) => post.id === mediaId)?.pictureUrl;
    const picture = url && (await fetchProfilePicture(deps, url));
    return picture ? fileResponse(picture, 'image/jpeg') : context.notFound();
  });

  app.get('/:id', async (context) => {
    const job = await ledger.jobs.get(context.req.param('id'));
    if (!job) return context.notFound();
    const link = (tab: 'week' | 'grid', label: string) =>
      html`<a href="${listAddress({ tab, account: job.accountId })}">${label}</a>`;
    const back = html`<p class="more">${link('week', '← The week')} · ${link('grid', 'The grid')}</p>`;
    const body = consoleBody(back, await jobCards(deps, [job]));
    return context.html(layout({ title: titleOf(job), body }, hasSandbox));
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

  /** Reads the forum, to show what would go out now. */
  async function composeDraft(job: Job) {
    const found = await composeJob(deps, accountOfJob(settings, job), job).catch((error: unknown) => ({
      reason: textReason(describeError(deps, error)),
    }));
    if (!('reason' in found)) for (const content of [found.unedited, found.content]) drafts.set(content.key, content);
    return found;
  }

  const noPreview = (why: string) => html`<p class="muted">No preview. ${why}</p>`;

  app.get('/:id/:part{draft|editor}', async (context) => {
    const job = await ledger.jobs.get(context.req.param('id'));
    if (!job) return context.notFound();
    const [found, zone] = [await composeDraft(job), zoneOf(settings, job.accountId)];
    if ('reason' in found) return context.html(noPreview(describeReason(found.reason)));
    if (context.req.param('part') === 'editor')
      return context.html(jobEditor(job, found, zone, await offersCard(job, found.content)));
    const current = withComposedPost(job, found);
    const isRenamed = current.title !== job.title && !current.postBeforeChange;
    const renamed = isRenamed ? html`<p>Its title is now “<bdi>${current.title}</bdi>”.</p>` : '';
    return context.html(html`${renamed}${contentPart(current, found.content, zone)}`);
  });

  app.get('/:id/tile', async (context) => {
    const job = await ledger.jobs.get(context.req.param('id'));
    if (!job) return context.notFound();
    const found = isIn(job, 'waiting') ? await composeDraft(job) : job;
    const picture =
      'content' in found && found.content && (await tilePicture(job, found.content, draw).catch(() => undefined));
    return context.html(picture || html`<p dir="auto">${titleOf(job)}</p>${noPreview('')}`);
  });

  app.get('/:id/slides/:key/:slide', async (context) => {
    const { id, key, slide } = context.req.param();
    const content = [(await ledger.jobs.get(id))?.content, drafts.get(key)].find((each) => each?.key === key);
    if (!content) return context.text('This preview is out of date.', 404);
    try {
      const drawn = await draw(content, Number(slide));
      if (drawn.kind === 'none') return context.notFound();
      if (drawn.kind === 'leftOut') return context.text(describeError(deps, drawn.why), 410);
      const type = content.slides[Number(slide)]?.kind === 'video' ? 'video/mp4' : 'image/jpeg';
      return fileResponse(drawn.file, type, context.req.header('range'), drawn.isFinal);
    } catch (error) {
      const mayPass = error instanceof BridgeError && error.kind !== 'permanent';
      const text = `There is no preview${mayPass ? ' yet' : ''}. ${describeError(deps, error)}`;
      return context.text(text, mayPass ? 503 : 422);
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
    const status = wantsJson(context) && (await readStatus(deps)).accounts.find(({ id }) => id === account.id);
    if (!status) return goBack(context);
    return context.json({
      message: isPause ? 'Paused.' : 'Resumed.',
      state: stateOfAccount(isPause ? 'paused' : 'open'),
      card: String(await accountCard(status, false, zoneOf(settings, account.id))),
    });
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
      ({ job: left, message }) => ({ status: 200 as const, message, state: stateOfJob(left) }),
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
