import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { DeleteMessageCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MEDIA_PREFIX, QUEUE } from '../../../lambdas/domain/settings/constants.ts';
import { MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { s3Bucket } from '../../../lambdas/services/aws/bucket.ts';
import { dynamoTable } from '../../../lambdas/services/aws/dynamo-table.ts';
import { sqsQueue } from '../../../lambdas/services/aws/sqs-queue.ts';
import { ssmSecretStore } from '../../../lambdas/services/aws/ssm.ts';
import { uploadBucket } from '../../../lambdas/services/aws/upload-bucket.ts';
import { operationSchema } from '../../../lambdas/services/instagram/relay-protocol.ts';
import type { QueryOptions, Range, Table } from '../../../lambdas/services/ledger/table.ts';
import type { MediaHost, UploadHost } from '../../../lambdas/services/media-host.ts';
import { type Message, messageSchema, type Queue } from '../../../lambdas/services/queue.ts';
import type { SecretStore } from '../../../lambdas/services/secrets.ts';
import { Telemetry } from '../../../lambdas/services/telemetry/telemetry.ts';
import { crawl } from '../../../sandbox/instagram/crawler.ts';
import type { CrawlerDownload } from '../../../sandbox/instagram/model.ts';
import { openTable } from '../../../server/data-folder.ts';
import { environmentSecretStore } from '../../../server/environment-secret-store.ts';
import { listen } from '../../../server/listen.ts';
import { LocalQueue } from '../../../server/local-queue.ts';
import { createLocalUploads } from '../../../server/local-uploads.ts';
import { MediaFolder } from '../../../server/media-folder.ts';
import { createMediaApp } from '../../../server/media-routes.ts';
import { createRequestListener } from '../../../server/request-listener.ts';
import { clientsFor } from '../../aws/access.ts';
import { startEmbeddedAws } from '../../aws/embedded.ts';
import { MemoryBucket } from './memory-bucket.ts';
import { type Delivery, MemoryQueue } from './memory-queue.ts';
import { memorySecretStore } from './memory-secret-store.ts';
import { MemoryTable } from './memory-table.ts';

interface Stores {
  table: Table;
  queue: Queue;
  bucket: MediaHost;
  uploads: UploadHost;
  /** Gives the status. */
  upload(url: string, type: string, bytes: Buffer): Promise<number>;
  secretStore: SecretStore;
  receive(): Promise<Delivery | undefined>;
  download: CrawlerDownload;
  close(): Promise<void>;
}

async function inMemory(): Promise<Stores> {
  const queue = new MemoryQueue(Date.now);
  const bucket = new MemoryBucket(Date.now);
  return {
    table: new MemoryTable(Date.now),
    queue,
    bucket,
    uploads: bucket,
    upload: async (url, type, bytes) => bucket.upload(url, type, bytes),
    secretStore: memorySecretStore(),
    receive: async () => queue.receive(),
    download: bucket.download,
    close: async () => {},
  };
}

const uploadOverHttp: Stores['upload'] = async (url, type, bytes) =>
  (await fetch(url, { method: 'PUT', headers: { 'content-type': type }, body: new Uint8Array(bytes) })).status;

async function local(): Promise<Stores> {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-contract-'));
  const table = await openTable(folder, () => {});
  const queue = new LocalQueue({ now: Date.now });
  const media = new MediaFolder(folder);
  const server = createServer();
  const { url, close } = await listen(server);
  const uploads = createLocalUploads(media, url);
  const telemetry = new Telemetry({ log() {}, metric() {} });
  server.on('request', createRequestListener(createMediaApp(media).route('/', uploads.app), telemetry));
  return {
    table,
    queue,
    bucket: media.hostedAt(url),
    uploads: uploads.bucket,
    upload: uploadOverHttp,
    secretStore: environmentSecretStore({}, folder),
    receive: async () => queue.receive(),
    download: crawl,
    async close() {
      await close();
      table.close();
      rmSync(folder, { recursive: true });
    },
  };
}

async function embedded(): Promise<Stores> {
  const aws = await startEmbeddedAws();
  const { dynamodb, sqs, s3, ssm } = clientsFor(aws.access);
  const QueueUrl = aws.queueUrl;
  return {
    table: dynamoTable(dynamodb, aws.table),
    queue: sqsQueue(sqs, QueueUrl),
    bucket: s3Bucket(s3, aws.bucket),
    uploads: uploadBucket(s3, aws.bucket),
    upload: uploadOverHttp,
    secretStore: ssmSecretStore(ssm, 'contract'),
    async receive() {
      const [received] = (await sqs.send(new ReceiveMessageCommand({ QueueUrl }))).Messages ?? [];
      if (!received) return undefined;
      return {
        message: messageSchema.parse(JSON.parse(received.Body ?? '')),
        finish: () => sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: received.ReceiptHandle })),
      };
    },
    download: crawl,
    close: aws.close,
  };
}

