import { describe, expect, it } from 'vitest';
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

it('a post with nothing to show is skipped, with the reason', async () => {
  const harness = await createHarness();
  const post = harness.photoPost({ cooked: '<aside class="quote"><blockquote>Not mine.</blockquote></aside>' });
  await harness.minute();
  expect(harness.feed()).toEqual([]);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped: .*no words of its own.*a quote/);
});
