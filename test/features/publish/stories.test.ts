import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { resolveNotPublished, resolvePublished } from '../../../lambdas/features/operate/resolve.ts';
import { undoResolution } from '../../../lambdas/features/operate/undo-resolution.ts';
import { unpublish } from '../../../lambdas/features/operate/unpublish.ts';
import { ACTOR, createHarness, ids, TRANSPORTS } from '../../harness.ts';
import { inWords } from '../../in-words.ts';

const PICTURE = { format: 'jpeg', width: 1080, height: 1080, progressive: false };
const FILE = { type: 'image/jpeg', size: 1, open: () => Buffer.of(1) };

/** Draws nothing, which makes the tests several times faster. */
async function createStoryHarness({ rule = {}, draws = false, ...options } = {}) {
  const harness = await createHarness({
    rules: [{ categories: ['showcase'], story: true, ...rule }],
    sandboxInstagram: draws ? {} : { inspect: async () => PICTURE },
    ...options,
  });
  const session = { render: async () => FILE, renderStory: async () => FILE, close: async () => {} };
  if (!draws) harness.deps.renderer = { hashDrawing: () => '', open: async () => session };
  const { instagram } = harness;
  const { id } = harness.account();
  const isStoryPublish = ({ path }) => path.endsWith('/media_publish') && harness.feed().length > 0;
  return {
    harness,
    instagram,
    isStoryPublish,
    stories: () => instagram.stories(id),
    notesOf: async (post) => inWords((await harness.job(post)).content.notes).join('\n'),
    takeDown: async (post) => unpublish(harness.deps, harness.account(), await harness.job(post), ACTOR),
    /** Runs `action` once, in the first call that `when` accepts. */
    once(when, action) {
      instagram.onCall = async (call, phase) => {
        if (phase !== 'before' || !when(call)) return;
        instagram.onCall = undefined;
        await action();
      };
    },
    async publishAndPause() {
      const post = harness.photoPost();
      this.once(
        ({ path }) => path.endsWith('/media_publish'),
        () => pause(harness.deps, harness.account()),
      );
      await harness.minute();
      return post;
    },
  };
}

const isStoryContainer = ({ parameters }) => parameters.media_type === 'STORIES';

it.each(TRANSPORTS)('a 9:16 story follows its post, and comes down with it (%s)', async (transport) => {
  const { harness, stories, takeDown, notesOf } = await createStoryHarness({ transport, draws: true, emulated: true });
  const post = harness.photoPost();
  await harness.minute(2);
  await harness.after(HOUR);
  expect(stories()).toMatchObject([{ deleted: false, slides: [{ width: 1080, height: 1920 }] }]);
  expect((await fetch(stories()[0].slides[0].sourceUrl)).status).toBe(404);

  expect((await takeDown(post)).status.state).toBe('removed');
  expect([...harness.feed(), ...stories()]).toMatchObject([{ deleted: true }, { deleted: true }]);
  expect(await notesOf(post)).toBe('');
});

it('a story counts against neither minGap nor dailyLimit', async () => {
  const { harness, stories } = await createStoryHarness({ accounts: { main: { minGap: '10m', dailyLimit: 2 } } });
  const posts = [harness.photoPost(), harness.photoPost()];
  await harness.minute();
  expect(stories()).toHaveLength(1);
  await harness.after(11 * MINUTE);
  expect(harness.published()).toEqual(ids(...posts));
  expect(stories()).toHaveLength(2);
});

it('a story waits for Instagram’s quota, and makes no container meanwhile', async () => {
  const { harness, instagram, stories } = await createStoryHarness();
  instagram.switches.quota = 1;
  harness.photoPost();
  await harness.minute(3);
  expect(instagram.account(harness.account().id).containersCreatedAt).toHaveLength(1);
  await harness.after(DAY);
  expect(stories()).toHaveLength(1);
});

