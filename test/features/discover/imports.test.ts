import { expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { planBackfill, startBackfill } from '../../../lambdas/features/operate/backfill.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

const tags = ['instagram'];
const statusOf = async (harness) => (await readStatus(harness.deps)).accounts[0];

async function sweepTwice(harness) {
  for (const wait of [MINUTE, 5 * MINUTE, 5 * MINUTE]) await harness.after(wait);
}

it.each([{ categories: ['showcase'] }, { tags }])(
  'counts each import once under %j, until `publish` or a backfill takes it',
  async (rule) => {
    const harness = await createHarness({ rules: [rule], running: false });
    harness.photoPost({ tags });
    await harness.after(DAY);
    await sweepTwice(harness);
    const createdAt = harness.clock.now() - 400 * DAY;
    const imported = [1, 2, 3].map((days) => harness.photoPost({ tags, createdAt: createdAt + days * DAY }));
    harness.photoPost({ category: 'general', createdAt });
    await sweepTwice(harness);
    const { imports, notes } = await statusOf(harness);
    expect(imports).toEqual({ count: 3, postIds: ids(...imported) });
    expect(notes).toEqual([expect.stringContaining(`\`ig-bridge backfill --from-id ${imported[0].id}\``)]);
    expect(harness.published()).toEqual([]);

    await requestPost(harness.deps, harness.account(), imported[1].id, ACTOR);
    expect((await statusOf(harness)).imports.postIds).toEqual(ids(imported[0], imported[2]));
    await startBackfill(harness.deps, await planBackfill(harness.deps, { fromId: imported[0].id }));
    await sweepTwice(harness);
    expect(await statusOf(harness)).toMatchObject({ imports: { count: 0 }, notes: [] });
    expect(harness.published().toSorted()).toEqual(ids(...imported));
  },
);

it('counts an old topic that is tagged in a staff category and then moved into view', async () => {
  const harness = await createHarness({ rules: [{ tags }], running: false });
  harness.photoPost();
  const post = harness.photoPost({ category: 'staff' });
  await harness.after(DAY);
  await sweepTwice(harness);
  harness.forum.setTags(post.topicId, tags);
  harness.forum.moveTopic(post.topicId, 'showcase');
  await sweepTwice(harness);
  expect((await statusOf(harness)).notes).toEqual([expect.stringContaining(`\`ig-bridge publish ${post.id}\``)]);
});
