import { describe, expect, it } from 'vitest';
import { DAY } from '../../lambdas/job/clock.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import { ids, openStage } from '../stage.ts';

describe('a person’s request', () => {
  it('passes the rules and their delay, but not the privacy check', async () => {
    const stage = await openStage({ rules: [{ categories: ['showcase'], delay: '1h' }], running: false });
    stage.useKey();
    const [old, secret] = [stage.photoPost({ category: 'general' }), stage.photoPost({ category: 'staff' })];
    await stage.after(DAY);
    await requestPost(stage.workshop, stage.account(), old.id);
    await expect(requestPost(stage.workshop, stage.account(), secret.id)).rejects.toThrow('not public');
    await stage.drain();
    expect(stage.published()).toEqual(ids(old));
  });

  it('publishes a post again only when told to, and only with content that has never gone out', async () => {
    const stage = await openStage();
    const post = stage.photoPost();
    const { cooked } = post;
    const ask = (again: boolean) => requestPost(stage.workshop, stage.account(), post.id, again);
    await stage.minute();
    await expect(ask(true)).rejects.toThrow('these very pictures');

    stage.forum.edit(post.id, { cooked: stage.photo() });
    await expect(ask(false)).rejects.toThrow('--again');
    await ask(true);
    await stage.minute();
    stage.forum.edit(post.id, { cooked });
    await expect(ask(true)).rejects.toThrow('these very pictures');
    expect(stage.published()).toEqual(ids(post, post));
  });
});
