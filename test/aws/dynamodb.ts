import type { IncomingMessage } from 'node:http';
import dynalite from 'dynalite';
import { z } from 'zod';
import { type Listening, listen } from '../../server/listen.ts';
import { type AuthGuard, accessDeniedResponse, actionOf } from './auth-guard.ts';

const Target = z.object({
  TableName: z.string().optional(),
  IndexName: z.string().optional(),
  RequestItems: z.record(z.string(), z.unknown()).optional(),
});

function resourcesOf(body: string): string[] {
  try {
    const { TableName = '', IndexName, RequestItems } = Target.parse(JSON.parse(body));
    if (RequestItems) return Object.keys(RequestItems);
    return [IndexName ? `${TableName}/index/${IndexName}` : TableName];
  } catch {
    return [''];
  }
}

function record(request: IncomingMessage, guard: AuthGuard): void {
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => {
    for (const resource of resourcesOf(Buffer.concat(chunks).toString())) {
      guard.record({ service: 'dynamodb', action: actionOf(request.headers), resource });
    }
  });
}

/** Starts dynalite, with its data in memory. */
export function startDynamoDb(guard: AuthGuard): Promise<Listening> {
  const server = dynalite({ createTableMs: 0, deleteTableMs: 0, updateTableMs: 0 });
  const handlers = server.listeners('request');
  // Never close idle connections. The close could race with the client's next write, which would then seem lost.
  server.keepAliveTimeout = 0;
  server.removeAllListeners('request').on('request', (request, response) => {
    const denied = accessDeniedResponse(request, guard);
    if (denied) return void response.writeHead(denied.status, denied.headers).end(denied.body);
    record(request, guard);
    for (const handler of handlers) handler.call(server, request, response);
    // dynalite rethrows these, so a function that a test kills mid-request would end the test's process.
    request.removeAllListeners('error');
  });
  return listen(server);
}
