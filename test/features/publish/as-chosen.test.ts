import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { approve, reject } from '../../../lambdas/features/operate/decisions.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

const sweep = (harness) => harness.after(6 * MINUTE);

describe('a request for a post that no rule selects', () => {
  async function request(rule, category) {
    const harness = await createHarness({
      forum: { userFields: { handle: 'Instagram', consent: 'Share' } },
      rules: [{ categories: ['news'] }, { categories: ['showcase'], tags: ['gram'], ...rule }],
    });
    harness.forum.addCategory({ slug: 'news' });
    for (const name of ['Instagram', 'Share']) harness.forum.addUserField({ name, public: true });
    const post = harness.photoPost({ category });
    await requestPost(harness.deps, harness.account(), post.id, ACTOR);
    await harness.minute(2);
    expect(harness.published()).toEqual([]);
    return { harness, post };
  }

  test.each(['showcase', 'general'])('waits for the consent that a rule needs, in %s', async (category) => {
    const { harness, post } = await request({ needsConsent: true }, category);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting: alice has not consented/);
    harness.forum.setUserField('alice', 'Share', 'true');
    await harness.minute(3);
    expect(harness.published()).toEqual(ids(post));
  });

  test.each(['showcase', 'general'])('waits for the approval that a rule needs, in %s', async (category) => {
    const { harness, post } = await request({ approval: true }, category);
    expect(await harness.stateAndReason(post)).toMatch(/^review/);
  });
});

describe.each([
  ['with a revision', {}, {}],
  ['in bulk, with no revision', { bulkTaggingMakesRevision: false }, { bulk: true }],
  ['where the edit history is private', { editHistoryPublic: false }, {}],
])('a topic that staff tag %s', (_, sandboxForum, tagging) => {
  async function writeAndTag({ editFirst = false } = {}) {
    const harness = await createHarness({ sandboxForum, rules: [{ tags: ['gram'], delay: '10m' }] });
    const post = harness.photoPost();
    await sweep(harness);
    const replace = () => harness.forum.edit(post.id, { cooked: `<p>Buy my pills.</p>${harness.photo()}` });
    if (editFirst) {
      replace();
      await sweep(harness);
      await sweep(harness);
    }
    harness.clock.advance(MINUTE / 2);
    harness.forum.setTags(post.topicId, ['gram'], tagging);
    harness.clock.advance(MINUTE / 2);
    return { harness, post, replace };
  }
  const finish = async (harness) => {
    for (let round = 0; round < 3; round++) await sweep(harness);
  };

  test('goes out if it is unchanged, also after post-processing', async () => {
    const { harness, post } = await writeAndTag();
    harness.forum.rebake(post.id, `${post.cooked}\n`);
    await finish(harness);
    expect(harness.published()).toEqual(ids(post));
  });

  test.each(['before', 'after'])('goes to review if its author replaces it %s the sweep', async (when) => {
    const { harness, post, replace } = await writeAndTag();
    if (when === 'after') await sweep(harness);
    replace();
    await finish(harness);
    expect(harness.published()).toEqual([]);
    const job = await harness.job(post);
    expect(job.review.reason).toEqual({ code: 'changedAfterChoice' });

    await approve(harness.deps, job, job.content, ACTOR);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  test('goes out if its author edited it before the tag, unless the history cannot show that', async () => {
    const { harness, post } = await writeAndTag({ editFirst: true });
    await finish(harness);
    expect((await harness.job(post)).status.state).toBe(
      sandboxForum.editHistoryPublic === false ? 'review' : 'published',
    );
  });
});

test('an edit counts also when staff tag a topic before the bridge first sees it', async () => {
  const harness = await createHarness({ rules: [{ tags: ['gram'] }] });
  const post = harness.photoPost();
  harness.forum.setTags(post.topicId, ['gram']);
  harness.forum.edit(post.id, { cooked: harness.photo() });
  await harness.minute();
  expect(await harness.stateAndReason(post)).toMatch(/^review: .*after it was chosen/);
});

test.each(['as they write it', 'later'])(
  'an author who tags their own topic %s can edit it during the delay',
  async (when) => {
    const harness = await createHarness({ rules: [{ tags: ['gram'], delay: '10m' }] });
    const post = harness.photoPost({ tags: when === 'later' ? [] : ['gram'] });
    await sweep(harness);
    if (when === 'later') harness.forum.setTags(post.topicId, ['gram'], { by: 'alice' });
    await sweep(harness);
    harness.forum.edit(post.id, { title: 'A better title' });
    await harness.after(11 * MINUTE);
    expect(harness.feed()).toMatchObject([{ caption: expect.stringContaining('A better title') }]);
  },
);

describe('a tag that is removed', () => {
  test.each([0, 1])('withdraws a job from review, after %i sweeps', async (sweeps) => {
    const harness = await createHarness({ rules: [{ tags: ['gram'], approval: true }] });
    const post = harness.photoPost({ tags: ['gram'] });
    await harness.minute();
    if (sweeps) await sweep(harness);
    harness.forum.setTags(post.topicId, []);
    await sweep(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: The topic lacks the tag/);

    harness.forum.setTags(post.topicId, ['gram']);
    await sweep(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^review/);
  });

  test('and added again brings a rejected post back for review, but a tag that stays does not', async () => {
    const harness = await createHarness({ rules: [{ tags: ['gram'], delay: '3m' }] });
    const post = harness.photoPost({ tags: ['gram'] });
    await harness.minute();
    await reject(harness.deps, await harness.job(post), ACTOR);
    await sweep(harness);
    await sweep(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: Rejected/);

    harness.forum.setTags(post.topicId, []);
    await sweep(harness);
    harness.forum.edit(post.id, { cooked: harness.photo() });
    harness.forum.setTags(post.topicId, ['gram']);
    await sweep(harness);
    await sweep(harness);
    expect((await harness.job(post)).review.reason).toEqual({ code: 'taggedAgain' });

    // Removing and adding the tag once more does not get around the review.
    for (const tags of [[], ['gram'], ['gram']]) {
      harness.forum.setTags(post.topicId, tags, { by: 'alice' });
      await sweep(harness);
    }
    expect(await harness.stateAndReason(post)).toMatch(/^review/);
  });
});
