import { createServer } from 'node:http';
import { createRelayApp } from '../lambdas/features/inbound/relay.ts';
import type { ClientDeps } from '../lambdas/services/deps.ts';
import { directTransport } from '../lambdas/services/instagram/transport.ts';
import type { Table } from '../lambdas/services/ledger/table.ts';
import { type Listening, listen } from './listen.ts';
import { createLocalUploads } from './local-uploads.ts';
import type { MediaFolder } from './media-folder.ts';
import { createMediaApp } from './media-routes.ts';
import { createRequestListener } from './request-listener.ts';

/** Serves the relay, its uploads and its media on one port of 127.0.0.1. */
export async function serveRelay(
  deps: ClientDeps,
  nonces: Table,
  media: MediaFolder,
  port?: number,
): Promise<Listening> {
  const server = createServer();
  const listening = await listen(server, port);
  const uploads = createLocalUploads(media, listening.url);
  const app = createRelayApp({
    ...deps,
    graphUrls: deps.settings.accounts.map(({ graphUrl }) => graphUrl),
    nonces,
    bucket: uploads.bucket,
    transport: directTransport(deps.http),
  });
  app.route('/', uploads.app).route('/', createMediaApp(media));
  server.on('request', createRequestListener(app, deps.telemetry));
  return listening;
}
