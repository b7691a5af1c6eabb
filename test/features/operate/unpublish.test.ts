import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { pause } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { unpublish } from '../../../lambdas/features/operate/unpublish.ts';
import { ACTOR, createHarness, TRANSPORTS } from '../../harness.ts';
import { inWords } from '../../in-words.ts';

async function posted(options = {}) {
  const harness = await createHarness(options);
  const post = harness.photoPost();
  await harness.minute();
  return {
    harness,
    post,
    takeDown: async () => unpublish(harness.deps, harness.account(), await harness.job(post), ACTOR),
    live: () => harness.feed().filter(({ deleted }) => !deleted),
    async again() {
      harness.forum.edit(post.id, { cooked: harness.photo() });
      await requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
      await harness.drain();
    },
  };
}

describe('unpublish', () => {
  it.each(TRANSPORTS)('takes a post down for good, and its comments with it (%s)', async (transport) => {
    const { harness, post, takeDown, live } = await posted({ transport });
    harness.instagram.addComment(live()[0].id, { text: 'Lovely' });
    await harness.after(16 * MINUTE);
    await takeDown();
    await takeDown();
    await harness.after(DAY);
    expect(live()).toEqual([]);
    expect(await harness.stateAndReason(post)).toMatch(/^removed: A person asked/);
    expect((await harness.job(post)).comments).toBeUndefined();
  });

  it.each(['permission', 'fatal'])(
    'gives the link when Meta refuses (%s), until it is deleted by hand',
    async (deletion) => {
      const { harness, post, takeDown, live } = await posted({ sandboxInstagram: { switches: { deletion } } });
      const [{ id, permalink }] = live();
      expect(inWords((await takeDown()).reason)).toContain(`Delete it in the app. ${permalink}`);
      await harness.after(40 * DAY);
      expect(await readStatus(harness.deps)).toMatchObject({
        accounts: [{ state: 'open' }],
        attention: [expect.stringContaining('still on Instagram')],
      });
      harness.instagram.removeByHand(id);
      await harness.after(DAY);
      expect(await harness.stateAndReason(post)).toMatch(/^removed/);
    },
  );

  it.each(['before', 'after'])('goes on by itself when the call is dropped %s its effect', async (when) => {
    const { harness, post, takeDown, live } = await posted();
    harness.instagram.switches.fault = (_, phase) => (phase === when ? 'dropped' : undefined);
    await takeDown();
    harness.instagram.switches.fault = undefined;
    await harness.after(HOUR);
    expect(live()).toEqual([]);
    expect(await harness.stateAndReason(post)).toMatch(/^removed/);
  });

  it('does not take a post that the token cannot read for one that is gone', async () => {
    const { harness, post, takeDown } = await posted();
    harness.instagram.switches.mediaUnreadable = true;
    await takeDown();
    await harness.after(HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^published: .*Delete it in the app/);
  });

  it.each([
    ['has gone out too', '0s', 2],
    ['is still waiting', '1h', 1],
  ])('leaves nothing up where the post of `--again` %s', async (_, minGap, count) => {
    const { harness, post, takeDown, again } = await posted({ accounts: { main: { minGap } } });
    await again();
    await takeDown();
    await harness.after(2 * HOUR);
    expect(harness.feed()).toMatchObject(Array(count).fill({ deleted: true }));
    expect(await harness.stateAndReason(post)).toMatch(/^removed/);
  });

  it.each([{ delay: '1h' }, { approval: true }])('keeps a post from ever going out, under %j', async (rule) => {
    const { harness, post, takeDown } = await posted({ rules: [{ categories: ['showcase'], ...rule }] });
    await takeDown();
    await harness.after(DAY);
    expect(harness.feed()).toEqual([]);
    expect(await harness.stateAndReason(post)).toBe('skipped: A person withdrew it.');
  });

  it('stops a post that is being uploaded', async () => {
    const { harness, takeDown } = await posted({ rules: [{ categories: ['showcase'], delay: '5m' }] });
    harness.instagram.onCall = ({ method }, phase) => method === 'POST' && phase === 'after' && takeDown();
    await harness.after(6 * MINUTE);
    await harness.after(HOUR);
    expect(harness.feed()).toEqual([]);
  });

  it('works on a paused account', async () => {
    const { harness, takeDown, live } = await posted();
    await pause(harness.deps, harness.account());
    await takeDown();
    expect(live()).toEqual([]);
  });

  it('is refused while the outcome of publishing is unknown', async () => {
    const { takeDown } = await posted({ sandboxInstagram: { switches: { publishQueue: [{ answer: 'server' }] } } });
    await expect(takeDown()).rejects.toThrow('may or may not be live');
  });
});