const jobMessage = (id: string): Message => ({ kind: 'job', accountId: '1', id });

describe.each([
  ['the in-memory stores', inMemory],
  ['the adapters on embedded AWS', embedded],
  ['the adapters of `run`', local],
])('%s', (_, open) => {
  let stores: Stores;
  beforeAll(async () => {
    stores = await open();
  });
  afterAll(() => stores.close());

  it('write an item only over the version before it', async () => {
    const put = (version: number) => stores.table.put({ pk: 'versioned', version });
    expect(await stores.table.get('versioned')).toBeUndefined();
    expect([await put(2), await put(1), await put(1), await put(3)]).toEqual([false, true, false, false]);
    expect((await Promise.all([put(2), put(2), put(2)])).filter(Boolean)).toHaveLength(1);
  });

  it('replace the whole item, keep a copy of it, and drop what is undefined', async () => {
    const body = { list: [1, null, 'é'], gone: undefined };
    await stores.table.put({ pk: 'whole', version: 1, old: true });
    await stores.table.put({ pk: 'whole', version: 2, body });
    body.list.pop();
    expect(await stores.table.get('whole')).toStrictEqual({ pk: 'whole', version: 2, body: { list: [1, null, 'é'] } });
  });

  it('list and count a range of an index, in pages and both ways', async () => {
    const { table } = stores;
    for (const order of [30, 5, 20, 100]) await table.put({ pk: `n${order}`, version: 1, lane: 'a', laneOrder: order });
    await table.put({ pk: 'elsewhere', version: 1, lane: 'b', laneOrder: 20, shelf: 'a', shelfOrder: 20 });
    const lane: Range = { index: 'due', partition: 'a' };
    const orders = async (range: Range, page: QueryOptions) =>
      (await table.query(range, page)).map(({ order }) => order);

    expect(await table.query(lane, { limit: 1 })).toEqual([{ pk: 'n5', version: 1, order: 5 }]);
    expect(await orders({ ...lane, from: 20, to: 30 }, { limit: 9 })).toEqual([20, 30]);
    expect(await orders(lane, { limit: 2, after: { pk: 'n5', order: 5 } })).toEqual([20, 30]);
    expect(await orders(lane, { limit: 9, descending: true, after: { pk: 'n30', order: 30 } })).toEqual([20, 5]);
    expect(await table.count({ ...lane, to: 30 })).toBe(3);
    expect(await table.count({ index: 'state', partition: 'a' })).toBe(1);

    await table.put({ pk: 'n5', version: 2 });
    await table.put({ pk: 'n100', version: 2, lane: 'a', laneOrder: 1 });
    expect(await orders(lane, { limit: 9 })).toEqual([1, 20, 30]);
  });

  it('scan by prefix', async () => {
    for (const pk of ['scan#1', 'scan#2', 'scant']) await stores.table.put({ pk, version: 1 });
    const found = new Set();
    for await (const item of stores.table.scan('scan#')) found.add(item);
    expect(found).toEqual(new Set(['scan#1', 'scan#2'].map((pk) => ({ pk, version: 1 }))));
  });

  it('page through entries that have the same order, with none lost or repeated', async () => {
    const keys = ['t1', 't2', 't3', 't4', 't5'];
    for (const pk of keys) await stores.table.put({ pk, version: 1, lane: 'tied', laneOrder: 7 });
    for (const descending of [false, true]) {
      const seen = [];
      for (let page = 0; page < 4; page++) {
        const options = { limit: 2, descending, after: seen.at(-1) };
        seen.push(...(await stores.table.query({ index: 'due', partition: 'tied' }, options)));
      }
      expect(seen.map(({ pk }) => pk).sort()).toEqual(keys);
    }
  });

  it('count and scan the items in a state, as they move between states', async () => {
    const { table } = stores;
    const put = (pk: string, version: number, shelf?: string) =>
      table.put({ pk, version, ...(shelf && { shelf, shelfOrder: version }) });
    for (const pk of ['s#1', 's#2', 's#3']) await put(pk, 1, '1#waiting');
    await put('s#4', 1, '2#held');
    await put('other#1', 1, '3#held');
    await put('s#1', 2, '1#held');
    await put('s#2', 2, '1#waiting');
    await put('s#3', 2);
    await put('s#3', 9, '1#held');

    const count = (partition: string) => table.count({ index: 'state', partition });
    expect(await Promise.all(['1#waiting', '1#held', '1#failed'].map(count))).toEqual([1, 1, 0]);
    const found = [];
    for await (const { pk } of table.scan('s#', ['held', 'failed'])) found.push(pk);
    expect(found.sort()).toEqual(['s#1', 's#4']);
  });

  it('deliver a group in order and one at a time, without holding up another', async () => {
    await stores.queue.send(jobMessage('a1'), 'a', 'a1');
    await stores.queue.send(jobMessage('a2'), 'a', 'a2');
    const first = await stores.receive();
    await stores.queue.send(jobMessage('b1'), 'b', 'b1');
    const other = await stores.receive();
    expect(await stores.receive()).toBeUndefined();
    await first?.finish();
    const second = await stores.receive();
    expect([first, other, second].map((each) => each?.message)).toEqual(['a1', 'b1', 'a2'].map(jobMessage));
    await other?.finish();
    await second?.finish();
  });

  it('drop a repeated message, even after the first is finished', async () => {
    await stores.queue.send(jobMessage('first'), 'c', 'same');
    await (await stores.receive())?.finish();
    await stores.queue.send(jobMessage('second'), 'c', 'same');
    expect(await stores.receive()).toBeUndefined();
  });

  it('serve a file at its own address alone, until it is removed', async () => {
    const bytes = Buffer.from('picture');
    const { key, url } = await stores.bucket.put({ type: 'image/jpeg', size: 7, open: () => bytes });
    const streamed = await stores.bucket.put({ type: 'video/mp4', size: 7, open: () => Readable.from([bytes]) });
    expect(key.startsWith(MEDIA_PREFIX) && key !== streamed.key).toBe(true);
    expect(await stores.download(url)).toEqual({ status: 200, contentType: 'image/jpeg', bytes });
    expect(await stores.download(streamed.url)).toEqual({ status: 200, contentType: 'video/mp4', bytes });
    // A local URL has no signature, because the random key is its secret.
    if (open !== local) expect((await stores.download(url.replace(/\?.*/, ''))).status).toBe(403);
    const guessed = url.replace(key, key.replace(/\w{8}\./, 'ffffffff.'));
    expect([403, 404]).toContain((await stores.download(guessed)).status);
    await stores.bucket.remove(key);
    await stores.bucket.remove(key);
    expect((await stores.download(url)).status).toBe(404);
  });

  it('accept a file at its presigned upload URL, and serve it at its download URL', async () => {
    const bytes = Buffer.from('picture');
    const { key, uploadUrl, url } = await stores.uploads.presignUpload({ type: 'image/jpeg', size: bytes.length });
    expect(operationSchema.safeParse({ op: 'delete', key }).success).toBe(true);
    expect((await stores.download(url)).status).toBe(404);
    expect(await stores.upload(uploadUrl, 'video/mp4', bytes)).toBe(403);
    expect(await stores.upload(uploadUrl, 'image/jpeg', Buffer.from('too long'))).toBe(403);
    expect(await stores.upload(uploadUrl, 'image/jpeg', bytes)).toBe(200);
    expect(await stores.download(url)).toEqual({ status: 200, contentType: 'image/jpeg', bytes });
    await stores.uploads.remove(key);
    expect((await stores.download(url)).status).toBe(404);
  });

  it('keep the latest value of a secret', async () => {
    expect(await stores.secretStore.read('META_APP_SECRET')).toBeUndefined();
    await stores.secretStore.write('META_APP_SECRET', 'old');
    await stores.secretStore.write('META_APP_SECRET', 'new');
    expect(await stores.secretStore.read('META_APP_SECRET')).toBe('new');
  });
});

describe('the in-memory stores, as time passes', () => {
  it('show a write in the index late, and to a read at once', async () => {
    let now = 0;
    const table = new MemoryTable(
      () => now,
      () => SECOND,
    );
    await table.put({ pk: 'a', version: 1, lane: 'a', laneOrder: 1 });
    expect(await table.get('a')).toBeDefined();
    expect(await table.count({ index: 'due', partition: 'a' })).toBe(0);
    now += SECOND;
    expect(await table.count({ index: 'due', partition: 'a' })).toBe(1);
  });

  it('forget a message’s id after five minutes, and give up on one that is never finished', async () => {
    let now = 0;
    const queue = new MemoryQueue(() => now);
    await queue.send(jobMessage('first'), 'a', 'same');
    now += 5 * MINUTE;
    await queue.send(jobMessage('second'), 'a', 'same');
    for (let receives = 0; receives < QUEUE.maxReceives; receives++, now += QUEUE.visibilitySeconds * SECOND) {
      expect(queue.receive()?.message).toEqual(jobMessage('first'));
    }
    expect(queue.receive()?.message).toEqual(jobMessage('second'));
    expect(queue.deadLetters).toEqual([jobMessage('first')]);
  });
});
