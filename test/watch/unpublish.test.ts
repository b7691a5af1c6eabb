import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { pause } from '../../lambdas/operate/decisions.ts';
import { readStatus } from '../../lambdas/operate/status.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import { unpublish } from '../../lambdas/watch/unpublish.ts';
import { openStage, TRANSPORTS } from '../stage.ts';

async function posted(options = {}) {
  const stage = await openStage(options);
  const post = stage.photoPost();
  await stage.minute();
  return {
    stage,
    post,
    takeDown: async () => unpublish(stage.workshop, stage.account(), await stage.job(post)),
    live: () => stage.feed().filter(({ deleted }) => !deleted),
    async again() {
      stage.forum.edit(post.id, { cooked: stage.photo() });
      await requestPost(stage.workshop, stage.account(), post.id, true);
      await stage.drain();
    },
  };
}

describe('unpublish', () => {
  it.each(TRANSPORTS)('takes a post down for good, and its comments with it (%s)', async (transport) => {
    const { stage, post, takeDown, live } = await posted({ transport });
    stage.instagram.addComment(live()[0].id, { text: 'Lovely' });
    await stage.after(16 * MINUTE);
    await takeDown();
    await takeDown();
    await stage.after(DAY);
    expect(live()).toEqual([]);
    expect(await stage.fate(post)).toMatch(/^removed: A person asked/);
    expect((await stage.job(post)).comments).toBeUndefined();
  });

  it.each(['permission', 'fatal'])(
    'gives the link when Meta refuses (%s), until it is deleted by hand',
    async (deletion) => {
      const { stage, post, takeDown, live } = await posted({ sandboxInstagram: { switches: { deletion } } });
      const [{ id, permalink }] = live();
      expect((await takeDown()).reason).toContain(`Delete it in the app. ${permalink}`);
      await stage.after(40 * DAY);
      expect(await readStatus(stage.workshop)).toMatchObject({
        accounts: [{ state: 'open' }],
        attention: [expect.stringContaining('still on Instagram')],
      });
      stage.instagram.removeByHand(id);
      await stage.after(DAY);
      expect(await stage.fate(post)).toMatch(/^removed/);
    },
  );

  it.each(['before', 'after'])('goes on by itself when the call is dropped %s its effect', async (when) => {
    const { stage, post, takeDown, live } = await posted();
    stage.instagram.switches.fault = (_, phase) => (phase === when ? 'dropped' : undefined);
    await takeDown();
    stage.instagram.switches.fault = undefined;
    await stage.after(HOUR);
    expect(live()).toEqual([]);
    expect(await stage.fate(post)).toMatch(/^removed/);
  });

  it('does not take a post that the token cannot read for one that is gone', async () => {
    const { stage, post, takeDown } = await posted();
    stage.instagram.switches.mediaUnreadable = true;
    await takeDown();
    await stage.after(HOUR);
    expect(await stage.fate(post)).toMatch(/^published: .*Delete it in the app/);
  });

  it.each([
    ['has gone out too', '0s', 2],
    ['is still waiting', '1h', 1],
  ])('leaves nothing up where the post of `--again` %s', async (_, minGap, count) => {
    const { stage, post, takeDown, again } = await posted({ accounts: { main: { minGap } } });
    await again();
    await takeDown();
    await stage.after(2 * HOUR);
    expect(stage.feed()).toMatchObject(Array(count).fill({ deleted: true }));
    expect(await stage.fate(post)).toMatch(/^removed/);
  });

  it.each([{ delay: '1h' }, { approval: true }])('keeps a post from ever going out, under %j', async (rule) => {
    const { stage, post, takeDown } = await posted({ rules: [{ categories: ['showcase'], ...rule }] });
    await takeDown();
    await stage.after(DAY);
    expect(stage.feed()).toEqual([]);
    expect(await stage.fate(post)).toBe('skipped: A person withdrew it.');
  });

  it('stops a post that is being uploaded', async () => {
    const { stage, takeDown } = await posted({ rules: [{ categories: ['showcase'], delay: '5m' }] });
    stage.instagram.onCall = ({ method }, phase) => method === 'POST' && phase === 'after' && takeDown();
    await stage.after(6 * MINUTE);
    await stage.after(HOUR);
    expect(stage.feed()).toEqual([]);
  });

  it('works on a paused account', async () => {
    const { stage, takeDown, live } = await posted();
    await pause(stage.workshop, stage.account());
    await takeDown();
    expect(live()).toEqual([]);
  });

  it('is refused while the post is in doubt', async () => {
    const { takeDown } = await posted({ sandboxInstagram: { switches: { publishQueue: [{ answer: 'server' }] } } });
    await expect(takeDown()).rejects.toThrow('may or may not be live');
  });
});
