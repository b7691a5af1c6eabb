import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { loadSettings } from '../../lambdas/domain/settings/load.ts';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { scratch, start } from '../cli/cli-harness.ts';
import { createHarness, ids, tokenOf } from '../harness.ts';

const EXAMPLE_URL = 'https://forum.example.com';
const [introduction, ...sections] = readFileSync(new URL('../../docs/recipes.md', import.meta.url), 'utf8').split(
  /^## /m,
);
const blocksIn = (text: string, language: string) =>
  [...text.matchAll(/^```(\w+)\n(.*?)\n```$/gms)].flatMap((match) => (match[1] === language ? match[2] : []));

/** Sets up a recipe as a reader would. Only the addresses of the forum and of Instagram differ from the page. */
async function followRecipe(heading: string, categories: string[], options = {}) {
  const section = sections.find((each) => each.startsWith(`${heading}\n`));
  const harness = await createHarness({ running: false, ...options });
  const { forum, instagram } = harness;
  for (const name of categories) forum.addCategory({ name, slug: name.toLowerCase() });
  for (const username of ['bridge', 'mia']) forum.addUser({ username, moderator: true });
  forum.addGroup({ name: 'instagram-team', members: ['bridge', 'mia'], messageableBy: 'members' });
  const { key } = harness.useKey({ username: 'bridge', scopes: ['global:read', 'topics:write', 'uploads:create'] });

  const [base, recipe] = [introduction, section].map((text) => parseDocument(blocksIn(text, 'yaml')[0]));
  expect([...base.errors, ...recipe.errors]).toEqual([]);
  for (const { key, value } of recipe.contents.items) base.set(key.value, value);
  base.setIn(['accounts', 'main', 'graphUrl'], instagram.baseUrl);
  const folder = scratch();
  const file = join(folder, 'bridge.yaml');
  writeFileSync(file, String(base).replaceAll(EXAMPLE_URL, forum.baseUrl));
  const { settings, warnings } = loadSettings(file);
  expect(warnings).toEqual([]);
  harness.deps.settings = settings;
  await harness.after(0);

  const env = { INSTAGRAM_TOKEN_MAIN: tokenOf('main'), DISCOURSE_API_KEY: key };
  const run = async (command: string) => {
    const [program, ...args] = command.replaceAll(EXAMPLE_URL, forum.baseUrl).split(' ');
    const result = await start(folder, [...args, '--data', 'ledger'], { env }).done;
    expect([program, result.code], result.stderr).toEqual(['ig-bridge', 0]);
    return result;
  };
  const threadOf = (post) =>
    [...forum.topics.values()].find(
      ({ posts: [{ raw }], recipients }) =>
        recipients.length > 0 && raw.includes('This is about') && raw.includes(`/p/${post.id})`),
    );
  return {
    harness,
    forum,
    folder,
    run,
    threadOf,
    commands: blocksIn(section, 'sh').flatMap((block) => block.split('\n')),
    reply: blocksIn(section, 'text')[0],
    runAt: (iso: string) => harness.after(Date.parse(iso) - harness.clock.now()),
    captions: () => harness.feed().map(({ caption }) => caption),
  };
}

