import { expect, test } from 'vitest';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { resolveNotPublished } from '../../lambdas/features/operate/resolve.ts';
import { searchPublished } from '../../lambdas/features/operate/search-published.ts';
import { undoResolution } from '../../lambdas/features/operate/undo-resolution.ts';
import { unpublishEverywhere } from '../../lambdas/features/operate/unpublish-everywhere.ts';
import { createHarness } from '../harness.ts';

const ACTOR = { via: 'console' } as const;

async function publishOne(options?) {
  const harness = await createHarness(options);
  const post = harness.photoPost();
  await harness.minute();
  return { harness, deps: harness.deps, post, job: await harness.job(post) };
}

test('an undone "Not live" publishes nothing, and cannot be undone after the post is sent', async () => {
  const harness = await createHarness({ accounts: { main: { onDoubt: 'hold' } } });
  harness.instagram.switches.publishQueue.push({ answer: 'dropped', posts: false });
  const post = harness.photoPost();
  await harness.minute();
  await harness.after(35 * MINUTE);
  const notLive = async () => resolveNotPublished(harness.deps, await harness.job(post), ACTOR, 2 * MINUTE);
  const undo = async () => undoResolution(harness.deps, await harness.job(post), ACTOR);

  await notLive();
  await harness.minute();
  await undo();
  await harness.after(5 * MINUTE);
  expect(harness.feed()).toHaveLength(0);
  await notLive();
  await harness.after(5 * MINUTE);
  expect(harness.feed()).toHaveLength(1);
  await expect(undo()).rejects.toThrow('no answer to undo');
});

test('taking a post down spares another post by the same member that has its id after a restore', async () => {
  const { harness, deps, post, job } = await publishOne({
    accounts: { main: {}, side: {} },
    rules: ['main', 'side'].map((account) => ({ account, categories: ['showcase'] })),
  });
  const copy = await harness.job(post, 'side');
  const source = { ...copy.source, createdAt: copy.source.createdAt + MINUTE };
  await deps.ledger.jobs.save({ ...copy, source, title: 'Another post' });
  const { results } = await unpublishEverywhere(deps, job, ACTOR);
  expect(results.map(({ id }) => id)).toEqual([job.id]);
});

test('a search finds a post in each way, and stops after 500 posts', async () => {
  const { deps, job } = await publishOne();
  const find = async (search) => (await searchPublished(deps, job.accountId, search)).jobs.map(({ id }) => id);
  const { permalink, at } = job.status.publication;
  for (const text of [`@${job.username}`, `P${job.postId}`, permalink, `${deps.settings.forum.url}/t/a/${job.topicId}`])
    expect(await find({ text })).toEqual([job.id]);
  expect(await find({ text: '', from: at + MINUTE })).toEqual([]);

  for (let postId = 9000; postId < 9520; postId++) {
    const history = [{ at: at + MINUTE + postId, state: 'published', reason: { code: 'published' } }];
    await deps.ledger.jobs.save({ ...job, id: `${job.accountId}-${postId}`, postId, version: 0, title: '-', history });
  }
  const first = await searchPublished(deps, job.accountId, { text: job.title });
  expect(first).toMatchObject({ jobs: [], read: 500 });
  expect(await find({ text: job.title, after: first.next })).toEqual([job.id]);
});
