import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { signWebhook } from '../../sandbox/forum/forum.ts';
import { serveFunction } from '../infra/function-url.ts';
import { startCommand } from './command.ts';
import { createBenchHarness } from './harness.ts';
import { type Measurement, median, seconds } from './measurement.ts';
import { bareSharpMs, photo } from './photos.ts';
import { ACCOUNT, GRAPH_MS, openSandboxes, SECRETS } from './sandboxes.ts';
import { until } from './until.ts';

const POSTS = 8;

/** For each post, measures the time until the first Graph call, and until the call that creates its container. */
async function measureLags({ instagram, post }, picture, deliver = async () => {}, pause = () => sleep(500)) {
  const lags = [];
  for (let count = 1; count <= POSTS; count++) {
    await pause();
    const calls = [];
    instagram.onCall = ({ method }) => calls.push({ method, at: performance.now() - GRAPH_MS });
    post(picture);
    const started = performance.now();
    await deliver();
    await until(() => instagram.feed(ACCOUNT).length === count);
    lags.push({ call: calls[0].at - started, container: calls.find(({ method }) => method === 'POST').at - started });
  }
  return lags;
}

async function byWebhook(picture, isCold = false) {
  const harness = await createBenchHarness({ webhooks: ['discourse'] });
  const hooks = await serveFunction(harness.stack, 'Webhook');
  const events = [];
  harness.forum.onEvent = (event) => events.push(event);
  const deliver = async () => {
    for (const event of events.splice(0)) {
      const hook = signWebhook(event, { instance: harness.forum.baseUrl, secret: SECRETS.DISCOURSE_WEBHOOK_SECRET });
      await (await request(`${hooks.url}/hooks/discourse`, { method: 'POST', ...hook })).body.dump();
    }
    await harness.stack.drain();
  };
  const lags = await measureLags(harness, picture, deliver, isCold ? () => harness.stack.stopInstances() : undefined);
  await Promise.all([hooks.close(), harness.close()]);
  return lags;
}

async function byBus(picture) {
  const sandboxes = await openSandboxes();
  const running = startCommand(sandboxes.folder, 'run', '--port', '0');
  await until(() => sandboxes.forum.requests.filter(({ path }) => path.includes('message-bus')).length > 1);
  await sleep(1000);
  const lags = await measureLags(sandboxes, picture);
  await running.stop();
  await sandboxes.close();
  return lags;
}

const SCENARIOS = [
  ['Bus message', byBus],
  ['Webhook, functions running', byWebhook],
  ['Webhook, both functions started cold', (picture) => byWebhook(picture, true)],
] as const;

export async function* measure(): AsyncGenerator<Measurement> {
  const picture = await photo(4000, 3000);
  const sharpMs = await bareSharpMs(picture, 1);
  for (const [label, scenario] of SCENARIOS) {
    const lags = await scenario(picture);
    const calls = lags.map(({ call }) => call);
    const container = median(lags.map((lag) => lag.container)) - sharpMs;
    yield {
      label: `${label}, to the first Graph call`,
      result: `median ${seconds(median(calls))}, worst ${seconds(Math.max(...calls))}; to the container’s call ${seconds(container)} beyond bare sharp`,
      target: 'under 1 s',
      meetsTarget: Math.max(...calls) < 1000,
    };
  }
}
