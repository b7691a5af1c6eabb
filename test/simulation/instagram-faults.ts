import { HOUR, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { PublishScript, Switches } from '../../sandbox/instagram/switches.ts';
import { changeRandomly, RETRACTIONS } from './forum-actions.ts';
import { labelIn, labelsOf } from './media.ts';
import { REFUSED_HANDLE } from './scenario.ts';
import type { World } from './world.ts';

/**
 * Chooses what one `media_publish` does. The bridge's assumption always holds: a post is live within four minutes and
 * listed within 25 more, whatever status its container has.
 */
function choosePublishScript(world: World, accountId: string): PublishScript {
  const { random, instagram, clock, trace } = world;
  if (random.happens(0.15)) {
    clock.after(random.logUniform(SECOND, 5 * MINUTE), () => {
      trace?.('INSTAGRAM someone posts by hand');
      instagram.postManually(accountId, random.happens(0.7) ? { caption: 'Made by hand' } : {});
    });
  }
  const answer = random.pick('ok', 'spam', 'fatal', 'server', 'dropped', 'noId', 'notReady', 'unknownContainer');
  const posts = answer === 'ok' || (answer !== 'notReady' && random.happens(0.55));
  const isLate = answer !== 'ok' && random.happens(0.4);
  return {
    answer,
    posts,
    delayMs: isLate ? random.logUniform(SECOND, 4 * MINUTE) : 0,
    status: random.pick('PUBLISHED', 'PUBLISHED', 'PUBLISHED', 'FINISHED', 'FINISHED', 'ERROR', 'unreadable'),
    statusLagMs: random.happens(0.5) ? 0 : random.logUniform(SECOND, 30 * MINUTE),
    listLagMs: random.happens(0.7) ? random.between(0, MINUTE) : random.between(MINUTE, 25 * MINUTE),
    dropCaption: random.happens(0.15),
  };
}

/** Sets each behaviour of Instagram that is unknown or varies. The errors end with the fault phase. */
export function configureInstagram(world: World): void {
  const { random, instagram, clock, histories, trace } = world;
  const sometimes = (...rates: [number, ...number[]]) => {
    const rate = random.pick(...rates);
    return () => world.isFaultPhase && random.happens(rate);
  };
  const isScripted = sometimes(0.1, 0.5, 0.9);
  // A story meets a pause or a retraction only while Instagram processes it.
  const isSlow = world.scenario.allFormats ? sometimes(0.1, 0.8, 0.8) : sometimes(0, 0.1, 0.6);
  const isRetracted = world.scenario.allFormats ? sometimes(0.1, 0.35, 0.35) : sometimes(0, 0.1, 0.3);
  const fetchFails = sometimes(0, 0, 0.2);
  const fails = sometimes(0, 0, 0.03);
  const isUnfetchable = sometimes(0, 0, 0, 0.2);
  const isStuck = sometimes(0, 0, 0.2);
  const videoProcessingTime = () => (isStuck() ? 2 * HOUR : random.logUniform(5 * SECOND, 20 * MINUTE));
  const unfetchable = new Map<string, boolean>();

  const switches: Partial<Switches> = {
    repeatPublish: random.pick('duplicate', 'duplicate', 'sameId', 'error'),
    statusAfterPublish: random.pick('PUBLISHED', 'PUBLISHED', 'FINISHED'),
    listLagMs: random.between(0, MINUTE),
    quota: random.pick(25, 50, 100),
    maxCarousel: random.pick(10, 20),
    minRatio: random.pick(0.8, 0.75),
    maxHashtags: random.pick(5, 30),
    deletion: random.pick('allowed', 'allowed', 'allowed', 'allowed', 'permission', 'fatal'),
    fault: () => (fails() ? random.pick('server', 'fatal', 'dropped', 'appThrottled') : undefined),
    fetchFails(url) {
      // A download fails once, or on every try for one file.
      const photo = world.bucket.peek(url)?.toString() ?? '';
      if (!unfetchable.has(photo)) unfetchable.set(photo, isUnfetchable());
      return (world.isFaultPhase && unfetchable.get(photo)) || fetchFails();
    },
    processingMs(container) {
      const { video_url: videoUrl } = container.parameters;
      const label = videoUrl ? labelIn(world.bucket.peek(videoUrl)) : labelsOf(container)[0];
      const history = histories.find(({ contentId }) => contentId === label?.contentId);
      // The worst moment to retract a post is between its privacy check and its publication.
      if (isRetracted())
        clock.after(random.logUniform(100, 10 * SECOND), () => changeRandomly(world, RETRACTIONS, history));
      const duration = videoUrl ? videoProcessingTime() : isSlow() ? random.logUniform(10 * SECOND, 2 * MINUTE) : 0;
      world.recording.containers.push({ container, contentId: label?.contentId, duration });
      return duration;
    },
    publishScript({ accountId }) {
      const chosen = isScripted() ? choosePublishScript(world, accountId) : undefined;
      if (chosen) trace?.(`INSTAGRAM ${JSON.stringify(chosen)}`);
      return chosen;
    },
  };
  Object.assign(instagram.switches, switches);
  if (world.scenario.allFormats) {
    instagram.switches.refusedHandles = { [REFUSED_HANDLE]: random.pick('collaborator', 'userNotVisible') };
    instagram.switches.creatorStoryError = random.pick('permission', 'invalid');
    instagram.account(world.anyAccount().id).isCreator = random.happens(0.15);
  }
  if (random.happens(0.1)) {
    const account = instagram.account(world.anyAccount().id);
    const lacking = random.pick('insights', 'comments');
    account.permissions = account.permissions.filter((name) => !name.endsWith(lacking));
  }
}
