import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { DAY } from '../../lambdas/job/clock.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import { clientsFor } from '../../local/aws/access.ts';
import { freshImage } from '../../local/forum/forum.ts';
import { ids, openStage } from '../stage.ts';

describe('a new post', () => {
  it('reaches Instagram, and its job ends with the media id and permalink', async () => {
    const stage = await openStage();
    const post = stage.photoPost();
    await stage.minute();

    expect(stage.published()).toEqual(ids(post));
    const [live] = stage.feed();
    expect((await stage.job(post)).status).toMatchObject({
      state: 'published',
      publication: { mediaId: live?.id, permalink: live?.permalink },
      followUps: [],
    });
    expect(stage.metrics.TimeToPublish).toHaveLength(1);
  });

  it('is handed over by a presigned address under a random key, which is gone afterwards', async () => {
    const stage = await openStage();
    stage.photoPost();
    await stage.minute();

    const url = new URL(stage.feed()[0]?.slides[0]?.sourceUrl ?? '');
    expect(url.pathname).toMatch(/\/media\/[\da-f]{40}\.jpg$/);
    expect(url.searchParams.has('X-Amz-Signature')).toBe(true);
    const listing = await clientsFor(stage.aws.access).s3.send(new ListObjectsV2Command({ Bucket: stage.aws.bucket }));
    expect(listing.Contents ?? []).toEqual([]);
  });

  it.each([
    ['a tall PNG', 'png', 300, 1200],
    ['a wide WebP', 'webp', 1600, 300],
  ] as const)('goes out as a JPEG that Instagram takes, from %s', async (_, extension, width, height) => {
    const stage = await openStage();
    const bytes = await sharp({ create: { width, height, channels: 4, background: '#f008' } })
      .toFormat(extension)
      .toBuffer();
    stage.photoPost({ cooked: freshImage(stage.forum.addUpload({ bytes, extension, width, height })) });
    await stage.minute();

    expect((await sharp(stage.feed()[0]?.slides[0]?.bytes).metadata()).format).toBe('jpeg');
  });

  it('goes out once, whatever messages repeat, functions restart or edits follow', async () => {
    const stage = await openStage();
    const post = stage.photoPost();
    stage.clock.advance(60_000);
    await stage.poll();
    stage.queue.messages.push(...stage.queue.messages, ...stage.queue.messages);
    await stage.drain();
    stage.forum.edit(post.id, { cooked: stage.photo(), title: 'Another title' });
    stage.deploy();
    await stage.minute(6);

    expect(stage.published()).toEqual(ids(post));
  });

  it('goes out although its message is lost', async () => {
    const stage = await openStage();
    const post = stage.photoPost();
    stage.clock.advance(60_000);
    await stage.poll();
    stage.queue.messages.length = 0;
    await stage.minute(5);

    expect(stage.published()).toEqual(ids(post));
  });
});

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
    await expect(ask(true)).rejects.toThrow('this very content');

    stage.forum.edit(post.id, { cooked: stage.photo() });
    await expect(ask(false)).rejects.toThrow('--again');
    await ask(true);
    await stage.minute();
    stage.forum.edit(post.id, { cooked });
    await expect(ask(true)).rejects.toThrow('this very content');
    expect(stage.published()).toEqual(ids(post, post));
  });
});
