import { createServer } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { onTestFinished } from 'vitest';
import type { Clock } from '../lambdas/domain/time.ts';
import { createRelayApp } from '../lambdas/features/inbound/relay.ts';
import { dynamoTable } from '../lambdas/services/aws/dynamo-table.ts';
import { uploadBucket } from '../lambdas/services/aws/upload-bucket.ts';
import { parseJson } from '../lambdas/services/http/http.ts';
import { network } from '../lambdas/services/http/network.ts';
import { type Operation, operationSchema } from '../lambdas/services/instagram/relay-protocol.ts';
import { directTransport } from '../lambdas/services/instagram/transport.ts';
import { Secrets } from '../lambdas/services/secrets.ts';
import { Telemetry } from '../lambdas/services/telemetry/telemetry.ts';
import { listen } from '../server/listen.ts';
import { createRequestListener } from '../server/request-listener.ts';
import { clientsFor } from './aws/access.ts';
import type { EmbeddedAws } from './aws/embedded.ts';

export const RELAY_SECRET = 'the secret of the test relay';

export interface TestRelay {
  url: string;
  logs: unknown[];
  /** Return true to drop the connection, either before the relay gets the request or after it has handled it. */
  loses?: ((operation: Operation, leg: 'request' | 'response') => boolean) | undefined;
}

/** The real relay over real HTTP, with a secret of its own, until the test ends. */
export async function startRelay(aws: EmbeddedAws, clock: Clock, graphUrl: string): Promise<TestRelay> {
  const harness: TestRelay = { url: '', logs: [] };
  const telemetry = new Telemetry({ log: (...entry) => harness.logs.push(entry), metric: () => {} });
  const { dynamodb, s3 } = clientsFor(aws.access);
  const app = createRelayApp({
    clock,
    telemetry,
    graphUrls: [graphUrl],
    secrets: new Secrets({ read: async () => RELAY_SECRET, write: async () => {} }, clock, telemetry.redactor),
    nonces: dynamoTable(dynamodb, aws.table),
    bucket: uploadBucket(s3, aws.bucket),
    transport: directTransport(network()),
  });

  const lossyNetwork = new Hono<{ Bindings: HttpBindings }>().all('*', async ({ req, env }) => {
    const body = req.method === 'POST' ? Buffer.from(await req.arrayBuffer()) : undefined;
    const operation = operationSchema.safeParse(parseJson(String(body))).data;
    const isLost = (leg: 'request' | 'response') => operation && harness.loses?.(operation, leg);
    const dropConnection = () => {
      env.outgoing.destroy();
      return new Response();
    };
    if (isLost('request')) return dropConnection();
    const response = await app.request(req.url, { method: req.method, headers: req.header(), body });
    return isLost('response') ? dropConnection() : response;
  });
  const server = createServer(createRequestListener(lossyNetwork, telemetry));
  const { url, close } = await listen(server);
  onTestFinished(async () => {
    await close();
    for (const client of [dynamodb, s3]) client.destroy();
  });
  return Object.assign(harness, { url });
}
