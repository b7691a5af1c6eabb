import { serveWeb } from '../../console/server.ts';
import { createSharpRenderer } from '../../lambdas/domain/compose/sharp-renderer.ts';
import { checkSettings } from '../../lambdas/domain/settings/load.ts';
import { SECOND } from '../../lambdas/domain/time.ts';
import { handleMessage } from '../../lambdas/handle-message.ts';
import { network } from '../../lambdas/services/http/network.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { Secrets } from '../../lambdas/services/secrets.ts';
import { Telemetry } from '../../lambdas/services/telemetry/telemetry.ts';
import { startDemo } from '../../sandbox/demo/demo.ts';
import { sandboxRoutes } from '../../sandbox/tour/page.ts';
import { environmentSecretStore } from '../../server/environment-secret-store.ts';
import { LocalQueue } from '../../server/local-queue.ts';
import { PollScheduler } from '../../server/poll-scheduler.ts';
import { directHttp } from '../direct-http.ts';
import { MemoryBucket } from '../services/ledger/memory-bucket.ts';
import { memoryChangeCounts } from '../services/ledger/memory-change-counts.ts';
import { MemoryTable } from '../services/ledger/memory-table.ts';

/** Twice the tour's own interval, which halves the idle runs. */
const TICK = 2 * SECOND;

/** The tour with its samples, on a clock that the test moves. test/cli/run.test.ts starts it as a command. */
export async function startTour() {
  let skipped = 0;
  const now = () => Date.now() + skipped;
  const sleep = async (ms: number) => {
    skipped += ms;
  };
  const clock = { now, sleep, random: Math.random, check: async () => {} };
  const bucket = new MemoryBucket(now);
  const demo = await startDemo({ now, download: bucket.download });
  const settings = checkSettings(demo.settings);
  const telemetry = new Telemetry({ log() {}, metric() {} });
  const sandboxes = [demo.forum, demo.instagram].map(({ baseUrl, handle }) => ({ url: baseUrl, handle }));
  const queue = new LocalQueue(clock);
  const deps = {
    settings,
    telemetry,
    clock,
    queue,
    bucket,
    http: directHttp(sandboxes, network()),
    forumCache: {},
    secrets: new Secrets(environmentSecretStore(demo.secrets), clock, telemetry.redactor),
    ledger: new Ledger(new MemoryTable(() => 0)),
    changeCounts: memoryChangeCounts(),
    renderer: createSharpRenderer({ ...settings, folder: process.cwd() }),
  };
  const scheduler = new PollScheduler(deps);

  /** Lets the bridge work for this long, as `run` does. The default is as long as a visitor should have to wait. */
  async function runFor(duration = 8 * SECOND) {
    for (let passed = 0; passed < duration; passed += TICK) {
      await sleep(TICK);
      await scheduler.tick();
      for (let delivery = queue.receive(); delivery; delivery = queue.receive())
        await handleMessage(deps, delivery.message).finally(delivery.finish);
    }
  }

  await runFor(TICK);
  await demo.writeSamples();
  await runFor();
  const web = await serveWeb({ deps, sandbox: sandboxRoutes(deps, demo.instagram, demo) }, 0);
  let stopping: Promise<unknown> | undefined;
  return { url: web.url, runFor, stop: () => (stopping ??= Promise.all([web.close(), demo.close()])) };
}
