import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { App, Stack, Validations } from 'aws-cdk-lib';
import recommendedFlags from 'aws-cdk-lib/recommended-feature-flags.json' with { type: 'json' };
import { AwsSolutionsChecks } from 'cdk-nag';
import { request } from 'undici';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import * as z from 'zod';
import { DiscourseInstagramBridge, InstagramRelay } from '../../infra/index.ts';
import { parameterName } from '../../lambdas/domain/settings/constants.ts';
import { dynamoTable } from '../../lambdas/services/aws/dynamo-table.ts';
import { sqsQueue } from '../../lambdas/services/aws/sqs-queue.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { lightboxImage, signWebhook, startForum } from '../../sandbox/forum/forum.ts';
import { startInstagram } from '../../sandbox/instagram/instagram.ts';
import { commentWebhook } from '../../sandbox/instagram/webhook.ts';
import { clientsFor } from '../aws/access.ts';
import { startEmbeddedAws } from '../aws/embedded.ts';
import { png } from '../domain/compose/pictures/pixels.ts';
import { DeployedStack } from './deployed-stack.ts';
import { serveFunction } from './function-url.ts';
import { permissionFor } from './permissions.ts';

const NAME = 'both';
const ID = '17841400000000001';
const SECRETS = {
  INSTAGRAM_TOKEN_MAIN: 'EAAtokenOfBothDirections',
  RELAY_SECRET: 'the-relay’s-own-secret',
  DISCOURSE_WEBHOOK_SECRET: 'the-forum-hook-secret',
  META_APP_SECRET: 'the-meta-app-secret',
  META_VERIFY_TOKEN: 'the-verify-token',
};

const folder = mkdtempSync(join(tmpdir(), 'bridge-both-'));
const closers = [];
afterAll(async () => {
  for (const close of closers.reverse()) await close();
  rmSync(folder, { recursive: true, force: true });
});

async function opened(starting) {
  const started = await starting;
  closers.push(() => (started.close ?? started.stop).call(started));
  return started;
}

/** Synthesis fails if cdk-nag objects. */
async function deploy(name, Construct, settings) {
  const outdir = join(folder, name);
  const app = new App({ outdir, context: recommendedFlags });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  new Construct(new Stack(app, name), 'It', { ...settings, architecture: process.arch });
  app.synth();
  const aws = await opened(startEmbeddedAws());
  for (const [secret, value] of Object.entries(SECRETS)) aws.parameters.set(parameterName(NAME, secret), value);
  return { aws, stack: await opened(new DeployedStack(outdir, name, aws)) };
}

async function send(url, options) {
  const { statusCode, body } = await request(url, options);
  return [statusCode, await body.text()];
}

