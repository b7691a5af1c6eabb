import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { PutItemCommand, QueryCommand } from '@aws-sdk/client-dynamodb';
import { GetObjectCommand, HeadObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { ReceiveMessageCommand, SendMessageCommand } from '@aws-sdk/client-sqs';
import { GetParameterCommand, GetParametersCommand, PutParameterCommand } from '@aws-sdk/client-ssm';
import { Upload } from '@aws-sdk/lib-storage';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { request } from 'undici';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { QUEUE } from '../../lambdas/domain/settings/constants.ts';
import { AwsAccess, type AwsClients, clientsFor } from './access.ts';
import { type EmbeddedAws, startEmbeddedAws } from './embedded.ts';

const KEY = "media/a b+(é)'.jpg";
const calls: string[] = [];
let aws: EmbeddedAws;
let clients: AwsClients;

beforeAll(async () => {
  aws = await startEmbeddedAws({ onCall: (call) => calls.push(`${call.service} ${call.action} ${call.resource}`) });
  clients = clientsFor(AwsAccess.parse(JSON.parse(JSON.stringify(aws.access))));
  await clients.s3.send(new PutObjectCommand({ Bucket: aws.bucket, Key: KEY, Body: 'picture' }));
});
afterAll(() => aws.close());

async function statusOf(url: string, options?: Parameters<typeof request>[1]): Promise<number> {
  const { statusCode, body } = await request(url, options);
  await body.dump();
  return statusCode;
}

/** Resolves only once the child has ended by itself, so it also shows that no handle is left open. */
async function inChild(source: string): Promise<string> {
  const options = { env: { ...process.env, ...aws.environment }, timeout: 45_000 };
  const run = promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '-e', source], options);
  return (await run).stdout.trim();
}

it('projects keys and version into an index', async () => {
  const keys = { pk: { S: 'job' }, lane: { S: 'a' }, laneOrder: { N: '1' }, version: { N: '2' } };
  await clients.dynamodb.send(new PutItemCommand({ TableName: aws.table, Item: { ...keys, more: { S: 'x' } } }));
  const { Items } = await clients.dynamodb.send(
    new QueryCommand({
      TableName: aws.table,
      IndexName: 'due',
      KeyConditionExpression: 'lane = :lane',
      ExpressionAttributeValues: { ':lane': { S: 'a' } },
    }),
  );
  expect(Items).toEqual([keys]);
  expect(calls).toContain(`dynamodb Query ${aws.table}/index/due`);
});

it('moves a message that keeps coming back to the dead-letter queue', async () => {
  const message = { MessageBody: 'job', MessageGroupId: 'a', MessageDeduplicationId: '1' };
  await clients.sqs.send(new SendMessageCommand({ QueueUrl: aws.queueUrl, ...message }));
  const receive = async (QueueUrl: string) =>
    (await clients.sqs.send(new ReceiveMessageCommand({ QueueUrl, VisibilityTimeout: 0 }))).Messages?.[0]?.Body;
  for (let n = 0; n < QUEUE.maxReceives; n++) expect(await receive(aws.queueUrl)).toBe('job');
  expect([await receive(aws.queueUrl), await receive(aws.deadLetterQueueUrl)]).toEqual([undefined, 'job']);
  expect(calls).toContain('sqs SendMessage bridge-jobs.fifo');
});

it('keeps parameters', async () => {
  const put = new PutParameterCommand({ Name: '/b/KEY', Value: 'secret', Type: 'SecureString' });
  await clients.ssm.send(put);
  await expect(clients.ssm.send(put)).rejects.toMatchObject({ name: 'ParameterAlreadyExists' });
  expect(
    await clients.ssm.send(new GetParametersCommand({ Names: ['/b/KEY', '/b/NO'], WithDecryption: true })),
  ).toMatchObject({
    Parameters: [{ Value: 'secret' }],
    InvalidParameters: ['/b/NO'],
  });
  await expect(clients.ssm.send(new GetParameterCommand({ Name: '/b/NO' }))).rejects.toMatchObject({
    name: 'ParameterNotFound',
  });
});

describe('the bucket', () => {
  const presign = (signingDate = new Date()) =>
    getSignedUrl(clients.s3, new GetObjectCommand({ Bucket: aws.bucket, Key: KEY }), { expiresIn: 60, signingDate });
  const sizeOf = async (Key: string) =>
    (await clients.s3.send(new HeadObjectCommand({ Bucket: aws.bucket, Key }))).ContentLength;

  it.each<[string, (url: string) => Promise<number>, number]>([
    ['as signed', (url) => statusOf(url), 200],
    ['unsigned', (url) => statusOf(url.replace(/\?.*/, '')), 403],
    ['for another key', (url) => statusOf(url.replace('.jpg', '.png')), 403],
    ['with a longer life', (url) => statusOf(url.replace('Expires=60', 'Expires=600')), 403],
    ['expired', async () => statusOf(await presign(new Date(Date.now() - 62_000))), 403],
    ['as HEAD', (url) => statusOf(url, { method: 'HEAD' }), 403],
    ['as PUT', (url) => statusOf(url, { method: 'PUT', body: 'x' }), 403],
  ])('responds to a presigned GET %s', async (_name, send, status) => {
    expect(await send(await presign())).toBe(status);
  });

  it('takes a large presigned PUT', async () => {
    const url = await getSignedUrl(clients.s3, new PutObjectCommand({ Bucket: aws.bucket, Key: 'media/put.mp4' }));
    const body = Buffer.alloc(20 * 2 ** 20);
    expect(await statusOf(url, { method: 'PUT', body, headers: { 'content-type': 'video/mp4' } })).toBe(200);
    expect(await sizeOf('media/put.mp4')).toBe(body.length);
    expect(calls).toContain(`s3 PutObject ${aws.bucket}/media/put.mp4`);
  });

  it('takes a multipart upload', async () => {
    const Body = Buffer.alloc(12 * 2 ** 20);
    await new Upload({ client: clients.s3, params: { Bucket: aws.bucket, Key: 'media/parts.mp4', Body } }).done();
    expect(await sizeOf('media/parts.mp4')).toBe(Body.length);
    expect(calls).toContain(`s3 UploadPart ${aws.bucket}/media/parts.mp4`);
  });
});

it.each(['dynamodb', 'sqs', 's3', 'ssm'] as const)('accepts only its own access key for %s', async (service) => {
  const endpoint = aws.access.endpoints[service];
  const signed = (key: string) => ({
    authorization: `AWS4-HMAC-SHA256 Credential=${key}/20260101/us-east-1/${service}`,
  });
  const own = signed(aws.access.credentials.accessKeyId);
  for (const headers of [{}, signed('test')]) {
    expect(await statusOf(endpoint, { headers })).toBe(403);
  }
  expect(await statusOf(endpoint, { headers: own })).not.toBe(403);
});

it('points a child process here by its environment', async () => {
  const output = await inChild(`
    import { S3 } from '@aws-sdk/client-s3';
    import { SQS } from '@aws-sdk/client-sqs';
    const { Body } = await new S3().getObject(${JSON.stringify({ Bucket: aws.bucket, Key: KEY })});
    const { Attributes } = await new SQS().getQueueAttributes({ QueueUrl: '${aws.queueUrl}', AttributeNames: ['All'] });
    console.log(await Body.transformToString(), Attributes.VisibilityTimeout);`);
  expect(output).toBe(`picture ${QUEUE.visibilitySeconds}`);
});
