import type { Actor } from '../../lambdas/domain/job/actor.ts';
import { isIn, type Job, type JobIn, removalOf } from '../../lambdas/domain/job/job.ts';
import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { cancelBackfill, planBackfill, startBackfill } from '../../lambdas/features/operate/backfill.ts';
import * as decisions from '../../lambdas/features/operate/decisions.ts';
import { findLiveCopies } from '../../lambdas/features/operate/live-copies.ts';
import { pause, resume } from '../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../lambdas/features/operate/request-post.ts';
import { resolveNotPublished, resolvePublished } from '../../lambdas/features/operate/resolve.ts';
import { undoResolution } from '../../lambdas/features/operate/undo-resolution.ts';
import { unpublish } from '../../lambdas/features/operate/unpublish.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import { categoryId } from './categories.ts';
import { changeForum, changeRandomly, EDITS, RETRACTIONS, write } from './forum-actions.ts';
import { historyOf, type PostHistory } from './ground-truth.ts';
import { START } from './local-time.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/**
 * The operator's commands. They come at any moment, even an unsuitable one, but the operator never states anything
 * false.
 */

const ACTOR: Actor = { via: 'command' };

type Action = (world: World, deps: Deps) => Promise<unknown>;

const onAnyJob =
  (decide: (world: World, deps: Deps, job: Job) => Promise<unknown>): Action =>
  async (world, deps) => {
    const job = await deps.ledger.jobs.get(world.random.among([...world.recording.jobs.keys()]) ?? '');
    return job && decide(world, deps, job);
  };

const request =
  (kind: 'publish' | 'again'): Action =>
  (world, deps) => {
    const account = world.anyAccount();
    // The bridge's own replies and messages too.
    const posts = world.forum.posts
      .all()
      .filter((post) => !world.recording.forumCommands.some((command) => command.post === post));
    const postId = world.random.among(posts)?.id ?? 1;
    world.recording.commands.push({ kind, accountId: account.id, postId });
    return requestPost(deps, account, postId, ACTOR, { again: kind === 'again' });
  };

function reject({ recording }: World, deps: Deps, job: Job): Promise<unknown> {
  recording.commands.push({ kind: 'reject', accountId: job.accountId, postId: job.postId });
  return decisions.reject(deps, job, ACTOR);
}

/** Whether the bridge shows the operator a live post that this job would repeat. */
async function isShownAsRepeat(world: World, deps: Deps, job: Job): Promise<boolean> {
  const contentId = historyOf(world, job)?.contentId;
  if (world.histories.filter((each) => each.contentId === contentId).length < 2) return false;
  return (await findLiveCopies(deps, job)).some((copy) => historyOf(world, copy)?.contentId === contentId);
}

/** Approves content that the operator saw a while ago. The author may edit the post in the meantime. */
async function approve(world: World, deps: Deps, seen: Job): Promise<unknown> {
  const { random, recording } = world;
  const { id, content } = seen;
  if (!content) return undefined;
  if (world.isFaultPhase) {
    const history = historyOf(world, seen);
    if (random.happens(0.3))
      world.schedule(random.logUniform(SECOND, MINUTE), () => changeRandomly(world, RETRACTIONS, history));
    await deps.clock.sleep(random.logUniform(SECOND, 2 * MINUTE));
  }
  const job = await deps.ledger.jobs.get(id);
  if (job && (await isShownAsRepeat(world, deps, job))) return reject(world, deps, job);
  recording.approvals.push({ job: id, content, at: world.now() });
  return job && decisions.approve(deps, job, content, ACTOR);
}

/**
 * The operator keeps the Instagram post or deletes it in the app. After deleting, the operator may not tell the
 * bridge.
 */
async function decideRemoval(world: World, deps: Deps, job: JobIn<'published'>): Promise<unknown> {
  const { random, instagram, recording } = world;
  if (random.happens(0.3)) return resolvePublished(deps, job, undefined, ACTOR);
  const containers = [...job.previousPublications, job.status.publication].map(({ intent }) => intent.containerId);
  for (const { id, containerId = '', deleted } of instagram.feed(job.accountId)) {
    if (deleted || !(containers.includes(containerId) || containers.includes(id))) continue;
    recording.deletedByHand.add(id);
    instagram.removeByHand(id);
  }
  return random.happens(0.7) ? resolveNotPublished(deps, job, ACTOR) : undefined;
}

function needsRemovalDecision(job: Job): job is JobIn<'published'> {
  const removal = removalOf(job);
  return removal !== undefined && (!removal.deletes || removal.isRefused === true);
}

async function unpublishJob({ recording }: World, deps: Deps, job: Job): Promise<unknown> {
  const account = deps.settings.accounts.find(({ id }) => id === job.accountId);
  recording.commands.push({ kind: 'unpublish', accountId: job.accountId, postId: job.postId });
  return account && unpublish(deps, account, job, ACTOR);
}

export function unpublishPost(world: World, workers: Workers, accountId: string, { post }: PostHistory): void {
  world.trace?.(`OPERATOR unpublish ${post.id}`);
  workers.command(async (deps) => {
    const job = await deps.ledger.newestJob(accountId, post.id);
    return job && unpublishJob(world, deps, job);
  });
}

