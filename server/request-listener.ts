import type { RequestListener } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { messageOf } from '../lambdas/domain/errors.ts';
import type { Telemetry } from '../lambdas/services/telemetry/telemetry.ts';

/** Hono's body limit copies a chunked request, and Node cannot copy the lightweight one that the adapter makes. */
const toStandardRequest = ({ url, method, headers, body }: Request) =>
  new Request(url, { method, headers, body, duplex: 'half' });

/** Serves the webhooks or the relay from a Node server. A crash is logged with its stack, as Lambda would log it. */
export const createRequestListener = (app: Hono, telemetry: Telemetry): RequestListener =>
  getRequestListener((request, env) => app.fetch(toStandardRequest(request), env), {
    overrideGlobalObjects: false,
    errorHandler(error) {
      telemetry.log('error', 'crash', {
        error: messageOf(error),
        stack: error instanceof Error ? error.stack : undefined,
      });
      return new Response('The request failed. See the bridge’s log.', { status: 500 });
    },
  });
