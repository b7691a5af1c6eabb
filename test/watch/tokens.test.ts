import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../lambdas/job/clock.ts';
import { readStatus } from '../../lambdas/operate/status.ts';
import { ids, openStage, type Stage, type StageOptions, tokenOf } from '../stage.ts';

const TOKEN = 'IGAAfirstTokenOfTheStage';
const NAME = 'INSTAGRAM_TOKEN_MAIN';

async function withInstagramLogin(age: number, options: StageOptions = {}) {
  const stage = await openStage({ ...options, sandboxInstagram: { host: 'instagram' }, running: false });
  stage.instagram.replaceToken(stage.account().id, TOKEN, { issuedAt: stage.clock.now() - age });
  stage.setSecret(NAME, TOKEN);
  return stage;
}

const stored = (stage: Stage) => stage.aws.parameters.get(`/discourse-instagram/${NAME}`);
const refreshes = (stage: Stage) => stage.instagram.calls.filter(({ path }) => path === '/refresh_access_token').length;
const attention = async (stage: Stage) => (await readStatus(stage.workshop)).attention.join(' ');

async function days(stage: Stage, count: number, step = 1) {
  for (let done = 0; done < count; done += step) await stage.after(step * DAY);
}

test('a token is refreshed weekly, outlives its 60 days, and is in no log and no ledger item', async () => {
  const stage = await withInstagramLogin(59.9 * DAY);
  await stage.after(0);
  await days(stage, 70, 3.5);
  const post = stage.photoPost();
  await stage.minute();

  expect(stage.published()).toEqual(ids(post));
  expect(refreshes(stage)).toBe(11);
  expect(JSON.stringify([stage.logs, await stage.workshop.ledger.account(stage.account().id)])).not.toContain('IGAA');
});

test('a token under a day old is no trouble, and is refreshed the next day', async () => {
  const stage = await withInstagramLogin(MINUTE);
  await stage.after(0);
  expect([stored(stage), await attention(stage)]).toEqual([TOKEN, '']);
  await days(stage, 1);
  expect(stored(stage)).toMatch(/^IGAAsandbox/);
});

test('a refresh that keeps failing is told of once, while posts still go out, until it works', async () => {
  const stage = await withInstagramLogin(2 * DAY, { alerts: { forumGroup: 'moderators' } });
  stage.useKey({ access: 'write' });
  await stage.after(0);
  stage.instagram.switches.fault = ({ path }) => (path === '/refresh_access_token' ? 'server' : undefined);
  await days(stage, 8);
  expect(await attention(stage)).toBe('');

  await days(stage, 3);
  const post = stage.photoPost();
  await stage.minute();
  expect(stage.published()).toEqual(ids(post));
  expect(await attention(stage)).toMatch(/will stop\. Its token cannot be refreshed, and expires on 2026-07-31/);
  expect(stage.metrics.AccountsStopped?.at(-1)).toBe(1);
  expect([...stage.forum.topics.values()].filter(({ title }) => title.includes('will stop'))).toHaveLength(1);

  stage.instagram.switches.fault = undefined;
  await days(stage, 1);
  expect(await attention(stage)).toBe('');
});

test('no refresh is asked for while its result could not be stored', async () => {
  const stage = await withInstagramLogin(2 * DAY);
  stage.workshop.secrets.set = () => Promise.reject(new Error('Access denied'));
  await stage.after(0);
  await days(stage, 2);
  expect(refreshes(stage)).toBe(0);
  expect(await attention(stage)).toContain(`must be allowed to store ${NAME}`);
});

test('a refreshed token outlasts a passing fault of the vault', async () => {
  const stage = await withInstagramLogin(2 * DAY);
  const { secrets } = stage.workshop;
  const set = secrets.set.bind(secrets);
  let faults = 2;
  secrets.set = (name, value) =>
    value !== TOKEN && faults-- > 0 ? Promise.reject(new Error('Busy')) : set(name, value);
  await stage.after(0);
  expect(stored(stage)).toMatch(/^IGAAsandbox/);
});

test('a token that a person sets during a refresh stands', async () => {
  const stage = await withInstagramLogin(2 * DAY);
  stage.instagram.onCall = ({ path }) => path === '/refresh_access_token' && stage.setSecret(NAME, 'IGAAtheirs');
  await stage.after(0);
  expect(stored(stage)).toBe('IGAAtheirs');
});

test('the daily check finds a dead token with no post, and its replacement; such a token is never refreshed', async () => {
  const stage = await openStage();
  stage.instagram.killToken(stage.account().id);
  await days(stage, 1);
  expect(await attention(stage)).toContain('Instagram refuses the token');

  stage.instagram.replaceToken(stage.account().id, tokenOf('next'));
  stage.setSecret(NAME, `${tokenOf('next')}\n`);
  await stage.minute(2);
  expect([await attention(stage), refreshes(stage)]).toEqual(['', 0]);
});

test('an app that requires proof of its secret stops the account until the secret is set', async () => {
  const stage = await openStage({ sandboxInstagram: { switches: { appSecret: 'the-app-secret' } } });
  expect(await attention(stage)).toContain('Set META_APP_SECRET');

  stage.setSecret('META_APP_SECRET', 'the-app-secret');
  const post = stage.photoPost();
  await stage.minute(2);
  expect(stage.published()).toEqual(ids(post));
  expect(JSON.stringify(stage.logs)).not.toMatch(/the-app-secret|[\da-f]{64}/);
});
