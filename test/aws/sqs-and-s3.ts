import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { buildApp } from 'fauxqs';
import { z } from 'zod';
import type { Listening } from '../../server/listen.ts';
import { type AuthGuard, type AwsCall, accessDeniedResponse, actionOf } from './auth-guard.ts';

const QueueTarget = z.object({ QueueUrl: z.string().optional(), QueueName: z.string().optional() }).catch({});
const QueueRequest = z.looseObject({ QueueUrl: z.string() });
const ACTIONS_WITH_QUEUE_URLS = ['CreateQueue', 'GetQueueUrl', 'ListQueues'];
const CallerIdentityRequest = z.object({ Action: z.literal('GetCallerIdentity') });

const ON_BUCKET: Record<string, string> = {
  GET: 'ListObjectsV2',
  HEAD: 'HeadBucket',
  PUT: 'CreateBucket',
  POST: 'DeleteObjects',
  DELETE: 'DeleteBucket',
};

const ON_UPLOAD: Record<string, string> = {
  GET: 'ListParts',
  PUT: 'UploadPart',
  POST: 'CompleteMultipartUpload',
  DELETE: 'AbortMultipartUpload',
};

const ON_OBJECT: Record<string, string> = {
  GET: 'GetObject',
  HEAD: 'HeadObject',
  PUT: 'PutObject',
  POST: 'CreateMultipartUpload',
  DELETE: 'DeleteObject',
};

function callOf({ method = '', url = '', headers }: IncomingMessage, body: unknown): AwsCall {
  if (headers['x-amz-target']) {
    const { QueueUrl, QueueName = '' } = QueueTarget.parse(body);
    return { service: 'sqs', action: actionOf(headers), resource: QueueUrl?.split('/').at(-1) ?? QueueName };
  }
  if (CallerIdentityRequest.safeParse(body).success)
    return { service: 'sts', action: 'GetCallerIdentity', resource: '' };
  const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
  const resource = decodeURIComponent(pathname.slice(1)).replace(/^([^/]*)\/$/, '$1');
  const onKey = searchParams.has('uploadId') ? ON_UPLOAD : ON_OBJECT;
  return { service: 's3', action: (resource.includes('/') ? onKey : ON_BUCKET)[method] ?? method, resource };
}

/** fauxqs serves SQS and S3 on one port, from memory. It does not check credentials. */
export async function startSqsAndS3(guard: AuthGuard, region: string): Promise<Listening> {
  const app = buildApp({ logger: false, defaultRegion: region });
  // fauxqs's own body parser stops at 11 MiB, and a reel can be 300 MiB.
  app.addContentTypeParser('*', (_request: unknown, payload: IncomingMessage) => buffer(payload));
  app.addHook('onRequest', async (request, reply) => {
    const denied = accessDeniedResponse(request.raw, guard);
    if (denied) return reply.status(denied.status).headers(denied.headers).send(denied.body);
  });
  // fauxqs puts this host in queue URLs. A default client would connect to it, but not every system can resolve it.
  const queueHost = `//sqs.${region}.localhost:`;
  app.addHook('preHandler', async (request) => {
    guard.record(callOf(request.raw, request.body));
    const body = request.headers['x-amz-target'] ? QueueRequest.safeParse(request.body).data : undefined;
    if (body) request.body = { ...body, QueueUrl: body.QueueUrl.replace('//127.0.0.1:', queueHost) };
  });
  // This hook is not async, because fauxqs's S3 routes need the response to be sent in the same tick.
  app.addHook('onSend', (request, _reply, payload, done) => {
    const hasQueueUrls = ACTIONS_WITH_QUEUE_URLS.includes(actionOf(request.headers));
    done(null, hasQueueUrls ? String(payload).replaceAll(queueHost, '//127.0.0.1:') : payload);
  });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  return { url, close: () => app.close() };
}