test('every recipe on the page has a test here', () => {
  const source = readFileSync(new URL(import.meta.url), 'utf8');
  const tested = new Set([...source.matchAll(/await followRecipe\(\s*'(.+?)'/g)].map(([, heading]) => heading));
  expect(sections.map((section) => section.split('\n')[0])).toEqual([...tested]);
});

test('a photo of the week', async () => {
  const { harness, forum, threadOf, reply, runAt, captions } = await followRecipe('A photo of the week', []);
  await harness.after(DAY);
  const second = harness.photoPost({ likes: 5, title: 'A walnut bowl', username: 'bob' });
  const best = harness.photoPost({ likes: 9 });
  harness.photoPost({ likes: 2 });
  harness.photoPost({ likes: 50, cooked: '<p>Which finish do you all use on a walnut bowl?</p>' });
  await runAt('2026-06-06T15:50Z');
  expect(threadOf(best)).toBeUndefined();
  await harness.minute(20);
  forum.writeAs('mia', threadOf(best).id, 'reject this');
  await harness.minute(12);
  forum.writeAs('mia', threadOf(second).id, reply);
  await harness.minute();
  await runAt('2026-06-07T15:59Z');
  expect(captions()).toEqual([]);
  await harness.minute(2);
  const link = `${forum.baseUrl}/p/${second.id}`;
  expect(captions()).toEqual([`Photo of the week: A walnut bowl\n\nBy bob, with 5 likes on our forum.\n${link}`]);

  for (const time of ['2026-06-13T16:05Z', '2026-06-14T16:00Z']) await runAt(time);
  expect(captions()).toHaveLength(1);
});

async function holdContest(options = {}) {
  const recipe = await followRecipe('A contest', ['Contests'], options);
  const { harness, forum } = recipe;
  forum.skipIds(100);
  const first = harness.photoPost({ category: 'contests', title: 'Spring contest' });
  const enter = ([username, likes]) => harness.photoReply(first, { username, likes });
  return { ...recipe, first, entries: Object.entries({ bob: 9, carol: 1, dave: 7, erin: 4 }).map(enter) };
}

test('a contest, from the forum', async () => {
  const { harness, forum, first, entries, threadOf, reply, captions } = await holdContest();
  await harness.minute(6);
  forum.writeAs('mia', first.topicId, reply);
  await harness.minute(2);
  expect(entries.map((entry) => threadOf(entry) !== undefined)).toEqual([true, false, true, true]);
  forum.writeAs('mia', threadOf(entries[2]).id, 'approve this');
  await harness.minute(2);
  expect(captions()).toEqual([`Spring contest\n\nA winning entry by dave.\n${forum.baseUrl}/p/${entries[2].id}`]);
});

test('a contest, from the command line', async () => {
  // The commands take their time from the sandbox, whose clock only this test moves.
  const { harness, commands, run, captions } = await holdContest({ at: new Date().toISOString(), emulated: true });
  const [queueWinners, approveOne] = commands;
  expect((await run(queueWinners)).stderr).toMatch(/1\. .*bob.*\n2\. .*dave.*\n3\. .*erin/);
  harness.clock.advance(MINUTE);
  await run('ig-bridge run --once');
  expect(harness.feed()).toEqual([]);
  await run(approveOne);
  harness.clock.advance(MINUTE);
  await run('ig-bridge run --once');
  expect(captions()).toEqual([expect.stringContaining('A winning entry by bob.')]);
});

test('announcements', async () => {
  const { harness, forum, folder, commands, run, runAt } = await followRecipe('Announcements', ['Announcements']);
  const announce = (post = {}) => harness.photoPost({ category: 'announcements', ...post });
  forum.skipIds(100);
  const paragraph = `<p>${'The workshop moves to the old mill in July. '.repeat(8)}</p>`;
  const text = announce({ title: 'We are moving', cooked: paragraph.repeat(2) });
  announce({ tags: ['forum-only'] });
  await run(commands[0]);
  const slides = readdirSync(join(folder, 'preview')).filter((name) => name.endsWith('.jpg'));
  expect(slides.length).toBeGreaterThan(1);

  await harness.minute();
  await runAt('2026-06-01T12:29Z');
  expect(harness.published()).toEqual([]);
  await runAt('2026-06-01T12:32Z');
  await harness.minute();
  await runAt('2026-06-01T17:45Z');
  const late = announce();
  await harness.minute();
  await runAt('2026-06-02T05:59Z');
  expect(harness.published()).toEqual(ids(text));
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(text, late));
  expect(harness.feed().map(({ parameters }) => parameters.children.split(',').length)).toEqual([slides.length, 2]);

  forum.deletePost(late.id);
  for (let check = 0; check < 2; check++) await harness.after(HOUR);
  expect(await harness.stateAndReason(late)).toMatch(/^removed/);
});

test('a club’s own posts', async () => {
  const { harness, forum, threadOf, reply, runAt, captions } = await followRecipe(
    'Club posts from a private category',
    ['Committee'],
  );
  forum.restrictCategory('committee');
  forum.users.get('bridge').canReadRestricted = true;
  await harness.minute(6);
  const cooked = '<p>Our doors are open on Saturday.</p><p>When: 10 to 16</p><p>#woodturning #openday</p>';
  const post = harness.photoPost({ category: 'committee', tags: ['instagram'], title: 'Open day', cooked });
  const talk = harness.photoPost({ category: 'committee' });
  await harness.minute(6);
  expect(threadOf(talk)).toBeUndefined();
  for (const words of [reply, 'approve this']) {
    harness.clock.advance(MINUTE);
    forum.writeAs('mia', threadOf(post).id, words);
    await harness.minute();
  }
  await runAt('2026-06-05T15:59Z');
  expect(captions()).toEqual([]);
  await harness.minute(3);
  expect(captions()).toEqual([
    'Open day\n\nOur doors are open on Saturday.\n\nWhen: 10 to 16\n\n#woodturning #openday',
  ]);
});

test('a marketplace', async () => {
  const { harness, forum, threadOf, reply, captions } = await followRecipe('A marketplace', ['Marketplace']);
  const cooked = `<p>I have bought a larger one.</p><p>Price: 140 €<br>Place: Leipzig</p>${harness.photo()}`;
  const listing = harness.photoPost({ category: 'marketplace', title: 'A small lathe', username: 'bob', cooked });
  await harness.minute(7);
  expect(captions()).toEqual([
    `A small lathe\nPrice: 140 €\n\nWrite to bob on our forum: ${forum.baseUrl}/p/${listing.id}`,
  ]);

  const [media] = harness.feed();
  const question = harness.instagram.addComment(media.id, { text: 'Can you ship it?', username: 'ada' });
  await harness.minute(10);
  expect(threadOf(listing).posts.at(-1).raw).toContain('**1.** ada: Can you ship it?');
  forum.writeAs('mia', threadOf(listing).id, reply);
  await harness.minute(2);
  expect(media.comments.slice(1)).toMatchObject([{ text: 'Yes, the seller can ship it.', parentId: question.id }]);

  forum.setTags(listing.topicId, ['sold']);
  await harness.minute(9);
  expect(media.comments.slice(2)).toMatchObject([{ text: 'A small lathe is sold, thank you!' }]);
  await harness.after(DAY);
  expect(media.comments).toHaveLength(3);
});

test('hashtags for each category', async () => {
  const categories = ['Turning', 'Carving', 'Furniture'];
  const { harness, captions } = await followRecipe('Hashtags for each category', categories);
  for (const name of categories) harness.photoPost({ category: name.toLowerCase() });
  for (let run = 0; run < 5; run++) await harness.after(HOUR);
  expect(captions().map((caption) => caption.split('\n\n').at(-1))).toEqual([
    '#woodturning #lathe #woodworking',
    '#woodcarving #whittling #woodworking',
    '#handmade #woodworking',
  ]);
});
