import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { retry } from '../../../lambdas/features/operate/decisions.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { resolveNotPublished, resolvePublished } from '../../../lambdas/features/operate/resolve.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import type { PublishScript, Switches } from '../../../sandbox/instagram/switches.ts';
import { ACTOR, createHarness, type HarnessOptions, ids, type TestHarness, TRANSPORTS } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

/** A post whose first `media_publish` has gone as the script says. */
async function afterPublishing(options: HarnessOptions, script: PublishScript, switches: Partial<Switches> = {}) {
  const harness = await createHarness({
    ...options,
    sandboxInstagram: { switches: { publishQueue: [script], ...switches } },
  });
  const post = harness.photoPost();
  await harness.minute();
  return { harness, post };
}

async function wait(harness: TestHarness, ...minutes: number[]): Promise<void> {
  for (const each of minutes) await harness.after(each * MINUTE);
}

describe.each(TRANSPORTS)('a post that went live without an id (%s)', (transport) => {
  it.each<PublishScript>([
    { answer: 'dropped' },
    { answer: 'noId' },
    { answer: 'spam' },
    { answer: 'fatal', status: 'ERROR' },
    { answer: 'server', status: 'FINISHED', listLagMs: 9 * MINUTE },
    { answer: 'server', status: 'FINISHED', listLagMs: 15 * MINUTE },
    { answer: 'server', status: 'FINISHED', listLagMs: 45 * MINUTE },
    { answer: 'unknownContainer', status: 'unreadable' },
    { answer: 'server', delayMs: 9 * MINUTE },
    { answer: 'server', dropCaption: true },
  ])('is there once, and its true id is found: %j', async (script) => {
    const { harness, post } = await afterPublishing({ transport }, { posts: true, ...script });
    await wait(harness, 5, 7, 2, 20, 2, 40);
    expect(harness.published()).toEqual(ids(post));
    expect((await harness.job(post)).status).toMatchObject({ publication: { mediaId: harness.feed()[0]?.id } });
  });
});

describe.each(TRANSPORTS)('a post that did not go out (%s)', (transport) => {
  it('is tried again only when the container, the feed and the quota have had 30 minutes to show it, and keeps the slot until then', async () => {
    const { harness, post } = await afterPublishing({ transport }, { answer: 'server' });
    const next = harness.photoPost();
    await wait(harness, 10, 10, 10);
    expect(harness.feed()).toEqual([]);
    await wait(harness, 2, 2);
    expect(harness.published().sort()).toEqual(ids(post, next));
  });

  it('is tried again soon after a definite refusal', async () => {
    const { harness, post } = await afterPublishing({ transport }, { answer: 'notReady' });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('is shown to a person with `onDoubt: hold`', async () => {
    const { harness, post } = await afterPublishing(
      { transport, accounts: { main: { onDoubt: 'hold' } } },
      { answer: 'server' },
    );
    await wait(harness, 35, 60);
    expect(await harness.stateAndReason(post)).toMatch(/^held: Instagram shows no sign/);
    await resolveNotPublished(harness.deps, await harness.job(post), ACTOR);
    await harness.drain();
    expect(harness.published()).toEqual(ids(post));
  });
});

describe.each(TRANSPORTS)('an outcome that stays unknown (%s)', (transport) => {
  it('is held after an hour and keeps the slot, until it is resolved and never by a retry', async () => {
    const blind = { listUnreadable: true };
    const { harness, post } = await afterPublishing(
      { transport },
      { answer: 'server', posts: true, status: 'FINISHED' },
      blind,
    );
    const next = harness.photoPost();
    await wait(harness, 62, 60);
    expect(await harness.stateAndReason(post)).toMatch(/^held: The post may or may not be live/);
    expect(harness.metrics.AccountsStopped?.at(-1)).toBe(1);
    expect(harness.metrics.HeldOrFailed?.at(-1)).toBe(1);
    await expect(retry(harness.deps, await harness.job(post), ACTOR)).rejects.toThrow('use resolve');
    expect(harness.published()).toEqual(ids(post));

    await resolvePublished(harness.deps, await harness.job(post), harness.feed()[0]?.permalink, ACTOR);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post, next));
  });

  it('is held where a post from that time could be ours', async () => {
    const { harness, post } = await afterPublishing({ transport }, { answer: 'server' });
    harness.instagram.postManually(harness.account().id);
    await harness.after(2 * HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^held: .*could be this one/);
  });
});

it('a post that only the quota shows is held', async () => {
  const { harness, post } = await afterPublishing(
    {},
    { answer: 'server', posts: true, status: 'FINISHED', listLagMs: DAY },
  );
  await wait(harness, 35, 2, 30);
  expect(harness.feed()).toHaveLength(1);
  expect(await harness.stateAndReason(post)).toMatch(/^held: .*counted a publication/);
});

describe('a try that goes live after all three checks showed nothing', () => {
  it('is found before the next try', async () => {
    const { harness, post } = await afterPublishing(
      {},
      { answer: 'server', posts: true, status: 'FINISHED', delayMs: 40 * MINUTE },
    );
    await pause(harness.deps, harness.account());
    await wait(harness, 35, 10);
    await resume(harness.deps, harness.account());
    await harness.minute(2);
    expect(harness.feed()).toHaveLength(1);
    expect(await harness.stateAndReason(post)).toBe('published: An earlier try turned out to be live.');
    expect((await readStatus(harness.deps)).attention).toEqual([]);
  });

  it('is told to a person if it comes after the next try', async () => {
    const { harness } = await afterPublishing(
      {},
      { answer: 'server', posts: true, status: 'FINISHED', delayMs: 45 * MINUTE },
    );
    // A new container, so that the second try is a post of its own.
    harness.deploy({ rules: [{ categories: ['showcase'], fit: 'crop' }] });
    await wait(harness, 35, 2, 2, 20, 20, 40);
    expect(harness.feed()).toHaveLength(2);
    expect((await readStatus(harness.deps)).attention).toEqual([
      expect.stringMatching(new RegExp(`on Instagram twice.*${harness.feed()[1].permalink}`)),
    ]);
  });
});

it.each([{ answer: 'ok' }, { answer: 'server', posts: true }])(
  'the moderators get the caption to paste if Instagram drops it: %j',
  async (script) => {
    const { harness, threadOf, botPosts } = await createModeratedForum({ rules: [{ categories: ['showcase'] }] });
    harness.instagram.switches.publishQueue = [{ ...script, dropCaption: true }];
    const post = harness.photoPost();
    await wait(harness, 1, 35, 35);
    const told = botPosts(threadOf(post)).filter(({ raw }) => raw.includes('without its caption'));
    expect(told).toMatchObject([{ raw: expect.stringContaining(`\n${harness.feed()[0].parameters.caption}\n`) }]);
    expect((await readStatus(harness.deps)).attention).toEqual([expect.stringContaining('without its caption')]);
  },
);
