import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import type { Webhook } from '../../../lambdas/domain/settings/file-schema.ts';
import { WEBHOOKS } from '../../../lambdas/domain/settings/file-schema.ts';
import { createWebhookApp } from '../../../lambdas/features/inbound/webhooks.ts';
import { type ForumEvent, signWebhook } from '../../../sandbox/forum/forum.ts';
import { listen } from '../../../server/listen.ts';
import { createRequestListener } from '../../../server/request-listener.ts';
import type { TestHarness } from '../../harness.ts';

export const SECRETS = {
  DISCOURSE_WEBHOOK_SECRET: 'the forum’s webhook secret',
  META_APP_SECRET: 'the Meta app’s secret',
  META_VERIFY_TOKEN: 'a verify token',
};

const SIGNATURES = {
  discourse: ['x-discourse-event-signature', SECRETS.DISCOURSE_WEBHOOK_SECRET],
  meta: ['x-hub-signature-256', SECRETS.META_APP_SECRET],
};

export function signedFor(hook: Webhook, body: string, secret = SIGNATURES[hook][1]) {
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  return { headers: { [SIGNATURES[hook][0]]: signature }, body };
}

/** Serves a harness's webhook routes over real HTTP. The forum's events wait in `events` until they are delivered. */
export async function openHooks(harness: TestHarness, { open = WEBHOOKS, secrets = SECRETS } = {}) {
  for (const [name, value] of Object.entries(secrets)) {
    harness.setSecret(name, value);
    harness.deps.secrets.forget(name);
  }
  const { url, close } = await listen(
    createServer(createRequestListener(createWebhookApp(harness.deps, open), harness.deps.telemetry)),
  );
  onTestFinished(close);
  const events: ForumEvent[] = [];
  harness.forum.onEvent = (event) => events.push(event);
  const post = async (hook: Webhook, request: RequestInit) =>
    (await fetch(`${url}/hooks/${hook}`, { method: 'POST', ...request })).status;

  /** Delivers the events, then processes the queue without running the poller. */
  async function deliver(some = events.splice(0)) {
    const delivery = { instance: harness.forum.baseUrl, secret: SECRETS.DISCOURSE_WEBHOOK_SECRET };
    for (const event of some) await post('discourse', signWebhook(event, delivery));
    await harness.drain();
    return some;
  }
  return { url, events, post, deliver };
}
