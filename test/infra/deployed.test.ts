import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DescribeTableCommand } from '@aws-sdk/client-dynamodb';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import * as z from 'zod';
import { ENVIRONMENT, parameterName, tokenName } from '../../lambdas/domain/settings/constants.ts';
import type { SettingsInput } from '../../lambdas/domain/settings/schema.ts';
import { dynamoTable } from '../../lambdas/services/aws/dynamo-table.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { lightboxImage, type RunningForum, startForum } from '../../sandbox/forum/forum.ts';
import { videoPlaceholder } from '../../sandbox/forum/markup.ts';
import { serve } from '../../sandbox/http.ts';
import { startInstagram } from '../../sandbox/instagram/instagram.ts';
import { clientsFor } from '../aws/access.ts';
import { type AwsCall, type EmbeddedAws, startEmbeddedAws } from '../aws/embedded.ts';
import { cutOut, find, png, RED } from '../domain/compose/pictures/pixels.ts';
import { createMp4 } from '../features/publish/mp4.ts';
import { DeployedStack } from './deployed-stack.ts';
import { emittedMetrics, logLines, watchedMetrics, widgetsOf } from './emitted.ts';
import { permissionFor } from './permissions.ts';

const NAME = 'deployed';
const ACCOUNT_ID = '17841400000000001';
const TOKEN = 'EAAsandboxTokenOfTheDeployedTest';
const APP_SECRET = 'sandbox-app-secret-of-the-test';
const THAI = 'node_modules/@expo-google-fonts/noto-sans-thai/400Regular/NotoSansThai_400Regular.ttf';
const VIDEO = await createMp4({ bytes: 6e6 });

const folder = mkdtempSync(join(tmpdir(), 'bridge-deployed-'));
const outdir = join(folder, 'cdk.out');
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function cdkSynth(...context: string[]) {
  const options = ['--quiet', '--no-notices', '--no-lookups', '--output', outdir];
  const args = ['synth', ...options, ...context.flatMap((pair) => ['--context', pair])];
  return promisify(execFile)(process.execPath, ['node_modules/aws-cdk/bin/cdk', ...args]);
}

describe('cdk synth', () => {
  // The app is run by itself, because the whole command would first build the functions again.
  const runApp = (config: string) =>
    promisify(execFile)(process.execPath, ['--import', 'tsx', 'infra/app.ts'], {
      env: { ...process.env, CDK_OUTDIR: outdir, CDK_CONTEXT_JSON: JSON.stringify({ config }) },
    });

  it('says how to make a missing settings file, without a stack trace', async () => {
    const synth = runApp(join(folder, 'absent.yaml'));
    await expect(synth).rejects.toHaveProperty('stderr', expect.stringContaining('ig-bridge init'));
    await expect(synth).rejects.toHaveProperty('stderr', expect.not.stringMatching(/^\s+at /m));
  });

  it('says where it looked for a missing logo', async () => {
    const file = join(folder, 'no-logo.yaml');
    const settings = { forum: { url: 'https://forum.example.com' }, accounts: { main: { id: ACCOUNT_ID } } };
    writeFileSync(file, stringify({ ...settings, rules: [{ tags: 'art' }], brand: { logo: 'absent.png' } }));
    const message = `brand.logo names absent.png, but there is no file at ${join(folder, 'absent.png')}.`;
    await expect(runApp(file)).rejects.toHaveProperty('stderr', expect.stringContaining(message));
  });
});

