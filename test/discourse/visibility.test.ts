import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../lambdas/job/clock.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import type { Post, SandboxForum } from '../../local/forum/forum.ts';
import { ids, openStage } from '../stage.ts';

type Change = (forum: SandboxForum, post: Post) => void;

const PRIVATE = { rules: [{ categories: ['staff'], allowPrivate: true }] };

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
    const stage = await openStage({ rules: [{ wholeForum: true, delay: '1m' }] });
    stage.useKey();
    const post = stage.photoPost();
    await stage.minute();
    change(stage.forum, post);
    await stage.minute();
    expect(stage.feed()).toEqual([]);
    expect(await stage.fate(post)).toMatch(/^skipped: The (post|topic) is/);
  });

  it('if it is unlisted while Instagram processes the picture', async () => {
    const stage = await openStage();
    const post = stage.photoPost();
    stage.instagram.onCall = ({ method }) => {
      if (method !== 'POST') return;
      stage.forum.unlist(post.topicId);
      stage.clock.advance(20_000);
    };
    await stage.minute();
    expect(stage.feed()).toEqual([]);
    expect(await stage.fate(post)).toBe('skipped: The topic is unlisted.');
  });

  it('while it is unknown whether it is public', async () => {
    const stage = await openStage();
    const post = stage.photoPost();
    stage.forum.inject('html-200', { path: `/t/${post.topicId}.json` });
    await stage.minute();
    expect(stage.feed()).toEqual([]);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it('with a private upload that only the key could fetch', async () => {
    const stage = await openStage();
    stage.useKey();
    const cooked = stage.photo({ secure: true });
    stage.photoPost({ category: 'staff', cooked });
    const post = stage.photoPost({ cooked });
    await stage.minute();
    expect(stage.feed()).toEqual([]);
    expect(await stage.fate(post)).toMatch(/^failed: .*anonymous visitor may not see it/);
  });

  it('with a picture that redirects to a host that is not allowed', async () => {
    const stage = await openStage();
    const post = stage.photoPost();
    const location = `${stage.instagram.baseUrl}/photo.jpg`;
    stage.forum.inject({ status: 302, headers: { location }, body: '' }, { path: '/uploads/' });
    await stage.minute();
    expect(await stage.fate(post)).toMatch(/^failed: .*forum\.mediaHosts/);
    expect(stage.instagram.calls.map(({ path }) => path)).not.toContain('/photo.jpg');
  });
});

describe('allowPrivate', () => {
  it.each([
    ['a staff-only category', false],
    ['a forum that requires login', true],
  ])('publishes from %s, secure uploads too, and not from its subcategories', async (_, loginRequired) => {
    const stage = await openStage({ ...PRIVATE, sandboxForum: { loginRequired }, running: false });
    stage.useKey();
    stage.forum.addCategory({ slug: 'salaries', parent: 'staff' });
    await stage.minute();
    const post = stage.photoPost({ category: 'staff', cooked: stage.photo({ secure: true }) });
    const child = stage.photoPost({ category: 'salaries' });
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
    await expect(requestPost(stage.workshop, stage.account(), child.id)).rejects.toThrow('not public');
  });

  it('never covers messages, whispers, or hidden, deleted and unlisted posts, even on request', async () => {
    const stage = await openStage({
      rules: [{ categories: ['staff'], allowPrivate: true, posts: 'all' }],
      sandboxForum: { era: 'A' },
      running: false,
    });
    const { forum } = stage;
    stage.useKey();
    const topic = stage.photoPost({ category: 'staff' });
    await stage.after(5 * MINUTE);
    const [hidden, deleted] = [stage.photoReply(topic), stage.photoReply(topic)];
    forum.hide(hidden.id);
    forum.deletePost(deleted.id);
    const barred = [
      hidden,
      deleted,
      stage.photoReply(topic, { type: 'whisper' }),
      stage.photoPost({ category: 'staff', unlisted: true }),
      forum.sendMessage({ title: 'Psst', cooked: stage.photo() }),
    ];
    await stage.after(5 * MINUTE);
    for (const { id } of barred) {
      await expect(requestPost(stage.workshop, stage.account(), id)).rejects.toThrow(/^The (post|topic) is/);
    }
    expect(stage.feed()).toEqual([]);
  });
});
