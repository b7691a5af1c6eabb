import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { SWEEP_STATE_ITEM } from '../../../lambdas/features/discover/sweep-state.ts';
import { createHarness, type HarnessOptions, ids, type TestHarness } from '../../harness.ts';

const tags = ['instagram'];

/** A forum whose muted category `showcase` has an old topic with the tag, and one without. */
async function withMutedCategory(options: HarnessOptions = {}) {
  const harness = await createHarness({ rules: [{ tags }], ...options, running: false });
  harness.forum.muteCategory('showcase');
  harness.photoPost({ tags });
  const old = harness.photoPost();
  await harness.after(DAY);
  return { harness, old };
}

async function tagAndSweep(harness: TestHarness, topicId: number, names = tags): Promise<void> {
  harness.forum.setTags(topicId, names);
  await harness.after(5 * MINUTE);
}

describe('a tag that is added later in a muted category', () => {
  it.each<[string, HarnessOptions]>([
    ['a newer forum', {}],
    ['an older forum', { sandboxForum: { tagStyle: 'strings' } }],
    ['a forum that loads categories lazily', { sandboxForum: { lazyLoadCategories: true } }],
    ['a rule that names the category', { rules: [{ tags, categories: ['showcase'] }] }],
  ])('publishes that topic only, with %s', async (_, options) => {
    const { harness, old } = await withMutedCategory(options);
    await tagAndSweep(harness, old.topicId);
    expect(harness.published()).toEqual(ids(old));
  });

  it('is found after the tag was renamed', async () => {
    const { harness, old } = await withMutedCategory();
    harness.forum.renameTag('instagram', 'gram');
    await tagAndSweep(harness, old.topicId, ['gram']);
    expect(harness.published()).toEqual(ids(old));
  });

  it('is found when the category is muted while the bridge runs', async () => {
    const harness = await createHarness({ rules: [{ tags }], running: false });
    harness.photoPost({ tags });
    const old = harness.photoPost();
    await harness.after(DAY);
    harness.forum.muteCategory('showcase');
    await tagAndSweep(harness, old.topicId);
    await harness.after(15 * MINUTE);
    expect(harness.published()).toEqual(ids(old));
  });

  it('is found in the last of more muted categories than one sweep reads', async () => {
    const harness = await createHarness({ rules: [{ tags }], running: false });
    for (let index = 1; index <= 45; index++) harness.forum.addCategory({ slug: `quiet-${index}`, muted: true });
    harness.photoPost({ tags, category: 'quiet-44' });
    const old = harness.photoPost({ category: 'quiet-45' });
    await harness.after(DAY);
    await harness.minute();
    await tagAndSweep(harness, old.topicId);
    await harness.after(5 * MINUTE);
    expect(harness.published()).toEqual(ids(old));
  });
});

describe('old tagged topics in a muted category', () => {
  it('stay unpublished after an upgrade from release 0.1, which never listed them', async () => {
    const { harness, old } = await withMutedCategory();
    const sweepStates = harness.deps.ledger.store(SWEEP_STATE_ITEM);
    const {
      tagIds: _ids,
      unlistedCategoryIds: _unlisted,
      ...state
    } = await sweepStates.get(`${harness.account().id}:tag:instagram`);
    await sweepStates.save({ ...state, seenTopicIds: [] });
    await harness.after(5 * MINUTE);
    await tagAndSweep(harness, old.topicId);
    expect(harness.published()).toEqual(ids(old));
  });

  it('are not listed while no rule covers the category, and stay unpublished when one does', async () => {
    const { harness, old } = await withMutedCategory({ rules: [{ tags, categories: ['general'] }] });
    expect(harness.forum.requests.filter(({ path }) => path.startsWith('/tags/c/'))).toEqual([]);
    harness.deploy({ rules: [{ tags }] });
    await harness.after(5 * MINUTE);
    await tagAndSweep(harness, old.topicId);
    expect(harness.published()).toEqual(ids(old));
  });
});