// The assets hold Lambda's binaries, which only a Linux machine can load.
describe.runIf(process.platform === 'linux')('the synthesised functions', () => {
  let aws: EmbeddedAws;
  let discourse: RunningForum;
  let meta: Awaited<ReturnType<typeof startInstagram>>;
  let stack: DeployedStack;
  let forumKey: string;

  const actionsOf = (name: string) =>
    stack.calls.filter(({ caller }) => caller === stack.assembly.function(name).id).map(({ action }) => action);

  beforeAll(async () => {
    aws = await startEmbeddedAws();
    discourse = await startForum();
    meta = await startInstagram({ switches: { appSecret: APP_SECRET } });
    const { forum } = discourse;
    forum.addCategory({ slug: 'showcase' });
    forumKey = forum.addKey().key;
    meta.instagram.addAccount({ id: ACCOUNT_ID, username: 'community', token: TOKEN });
    aws.parameters.set(parameterName(NAME, tokenName('main')), TOKEN);
    aws.parameters.set(parameterName(NAME, 'META_APP_SECRET'), APP_SECRET);
    aws.parameters.set(parameterName(NAME, 'DISCOURSE_API_KEY'), forumKey);

    const settings: SettingsInput = {
      name: NAME,
      forum: { url: discourse.url, apiUsername: 'system', pollEvery: '0s' },
      accounts: { main: { id: ACCOUNT_ID, graphUrl: meta.url, minGap: '0s' } },
      rules: [{ categories: ['showcase'], delay: '0s' }],
      brand: { logo: 'art/logo.png', fonts: ['art/thai.ttf'], stampCode: true },
    };
    mkdirSync(join(folder, 'art'));
    writeFileSync(join(folder, 'art/logo.png'), await cutOut(RED));
    copyFileSync(THAI, join(folder, 'art/thai.ttf'));
    const file = join(folder, 'bridge.yaml');
    writeFileSync(file, stringify(settings));
    await cdkSynth(`config=${file}`, `architecture=${process.arch}`);
    rmSync(join(folder, 'art'), { recursive: true });
    stack = new DeployedStack(outdir, NAME, aws);

    await stack.tick();
    const create = { width: 1600, height: 1200, channels: 3, background: 'teal' } as const;
    const photo = forum.addUpload({ bytes: await sharp({ create }).png().toBuffer(), extension: 'png' });
    forum.createTopic({ title: 'A walnut bowl', category: 'showcase', cooked: lightboxImage(photo) });
    const other = forum.addUpload({ bytes: await png(1200, 1600), extension: 'png', width: 1200, height: 1600 });
    const more = {
      'Greetings สวัสดี 日本語 سلام 🎉': '<p>No photo this time.</p>',
      'Two views': lightboxImage(photo) + lightboxImage(other),
      'At the lathe': videoPlaceholder(forum.addUpload({ bytes: VIDEO, extension: 'mp4' })),
    };
    for (const [title, cooked] of Object.entries(more)) forum.createTopic({ title, category: 'showcase', cooked });
    // The second minute finds the same post again.
    for (let minute = 0; minute < 2; minute++) {
      await stack.tick();
      await stack.drain();
    }

    // A job waits until a later due time while its reel is processed. The test moves that time to now.
    const { jobs } = new Ledger(dynamoTable(clientsFor(aws.access).dynamodb, aws.table));
    for (let round = 0; round < 5 && postsOf('At the lathe').length === 0; round++) {
      for await (const job of jobs.all()) {
        if (job.status.state === 'waiting')
          await jobs.save({ ...job, status: { ...job.status, notBefore: Date.now() } });
      }
      await stack.tick();
      await stack.drain();
    }
  });

  afterAll(async () => {
    await stack?.stop();
    await Promise.all([aws?.close(), discourse?.close(), meta?.close()]);
  });

  const postsOf = (title: string) => meta.instagram.feed(ACCOUNT_ID).filter(({ caption }) => caption?.includes(title));

  it('publish a new post, once', () => {
    expect(postsOf('A walnut bowl'), stack.logs()).toMatchObject([{ slides: [{ kind: 'image' }] }]);
  });

  it('publish a card, with the fonts and the logo in the asset', async () => {
    const posts = postsOf('Greetings');
    expect(posts, stack.logs()).toMatchObject([{ slides: [{ width: 1080, height: 1350 }] }]);
    expect((await find(Buffer.from(posts[0]?.slides[0]?.bytes ?? []), RED)).count).toBeGreaterThan(5000);
    expect(stack.logs()).not.toMatch(/Fontconfig|Pango/);
  });

  it('publish a carousel of one ratio', () => {
    const slide = { width: 1080, height: expect.toBeOneOf([810, 1350]) };
    const posts = postsOf('Two views');
    expect(posts, stack.logs()).toMatchObject([{ slides: [slide, { height: posts[0]?.slides[0]?.height }] }]);
  });

  it('publish a reel, large enough to go to S3 in parts', () => {
    const slides = postsOf('At the lathe').flatMap((post) => post.slides);
    expect(
      slides.map(({ bytes }) => bytes.length > 6e6),
      stack.logs(),
    ).toEqual([true]);
  });

  it('make no call that their roles would deny', () => {
    expect(actionsOf('Poller')).toEqual(
      expect.arrayContaining(['ssm:GetParameter', 'dynamodb:PutItem', 'dynamodb:Query', 'sqs:SendMessage']),
    );
    expect(actionsOf('Publisher')).toEqual(
      expect.arrayContaining(['sqs:ReceiveMessage', 's3:PutObject', 's3:GetObject', 's3:DeleteObject']),
    );
    expect(stack.denied()).toEqual([]);
  });

  it("would be denied, if the poller made the publisher's calls", () => {
    const swapped = stack.calls.map((call) => ({ ...call, caller: 'Poller' }));
    const denied = stack.denied(swapped).map(({ action, arn }) => `${action} ${arn}`);
    expect(denied).toContainEqual(expect.stringMatching(/^s3:PutObject /));
    expect(denied).toContainEqual(expect.stringMatching(/^ssm:GetParameter .*INSTAGRAM_TOKEN_MAIN$/));
  });

  it('would be denied an action or a resource beyond their own', () => {
    const beyond: AwsCall[] = [
      { service: 'dynamodb', action: 'Scan', resource: aws.table },
      { service: 'dynamodb', action: 'PutItem', resource: 'another-table' },
      { service: 's3', action: 'PutObject', resource: `${aws.bucket}/elsewhere.jpg` },
      { service: 'ssm', action: 'GetParameter', resource: parameterName('neighbour', tokenName('main')) },
    ];
    const calls = beyond.map((call) => ({ caller: 'Publisher', ...permissionFor(call) }));
    expect(stack.denied(calls)).toEqual(calls);
  });

  it('ran on a table with the keys and indexes of the template', async () => {
    const indexes = z.array(z.object({ IndexName: z.string(), KeySchema: z.json(), Projection: z.json() }));
    const shape = { KeySchema: z.json(), AttributeDefinitions: z.json(), GlobalSecondaryIndexes: indexes };
    const { Table } = await clientsFor(aws.access).dynamodb.send(new DescribeTableCommand({ TableName: aws.table }));
    expect(stack.assembly.all('AWS::DynamoDB::Table', shape)).toMatchObject([z.object(shape).parse(Table)]);
  });

  it('emit exactly the metrics that the dashboard and the alarms watch', () => {
    expect(emittedMetrics(stack.logs())).toEqual(watchedMetrics(stack.assembly));
  });

  it('log no warning while all is well', () => {
    expect(logLines(stack.logs()).filter(({ level }) => level === 'WARN' || level === 'ERROR')).toEqual([]);
  });

  it('log their calls, and no secret or presigned URL', () => {
    const logs = stack.logs();
    expect(logs).toContain('"message":"call"');
    for (const secret of [TOKEN, APP_SECRET, forumKey, 'X-Amz-']) expect(logs).not.toContain(secret);
  });

  it('give Instagram a URL with no query string when a distribution is set, and never log it', async () => {
    const { s3 } = clientsFor(aws.access);
    const cloudFront = await serve(async ({ url }) => {
      const { Body } = await s3.send(new GetObjectCommand({ Bucket: aws.bucket, Key: url.pathname.slice(1) }));
      const body = Buffer.from((await Body?.transformToByteArray()) ?? []);
      return { status: 200, headers: { 'content-type': 'image/jpeg' }, body };
    });
    const environment = { ...aws.environment, [ENVIRONMENT.mediaUrl]: cloudFront.url };
    const behind = new DeployedStack(outdir, NAME, { ...aws, environment });
    onTestFinished(() => Promise.all([behind.stop(), cloudFront.close()]));

    const create = { width: 400, height: 400, channels: 3, background: 'navy' } as const;
    const photo = discourse.forum.addUpload({ bytes: await sharp({ create }).png().toBuffer(), extension: 'png' });
    discourse.forum.createTopic({ title: 'An oak stool', category: 'showcase', cooked: lightboxImage(photo) });
    await behind.tick();
    await behind.drain();

    const address = meta.instagram.feed(ACCOUNT_ID).at(-1)?.slides[0]?.sourceUrl ?? '';
    expect(address.replace(cloudFront.url, ''), behind.logs()).toMatch(/^\/media\/[\da-f]{40}\.jpg$/);
    expect(behind.logs()).not.toContain(address.slice(-44));
  });

  it("log the events and fields by which the dashboard's queries filter and group", async () => {
    discourse.forum.inject('controller-429', { path: '/posts.json' });
    await stack.tick();
    const queries = widgetsOf(stack.assembly).flatMap(({ query }) => query ?? []);
    const lines = logLines(stack.logs());
    expect(queries).not.toEqual([]);
    for (const query of queries) {
      const [, event] = /message = "(\w+)"/.exec(query) ?? [];
      const [, fields] = /(?: by |display @timestamp, )([\w, ]+)/.exec(query) ?? [];
      if (!event) continue;
      const logged = lines.filter(({ message }) => message === event).flatMap(Object.keys);
      expect(
        fields
          ?.trim()
          .split(', ')
          .filter((field) => !logged.includes(field)),
        query,
      ).toEqual([]);
    }
  });
});
