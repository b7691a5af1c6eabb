import type { Webhook } from '../../lambdas/domain/settings/file-schema.ts';
import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { signWebhook } from '../../sandbox/forum/forum.ts';
import type { InstagramComment, InstagramPost } from '../../sandbox/instagram/model.ts';
import { commentWebhook, WEBHOOK_SHAPES } from '../../sandbox/instagram/webhook.ts';
import type { Workers } from './workers.ts';
import { APP_SECRET, HOOK_SECRET, type World } from './world.ts';

/** Sends the webhooks of Discourse and Meta. In the fault phase a delivery may be lost, late or replayed. */

function send(
  world: World,
  workers: Workers,
  name: Webhook,
  signed: { headers: Record<string, string>; body: string },
) {
  const { random, isFaultPhase, trace } = world;
  const { headers, body } = signed;
  const deliverWithin = (most: number) =>
    world.schedule(random.logUniform(100, most), () => {
      trace?.(`WEBHOOK from ${name}: ${body.slice(0, 60)}`);
      workers.deliverWebhook(`/hooks/${name}`, { method: 'POST', headers, body });
    });
  const outcome = isFaultPhase ? random.pick('prompt', 'prompt', 'prompt', 'lost', 'late', 'replayed') : 'prompt';
  if (outcome === 'prompt' || outcome === 'replayed') deliverWithin(5 * SECOND);
  if (outcome === 'late' || outcome === 'replayed')
    world.schedule(random.logUniform(MINUTE, 30 * MINUTE), () => deliverWithin(SECOND));
}

export function connectForumWebhooks(world: World, workers: Workers): void {
  const { forum, scenario } = world;
  if (!scenario.settings.webhooks.includes('discourse')) return;
  forum.onEvent = (event) =>
    send(world, workers, 'discourse', signWebhook(event, { instance: forum.baseUrl, secret: HOOK_SECRET }));
}

export function sendCommentWebhook(
  world: World,
  workers: Workers,
  { id: mediaId, accountId }: InstagramPost,
  comment: InstagramComment,
): void {
  if (!world.scenario.settings.webhooks.includes('meta')) return;
  const shape = world.random.pick(...WEBHOOK_SHAPES);
  const delivery = { appSecret: APP_SECRET, accountId, mediaId, comment, sentAt: world.now(), shape };
  send(world, workers, 'meta', commentWebhook(delivery));
}
