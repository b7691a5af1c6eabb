import { describe, expect, it } from 'vitest';
import { HOUR } from '../../../lambdas/domain/time.ts';
import type { NewTopic } from '../../../sandbox/forum/posting.ts';
import { createHarness, type HarnessSettings, ids } from '../../harness.ts';

const showcase = { categories: ['showcase'] };
type Topics = Partial<NewTopic>[];

describe('the rules', () => {
  it.each<{ name: string; rules: HarnessSettings['rules']; selected: Topics; ignored: Topics }>([
    {
      name: 'a category, with its subcategories',
      rules: [showcase],
      selected: [{ category: 'showcase/birds' }],
      ignored: [{ category: 'general' }, { category: 'general/birds' }],
    },
    {
      name: 'a path or an id',
      rules: [{ categories: ['general/birds', 4] }],
      selected: [{ category: 'general/birds' }, { category: 'showcase/birds' }],
      ignored: [{ category: 'general' }, {}],
    },
    {
      name: 'any of some tags, in any case, from anyone',
      rules: [{ tags: ['Instagram', 'featured'] }],
      selected: [{ tags: ['instagram'], username: 'newcomer' }, { tags: ['other', 'Featured'] }],
      ignored: [{}, { tags: ['other'] }],
    },
    {
      name: 'a tag within a category',
      rules: [{ ...showcase, tags: ['instagram'] }],
      selected: [{ tags: ['instagram'] }],
      ignored: [{}, { category: 'general', tags: ['instagram'] }],
    },
    {
      name: 'members of a trust level, and staff',
      rules: [{ ...showcase, minTrustLevel: 2 }],
      selected: [{ username: 'moderator' }],
      ignored: [{}],
    },
    { name: 'no newcomer, by default', rules: [showcase], selected: [], ignored: [{ username: 'newcomer' }] },
    {
      name: 'nothing that any rule excludes',
      rules: [showcase, { wholeForum: true, exclude: { categories: ['birds'], tags: ['nope'], users: ['Bob'] } }],
      selected: [{}],
      ignored: [{ category: 'showcase/birds' }, { tags: ['nope'] }, { username: 'bob' }],
    },
  ])('select $name', async ({ rules, selected, ignored }) => {
    const harness = await createHarness({ rules, running: false });
    for (const parent of ['showcase', 'general']) harness.forum.addCategory({ slug: 'birds', parent });
    harness.forum.addUser({ username: 'newcomer', trustLevel: 0 });
    harness.forum.addUser({ username: 'moderator', trustLevel: 0, moderator: true });
    await harness.minute();
    for (const topic of ignored) harness.photoPost(topic);
    const posts = selected.map((topic) => harness.photoPost(topic));
    await harness.minute();
    expect(harness.published()).toEqual(ids(...posts));
  });

  it.each([
    ['first', 1],
    ['all', 2],
  ] as const)('with `posts: %s` select %i of a topic and its reply', async (posts, count) => {
    const harness = await createHarness({ rules: [{ ...showcase, posts }] });
    harness.photoReply(harness.photoPost());
    await harness.minute();
    expect(harness.published()).toEqual([1, 2].slice(0, count));
  });

  it.each([
    [undefined, [1, 3]],
    [0, [1, 2, 3]],
    [1, [3]],
  ])('with a tag and minTrustLevel %s select the posts %j of a newcomer’s topic', async (minTrustLevel, expected) => {
    const harness = await createHarness({ rules: [{ tags: ['instagram'], posts: 'all', minTrustLevel }] });
    harness.forum.addUser({ username: 'newcomer', trustLevel: 0 });
    const first = harness.photoPost({ tags: ['instagram'], username: 'newcomer' });
    for (const username of ['newcomer', 'alice']) {
      harness.clock.advance(1000);
      harness.photoReply(first, { username });
    }
    await harness.minute();
    expect(harness.published()).toEqual(expected);
  });

  it('keep a topic that is made the banner, before and after it is published', async () => {
    const harness = await createHarness({ rules: [{ ...showcase, onRemoved: 'delete' }] });
    const [published, waiting] = [harness.photoPost(), harness.photoPost()];
    harness.forum.makeBanner(waiting.topicId);
    await harness.minute();
    harness.forum.makeBanner(published.topicId);
    for (let check = 0; check < 4; check++) await harness.after(12 * HOUR);
    expect(harness.published()).toEqual(ids(published, waiting));
    expect(await harness.stateAndReason(published)).toMatch(/^published/);
  });

  it('wait out the first matching rule’s delay, and publish the post as edited', async () => {
    const harness = await createHarness({ rules: [{ ...showcase, delay: '3m' }, { wholeForum: true }] });
    const post = harness.photoPost();
    await harness.minute(3);
    expect(harness.feed()).toEqual([]);
    harness.forum.edit(post.id, { title: 'Kingfisher' });
    await harness.minute();
    expect(harness.feed()[0]?.caption).toContain('Kingfisher');
  });

  it('that name a category which the forum lacks are reported, and the other rules still work', async () => {
    const harness = await createHarness({ rules: [{ categories: ['shocase'] }, { categories: ['general'] }] });
    const post = harness.photoPost({ category: 'general' });
    await harness.minute();
    expect(harness.logs.find(({ event }) => event === 'rules')?.reason).toContain('"shocase"');
    expect(harness.metrics.ForumUnreadable).toEqual([1, 1]);
    expect(harness.published()).toEqual(ids(post));
  });
});
