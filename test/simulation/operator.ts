import type { Bridge } from '../../lambdas/bridge/bridge.ts';
import { cancelBackfill, planBackfill, startBackfill } from '../../lambdas/discover/backfill.ts';
import { MINUTE } from '../../lambdas/job/clock.ts';
import { isIn, type Job } from '../../lambdas/job/job.ts';
import * as decisions from '../../lambdas/operate/decisions.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import type { Fleet } from './fleet.ts';
import { START, type World } from './world.ts';

/** What a person does with the bridge: at any moment, fitting or not, but never with a lie. */

type Action = (world: World, bridge: Bridge) => Promise<unknown>;

const onAnyJob =
  (decide: (world: World, bridge: Bridge, job: Job) => Promise<unknown>): Action =>
  async (world, bridge) => {
    const job = await bridge.ledger.jobs.get(world.chance.among([...world.evidence.jobs.keys()]) ?? '');
    return job && decide(world, bridge, job);
  };

const request =
  (kind: 'publish' | 'again'): Action =>
  (world, bridge) => {
    const account = world.anyAccount();
    const postId = world.chance.among(world.stories)?.post.id ?? 1;
    world.evidence.wishes.push({ kind, accountId: account.id, postId });
    return requestPost(bridge, account, postId, kind === 'again');
  };

/** Approves what is in review, and resolves what is held by looking at the account. */
async function attend(world: World, bridge: Bridge, job: Job): Promise<unknown> {
  if (isIn(job, 'review')) return decisions.approve(bridge, job, job.content?.key ?? '');
  if (!isIn(job, 'held')) return undefined;
  const { containerId, deadline } = job.status.intent;
  // Nobody can know before a post has had its time to show.
  await bridge.clock.sleep(Math.max(0, deadline + 10 * MINUTE - world.now()));
  const post = world.instagram.feed(job.accountId).find((each) => each.containerId === containerId);
  if (!post) return decisions.resolveNotPublished(bridge, job);
  return decisions.resolvePublished(bridge, job, world.chance.pick(post.permalink, undefined));
}

const ACTIONS: Record<string, Action> = {
  publish: request('publish'),
  'publish --again': request('again'),
  retry: onAnyJob((_, bridge, job) => decisions.retry(bridge, job)),
  reject: onAnyJob(({ evidence }, bridge, job) => {
    evidence.wishes.push({ kind: 'reject', accountId: job.accountId, postId: job.postId });
    return decisions.reject(bridge, job);
  }),
  attend: onAnyJob(attend),
  pause: (world, bridge) => decisions.pause(bridge, world.anyAccount()),
  resume: (world, bridge) => decisions.resume(bridge, world.anyAccount()),
  async backfill({ evidence, chance }, bridge) {
    evidence.wishes.push({ kind: 'backfill' });
    const start = chance.happens(0.5) ? { fromId: 1 } : { since: START - 2 * 24 * 60 * MINUTE };
    await startBackfill(bridge, await planBackfill(bridge, start));
    evidence.wishes.push({ kind: 'backfill started' });
    if (chance.happens(0.8)) return;
    evidence.wishes.push({ kind: 'backfill cancelled' });
    await bridge.clock.sleep(chance.span(1000, 3 * MINUTE));
    await cancelBackfill(bridge);
  },
};

export function meddle(world: World, fleet: Fleet): void {
  const [name, action] = world.chance.among(Object.entries(ACTIONS)) ?? [];
  world.trace?.(`OPERATOR ${name}`);
  if (action) fleet.command((bridge) => action(world, bridge));
}

/** Does all that waits for a person. False if nothing does. */
export function clearDesk(world: World, fleet: Fleet): boolean {
  const { evidence } = world;
  const jobs = [...evidence.jobs.values()].filter((job) => isIn(job, 'held', 'review'));
  const paused = world.accounts.filter(({ id }) => evidence.accounts.get(id)?.pausedAt !== undefined);
  for (const job of jobs) fleet.command((bridge) => attend(world, bridge, job));
  for (const account of paused) fleet.command((bridge) => decisions.resume(bridge, account));
  return jobs.length + paused.length > 0;
}