describe('a story that a pause holds up', () => {
  it('goes out after the pause', async () => {
    const world = await createStoryHarness();
    const { harness, stories } = world;
    await world.publishAndPause();
    await harness.after(20 * HOUR);
    expect([harness.feed().length, stories().length]).toEqual([1, 0]);
    await resume(harness.deps, harness.account());
    await harness.after(15 * MINUTE);
    expect(stories()).toHaveLength(1);
  });

  it('goes out although the release that published its post wrote another caption', async () => {
    const world = await createStoryHarness();
    const { harness, stories } = world;
    const post = await world.publishAndPause();
    await harness.deps.ledger.jobs.change(await harness.job(post), (job) => {
      const older = structuredClone(job);
      Object.assign(older.content, { caption: 'An older excerpt', key: 'older' });
      older.status.publication.intent.contentKey = 'older';
      return older;
    });
    await resume(harness.deps, harness.account());
    await harness.after(15 * MINUTE);
    expect((await harness.job(post)).content.key).toBe('older');
    expect(stories()).toHaveLength(1);
  });

  it.each([
    ['is hidden', (_, post) => Object.assign(post, { hidden: true }), /No story was published/],
    ['is edited', ({ harness }, post) => harness.forum.edit(post.id, { cooked: harness.photo() }), /changed after/],
    ['is deleted in the app', ({ harness, instagram }) => instagram.removeByHand(harness.feed()[0].id), /no longer on/],
    ['is two days old', ({ harness }) => harness.clock.advance(2 * DAY), /for two days/],
    ['is unpublished', ({ takeDown }, post) => takeDown(post), /^$/],
  ])('is dropped if its post %s', async (_, change, note) => {
    const world = await createStoryHarness({ rule: { onRemoved: 'ignore' } });
    const { harness, stories, notesOf } = world;
    const post = await world.publishAndPause();
    await change(world, post);
    await resume(harness.deps, harness.account());
    await harness.after(HOUR);
    expect(stories()).toEqual([]);
    expect(await notesOf(post)).toMatch(note);
  });
});

it.each([
  ['the post is hidden', (_, post) => Object.assign(post, { hidden: true })],
  ['the account is paused', (harness) => pause(harness.deps, harness.account())],
])('no story goes out if %s during a slow upload', async (_, change) => {
  const { harness, stories, once } = await createStoryHarness();
  const post = harness.photoPost();
  once(isStoryContainer, async () => {
    harness.clock.advance(MINUTE);
    await change(harness, post);
  });
  await harness.minute(4);
  expect([harness.feed().length, stories().length]).toEqual([1, 0]);
});

it.each(['permission', 'invalid'])('a Creator account gets a note, and its feed goes on (%s)', async (error) => {
  const { harness, instagram, stories, notesOf } = await createStoryHarness();
  instagram.account(harness.account().id).isCreator = true;
  instagram.switches.creatorStoryError = error;
  const posts = [harness.photoPost(), harness.photoPost()];
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(...posts));
  expect(stories()).toEqual([]);
  expect(inWords(await notesOf(posts[0]))).toMatch(/No story was published.*Business accounts/);
  expect((await harness.deps.ledger.account(harness.account().id)).stop).toBeUndefined();
});

it.each(['dropped', 'server', 'spam'])('a story whose response is "%s" is never sent again', async (answer) => {
  const { harness, instagram, stories, notesOf, takeDown } = await createStoryHarness();
  instagram.switches.publishQueue = [{}, { answer, posts: true }];
  const post = harness.photoPost();
  for (const wait of [MINUTE, 5 * MINUTE, HOUR]) await harness.after(wait);
  expect(stories()).toHaveLength(1);
  expect(await notesOf(post)).toMatch(/did not confirm the story/);
  expect((await harness.deps.ledger.account(harness.account().id)).stop).toBeUndefined();

  expect((await takeDown(post)).status.state).toBe('removed');
  expect(await notesOf(post)).toMatch(/cannot take its story down/);
});

it('a story that Instagram clearly did not publish is tried again', async () => {
  const { harness, instagram, stories, notesOf } = await createStoryHarness();
  instagram.switches.publishQueue = [{}, { answer: 'notReady' }];
  const post = harness.photoPost();
  await harness.minute(4);
  expect(stories()).toHaveLength(1);
  expect(await notesOf(post)).toBe('');
});

it('a story that keeps failing gets five uploads, and then a note', async () => {
  const { harness, instagram, notesOf } = await createStoryHarness();
  let uploads = 0;
  instagram.switches.fetchFails = (_url, call) => isStoryContainer(call) && ++uploads > 0;
  const post = harness.photoPost();
  for (let hour = 0; hour < 8; hour++) await harness.after(HOUR);
  expect(uploads).toBe(5);
  expect(await notesOf(post)).toMatch(/No story was published.*could not fetch/);
});

it('a story is deleted if its post is unpublished during the call', async () => {
  const { harness, stories, once, isStoryPublish, takeDown } = await createStoryHarness();
  const post = harness.photoPost();
  once(isStoryPublish, () => takeDown(post));
  await harness.minute(2);
  expect(stories()).toMatchObject([{ deleted: true }]);
  expect((await harness.job(post)).status.state).toBe('removed');
});

