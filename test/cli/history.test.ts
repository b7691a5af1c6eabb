import { expect, test } from 'vitest';
import { openDesk } from './desk.ts';

const titles = (desk) => desk.feed().map(({ caption }) => caption.split('\n')[0]);

test('backfill shows what it would queue, and queues it only when told to', async () => {
  const desk = await openDesk();
  await desk.post('Too old', { createdAt: Date.parse('2020-01-01') });
  await desk.post('First', { createdAt: Date.parse('2024-02-01') });
  await desk.post('Elsewhere', { category: 'chat', createdAt: Date.parse('2024-03-01') });
  await desk.post('Second \u001b[31m', { createdAt: Date.parse('2024-04-01') });

  const shown = await desk.cli('backfill', '--since', '2024-01-01');
  expect(shown.stdout).toMatch(/First[\s\S]*Second[\s\S]*2 job/);
  expect(shown.stdout).not.toContain('\u001b');
  expect(shown.stderr).toContain('cannot know');
  expect(await desk.json('jobs')).toEqual([]);

  expect(await desk.json('backfill', '--since', '2024-01-01', '--yes')).toMatchObject({ queued: 2, finished: true });
  await desk.cli('run', '--once');
  expect(titles(desk)).toEqual(['First', expect.stringContaining('Second')]);
});

test('backfill stops at a full backlog, and the bridge goes on with it', async () => {
  const desk = await openDesk({ maxBacklog: 2 });
  for (const title of ['One', 'Two', 'Three']) await desk.post(title, { createdAt: Date.parse('2024-01-01') });
  expect(await desk.json('backfill', '--from-id', '1', '--yes')).toMatchObject({ queued: 2, finished: false });
  await desk.cli('run', '--once');
  await desk.cli('run', '--once');
  expect(titles(desk)).toEqual(['One', 'Two', 'Three']);
});

test('publish passes the rules by, but not the privacy check, and repeats only changed content', async () => {
  const desk = await openDesk();
  const post = await desk.post('In no rule', { category: 'chat' });
  const secret = await desk.post('For staff', { category: 'staff' });

  expect(await desk.cli('publish', `P${secret.id}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not public'),
  });
  await desk.cli('publish', `${desk.forum.baseUrl}/t/in-no-rule/${post.topicId}?u=alice`);
  await desk.cli('run', '--once');
  expect((await desk.cli('publish', String(post.id), '--again')).code).toBe(1);

  desk.forum.edit(post.id, { title: 'Reworded' });
  expect((await desk.cli('publish', String(post.id))).stderr).toContain('--again');
  await desk.cli('publish', String(post.id), '--again');
  await desk.cli('run', '--once');
  expect(titles(desk)).toEqual(['In no rule', 'Reworded']);
});

test.each([
  [['backfill'], '--from-id'],
  [['backfill', '--since', '01/02/2024'], '2026-01-31'],
  [['backfill', '--since', '2024-02-30'], '2026-01-31'],
  [['publish', 'the nice one'], 'not a post’s id'],
  [['publish', '1', '--account', 'other'], 'main'],
  [['jobs', '--state', 'done'], 'published'],
])('%j is bad usage', async (args, hint) => {
  const desk = await openDesk();
  expect(await desk.cli(...args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(hint) });
});
