import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { resolveNotPublished, resolvePublished, retry } from '../../lambdas/operate/decisions.ts';
import type { PublishScript, Switches } from '../../local/instagram/switches.ts';
import { ids, openStage, type Stage, type StageOptions, TRANSPORTS } from '../stage.ts';

/** A post whose first `media_publish` has gone as the script says. */
async function afterPublishing(options: StageOptions, script: PublishScript, switches: Partial<Switches> = {}) {
  const stage = await openStage({
    ...options,
    sandboxInstagram: { switches: { publishQueue: [script], ...switches } },
  });
  const post = stage.photoPost();
  await stage.minute();
  return { stage, post };
}

async function wait(stage: Stage, ...minutes: number[]): Promise<void> {
  for (const each of minutes) await stage.after(each * MINUTE);
}

describe.each(TRANSPORTS)('a post that went live without an id (%s)', (transport) => {
  it.each<PublishScript>([
    { answer: 'dropped' },
    { answer: 'noId' },
    { answer: 'spam' },
    { answer: 'fatal', status: 'ERROR' },
    { answer: 'server', status: 'FINISHED', listLagMs: 9 * MINUTE },
    { answer: 'unknownContainer', status: 'unreadable' },
    { answer: 'server', delayMs: 9 * MINUTE },
    { answer: 'server', dropCaption: true },
  ])('is there once, and its true id is found: %j', async (script) => {
    const { stage, post } = await afterPublishing({ transport }, { posts: true, ...script });
    await wait(stage, 5, 7, 60);
    expect(stage.published()).toEqual(ids(post));
    expect((await stage.job(post)).status).toMatchObject({ publication: { mediaId: stage.feed()[0]?.id } });
  });
});

describe.each(TRANSPORTS)('a post that did not go out (%s)', (transport) => {
  it('is tried again only when both witnesses have had ten minutes, and keeps the slot until then', async () => {
    const { stage, post } = await afterPublishing({ transport }, { answer: 'server' });
    const next = stage.photoPost();
    await wait(stage, 10);
    expect(stage.feed()).toEqual([]);
    await wait(stage, 2, 2);
    expect(stage.published().sort()).toEqual(ids(post, next));
  });

  it('is tried again soon after a definite refusal', async () => {
    const { stage, post } = await afterPublishing({ transport }, { answer: 'notReady' });
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it('is shown to a person with `onDoubt: hold`', async () => {
    const { stage, post } = await afterPublishing(
      { transport, accounts: { main: { onDoubt: 'hold' } } },
      { answer: 'server' },
    );
    await wait(stage, 12, 60);
    expect(await stage.fate(post)).toMatch(/^held: By all signs/);
    await resolveNotPublished(stage.workshop, await stage.job(post));
    await stage.drain();
    expect(stage.published()).toEqual(ids(post));
  });
});

describe.each(TRANSPORTS)('a doubt that cannot be settled (%s)', (transport) => {
  it('is held after an hour and keeps the slot, until it is resolved and never by a retry', async () => {
    const blind = { listUnreadable: true };
    const { stage, post } = await afterPublishing(
      { transport },
      { answer: 'server', posts: true, status: 'FINISHED' },
      blind,
    );
    const next = stage.photoPost();
    await wait(stage, 62, 60);
    expect(await stage.fate(post)).toMatch(/^held: The post may or may not be live/);
    expect(stage.metrics.AccountsStopped?.at(-1)).toBe(1);
    expect(stage.metrics.HeldOrFailed?.at(-1)).toBe(1);
    await expect(retry(stage.workshop, await stage.job(post))).rejects.toThrow('use resolve');
    expect(stage.published()).toEqual(ids(post));

    await resolvePublished(stage.workshop, await stage.job(post), stage.feed()[0]?.permalink);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post, next));
  });

  it('is held where a post from that time could be ours', async () => {
    const { stage, post } = await afterPublishing({ transport }, { answer: 'server' });
    stage.instagram.postManually(stage.account().id);
    await stage.after(2 * HOUR);
    expect(await stage.fate(post)).toMatch(/^held: .*could be this one/);
  });
});
