import { createServer } from 'node:http';
import type { Hono } from 'hono';
import { createPublicApp } from '../lambdas/features/inbound/public-app.ts';
import type { ClientDeps } from '../lambdas/services/deps.ts';
import { type Listening, listen } from './listen.ts';
import type { MediaFolder } from './media-folder.ts';
import { createMediaApp } from './media-routes.ts';
import { createRequestListener } from './request-listener.ts';
import { errorCodeOf } from './storage-error.ts';

/**
 * Serves the media and the webhooks behind the user's reverse proxy, and nothing else. The result has the public URL.
 * Without `selfHost` it uses any free port on 127.0.0.1, where only a sandbox can fetch the media.
 */
export async function servePublicRoutes(
  { settings: { selfHost }, telemetry }: Pick<ClientDeps, 'settings' | 'telemetry'>,
  media: MediaFolder,
  hooks?: Hono,
): Promise<Listening> {
  const app = createPublicApp();
  // A proxy may pass on the path of the public address, or remove it.
  for (const path of new Set(['/', selfHost ? new URL(selfHost.url).pathname : '/'])) {
    app.route(path, createMediaApp(media));
    if (hooks) app.route(path, hooks);
  }
  const server = createServer(createRequestListener(app, telemetry));
  if (!selfHost) return listen(server);

  const { host, port } = selfHost.listen;
  const { close } = await listen(server, port, host).catch((cause: unknown) => {
    const fix = 'Set `selfHost.listen` to a free port on an address of this machine.';
    throw new Error(`The bridge cannot listen on port ${port} of ${host} (${errorCodeOf(cause)}). ${fix}`, { cause });
  });
  return { url: selfHost.url, close };
}
