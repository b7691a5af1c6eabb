import { describe, expect, test } from 'vitest';
import { shownVersionOf } from '../../../lambdas/domain/job/shown.ts';
import { takeLease } from '../../../lambdas/domain/job/transitions.ts';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { approve, retry } from '../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { presentJobs } from '../../../lambdas/features/operate/job-view.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { lightboxImage } from '../../../sandbox/forum/forum.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

async function waitingPost(rule = {}) {
  const harness = await createHarness({
    rules: [{ categories: ['showcase'], delay: '10m', firstComment: '#club', ...rule }],
  });
  const photo = (alt) => harness.photo() && lightboxImage([...harness.forum.uploads.values()].at(-1), alt);
  const post = harness.photoPost({ cooked: ['A red barn', 'A grey heron', 'A green door'].map(photo).join('') });
  await harness.minute();
  const edit = async (request) => editJob(harness.deps, await harness.job(post), request, ACTOR);
  return { harness, post, photo, edit };
}

test('edits add up, and slides keep the numbers of the unedited preview', async () => {
  const { harness, edit } = await waitingPost();
  await edit({ slides: [3, 2] });
  await edit({ caption: ' New words\r\nfor @someone ', firstComment: '' });
  await edit({ slides: [3, 1] });
  await harness.after(10 * MINUTE);
  expect(harness.feed()).toMatchObject([
    { caption: 'New words\nfor @someone', comments: [], slides: [{ alt: 'A green door' }, { alt: 'A red barn' }] },
  ]);
});

test('a reset goes back to what the rule gives, and asks before the post goes out ahead of its chosen time', async () => {
  const { harness, post, edit } = await waitingPost();
  await edit({ caption: 'Other words', slides: [1], at: harness.clock.now() + DAY });
  await edit({ reset: true });
  await harness.after(10 * MINUTE);
  expect(await harness.stateAndReason(post)).toMatch(/^review: Its chosen time was removed/);
  await approve(harness.deps, await harness.job(post), shownVersionOf(await harness.job(post)), ACTOR);
  await harness.minute();
  expect([harness.published(), harness.feed()[0].slides.length]).toEqual([ids(post), 3]);
});

test.each([
  [{ caption: 'x'.repeat(2201) }, /2201 characters.*Shorten it by 1/],
  [{ caption: ' \n' }, /empty/],
  [{ firstComment: Array.from({ length: 21 }, (_, index) => `@a${index}`).join(' ') }, /21 mentions/],
  [{ slides: [1, 1] }, /only once/],
  [{ slides: [0] }, /slides 1 to 3/],
  [{ at: Date.parse('2026-05-01') }, /in the past/],
  [{ at: Date.parse('2062-06-05') }, /Check the year/],
])('a bad edit is refused at once, and changes nothing (%#)', async (request, message) => {
  const { harness, post, edit } = await waitingPost();
  const before = await harness.job(post);
  await expect(edit(request)).rejects.toThrow(message);
  expect(await harness.job(post)).toEqual(before);
});

test('when the author adds a photo in front, the job goes to review, and the chosen slides are still the same pictures', async () => {
  const { harness, post, photo, edit } = await waitingPost();
  await edit({ slides: [2], caption: 'Only the heron' });
  harness.forum.edit(post.id, { cooked: photo('An advert') + post.cooked });
  await harness.after(10 * MINUTE);
  const job = await harness.job(post);
  expect(job).toMatchObject({ review: { reason: { code: 'changedAfterEdit' } }, content: { slideNumbers: [3] } });
  await approve(harness.deps, job, job.content, ACTOR);
  await harness.minute();
  expect(harness.feed()).toMatchObject([{ caption: 'Only the heron', slides: [{ alt: 'A grey heron' }] }]);
});

test('an edit cancels an approval, but a new time does not', async () => {
  const { harness, post, edit } = await waitingPost({ approval: true, delay: '0s' });
  const job = await harness.job(post);
  await approve(harness.deps, job, job.content, ACTOR);
  expect((await edit({ at: harness.clock.now() + DAY })).review.state).toBe('approved');
  expect((await edit({ caption: 'Other words' })).status.state).toBe('review');
});

test('an edit lets a published post go out again, and the same edit does not', async () => {
  const { harness, post, edit } = await waitingPost({ delay: '0s' });
  const again = () => requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
  await edit({ caption: 'Better words' });
  await again();
  await harness.minute();
  harness.forum.edit(post.id, { title: 'A title that the caption does not show' });
  await expect(again()).rejects.toThrow('this very content');
  expect(
    harness
      .feed()
      .map(({ caption }) => caption)
      .slice(1),
  ).toEqual(['Better words']);
});

describe('a chosen time', () => {
  test('is kept in front of a long queue, weeks ahead, and makes no post stale', async () => {
    const harness = await createHarness({ accounts: { main: { minGap: '5d' } } });
    const queue = [1, 2, 3, 4].map(() => harness.photoPost());
    await harness.minute();
    const chosen = harness.photoPost({ category: 'general' });
    const at = harness.clock.now() + 9 * DAY;
    await requestPost(harness.deps, harness.account(), chosen.id, ACTOR, { at });
    for (let step = 0; step < 2; step++) await harness.after(5 * DAY + MINUTE);
    expect(harness.published()).toEqual(ids(queue[0], queue[1], chosen));
  });

  test('is the expected time, and `retry` ends the wait for it', async () => {
    const { harness, post, edit } = await waitingPost();
    const at = harness.clock.now() + 30 * DAY;
    const [view] = await presentJobs(harness.deps, [await edit({ at })]);
    expect(view.expectedAt).toBe(new Date(at).toISOString());
    await harness.after(HOUR);
    expect(harness.feed()).toEqual([]);
    await retry(harness.deps, await harness.job(post), ACTOR);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });
});

test('an edit during an attempt does not use up that attempt', async () => {
  const { harness, post, edit } = await waitingPost();
  await harness.deps.ledger.jobs.save(takeLease(await harness.job(post), harness.clock.now()));
  expect((await harness.job(post)).attempts).toBe(1);
  expect((await edit({ caption: 'Other words' })).attempts).toBe(0);
});
