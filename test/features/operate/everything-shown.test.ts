import { describe, expect, it } from 'vitest';
import { describeContent } from '../../../cli/commands/decide.ts';
import { shownVersionOf } from '../../../lambdas/domain/job/shown.ts';
import { HOUR } from '../../../lambdas/domain/time.ts';
import { approve, retry } from '../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

const approveAsShown = async (harness, post) => {
  const job = await harness.job(post);
  return approve(harness.deps, job, shownVersionOf(job), ACTOR);
};

describe('an edit never accepts an author’s change', () => {
  const LONG = `<p>${'Come and see our bowls. '.repeat(200)}</p>`;

  it.each([{ caption: 'Our words' }, { firstComment: 'Hello' }, { at: Date.parse('2026-06-01T12:30:00Z') }])(
    'after %j, an approval of the earlier preview is refused, and the change is shown',
    async (request) => {
      const harness = await createHarness({ rules: [{ categories: ['showcase'], approval: true }] });
      const photo = harness.photo();
      const post = harness.photoPost({ cooked: LONG + photo });
      await harness.minute();
      const before = await harness.job(post);
      harness.forum.edit(post.id, { cooked: `${LONG}<p>CANCELLED</p>${photo}` });
      const edited = await editJob(harness.deps, before, request, ACTOR, before.content);

      const withOwnEdit = { ...shownVersionOf(before), chosenTime: request.at ?? 0 };
      await expect(approve(harness.deps, edited, withOwnEdit, ACTOR)).rejects.toThrow('The post has changed');
      expect(describeContent(harness.deps, edited, edited.content)).toContain('Added: CANCELLED');
      await approveAsShown(harness, post);
      await harness.after(HOUR);
      expect(harness.feed()).toHaveLength(1);
    },
  );

  it('also not in a job that has failed, and is then retried', async () => {
    const harness = await createHarness();
    harness.instagram.switches.fault = ({ method }) => (method === 'POST' ? 'captionLength' : undefined);
    const post = harness.photoPost();
    await harness.minute();
    harness.instagram.switches.fault = undefined;
    await editJob(harness.deps, await harness.job(post), { caption: 'Our words' }, ACTOR);
    harness.forum.edit(post.id, { cooked: `<p>CANCELLED</p>${post.cooked}` });
    await retry(
      harness.deps,
      await editJob(harness.deps, await harness.job(post), { firstComment: 'Hi' }, ACTOR),
      ACTOR,
    );
    await harness.minute(2);
    expect([harness.feed(), (await harness.job(post)).status.state]).toEqual([[], 'review']);
  });

  it('and the thread shows a swapped slide and new words', async () => {
    const { harness, forum, openReview } = await createModeratedForum();
    const { post, ask } = await openReview({ raw: 'For sale', cooked: `<p>For sale</p>${harness.photo()}` });
    forum.edit(post.id, { raw: 'Sold', cooked: `<p>Sold</p>${harness.photo()}` });
    expect(await ask('caption: Our own words')).toMatch(
      /The post has changed on the forum.*Removed:\n\n> For sale.*Added:\n\n> Sold.*pictures or videos have changed/s,
    );
  });
});

describe('the bridge asks before a post goes out now', () => {
  it('after `reset edits` has removed its approved time', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { ask } = await openReview();
    await ask('at: friday 18:00');
    await ask('approve this');
    expect(await ask('reset edits')).toMatch(/chosen time was removed.*within a few minutes/);
    expect(harness.feed()).toEqual([]);
    await ask('approve this');
    expect(harness.feed()).toHaveLength(1);
  });

  it.each(['in one batch', 'one after the other'])('after a half-typed time and an approval %s', async (how) => {
    const { harness, openReview } = await createModeratedForum();
    const { ask, say } = await openReview();
    await (how === 'in one batch' ? say : ask)('at: friday');
    expect(await ask('approve this')).toContain('the last change did not work');
    expect(harness.feed()).toEqual([]);
    await ask('approve this');
    expect(harness.feed()).toHaveLength(1);
  });

  it('if it is approved after its chosen time', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { ask } = await openReview();
    await ask('at: today 18:00');
    harness.clock.advance(5 * HOUR);
    expect(await ask('approve this')).toMatch(/not approved yet.*chosen time has passed/s);
    expect(harness.feed()).toEqual([]);
    await ask('approve this');
    expect(harness.feed()).toHaveLength(1);
  });
});

describe('an event that is over', () => {
  const event = (attributes) =>
    `<p>Come along.</p><div class="discourse-post-event" data-timezone="Europe/Berlin" ${attributes}></div>`;
  const TODAY = 'data-start="2026-06-01 15:00" data-end="2026-06-01 17:00"';

  it.each([
    [TODAY, 4 * HOUR, 'review'],
    [TODAY, 2 * HOUR, 'published'],
    ['data-start="2026-06-01 15:00"', 3 * HOUR, 'review'],
    ['data-start="2026-06-01" data-all-day="true"', 9 * HOUR, 'published'],
    ['data-start="2026-06-01" data-all-day="true"', 11 * HOUR, 'review'],
    ['data-start="2026-05-01 15:00" data-recurrence="every_week"', HOUR, 'published'],
  ])('%s, after a wait of %i ms, is %s', async (attributes, wait, state) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], delay: '10m' }] });
    const post = harness.photoPost({ cooked: event(attributes) });
    await harness.minute();
    await harness.after(wait);
    expect((await harness.job(post)).status.state).toBe(state);
  });

  it.each(['before its approval', 'after its approval'])('%s goes out only for a person who was told', async (when) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], approval: true }] });
    const post = harness.photoPost({ cooked: event(TODAY) });
    await harness.minute();
    if (when === 'after its approval') await approveAsShown(harness, post);
    harness.clock.advance(4 * HOUR);
    if (when === 'before its approval') await expect(approveAsShown(harness, post)).rejects.toThrow('event is over');
    await harness.minute();
    expect(await harness.stateAndReason(post)).toBe('review: Its event is over.');
    await approveAsShown(harness, post);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });
});

it('an edit of a preview whose post has just gone out is refused', async () => {
  const harness = await createHarness();
  const post = harness.photoPost();
  await harness.minute();
  const job = await harness.job(post);
  await expect(editJob(harness.deps, job, { caption: 'Too late' }, ACTOR, job.content)).rejects.toThrow(
    'It has already gone out',
  );
});