it('a job stays in view until its story is deleted too', async () => {
  const { harness, instagram, stories, takeDown } = await createStoryHarness();
  const post = harness.photoPost();
  await harness.minute();
  instagram.switches.fault = ({ path }) => (path === `/${stories()[0].id}` ? 'server' : undefined);
  expect(inWords(await takeDown(post))).toMatchObject({ reason: expect.stringContaining('but its story is not') });
  instagram.switches.fault = undefined;
  await harness.after(10 * MINUTE);
  expect(stories()).toMatchObject([{ deleted: true }]);
  expect((await harness.job(post)).status.state).toBe('removed');
});

it.each(TRANSPORTS)('a story that the token cannot read does not count as deleted, %s', async (transport) => {
  const { harness, instagram, stories, once, takeDown } = await createStoryHarness({ transport });
  const post = harness.photoPost();
  await harness.minute();
  await harness.after(HOUR);
  once(
    ({ path }) => path === `/${stories()[0].id}`,
    () => Object.assign(instagram.switches, { mediaUnreadable: true }),
  );
  expect(inWords(await takeDown(post))).toMatchObject({ reason: expect.stringContaining('but its story is not') });
  instagram.switches.mediaUnreadable = false;
  await harness.after(10 * MINUTE);
  expect(stories()).toMatchObject([{ deleted: true }]);
  expect((await harness.job(post)).status.state).toBe('removed');
});

it.each(TRANSPORTS)('a story that was deleted in the app keeps no job in view, %s', async (transport) => {
  const { harness, stories, takeDown, notesOf } = await createStoryHarness({ transport });
  const post = harness.photoPost();
  await harness.minute();
  await harness.after(HOUR);
  stories()[0].deleted = true;
  await takeDown(post);
  expect((await harness.job(post)).status.state).toBe('removed');
  expect(await notesOf(post)).toBe('');
});

it('a story that nobody approved still goes out after the design has changed', async () => {
  const setup = await createStoryHarness();
  const { harness, stories } = setup;
  await setup.publishAndPause();
  expect(stories()).toHaveLength(0);
  harness.deps.renderer = { ...harness.deps.renderer, hashDrawing: () => 'new' };
  await resume(harness.deps, harness.account());
  await harness.after(HOUR);
  expect(stories()).toHaveLength(1);
});

describe('after "It is live" is undone', () => {
  const PERMALINK = 'https://www.instagram.com/p/by-hand/';

  async function answerItIsLive() {
    const story = await createStoryHarness({ rule: { writeBack: 'reply' }, accounts: { main: { onDoubt: 'hold' } } });
    const { harness, instagram } = story;
    harness.useKey({ access: 'write' });
    instagram.switches.publishQueue.push({ answer: 'dropped', posts: false });
    const post = harness.photoPost();
    await harness.minute();
    await harness.after(35 * MINUTE);
    const itIsLive = async () => resolvePublished(harness.deps, await harness.job(post), PERMALINK, ACTOR);
    const undo = async () => undoResolution(harness.deps, await harness.job(post), ACTOR);
    await itIsLive();
    return { ...story, post, itIsLive, undo };
  }

  it('the same answer repeats neither the story nor the link in the topic', async () => {
    const { harness, stories, itIsLive, undo } = await answerItIsLive();
    const links = () => harness.forum.posts.all().filter(({ cooked }) => cooked.includes(PERMALINK));
    await harness.minute(2);
    expect([stories().length, links().length]).toEqual([1, 1]);
    await undo();
    await itIsLive();
    await harness.minute(20);
    expect([stories().length, links().length]).toEqual([1, 1]);
  });

  it('"Not live" publishes the post without a second story', async () => {
    const { harness, stories, post, undo } = await answerItIsLive();
    await harness.minute(2);
    await undo();
    await resolveNotPublished(harness.deps, await harness.job(post), ACTOR);
    await harness.minute(20);
    expect(harness.published()).toEqual(ids(post));
    expect(stories()).toHaveLength(1);
  });

  it('the job keeps the id of a story that was on its way', async () => {
    const { harness, stories, post, itIsLive, undo, once } = await answerItIsLive();
    once(({ path }) => path.endsWith('/media_publish'), undo);
    await harness.minute(2);
    await itIsLive();
    await harness.minute(20);
    expect(stories().map(({ id }) => id)).toEqual([(await harness.job(post)).status.publication.story.mediaId]);
  });
});
