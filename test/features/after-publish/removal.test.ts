import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { resolvePublished } from '../../../lambdas/features/operate/resolve.ts';
import { ACTOR, createHarness } from '../../harness.ts';

const CONSENT = 'Share my posts';
const PRIVATE = { categories: ['staff'], allowPrivate: true };

/** Posts that are live under `onRemoved: delete`, on a forum that has others too. */
async function published(rule = {}, { count = 1, sandboxInstagram, ...more } = {}) {
  const settings = {
    forum: { userFields: { consent: CONSENT } },
    alerts: { forumGroup: 'staff' },
    rules: [{ categories: ['showcase'], onRemoved: 'delete', ...rule }],
    ...more,
  };
  const harness = await createHarness({ ...settings, sandboxInstagram });
  const key = harness.useKey({ access: 'write' });
  harness.forum.setUserField('alice', CONSENT, 'true');
  harness.photoPost({ category: 'general' });
  const posts = Array.from({ length: count }, () => harness.photoPost({ category: settings.rules[0].categories[0] }));
  await harness.minute();
  expect(harness.feed()).toHaveLength(count);
  return {
    harness,
    key,
    posts,
    post: posts[0],
    changeRules: (...rules) => harness.deploy({ ...settings, rules }),
    live: () => harness.feed().filter(({ deleted }) => !deleted).length,
    alerts: () => harness.forum.posts.all().filter(({ topic }) => topic.title.includes('should come off')).length,
    async look(times: number) {
      for (let done = 0; done < times; done++) await harness.after(3 * DAY);
    },
  };
}

