import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { InstagramPost } from '../../sandbox/instagram/model.ts';
import { scheduleFollowers } from './followers.ts';
import { changeRandomly, RETRACTIONS } from './forum-actions.ts';
import { maybeDisturbQueue } from './long-queue.ts';
import { labelsOf } from './media.ts';
import { pauseFor, unpublishPost } from './operator-actions.ts';
import { beginOutage, FORUM_ACCESS_OUTAGES } from './outages.ts';
import { sendCommentWebhook } from './webhook-senders.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/**
 * Schedules what people do after a post goes live in the fault phase. They act soon enough to overlap its follow-ups.
 */
export function schedulePostPublishEvents(world: World, workers: Workers, post: InstagramPost): void {
  const { random, instagram, histories, trace } = world;
  trace?.(`INSTAGRAM shows ${post.id}: ${JSON.stringify(labelsOf(post))}`);
  if (world.scenario.queueLength > 0) maybeDisturbQueue(world, workers);
  scheduleFollowers(world, workers, post);
  if (!world.isFaultPhase) return;
  const history = histories.find(({ contentId }) => contentId === labelsOf(post)[0]?.contentId);
  const maybe = (probability: number, action: () => void) => {
    if (random.happens(probability)) world.schedule(random.logUniform(SECOND / 10, 20 * MINUTE), action);
  };
  maybe(0.5, () => {
    instagram.setInsights(post.id, { views: 12, likes: 3 });
    sendCommentWebhook(world, workers, post, instagram.addComment(post.id, { text: 'Très joli!' }));
  });
  maybe(0.15, () => changeRandomly(world, RETRACTIONS, history));
  maybe(0.06, () => beginOutage(world, { names: FORUM_ACCESS_OUTAGES }));
  if (history) maybe(0.06, () => unpublishPost(world, workers, post.accountId, history));
  if (!world.scenario.allFormats || !history) return;
  // These events meet the post's story, before, during or after its call.
  maybe(0.25, () => unpublishPost(world, workers, post.accountId, history));
  if (!random.happens(0.35)) return;
  world.schedule(random.logUniform(SECOND / 20, 4 * SECOND), () => pauseFor(world, workers, 10 * MINUTE));
  maybe(0.5, () => changeRandomly(world, RETRACTIONS, history));
}
