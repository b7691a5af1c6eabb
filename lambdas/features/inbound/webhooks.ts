import type { Context, Hono } from 'hono';
import type { SecretName } from '../../domain/settings/constants.ts';
import type { Webhook } from '../../domain/settings/file-schema.ts';
import { WEBHOOKS } from '../../domain/settings/file-schema.ts';
import type { Clock } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { parseJson } from '../../services/http/http.ts';
import type { Message } from '../../services/queue.ts';
import { parseDiscourseWebhook } from './discourse-webhook.ts';
import { parseMetaWebhook } from './meta-webhook.ts';
import { createPublicApp, limitBody, readRawBody } from './public-app.ts';
import { equalsInConstantTime, isSignedWith, sha256Hex } from './signatures.ts';

/** A public route reads its secrets and sends to the queue. It has no ledger, no token and no forum key. */
export type WebhookDeps = Pick<Deps, 'settings' | 'secrets' | 'queue' | 'telemetry'> & { clock: Clock };

interface Sender {
  secret: SecretName;
  signatureHeader: string;
  /** Returns undefined if the payload does not have this sender's format. */
  parse(payload: unknown, deps: WebhookDeps): Message[] | undefined;
}

const SENDERS: Record<Webhook, Sender> = {
  discourse: {
    secret: 'DISCOURSE_WEBHOOK_SECRET',
    signatureHeader: 'x-discourse-event-signature',
    parse: parseDiscourseWebhook,
  },
  meta: { secret: 'META_APP_SECRET', signatureHeader: 'x-hub-signature-256', parse: parseMetaWebhook },
};

/** Meta's largest batch fits, and so does Discourse's longest post. */
const MAX_BODY_BYTES = 4 * 2 ** 20;
const CONCURRENT_SENDS = 25;

/** The status is 403 because Discourse turns a webhook off after a 404 or 410. */
const routeClosed = (context: Context) => context.text('This route is closed.', 403);

/** Meta calls this once, when the admin saves the webhook's address. */
async function verifySubscription({ secrets }: WebhookDeps, context: Context): Promise<Response> {
  const token = await secrets.get('META_VERIFY_TOKEN');
  if (!token) return routeClosed(context);
  const { 'hub.mode': mode, 'hub.verify_token': given, 'hub.challenge': challenge } = context.req.query();
  const isValid = mode === 'subscribe' && equalsInConstantTime(given, token);
  return isValid && challenge ? context.text(challenge) : context.text('The verify token is wrong.', 403);
}

async function enqueueEvents(deps: WebhookDeps, name: Webhook, context: Context): Promise<Response> {
  const sender = SENDERS[name];
  const secret = await deps.secrets.get(sender.secret);
  if (!secret) return routeClosed(context);
  const body = await readRawBody(context);
  if (!isSignedWith(secret, body, context.req.header(sender.signatureHeader))) {
    return context.text('The signature is missing or wrong.', 401);
  }
  const messages = sender.parse(parseJson(body.toString()), deps);
  if (!messages) return context.text('The payload cannot be read.', 400);

  // Each sender has its own message group, so webhook events and publishing never wait for each other.
  const hash = sha256Hex(body);
  for (let from = 0; from < messages.length; from += CONCURRENT_SENDS) {
    const batch = messages.slice(from, from + CONCURRENT_SENDS);
    await Promise.all(batch.map((message, index) => deps.queue.send(message, name, `${hash}.${from + index}`)));
  }
  return context.text('OK');
}

/** The routes `/hooks/discourse` and `/hooks/meta`. A route that is not in `enabled` responds with 403. */
export function createWebhookApp(deps: WebhookDeps, enabled: readonly Webhook[]): Hono {
  const app = createPublicApp();
  for (const name of WEBHOOKS) {
    const path = `/hooks/${name}`;
    app.use(path, async (context, next) => {
      await next();
      const { status } = context.res;
      const reason = status === 200 ? undefined : await context.res.clone().text();
      deps.telemetry.log('info', 'webhook', { path, status, reason });
    });
    if (!enabled.includes(name)) {
      app.all(path, routeClosed);
      continue;
    }
    app.use(path, limitBody(MAX_BODY_BYTES));
    app.post(path, (context) => enqueueEvents(deps, name, context));
    if (name === 'meta') app.get(path, (context) => verifySubscription(deps, context));
    app.all(path, (context) => context.text('Use POST.', 405));
  }
  return app;
}