/** Approves a job in review, decides on a post that left the forum, or resolves a held job by looking at the feed. */
async function decideOnJob(world: World, deps: Deps, job: Job): Promise<unknown> {
  if (isIn(job, 'review')) return approve(world, deps, job);
  if (needsRemovalDecision(job)) return decideRemoval(world, deps, job);
  if (!isIn(job, 'held')) return undefined;
  const { containerId, deadline } = job.status.intent;
  // The operator cannot know the outcome until the post has had time to appear.
  await deps.clock.sleep(Math.max(0, deadline + 10 * MINUTE - world.now()));
  const post = world.instagram.feed(job.accountId).find((each) => each.containerId === containerId);
  const resolved = await (post
    ? resolvePublished(deps, job, world.random.pick(post.permalink, undefined), ACTOR)
    : resolveNotPublished(deps, job, ACTOR));
  if (!world.random.happens(0.15)) return resolved;
  await deps.clock.sleep(world.random.logUniform(10, MINUTE));
  return undoResolution(deps, (await deps.ledger.jobs.get(job.id)) ?? job, ACTOR);
}

const ACTIONS: Record<string, Action> = {
  publish: request('publish'),
  'publish --again': request('again'),
  retry: onAnyJob((_, deps, job) => decisions.retry(deps, job, ACTOR)),
  reject: onAnyJob(reject),
  decideOnJob: onAnyJob(decideOnJob),
  unpublish: onAnyJob(unpublishJob),
  pause: (world, deps) => pause(deps, world.anyAccount()),
  resume: (world, deps) => resume(deps, world.anyAccount()),
  async backfill(world, deps) {
    const { recording, random } = world;
    recording.commands.push({ kind: 'backfill' });
    const start = random.happens(0.5) ? { fromId: 1 } : { since: START - 2 * 24 * 60 * MINUTE };
    await startBackfill(deps, await planBackfill(deps, start));
    recording.backfillStarts.push(world.now());
    if (random.happens(0.8)) return;
    recording.commands.push({ kind: 'backfill cancelled' });
    await deps.clock.sleep(random.logUniform(1000, 3 * MINUTE));
    await cancelBackfill(deps);
  },
};

export function randomOperatorAction(world: World, workers: Workers): void {
  const [name, action] = world.random.among(Object.entries(ACTIONS)) ?? [];
  world.trace?.(`OPERATOR ${name}`);
  if (action) workers.command((deps) => action(world, deps));
}

/** The operator asks for a topic that no rule selects, and its author changes it soon afterwards. */
export function requestWhileAuthorEdits(world: World, workers: Workers): void {
  const { forum, histories, random, recording } = world;
  changeForum(world, 'open a topic to request', () =>
    write(world, (text) => forum.createTopic({ ...text, category: categoryId('lounge') })),
  );
  const history = histories.at(-1);
  const account = world.anyAccount();
  const postId = history?.post.id ?? 0;
  recording.commands.push({ kind: 'publish', accountId: account.id, postId });
  workers.command(async (deps) => {
    await requestPost(deps, account, postId, ACTOR);
    world.schedule(random.logUniform(1, 10 * SECOND), () => changeRandomly(world, { edit: EDITS.edit }, history));
  });
}

/** Pauses an account. `handlePendingDecisions` resumes it after the given time. */
export function pauseFor(world: World, workers: Workers, duration: number): void {
  const account = world.anyAccount();
  world.trace?.(`OPERATOR pause for ${Math.round(duration / MINUTE)} minutes`);
  world.resumeAt.set(account.id, world.now() + duration);
  workers.command((deps) => pause(deps, account));
}

export function retryWaitingJob({ random, recording, trace }: World, workers: Workers): void {
  const job = random.among([...recording.jobs.values()].filter((each) => isIn(each, 'waiting')));
  if (!job) return;
  trace?.(`OPERATOR retry ${job.id}`);
  workers.command((deps) => decisions.retry(deps, job, ACTOR));
}

/** The operator also approves jobs during the fault phase. */
export function approveSomeReviews(world: World, workers: Workers): void {
  for (const job of world.recording.jobs.values()) {
    if (isIn(job, 'review') && world.random.happens(world.scenario.settings.moderators ? 0.01 : 0.3))
      workers.command((deps) => approve(world, deps, job));
  }
}

/** Makes every decision that waits for a person. Returns false if there is none. */
export function handlePendingDecisions(world: World, workers: Workers): boolean {
  const { recording } = world;
  const jobs = [...recording.jobs.values()].filter((job) => isIn(job, 'held', 'review') || needsRemovalDecision(job));
  const paused = world.accounts.filter(
    ({ id }) => recording.accounts.get(id)?.pausedAt !== undefined && (world.resumeAt.get(id) ?? 0) <= world.now(),
  );
  for (const job of jobs) workers.command((deps) => decideOnJob(world, deps, job));
  for (const account of paused) workers.command((deps) => resume(deps, account));
  // A refresh whose response is lost can leave the account without a valid token. `status` then asks for a new one.
  for (const account of world.accounts) {
    const { stop } = recording.accounts.get(account.id) ?? {};
    if (stop?.reason.includes('Make a new one') && stop.since > (world.tokenReplacedAt.get(account.id) ?? 0))
      world.replaceToken(account);
  }
  return jobs.length + paused.length > 0;
}
