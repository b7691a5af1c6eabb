import { once } from 'node:events';
import { sharpStudio } from '../../lambdas/compose/sharp-studio.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';
import { announce, untilStopped } from '../terminal.ts';
import { serveWeb } from '../web/server.ts';

export function openConsole(options: Options & { port?: number }): Promise<void> {
  return withSession(options, async ({ bridge, folder }) => {
    const studio = sharpStudio({ brand: bridge.settings.brand, folder });
    const web = await serveWeb({ desk: { ...bridge, studio } }, options.port);
    announce('The console is at', web.url, options);
    await once(untilStopped(), 'abort');
    await web.close();
  });
}
