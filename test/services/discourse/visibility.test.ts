import { describe, expect, it, vi } from 'vitest';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { Forum } from '../../../lambdas/services/discourse/forum.ts';
import { readVisiblePost } from '../../../lambdas/services/discourse/visibility.ts';
import type { Post, SandboxForum } from '../../../sandbox/forum/forum.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

type Change = (forum: SandboxForum, post: Post) => void;

const PRIVATE = { rules: [{ categories: ['staff'], allowPrivate: true }] };

it('a post is not joined with the topic of another post that has got its id', async () => {
  const harness = await createHarness();
  const { id } = harness.photoPost();
  const forum = new Forum(harness.deps);
  const post = await forum.post(id, 'anonymous');
  vi.spyOn(forum, 'post').mockResolvedValueOnce({ ...post, createdAt: post.createdAt - MINUTE });
  await expect(readVisiblePost(forum, harness.account(), id)).rejects.toThrow('changed while it was read');
  expect(await readVisiblePost(forum, harness.account(), id)).toMatchObject({ post });
});

describe('a selected post does not go out', () => {
  it.each<[string, Change]>([
    ['deleted by staff', (forum, { id }) => forum.deletePost(id)],
    ['deleted by its author', (forum, { id }) => forum.deletePost(id, 'author')],
    ['hidden', (forum, { id }) => forum.hide(id)],
    ['unlisted', (forum, { topicId }) => forum.unlist(topicId)],
    ['moved to a restricted category', (forum, { topicId }) => forum.moveTopic(topicId, 'staff')],
    ['in a category that is restricted', (forum) => forum.restrictCategory('showcase')],
    ['on a forum that requires login', (forum) => Object.assign(forum, { loginRequired: true })],
  ])('once it is %s, although the key can read it', async (_, change) => {
    const harness = await createHarness({ rules: [{ wholeForum: true, delay: '1m' }] });
    harness.useKey();
    const post = harness.photoPost();
    await harness.minute();
    change(harness.forum, post);
    await harness.minute();
    expect(harness.feed()).toEqual([]);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: The (post|topic) is/);
  });

  it('if it is unlisted while Instagram processes the picture', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    harness.instagram.onCall = ({ method }) => {
      if (method !== 'POST') return;
      harness.forum.unlist(post.topicId);
      harness.clock.advance(20_000);
    };
    await harness.minute();
    expect(harness.feed()).toEqual([]);
    expect(await harness.stateAndReason(post)).toBe('skipped: The topic is unlisted.');
  });

  it('while it is unknown whether it is public', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    harness.forum.inject('html-200', { path: `/t/${post.topicId}.json` });
    await harness.minute();
    expect(harness.feed()).toEqual([]);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('with a private upload that only the key could fetch', async () => {
    const harness = await createHarness();
    harness.useKey();
    const cooked = harness.photo({ secure: true });
    harness.photoPost({ category: 'staff', cooked });
    const post = harness.photoPost({ cooked });
    await harness.minute();
    for (let attempt = 1; attempt < 5; attempt++) await harness.after(60 * 60_000);
    expect(harness.feed()).toEqual([]);
    expect(await harness.stateAndReason(post)).toMatch(/^failed: .*anonymous visitor may not see it/);
  });

  it('with a picture that redirects to a host that is not allowed', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    const location = `${harness.instagram.baseUrl}/photo.jpg`;
    harness.forum.inject({ status: 302, headers: { location }, body: '' }, { path: '/uploads/' });
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(/^failed: .*forum\.mediaHosts/);
    expect(harness.instagram.calls.map(({ path }) => path)).not.toContain('/photo.jpg');
  });
});

describe('allowPrivate', () => {
  it.each([
    ['a staff-only category', false],
    ['a forum that requires login', true],
  ])('publishes from %s, secure uploads too, and not from its subcategories', async (_, loginRequired) => {
    const harness = await createHarness({ ...PRIVATE, sandboxForum: { loginRequired }, running: false });
    harness.useKey();
    harness.forum.addCategory({ slug: 'salaries', parent: 'staff' });
    await harness.minute();
    const post = harness.photoPost({ category: 'staff', cooked: harness.photo({ secure: true }) });
    const child = harness.photoPost({ category: 'salaries' });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    await expect(requestPost(harness.deps, harness.account(), child.id, ACTOR)).rejects.toThrow('not public');
  });

  it('never covers messages, whispers, or hidden, deleted and unlisted posts, even on request', async () => {
    const harness = await createHarness({
      rules: [{ categories: ['staff'], allowPrivate: true, posts: 'all' }],
      sandboxForum: { era: 'A' },
      running: false,
    });
    const { forum } = harness;
    harness.useKey();
    const topic = harness.photoPost({ category: 'staff' });
    await harness.after(5 * MINUTE);
    const [hidden, deleted] = [harness.photoReply(topic), harness.photoReply(topic)];
    forum.hide(hidden.id);
    forum.deletePost(deleted.id);
    const ineligible = [
      hidden,
      deleted,
      harness.photoReply(topic, { type: 'whisper' }),
      harness.photoPost({ category: 'staff', unlisted: true }),
      forum.sendMessage({ title: 'Psst', cooked: harness.photo() }),
    ];
    await harness.after(5 * MINUTE);
    for (const { id } of ineligible) {
      await expect(requestPost(harness.deps, harness.account(), id, ACTOR)).rejects.toThrow(/^The (post|topic) is/);
    }
    expect(harness.feed()).toEqual([]);
  });
});
