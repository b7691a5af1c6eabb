import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { createHarness, type HarnessOptions, ids, type TestHarness, tokenOf } from '../../harness.ts';

const TOKEN = 'IGAAfirstTokenOfTheTest';
const NAME = 'INSTAGRAM_TOKEN_MAIN';

async function withInstagramLogin(age: number, options: HarnessOptions = {}) {
  const harness = await createHarness({ ...options, sandboxInstagram: { host: 'instagram' }, running: false });
  harness.instagram.replaceToken(harness.account().id, TOKEN, { issuedAt: harness.clock.now() - age });
  harness.setSecret(NAME, TOKEN);
  return harness;
}

const stored = (harness: TestHarness) => harness.parameters.get(`/discourse-instagram/${NAME}`);
const refreshes = (harness: TestHarness) =>
  harness.instagram.calls.filter(({ path }) => path === '/refresh_access_token').length;
const attention = async (harness: TestHarness) => (await readStatus(harness.deps)).attention.join(' ');

async function days(harness: TestHarness, count: number, step = 1) {
  for (let done = 0; done < count; done += step) await harness.after(step * DAY);
}

test('a token is refreshed weekly, outlives its 60 days, and is in no log and no ledger item', async () => {
  const harness = await withInstagramLogin(59.9 * DAY);
  await harness.after(0);
  await days(harness, 70, 3.5);
  const post = harness.photoPost();
  await harness.minute();

  expect(harness.published()).toEqual(ids(post));
  expect(refreshes(harness)).toBe(11);
  expect(JSON.stringify([harness.logs, await harness.deps.ledger.account(harness.account().id)])).not.toContain('IGAA');
});

test('a token under a day old is not reported as a problem, and is refreshed the next day', async () => {
  const harness = await withInstagramLogin(MINUTE);
  await harness.after(0);
  expect([stored(harness), await attention(harness)]).toEqual([TOKEN, '']);
  await days(harness, 1);
  expect(stored(harness)).toMatch(/^IGAAsandbox/);
});

test('a refresh that keeps failing is reported once, while posts still go out, until it works', async () => {
  const harness = await withInstagramLogin(2 * DAY, { alerts: { forumGroup: 'moderators' } });
  harness.useKey({ access: 'write' });
  await harness.after(0);
  harness.instagram.switches.fault = ({ path }) => (path === '/refresh_access_token' ? 'server' : undefined);
  await days(harness, 8);
  expect(await attention(harness)).toBe('');

  await days(harness, 3);
  const post = harness.photoPost();
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
  expect(await attention(harness)).toMatch(/will stop\. Its token cannot be refreshed, and expires on 2026-07-31/);
  expect(harness.metrics.AccountsStopped?.at(-1)).toBe(1);
  expect([...harness.forum.topics.values()].filter(({ title }) => title.includes('will stop'))).toHaveLength(1);

  harness.instagram.switches.fault = undefined;
  await days(harness, 1);
  expect(await attention(harness)).toBe('');
});

test('no refresh is asked for while its result could not be stored', async () => {
  const harness = await withInstagramLogin(2 * DAY);
  harness.deps.secrets.set = () => Promise.reject(new Error('Access denied'));
  await harness.after(0);
  await days(harness, 2);
  expect(refreshes(harness)).toBe(0);
  expect(await attention(harness)).toContain(`must be allowed to store ${NAME}`);
});

test('a refreshed token survives a temporary error in the secret store', async () => {
  const harness = await withInstagramLogin(2 * DAY);
  const { secrets } = harness.deps;
  const set = secrets.set.bind(secrets);
  let faults = 2;
  secrets.set = (name, value) =>
    value !== TOKEN && faults-- > 0 ? Promise.reject(new Error('Busy')) : set(name, value);
  await harness.after(0);
  expect(stored(harness)).toMatch(/^IGAAsandbox/);
});

test('a token that a person sets during a refresh is kept', async () => {
  const harness = await withInstagramLogin(2 * DAY);
  harness.instagram.onCall = ({ path }) => path === '/refresh_access_token' && harness.setSecret(NAME, 'IGAAtheirs');
  await harness.after(0);
  expect(stored(harness)).toBe('IGAAtheirs');
});

test('the daily check finds a dead token with no post, and its replacement; such a token is never refreshed', async () => {
  const harness = await createHarness();
  harness.instagram.killToken(harness.account().id);
  await days(harness, 1);
  expect(await attention(harness)).toContain('Instagram refuses the token');

  harness.instagram.replaceToken(harness.account().id, tokenOf('next'));
  harness.setSecret(NAME, `${tokenOf('next')}\n`);
  await harness.minute(2);
  expect([await attention(harness), refreshes(harness)]).toEqual(['', 0]);
});

test('an app that requires proof of its secret stops the account until the secret is set', async () => {
  const harness = await createHarness({ sandboxInstagram: { switches: { appSecret: 'the-app-secret' } } });
  expect(await attention(harness)).toContain('Set META_APP_SECRET');

  harness.setSecret('META_APP_SECRET', 'the-app-secret');
  const post = harness.photoPost();
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(post));
  expect(JSON.stringify(harness.logs)).not.toMatch(/the-app-secret|[\da-f]{64}/);
});

test('the moderators are told once, a week before a system user’s token expires, until it is replaced', async () => {
  const harness = await createHarness({ moderators: 'moderators', running: false });
  harness.useKey({ access: 'write' });
  const { id } = harness.account();
  harness.instagram.replaceToken(id, tokenOf('main'), { expiresAt: harness.clock.now() + 10.5 * DAY });
  const warnings = () => [...harness.forum.topics.values()].filter(({ title }) => title.includes('will stop'));
  await harness.after(0);
  await days(harness, 2);
  expect(warnings()).toEqual([]);
  expect(await attention(harness)).not.toContain('token');

  await days(harness, 1);
  expect(warnings()).toHaveLength(1);
  harness.instagram.switches.fault = ({ path }) => (path === '/debug_token' ? 'server' : undefined);
  await days(harness, 1);
  expect(await attention(harness)).toMatch(/will stop\. Its token expires on 2026-06-1\d\. Make a new token/);
  expect([warnings().length, harness.metrics.AccountsStopped?.at(-1)]).toEqual([1, 1]);

  harness.instagram.replaceToken(id, tokenOf('next'));
  harness.setSecret(NAME, tokenOf('next'));
  await harness.after(61 * MINUTE);
  expect(await attention(harness)).not.toContain('token');
});