describe.runIf(process.platform === 'linux')('the synthesised webhook and relay', () => {
  let [bridge, relay, forum, instagram, hooks, post, ledger, handshake, forged] = [];

  beforeAll(async () => {
    const events = [];
    const site = await opened(startForum({ onEvent: (event) => events.push(event) }));
    const graph = await opened(startInstagram());
    [forum, instagram] = [site.forum, graph.instagram];
    forum.addCategory({ slug: 'showcase' });
    instagram.addAccount({ id: ID, username: 'club', token: SECRETS.INSTAGRAM_TOKEN_MAIN });
    const account = { id: ID, graphUrl: graph.url };

    relay = await deploy('relay', InstagramRelay, { name: NAME, accounts: { main: account } });
    // Requests to the relay's presigned URLs use the relay's role, even after the function has returned.
    const caller = relay.stack.assembly.function('Handler').id;
    relay.aws.onCall = (call) => relay.stack.calls.push({ caller, ...permissionFor(call) });
    const relayUrl = (await opened(serveFunction(relay.stack, 'Handler'))).url;

    bridge = await deploy('bridge', DiscourseInstagramBridge, {
      name: NAME,
      forum: { url: site.url },
      accounts: { main: { ...account, relayUrl } },
      rules: [{ categories: 'showcase', delay: '0s', writeBack: 'reply', firstComment: 'Thanks!' }],
      webhooks: ['discourse', 'meta'],
    });
    bridge.aws.parameters.set(parameterName(NAME, 'DISCOURSE_API_KEY'), forum.addKey({ access: 'write' }).key);
    hooks = `${(await opened(serveFunction(bridge.stack, 'Webhook'))).url}/hooks`;
    await bridge.stack.tick();

    const cooked = lightboxImage(forum.addUpload({ bytes: await png(800, 600), extension: 'png' }));
    post = forum.createTopic({ title: 'Heard of by a hook: ünïcödé', category: 'showcase', cooked });
    const signed = (secret) => ({
      method: 'POST',
      ...signWebhook(
        events.findLast(({ type }) => type === 'post'),
        { instance: site.url, secret },
      ),
    });
    forged = await send(`${hooks}/discourse`, signed('a guess at the secret'));
    await send(`${hooks}/discourse`, signed(SECRETS.DISCOURSE_WEBHOOK_SECRET));
    await bridge.stack.drain();

    handshake = await send(
      `${hooks}/meta?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${SECRETS.META_VERIFY_TOKEN}`,
    );
    const comment = { id: '1', text: 'Lovely', from: { id: '2', username: 'a_reader' } };
    const delivery = {
      appSecret: SECRETS.META_APP_SECRET,
      accountId: ID,
      mediaId: instagram.feed(ID)[0]?.id,
      comment,
      sentAt: Date.now(),
    };
    await send(`${hooks}/meta`, { method: 'POST', ...commentWebhook(delivery) });
    const { dynamodb, sqs } = clientsFor(bridge.aws.access);
    await sqsQueue(sqs, bridge.aws.queueUrl).send({ kind: 'trial', accountId: ID, id: 'trial' }, ID, randomUUID());
    await bridge.stack.drain();
    ledger = new Ledger(dynamoTable(dynamodb, bridge.aws.table));
  });

  it('publishes a post from its webhook without a poll, through the relay, and runs its follow-ups', async () => {
    const [live, another] = instagram.feed(ID);
    expect([live.comments[0].text, another]).toEqual(['Thanks!', undefined]);
    expect(live.slides[0].sourceUrl).toContain(relay.aws.access.endpoints.s3);
    expect([...forum.posts.all()].at(-1).cooked).toContain(live.permalink);
    expect((await ledger.jobs.get(`${ID}-${post.id}`)).comments).toMatchObject([{ text: 'Lovely' }]);
    expect([handshake, forged[0]]).toEqual([[200, '42'], 401]);
  });

  it('stays within each role, and logs no secret', () => {
    expect([...bridge.stack.denied(), ...relay.stack.denied()]).toEqual([]);
    const actions = new Set(relay.stack.calls.map(({ action }) => action));
    expect(actions).toEqual(
      new Set(['ssm:GetParameter', 'dynamodb:PutItem', 's3:PutObject', 's3:GetObject', 's3:DeleteObject']),
    );
    for (const secret of [...Object.values(SECRETS), 'X-Amz-'])
      expect(bridge.stack.logs() + relay.stack.logs()).not.toContain(secret);
  });

  it('keeps the public function from the ledger, the token and the forum’s key', () => {
    const { stack } = bridge;
    const caller = stack.assembly.function('Webhook').id;
    const others = stack.calls.filter(
      ({ action, resource }) => /^dynamodb/.test(action) || /TOKEN_MAIN|API_KEY/.test(resource),
    );
    expect(others.length).toBeGreaterThan(0);
    expect(stack.denied(others.map((call) => ({ ...call, caller })))).toHaveLength(others.length);
  });

  it('grants both permissions without which a function URL responds with 403', () => {
    for (const { stack } of [bridge, relay]) {
      const granted = stack.assembly.all('AWS::Lambda::Permission', {
        Action: z.string(),
        InvokedViaFunctionUrl: z.boolean().optional(),
      });
      expect(granted).toMatchObject([
        { Action: 'lambda:InvokeFunctionUrl' },
        { Action: 'lambda:InvokeFunction', InvokedViaFunctionUrl: true },
      ]);
    }
  });

  it('leaves nothing in the relay’s bucket', async () => {
    relay.aws.onCall = undefined;
    const { KeyCount } = await clientsFor(relay.aws.access).s3.send(
      new ListObjectsV2Command({ Bucket: relay.aws.bucket }),
    );
    expect(KeyCount).toBe(0);
  });
});
