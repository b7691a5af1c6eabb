import { once } from 'node:events';
import { serveWeb } from '../../console/server.ts';
import { createSharpRenderer } from '../../lambdas/domain/compose/sharp-renderer.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';
import { announce, untilStopped } from '../terminal.ts';

/** The console may start a ledger, so that it shows the jobs of a `run` that starts later. */
export function openConsole(options: Options & { port?: number }): Promise<void> {
  return withSession({ ...options, creates: true, worksOffline: true }, async ({ deps, folder, isRunning }) => {
    const renderer = createSharpRenderer({ ...deps.settings, folder });
    const web = await serveWeb({ deps: { ...deps, renderer, isRunning } }, options.port);
    announce('The console is at', web.url, options);
    await once(untilStopped(), 'abort');
    await web.close();
  });
}
