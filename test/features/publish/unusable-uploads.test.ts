import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { retry } from '../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { previewPost } from '../../../lambdas/features/preview/preview-post.ts';
import { freshImage, videoPlaceholder } from '../../../sandbox/forum/markup.ts';
import { createHarness, ids } from '../../harness.ts';
import { inWords } from '../../in-words.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

const SVG = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"/>');
const add = (harness, bytes, extension) => harness.forum.addUpload({ bytes, extension, width: 660, height: 365 });
const plan = (harness, bytes = SVG, extension = 'svg') => freshImage(add(harness, bytes, extension), 'plan');

describe('an unusable upload', () => {
  it.each([
    ['svg', SVG, /“plan\.svg”\) is in the SVG format/],
    ['heic', Buffer.from('\0\0\0\x18ftypheic\0\0\0\0'), /“plan\.heic”\) is in the HEIC format/],
    ['png', Buffer.alloc(26 * 2 ** 20), /“plan\.png”.*over the limit of 25 MB/],
    ['jpg', Buffer.from([0xff, 0xd8, 0xff, 0]), /“plan\.jpg”\) is damaged/],
  ])('(%s) beside a good photo is left out, with a note that names it', async (extension, bytes, note) => {
    const harness = await createHarness();
    const post = harness.photoPost({ cooked: plan(harness, bytes, extension) + harness.photo() });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    const { content, status } = await harness.job(post);
    expect(inWords(content)).toMatchObject({ slides: [{ kind: 'photo' }], notes: [expect.stringMatching(note)] });
    expect(status.publication.intent.mediaType).toBe('IMAGE');
  });

  it('that is a video is left out of a carousel', async () => {
    const harness = await createHarness();
    const clip = videoPlaceholder(add(harness, Buffer.from('not a video'), 'mp4'));
    const post = harness.photoPost({ cooked: harness.photo() + clip + plan(harness) + harness.photo() });
    await harness.minute();
    expect(harness.feed()).toMatchObject([{ slides: [{}, {}] }]);
    expect(inWords((await harness.job(post)).content.notes)).toEqual([
      expect.stringContaining('plan.svg'),
      expect.stringContaining('The video'),
    ]);
  });

  it('fails a post that has no other, also behind a cover', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], cover: 'card' }] });
    const post = harness.photoPost({ cooked: plan(harness) });
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(/^failed: The picture \(“plan\.svg”\) is in the SVG format/);
  });

  it('is left out of the previews too, and one approval is enough', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { post, ask, last } = await openReview({ cooked: plan(harness) + harness.photo() });
    expect(last()).toMatch(/Slide 2[\s\S]*An upload was left out.*plan/);
    expect(last()).not.toContain('Slide 1');
    const { shown } = await previewPost(harness.deps, harness.account(), post.id, async ({ type }) => type);
    expect(inWords(shown)).toMatchObject({
      kept: { slides: ['image/jpeg'] },
      content: { notes: [expect.stringContaining('plan.svg')] },
    });
    await ask('approve this');
    expect(harness.published()).toEqual(ids(post));
  });
});

describe('a post none of whose pictures can go out', () => {
  const video = (extension) => (harness) => videoPlaceholder(add(harness, Buffer.from('not a video'), extension));
  const KINDS = [
    ['a WebM', video('webm'), /only MP4, M4V and MOV/],
    ['a hotlink', () => '<img src="https://img.example.net/top.jpg" width="690" height="400">', /another site/],
    ['an SVG', plan, /SVG format/],
    ['a damaged reel', video('mp4'), /The video/],
  ];
  const CARD = { slides: [{ kind: 'card', title: 'A spinning top', author: 'alice' }] };

  it.each(KINDS)('fails with %s, as its preview says, until a card is chosen', async (_, markup, why) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], cover: 'card' }] });
    const post = harness.photoPost({ cooked: `<p>Watch it spin!</p>${markup(harness)}` });
    await harness.minute();
    const { reason } = await previewPost(harness.deps, harness.account(), post.id, async () => {});
    expect(reason).toMatch(why);
    expect(reason).toMatch(/The author can upload.*“card:”/);
    expect(await harness.stateAndReason(post)).toBe(`failed: ${reason}`);

    await retry(harness.deps, await harness.job(post), { via: 'console' });
    await harness.minute();
    expect(harness.feed()).toEqual([]);

    const withoutRenderer = { ...harness.deps, renderer: undefined };
    const edited = await editJob(
      withoutRenderer,
      await harness.job(post),
      { card: 'A spinning top' },
      { via: 'console' },
    );
    await retry(harness.deps, edited, { via: 'console' });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    expect((await harness.job(post)).content).toMatchObject(CARD);
  });

  it.each(KINDS)('with %s, gets a card from a reply on the forum', async (_, markup, why) => {
    const { harness, openReview } = await createModeratedForum();
    const { post, ask, last } = await openReview({ cooked: `<p>Watch it spin!</p>${markup(harness)}` });
    expect(last()).toMatch(why);
    await ask('card: A spinning top');
    if ((await harness.stateAndReason(post)).startsWith('failed')) await ask('retry this');
    expect(harness.feed()).toEqual([]);
    await ask('approve this');
    expect(harness.published()).toEqual(ids(post));
    expect((await harness.job(post)).content).toMatchObject(CARD);
  });

  it('shows the author’s new photo, and not the card that was chosen before', async () => {
    const harness = await createHarness();
    const post = harness.photoPost({ cooked: plan(harness) });
    await harness.minute();
    const edited = await editJob(harness.deps, await harness.job(post), { card: 'A plan' }, { via: 'console' });
    post.cooked = harness.photo();
    await retry(harness.deps, edited, { via: 'console' });
    await harness.minute();
    expect((await harness.job(post)).content.slides).toMatchObject([{ kind: 'photo' }]);
  });
});

it.each([
  [2, /^published/],
  [20, /^failed: .* is damaged/],
  [2000, /^failed: .* is damaged/],
])('a JPEG that lacks its last %i bytes goes out only if all its pixels are there', async (missing, outcome) => {
  const harness = await createHarness();
  const noise = { type: 'gaussian', mean: 128, sigma: 30 };
  const jpeg = await sharp({ create: { width: 660, height: 365, channels: 3, background: 'grey', noise } })
    .jpeg()
    .toBuffer();
  const post = harness.photoPost({ cooked: plan(harness, jpeg.subarray(0, -missing), 'jpg') });
  await harness.minute();
  expect(await harness.stateAndReason(post)).toMatch(outcome);
});

it('a story that cannot be drawn is noted in the previews, and the post can be approved', async () => {
  const rules = [{ categories: ['showcase'], approval: true, story: true }];
  const { harness, openReview } = await createModeratedForum({ rules });
  const { post, ask, last } = await openReview({ title: 'ஒரு மரக் கிண்ணம்' });
  expect(last()).toContain('The story cannot be drawn');
  const { shown } = await previewPost(harness.deps, harness.account(), post.id, async ({ type }) => type);
  expect(shown.kept).toMatchObject({ slides: ['image/jpeg'], story: undefined, notes: [{ code: 'storyUndrawable' }] });
  await ask('approve this');
  expect(harness.published()).toEqual(ids(post));
});

it('a post with nothing to show is skipped, with the reason', async () => {
  const harness = await createHarness();
  const post = harness.photoPost({ cooked: '<aside class="quote"><blockquote>Not mine.</blockquote></aside>' });
  await harness.minute();
  expect(harness.feed()).toEqual([]);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped: .*no words of its own.*a quote/);
});
