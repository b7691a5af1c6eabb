import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDesk, scratch, start } from './desk.ts';

test('preview shows the very caption and bytes that are then published, and says why not for the rest', async () => {
  const desk = await openDesk({ rule: { delay: '1h', cover: 'card' } });
  const posts = [
    await desk.post('Shown'),
    await desk.post('Chat', { category: 'chat' }),
    await desk.post('Secret', { category: 'staff' }),
  ];

  const { stdout } = await start(desk.folder, ['preview', ...posts.map(({ id }) => `P${id}`), '--json']).done;
  const [shown, ...refused] = JSON.parse(stdout);
  expect(desk.instagram.calls).toEqual([]);
  expect(refused).toMatchObject([
    { publish: false, reason: expect.stringContaining('chat'), caption: null, media: [] },
    { publish: false, reason: expect.stringContaining('not public'), caption: null, media: [] },
  ]);
  expect(shown).toMatchObject({
    account: 'main',
    publish: true,
    media: [{ source: null }, { source: expect.stringContaining('/original/') }],
  });

  await desk.cli('publish', `P${posts[0].id}`);
  await desk.cli('run', '--once');
  const [live] = desk.feed();
  expect(live.caption).toBe(shown.caption);
  expect(live.slides.map(({ bytes }, index) => bytes.equals(readFileSync(shown.media[index].file)))).toEqual([
    true,
    true,
  ]);
});

test('preview needs only a pasted address', async () => {
  const desk = await openDesk();
  const post = await desk.post('A first look');
  const { code, stdout } = await start(scratch(), ['preview', `${desk.forum.baseUrl}/t/a-first-look/${post.topicId}/1`])
    .done;
  expect(code).toBe(0);
  expect(stdout).toMatch(/would be published[\s\S]*A first look[\s\S]*\.jpg/);
});