describe('`onRemoved: delete`', () => {
  it.each([
    ['deleted by staff', {}, (forum, post) => forum.deletePost(post.id)],
    ['deleted by its author', {}, (forum, post) => forum.deletePost(post.id, 'author')],
    ['hidden', {}, (forum, post) => forum.hide(post.id)],
    ['unlisted', {}, (forum, post) => forum.unlist(post.topicId)],
    ['made private', {}, (forum, post) => forum.moveTopic(post.topicId, 'staff')],
    ['private, and deleted', PRIVATE, (forum, post) => forum.deletePost(post.id)],
    ['without consent', { needsConsent: true }, (forum) => forum.setUserField('alice', CONSENT, 'false')],
  ])('deletes a post that is %s, at the second check', async (_, rule, leave) => {
    const { harness, post, live, alerts } = await published(rule);
    leave(harness.forum, post);
    await harness.after(16 * MINUTE);
    expect(live()).toBe(1);
    await harness.after(11 * MINUTE);
    expect([live(), alerts()]).toEqual([0, 0]);
    expect(await harness.stateAndReason(post)).toMatch(/^removed: .*It is off Instagram/);
  });

  const always = { times: 1000 };
  it.each([
    ['an outage', {}, ({ harness }) => harness.forum.inject('plain-503', always)],
    ['a firewall', {}, ({ harness }) => harness.forum.inject('crawler-403', always)],
    ['a revoked key', PRIVATE, ({ harness, key }) => harness.forum.revokeKey(key)],
    ['a forum that drops the key', PRIVATE, ({ harness }) => Object.assign(harness.forum, { stripKeys: true })],
    ['a move to another public category', {}, ({ harness, post }) => harness.forum.moveTopic(post.topicId, 'general')],
  ])('does not treat %s as a removal', async (_, rule, happen) => {
    const scene = await published(rule);
    happen(scene);
    await scene.look(2);
    expect(scene.live()).toBe(1);
    expect(await scene.harness.stateAndReason(scene.post)).toBe('published: Published.');
  });

  const nothing = { status: 404, headers: {}, body: '' };
  it.each([
    ['the forum requires login', {}, 1, ({ harness }) => Object.assign(harness.forum, { loginRequired: true })],
    ['a proxy returns 404 for everything', {}, 1, ({ harness }) => harness.forum.inject(nothing, always)],
    ['a whole category is restricted', {}, 4, ({ harness }) => harness.forum.restrictCategory('showcase')],
    ['many go at once', {}, 3, ({ harness, posts }) => posts.map(({ id }) => harness.forum.deletePost(id))],
    ['the key is taken away', PRIVATE, 1, ({ harness }) => harness.setSecret('DISCOURSE_API_KEY', '')],
    [
      '`allowPrivate` now names another category',
      PRIVATE,
      1,
      ({ changeRules }) => changeRules({ ...PRIVATE, categories: ['general'], onRemoved: 'delete' }),
    ],
    [
      'no rule says `delete` any more',
      {},
      1,
      ({ harness, post, changeRules }) => {
        changeRules({ categories: ['showcase'] });
        harness.forum.deletePost(post.id);
      },
    ],
    [
      'the consent field cannot be read',
      { needsConsent: true },
      1,
      ({ harness }) => {
        harness.forum.addUserField({ name: CONSENT, public: false });
        harness.useKey({ username: 'bot' });
      },
    ],
  ])('asks a person when %s', async (_, rule, count, happen) => {
    const scene = await published(rule, { count });
    happen(scene);
    await scene.look(3);
    expect(scene.live()).toBe(count);
    for (const post of scene.posts)
      expect(await scene.harness.stateAndReason(post)).toMatch(/^published: .*still on Instagram/);
  });

  it('asks a person when the category of a single post is restricted', async () => {
    const { harness, post, live, look } = await published();
    harness.forum.restrictCategory('showcase');
    await look(3);
    expect([live(), await harness.stateAndReason(post)]).toEqual([
      1,
      expect.stringContaining('can no longer see the post’s category'),
    ]);
  });

  it('stops at the third post in a week, when they go one by one', async () => {
    const { harness, posts, live } = await published({}, { count: 3 });
    for (const [index, { id }] of posts.entries()) {
      harness.forum.deletePost(id);
      await harness.after(HOUR * 3 ** index);
      await harness.after(11 * MINUTE);
    }
    expect(live()).toBe(1);
    expect(await harness.stateAndReason(posts[2])).toContain('Several posts have gone');
  });

  it('restarts the wait when a post was back between two checks', async () => {
    const { harness, post, live, look } = await published();
    for (const change of [harness.forum.hide, harness.forum.unhide, harness.forum.hide]) {
      change(post.id);
      await look(1);
    }
    expect(live()).toBe(1);
  });

  it.each([
    ['the post is back', ({ harness, post }) => harness.forum.unhide(post.id)],
    ['no rule says `delete`', ({ changeRules }) => changeRules({ categories: ['showcase'] })],
  ])('tells moderators once when Meta refuses, and stops trying once %s', async (_, happen) => {
    const scene = await published({}, { sandboxInstagram: { switches: { deletion: 'permission' } } });
    const { harness, post, live, alerts, look } = scene;
    harness.forum.hide(post.id);
    await look(3);
    expect(await harness.stateAndReason(post)).toContain(harness.feed()[0].permalink);
    happen(scene);
    harness.instagram.switches.deletion = 'allowed';
    await look(1);
    expect([live(), alerts()]).toEqual([1, 1]);
  });

  it('still covers a post whose `--again` never went out', async () => {
    const { harness, post, live, look } = await published({}, { accounts: { main: { minGap: '1h' } } });
    const { content } = await harness.job(post);
    harness.forum.edit(post.id, { cooked: harness.photo() });
    await requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
    await harness.drain();
    harness.forum.deletePost(post.id);
    await look(3);
    expect(live()).toBe(0);
    expect(await harness.job(post)).toMatchObject({ content, previousPublications: [] });
  });
});

describe('`onRemoved: notify`', () => {
  it.each([
    ['the post is back', ({ forum }, post) => forum.recover(post.id), /^published: The post is back/],
    ['it is deleted in the app', (harness) => harness.instagram.removeByHand(harness.feed()[0].id), /^removed/],
    [
      'a person keeps it',
      async (harness, post) => resolvePublished(harness.deps, await harness.job(post), undefined, ACTOR),
      /stays up/,
    ],
  ])('tells moderators once, and keeps the job in view until %s', async (_, end, expected) => {
    const { harness, post, live, alerts, look } = await published({ onRemoved: 'notify' });
    harness.forum.deletePost(post.id);
    await look(3);
    expect(await harness.stateAndReason(post)).toMatch(/^published: .*still on Instagram/);
    expect(live()).toBe(1);
    await end(harness, post);
    await look(2);
    expect(await harness.stateAndReason(post)).toMatch(expected);
    expect(alerts()).toBe(1);
  });
});

it('`onRemoved: ignore` does nothing', async () => {
  const { harness, post, live, alerts, look } = await published({ onRemoved: 'ignore' });
  harness.forum.deletePost(post.id);
  await look(2);
  expect([live(), alerts(), await harness.stateAndReason(post)]).toEqual([1, 0, 'published: Published.']);
});
