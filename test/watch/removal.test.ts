import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { resolvePublished } from '../../lambdas/operate/decisions.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import { openStage } from '../stage.ts';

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
  const stage = await openStage({ ...settings, sandboxInstagram });
  const key = stage.useKey({ access: 'write' });
  stage.forum.setUserField('alice', CONSENT, 'true');
  stage.photoPost({ category: 'general' });
  const posts = Array.from({ length: count }, () => stage.photoPost({ category: settings.rules[0].categories[0] }));
  await stage.minute();
  expect(stage.feed()).toHaveLength(count);
  return {
    stage,
    key,
    posts,
    post: posts[0],
    changeRules: (...rules) => stage.deploy({ ...settings, rules }),
    live: () => stage.feed().filter(({ deleted }) => !deleted).length,
    alerts: () => stage.forum.posts.all().filter(({ topic }) => topic.title.includes('should come off')).length,
    async look(times: number) {
      for (let done = 0; done < times; done++) await stage.after(3 * DAY);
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
  ])('deletes a post that is %s, at the second look', async (_, rule, leave) => {
    const { stage, post, live, alerts } = await published(rule);
    leave(stage.forum, post);
    await stage.after(16 * MINUTE);
    expect(live()).toBe(1);
    await stage.after(11 * MINUTE);
    expect([live(), alerts()]).toEqual([0, 0]);
    expect(await stage.fate(post)).toMatch(/^removed: .*It is off Instagram/);
  });

  const always = { times: 1000 };
  it.each([
    ['an outage', {}, ({ stage }) => stage.forum.inject('plain-503', always)],
    ['a firewall', {}, ({ stage }) => stage.forum.inject('crawler-403', always)],
    ['a revoked key', PRIVATE, ({ stage, key }) => stage.forum.revokeKey(key)],
    ['a forum that drops the key', PRIVATE, ({ stage }) => Object.assign(stage.forum, { stripKeys: true })],
    ['a move to another public category', {}, ({ stage, post }) => stage.forum.moveTopic(post.topicId, 'general')],
  ])('takes %s for no answer', async (_, rule, happen) => {
    const scene = await published(rule);
    happen(scene);
    await scene.look(2);
    expect(scene.live()).toBe(1);
    expect(await scene.stage.fate(scene.post)).toBe('published: Published.');
  });

  const nothing = { status: 404, headers: {}, body: '' };
  it.each([
    ['the forum requires login', {}, 1, ({ stage }) => Object.assign(stage.forum, { loginRequired: true })],
    ['a proxy answers 404 to everything', {}, 1, ({ stage }) => stage.forum.inject(nothing, always)],
    ['a whole category is restricted', {}, 4, ({ stage }) => stage.forum.restrictCategory('showcase')],
    ['many go at once', {}, 3, ({ stage, posts }) => posts.map(({ id }) => stage.forum.deletePost(id))],
    ['the key is taken away', PRIVATE, 1, ({ stage }) => stage.setSecret('DISCOURSE_API_KEY', '')],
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
      ({ stage, post, changeRules }) => {
        changeRules({ categories: ['showcase'] });
        stage.forum.deletePost(post.id);
      },
    ],
    [
      'the consent field cannot be read',
      { needsConsent: true },
      1,
      ({ stage }) => {
        stage.forum.addUserField({ name: CONSENT, public: false });
        stage.useKey({ username: 'bot' });
      },
    ],
  ])('asks a person when %s', async (_, rule, count, happen) => {
    const scene = await published(rule, { count });
    happen(scene);
    await scene.look(3);
    expect(scene.live()).toBe(count);
    for (const post of scene.posts) expect(await scene.stage.fate(post)).toMatch(/^published: .*still on Instagram/);
  });

  it('asks a person when the category of a single post is restricted', async () => {
    const { stage, post, live, look } = await published();
    stage.forum.restrictCategory('showcase');
    await look(3);
    expect([live(), await stage.fate(post)]).toEqual([1, expect.stringContaining('whole category')]);
  });

  it('stops at the third post in a week, when they go one by one', async () => {
    const { stage, posts, live } = await published({}, { count: 3 });
    for (const [index, { id }] of posts.entries()) {
      stage.forum.deletePost(id);
      await stage.after(HOUR * 3 ** index);
      await stage.after(11 * MINUTE);
    }
    expect(live()).toBe(1);
    expect(await stage.fate(posts[2])).toContain('Several posts have gone');
  });

  it('counts afresh when a post was back between two looks', async () => {
    const { stage, post, live, look } = await published();
    for (const change of [stage.forum.hide, stage.forum.unhide, stage.forum.hide]) {
      change(post.id);
      await look(1);
    }
    expect(live()).toBe(1);
  });

  it.each([
    ['the post is back', ({ stage, post }) => stage.forum.unhide(post.id)],
    ['no rule says `delete`', ({ changeRules }) => changeRules({ categories: ['showcase'] })],
  ])('tells moderators once when Meta refuses, and stops trying once %s', async (_, happen) => {
    const scene = await published({}, { sandboxInstagram: { switches: { deletion: 'permission' } } });
    const { stage, post, live, alerts, look } = scene;
    stage.forum.hide(post.id);
    await look(3);
    expect(await stage.fate(post)).toContain(stage.feed()[0].permalink);
    happen(scene);
    stage.instagram.switches.deletion = 'allowed';
    await look(1);
    expect([live(), alerts()]).toEqual([1, 1]);
  });

  it('still covers a post whose `--again` never went out', async () => {
    const { stage, post, live, look } = await published({}, { accounts: { main: { minGap: '1h' } } });
    const { content } = await stage.job(post);
    stage.forum.edit(post.id, { cooked: stage.photo() });
    await requestPost(stage.workshop, stage.account(), post.id, true);
    await stage.drain();
    stage.forum.deletePost(post.id);
    await look(3);
    expect(live()).toBe(0);
    expect(await stage.job(post)).toMatchObject({ content, earlier: [] });
  });
});

describe('`onRemoved: notify`', () => {
  it.each([
    ['the post is back', ({ forum }, post) => forum.recover(post.id), /^published: The post is back/],
    ['it is deleted in the app', (stage) => stage.instagram.removeByHand(stage.feed()[0].id), /^removed/],
    ['a person keeps it', async (stage, post) => resolvePublished(stage.workshop, await stage.job(post)), /stays up/],
  ])('tells moderators once, and keeps the job in view until %s', async (_, end, fate) => {
    const { stage, post, live, alerts, look } = await published({ onRemoved: 'notify' });
    stage.forum.deletePost(post.id);
    await look(3);
    expect(await stage.fate(post)).toMatch(/^published: .*still on Instagram/);
    expect(live()).toBe(1);
    await end(stage, post);
    await look(2);
    expect(await stage.fate(post)).toMatch(fate);
    expect(alerts()).toBe(1);
  });
});

it('`onRemoved: ignore` does nothing', async () => {
  const { stage, post, live, alerts, look } = await published({ onRemoved: 'ignore' });
  stage.forum.deletePost(post.id);
  await look(2);
  expect([live(), alerts(), await stage.fate(post)]).toEqual([1, 0, 'published: Published.']);
});
