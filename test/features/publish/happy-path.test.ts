import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { DAY } from '../../../lambdas/domain/time.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { freshImage } from '../../../sandbox/forum/forum.ts';
import { clientsFor } from '../../aws/access.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

describe('a new post', () => {
  it('reaches Instagram, and its job ends with the media id and permalink', async () => {
    const harness = await createHarness({ emulated: true });
    const post = harness.photoPost();
    await harness.minute();

    expect(harness.published()).toEqual(ids(post));
    const [live] = harness.feed();
    expect((await harness.job(post)).status).toMatchObject({
      state: 'published',
      publication: { mediaId: live?.id, permalink: live?.permalink },
      followUps: [],
    });
    expect(harness.metrics.TimeToPublish).toHaveLength(1);
  });

  it('is handed over by a presigned address under a random key, which is gone afterwards', async () => {
    const harness = await createHarness({ emulated: true });
    harness.photoPost();
    await harness.minute();

    const url = new URL(harness.feed()[0]?.slides[0]?.sourceUrl ?? '');
    expect(url.pathname).toMatch(/\/media\/[\da-f]{40}\.jpg$/);
    expect(url.searchParams.has('X-Amz-Signature')).toBe(true);
    const listing = await clientsFor(harness.aws.access).s3.send(
      new ListObjectsV2Command({ Bucket: harness.aws.bucket }),
    );
    expect(listing.Contents ?? []).toEqual([]);
  });

  it.each([
    ['a tall PNG', 'png', 300, 1200],
    ['a wide WebP', 'webp', 1100, 300],
  ] as const)('goes out as a JPEG that Instagram takes, from %s', async (_, extension, width, height) => {
    const harness = await createHarness({ emulated: true });
    const bytes = await sharp({ create: { width, height, channels: 4, background: '#f008' } })
      .toFormat(extension)
      .toBuffer();
    harness.photoPost({ cooked: freshImage(harness.forum.addUpload({ bytes, extension, width, height })) });
    await harness.minute();

    expect((await sharp(harness.feed()[0]?.slides[0]?.bytes).metadata()).format).toBe('jpeg');
  });

  it('goes out once, whatever messages repeat, functions restart or edits follow', async () => {
    const harness = await createHarness({ emulated: true });
    const post = harness.photoPost();
    harness.clock.advance(60_000);
    await harness.poll();
    harness.queue.messages.push(...harness.queue.messages, ...harness.queue.messages);
    await harness.drain();
    harness.forum.edit(post.id, { cooked: harness.photo(), title: 'Another title' });
    harness.deploy();
    await harness.minute(6);

    expect(harness.published()).toEqual(ids(post));
  });

  it('goes out although its message is lost', async () => {
    const harness = await createHarness({ emulated: true });
    const post = harness.photoPost();
    harness.clock.advance(60_000);
    await harness.poll();
    harness.queue.messages.length = 0;
    await harness.minute(5);

    expect(harness.published()).toEqual(ids(post));
  });
});

describe('a person’s request', () => {
  it('passes the rules and their delay, but not the privacy check', async () => {
    const harness = await createHarness({
      emulated: true,
      rules: [{ categories: ['showcase'], delay: '1h' }],
      running: false,
    });
    harness.useKey();
    const [old, secret] = [harness.photoPost({ category: 'general' }), harness.photoPost({ category: 'staff' })];
    await harness.after(DAY);
    await requestPost(harness.deps, harness.account(), old.id, ACTOR);
    await expect(requestPost(harness.deps, harness.account(), secret.id, ACTOR)).rejects.toThrow('not public');
    await harness.drain();
    expect(harness.published()).toEqual(ids(old));
  });

  it('publishes a post again only when told to, and only with content that has never gone out', async () => {
    const harness = await createHarness({ emulated: true });
    const post = harness.photoPost();
    const { cooked } = post;
    const ask = (again: boolean) => requestPost(harness.deps, harness.account(), post.id, ACTOR, { again });
    await harness.minute();
    await expect(ask(true)).rejects.toThrow('this very content');

    harness.forum.edit(post.id, { cooked: harness.photo() });
    await expect(ask(false)).rejects.toThrow('--again');
    await ask(true);
    await harness.minute();
    harness.forum.edit(post.id, { cooked });
    await expect(ask(true)).rejects.toThrow('this very content');
    expect(harness.published()).toEqual(ids(post, post));
  });
});
