import { expect, test } from 'vitest';
import { createCliHarness, TOKEN } from './cli-harness.ts';

const day = new Date(Date.now() + 3 * 86_400_000).toISOString().slice(0, 10);

test('an operator schedules a post, edits it, and resets the edits', async () => {
  const harness = await createCliHarness();
  const post = await harness.post('Chosen', { category: 'chat' });
  const code = `P${post.id}`;
  expect(await harness.json('publish', code, '--at', `${day}T18:00`)).toMatchObject([
    { state: 'waiting', expectedAt: `${day}T18:00:00.000Z` },
  ]);
  const refused = await harness.cli('edit', code, '--slides', '2, 1');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('There is no slide 2.') });
  expect(await harness.json('edit', code, '--at', `${day}T20:00+01:00`, '--first-comment', 'Hello')).toMatchObject([
    { expectedAt: `${day}T19:00:00.000Z` },
  ]);

  await harness.cli('edit', code, '--reset', '--caption', 'Better words');
  await harness.cli('run', '--once');
  expect(harness.feed()).toEqual([]);
  expect((await harness.cli('approve', code)).stderr).toContain('Its chosen time was removed');
  await harness.cli('run', '--once');
  expect(harness.feed().map(({ caption }) => caption)).toEqual(['Better words']);
});

test('retry --stranded moves the jobs of an account that has left the settings', async () => {
  const harness = await createCliHarness();
  const post = await harness.post('Stranded');
  await harness.cli('pause');
  await harness.cli('publish', `P${post.id}`);
  await harness.cli('run', '--once');

  const [id, token] = ['17841400000000002', `${TOKEN}Other`];
  harness.instagram.addAccount({ id, username: 'other', token });
  harness.settings.accounts = { other: { ...harness.settings.accounts.main, id } };
  harness.env.INSTAGRAM_TOKEN_OTHER = token;
  harness.save();
  expect(await harness.json('retry', '--stranded')).toMatchObject([{ account: 'other', state: 'waiting' }]);
  await harness.cli('run', '--once');
  expect(harness.instagram.feed(id)).toHaveLength(1);
  expect(harness.feed()).toEqual([]);
});

test('an operator makes small edits, and sees them', async () => {
  const harness = await createCliHarness();
  Object.assign(harness.settings.rules[0], { cover: 'card', story: true });
  harness.save();
  const code = `P${(await harness.post('Chosen')).id}`;
  await harness.cli('publish', code);
  expect(await harness.cli('edit', code, '--alt', 'A bowl')).toMatchObject({ code: 2 });
  expect((await harness.cli('edit', code, '--card', '𓀀')).stderr).toContain('cannot be drawn');

  const flags = ['--hashtags', 'wood', '--card', 'Open day\nCome', '--fit', 'crop', '--no-story'];
  const { stderr } = await harness.cli('edit', code, ...flags, '--alt', '1=A card', '--alt', '2=a=b');
  expect(stderr).toMatch(/a card: Open day \/ Come.*#wood.*“A card”.*“a=b”.*crops.*leaves out the story/s);
});
