import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DescribeTableCommand } from '@aws-sdk/client-dynamodb';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import * as z from 'zod';
import { METRIC_DIMENSION, METRIC_NAMESPACE, parameterName, tokenName } from '../../lambdas/settings/names.ts';
import type { SettingsInput } from '../../lambdas/settings/schema.ts';
import { clientsFor } from '../../local/aws/access.ts';
import { type AwsCall, type EmbeddedAws, startEmbeddedAws } from '../../local/aws/embedded.ts';
import { lightboxImage, type RunningForum, startForum } from '../../local/forum/forum.ts';
import { startInstagram } from '../../local/instagram/instagram.ts';
import { DeployedStack } from './deployed-stack.ts';
import { permissionFor } from './permissions.ts';

const NAME = 'deployed';
const ACCOUNT_ID = '17841400000000001';
const TOKEN = 'EAAsandboxTokenOfTheDeployedTest';
const APP_SECRET = 'sandbox-app-secret-of-the-test';

const folder = mkdtempSync(join(tmpdir(), 'bridge-deployed-'));
const outdir = join(folder, 'cdk.out');
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function cdkSynth(...context: string[]) {
  const options = ['--quiet', '--no-notices', '--no-lookups', '--output', outdir];
  const args = ['synth', ...options, ...context.flatMap((pair) => ['--context', pair])];
  return promisify(execFile)(process.execPath, ['node_modules/aws-cdk/bin/cdk', ...args]);
}

describe('cdk synth', () => {
  it('says how to make a missing settings file, without a stack trace', async () => {
    const synth = cdkSynth(`config=${join(folder, 'absent.yaml')}`);
    await expect(synth).rejects.toHaveProperty('stderr', expect.stringContaining('bridge.example.yaml'));
    await expect(synth).rejects.toHaveProperty('stderr', expect.not.stringMatching(/^\s+at /m));
  });
});

// The assets hold Lambda's binaries, which only a machine of Lambda's kind can load.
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
    };
    const file = join(folder, 'bridge.yaml');
    writeFileSync(file, stringify(settings));
    await cdkSynth(`config=${file}`, `architecture=${process.arch}`);
    stack = new DeployedStack(outdir, NAME, aws);

    await stack.tick();
    const create = { width: 1600, height: 1200, channels: 3, background: 'teal' } as const;
    const photo = forum.addUpload({ bytes: await sharp({ create }).png().toBuffer(), extension: 'png' });
    forum.createTopic({ title: 'A walnut bowl', category: 'showcase', cooked: lightboxImage(photo) });
    // The second minute finds the same post again.
    for (let minute = 0; minute < 2; minute++) {
      await stack.tick();
      await stack.drain();
    }
  });

  afterAll(async () => {
    await stack?.stop();
    await Promise.all([aws?.close(), discourse?.close(), meta?.close()]);
  });

  it('publish a new post, once', () => {
    expect(meta.instagram.feed(ACCOUNT_ID), stack.logs()).toMatchObject([
      { caption: expect.stringContaining('A walnut bowl'), slides: [{ kind: 'image' }] },
    ]);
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

  it('emit metrics where the dashboard looks for them', () => {
    const lines = stack.logs().split('\n');
    const emitted = lines.filter((line) => line.includes('"_aws"')).map((line): unknown => JSON.parse(line));
    for (const Name of ['PollerRuns', 'TimeToPublish']) {
      const Metrics = expect.arrayContaining([expect.objectContaining({ Name })]);
      const CloudWatchMetrics = [{ Namespace: METRIC_NAMESPACE, Dimensions: [[METRIC_DIMENSION]], Metrics }];
      const _aws = expect.objectContaining({ CloudWatchMetrics });
      expect(emitted).toContainEqual(expect.objectContaining({ _aws, [METRIC_DIMENSION]: NAME }));
    }
  });

  it('log their calls, and no secret or presigned URL', () => {
    const logs = stack.logs();
    expect(logs).toContain('"message":"call"');
    for (const secret of [TOKEN, APP_SECRET, forumKey, 'X-Amz-']) expect(logs).not.toContain(secret);
  });
});
