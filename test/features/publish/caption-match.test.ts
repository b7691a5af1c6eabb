import { expect, it } from 'vitest';
import { hashOf } from '../../../lambdas/domain/hash.ts';
import { hashBareCaption, hashCaption } from '../../../lambdas/domain/job/caption-hash.ts';
import { matchListedPosts } from '../../../lambdas/domain/job/publish-outcome.ts';
import { createHarness } from '../../harness.ts';

it('a lost response is recognised although Instagram lists the caption without its @', async () => {
  const harness = await createHarness({
    rules: [{ categories: ['showcase'], caption: 'Thanks, @the_maker' }],
    sandboxInstagram: { switches: { publishQueue: [{ answer: 'dropped', posts: true, status: 'FINISHED' }] } },
  });
  const post = harness.photoPost();
  await harness.minute();
  expect(harness.feed()).toMatchObject([{ caption: expect.stringContaining('@the_maker') }]);
  expect((await harness.job(post)).status).toMatchObject({ publication: { mediaId: harness.feed()[0].id } });
});

function match(ours: string, caption: string, captionHashesWithoutMediaId: string[]) {
  const intent = { containerId: '1', contentKey: '', caption: ours, mediaType: 'IMAGE', at: 0, deadline: 1 } as const;
  const listed = [{ id: '2', caption, mediaType: 'IMAGE', at: 0 }];
  return matchListedPosts(intent, { askedAt: 1, isContainerPublished: false, listed, captionHashesWithoutMediaId }, 1);
}

it('a hash that release 0.1 stored still protects the other job’s post', () => {
  const stored = hashOf('By @ann');
  expect(hashCaption('By  @ann')).toBe(stored);
  expect(match('By @ann', 'By ann', [stored]).sure).toBeUndefined();
  expect(match('By ann', 'By @ann', [stored]).sure).toBeUndefined();
  expect(match('By @bob', 'By @ann', [stored]).possible).toEqual([]);
});

it('another job’s post is not taken for ours once it has lost its @', () => {
  const stored = [hashCaption('By @ann'), hashBareCaption('By @ann')];
  expect(match('By ann', 'By ann', stored).sure).toBeUndefined();
  expect(match('By @bob', 'By ann', stored).possible).toEqual([]);
});
