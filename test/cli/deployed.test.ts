import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../../server/listen.ts';
import { startEmbeddedAws } from '../aws/embedded.ts';
import { createCliHarness, start } from './cli-harness.ts';

async function deployedHarness(settings = {}) {
  const harness = await createCliHarness(settings);
  const aws = await startEmbeddedAws();
  onTestFinished(() => aws.close());
  const { table, queueUrl, bucket } = aws;
  const deploy = (more = {}) =>
    aws.parameters.set('/discourse-instagram/deployment', JSON.stringify({ table, queueUrl, bucket, ...more }));
  return {
    harness,
    aws,
    deploy,
    cli: (args, input, env = {}) => start(harness.folder, args, { env: { ...aws.environment, ...env }, input }).done,
  };
}

test('secret set stores a piped value without its line ending, and never repeats it', async () => {
  const { aws, cli } = await deployedHarness();
  const stored = await cli(['secret', 'set', 'INSTAGRAM_TOKEN_MAIN'], '\uFEFFEAApiped\r\n');
  const mistyped = await cli(['secret', 'set', 'EAApiped']);

  expect(aws.parameters.get('/discourse-instagram/INSTAGRAM_TOKEN_MAIN')).toBe('EAApiped');
  expect([stored.code, mistyped.code]).toEqual([0, 2]);
  expect(JSON.stringify([stored, mistyped])).not.toContain('EAApiped');
});

test('a command finds the deployed stack, and says which account and region', async () => {
  const { harness, deploy, cli } = await deployedHarness();
  expect(await cli(['jobs'])).toMatchObject({ code: 1, stderr: expect.stringContaining('cdk deploy') });

  deploy();
  const post = await harness.post('Asked for');
  await cli(['publish', String(post.id)]);
  const { stdout, stderr } = await cli(['jobs', '--json', '--user', '@Alice']);
  expect(JSON.parse(stdout)).toMatchObject([{ postId: post.id, state: 'waiting' }]);
  expect(stderr).toMatch(/AWS account \d+, us-east-1/);
});

test('doctor --trial uses the key in SSM, and only with that flag is anything written to the forum', async () => {
  const { harness, aws, cli } = await deployedHarness({ moderators: 'team' });
  const { forum } = harness;
  forum.addUser({ username: 'bridge', moderator: true });
  forum.addGroup({ name: 'team', members: ['mia'], messageableBy: 'staff' });
  const { key } = forum.addKey({ username: 'bridge', scopes: ['global:read', 'topics:write', 'uploads:create'] });
  aws.parameters.set('/discourse-instagram/DISCOURSE_API_KEY', key);
  aws.parameters.set('/discourse-instagram/deployment', JSON.stringify(aws, ['table', 'queueUrl', 'bucket']));
  await cli(['doctor']);
  expect(forum.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

  forum.storesExternalIds = false;
  const { stdout, stderr } = await cli(['doctor', '--trial']);
  expect(stdout).toMatch(/FAILED +trial \(external id\).*ok +trial \(poll\).*paste those lines into a bug report/s);
  expect(stdout + stderr).not.toContain(key);
});

test('secret set takes AWS_DEFAULT_REGION before the profile’s region, as cdk does', async () => {
  const { harness, cli } = await deployedHarness();
  const AWS_CONFIG_FILE = join(harness.folder, 'aws-config');
  writeFileSync(AWS_CONFIG_FILE, '[default]\nregion = us-west-2\n');
  const env = { AWS_CONFIG_FILE, AWS_REGION: undefined, AWS_DEFAULT_REGION: 'eu-north-1' };
  const { stdout } = await cli(['secret', 'set', 'INSTAGRAM_TOKEN_MAIN', '--json'], 'EAApiped', env);
  expect(JSON.parse(stdout).region).toBe('eu-north-1');
});

test('doctor says that the alarm mail is not confirmed, and how to send it again', async () => {
  const { deploy, cli } = await deployedHarness({ alerts: { email: 'admin@example.com' } });
  const alarmTopic = 'arn:aws:sns:us-east-1:123456789012:alarms';
  deploy({ alarmTopic });
  const pending = `<ListSubscriptionsByTopicResponse><ListSubscriptionsByTopicResult><Subscriptions><member>
    <Protocol>email</Protocol><Endpoint>admin@example.com</Endpoint><SubscriptionArn>PendingConfirmation</SubscriptionArn>
    </member></Subscriptions></ListSubscriptionsByTopicResult></ListSubscriptionsByTopicResponse>`;
  const sns = await listen(createServer((_, response) => response.end(pending)));
  onTestFinished(sns.close);

  const { stdout } = await cli(['doctor'], '', { AWS_ENDPOINT_URL_SNS: sns.url });
  expect(stdout).toMatch(
    /WARNING +alarm mail \(admin@example.com\): No alarm reaches this address. It is not confirmed/,
  );
  expect(stdout).toContain(`aws sns subscribe --region us-east-1 --topic-arn ${alarmTopic} --protocol email`);
});
