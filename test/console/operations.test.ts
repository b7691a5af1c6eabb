import { expect, test } from 'vitest';
import { createJob } from '../../lambdas/domain/job/transitions.ts';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { listComing } from '../../lambdas/features/operate/coming-jobs.ts';
import { presentJobs } from '../../lambdas/features/operate/job-view.ts';
import { resolveNotPublished, resolvePublished } from '../../lambdas/features/operate/resolve.ts';
import { searchPublished } from '../../lambdas/features/operate/search-published.ts';
import { undoResolution } from '../../lambdas/features/operate/undo-resolution.ts';
import { unpublishEverywhere } from '../../lambdas/features/operate/unpublish-everywhere.ts';
import { createHarness } from '../harness.ts';
import { openConsole } from './browser.ts';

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

test('"It is live" records when the post went out, and the gap still counts from the latest possible time', async () => {
  const harness = await createHarness({ accounts: { main: { onDoubt: 'hold' } } });
  const { switches } = harness.instagram;
  switches.publishScript = () => {
    Object.assign(switches, { listUnreadable: true, containersUnreadable: true, publishScript: undefined });
    return { answer: 'dropped', posts: true };
  };
  const post = harness.photoPost();
  await harness.minute();
  const sentAt = harness.clock.now();
  await harness.after(2 * HOUR);

  const { status } = await resolvePublished(harness.deps, await harness.job(post), undefined, ACTOR);
  expect(Math.abs(status.publication.at - sentAt)).toBeLessThan(10_000);
  expect((await harness.deps.ledger.account(harness.account().id)).lastPublishedAt).toBeGreaterThan(
    sentAt + 30 * MINUTE,
  );
  switches.listUnreadable = false;
  await harness.after(HOUR);
  const { publication } = (await harness.job(post)).status;
  expect(publication.mediaId).toBe(harness.feed()[0].id);
  expect(Math.abs(publication.at - sentAt)).toBeLessThan(10_000);
});

async function addWaiting({ deps, clock }, postId: number, wait: number, fields = {}) {
  const [accountId, now] = [deps.settings.accounts[0].id, clock.now()];
  const names = { id: `${accountId}-${postId}`, accountId, postId, title: `Post ${postId}`, username: 'alice' };
  const selection = { ...names, origin: 'rule', review: { state: 'notNeeded' }, queuedAt: now, ...fields };
  const waitingFor = fields.edits ? 'chosenTime' : wait > 0 ? 'delay' : 'turn';
  await deps.ledger.jobs.save(createJob(selection, { notBefore: now + wait, waitingFor }, { code: 'selected' }, now));
}

test('the pages of Coming list every job once, in the order and with the times of the whole forecast', async () => {
  const harness = await createHarness({ accounts: { main: { minGap: '1h' } } });
  const { deps, clock } = harness;
  for (let n = 0; n < 12; n++) {
    await addWaiting(harness, 100 + n, 0, { lacksConsent: true });
    await addWaiting(harness, 200 + n, 3 * DAY);
    await addWaiting(harness, 300 + n, 7 * DAY, { edits: { at: clock.now() + 7 * DAY, madeOn: '' } });
  }
  for (let n = 0; n < 4; n++) await addWaiting(harness, 400 + n, 0);
  await addWaiting(harness, 500, 5 * MINUTE);

  const listed = [];
  for (let page = 0; page < 5; page++) listed.push(...(await listComing(deps, harness.account(), page, 10)));
  const run = (first, length) => Array.from({ length }, (_, n) => first + n);
  const jobs = listed.map(({ job }) => job);
  expect(jobs.map(({ postId }) => postId)).toEqual([
    ...run(400, 4),
    500,
    ...[200, 300, 100].flatMap((id) => run(id, 12)),
  ]);
  expect(listed.map(({ wait }) => wait.expectedAt ?? null)).toEqual(
    (await presentJobs(deps, jobs)).map(({ expectedAt }) => expectedAt && Date.parse(expectedAt)),
  );
});

test.each([0, DAY])('Coming and Grid read no more of a long queue than of a short one (wait: %i)', async (wait) => {
  const { harness, url } = await openConsole();
  const { table } = harness;
  const { get, query } = table;
  let reads = 0;
  table.get = (pk) => get(pk).finally(() => reads++);
  table.query = async (range, page) => {
    const entries = await query(range, page);
    reads += 1 + entries.length;
    return entries;
  };
  async function readsAfterAdding(from: number, to: number) {
    for (let postId = from; postId < to; postId++) await addWaiting(harness, postId, wait);
    reads = 0;
    for (const tab of ['coming', 'grid'])
      expect(await (await fetch(`${url}/jobs?tab=${tab}`)).text()).toContain('Post 1000');
    return reads;
  }
  const short = await readsAfterAdding(1000, 1060);
  expect(await readsAfterAdding(1060, 1600)).toBe(short);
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

  const status = { ...job.status, publication: { at, intent: { ...job.status.publication.intent, caption: '-' } } };
  for (let postId = 9000; postId < 9520; postId++) {
    const history = [{ at: at + MINUTE + postId, state: 'published', reason: { code: 'published' } }];
    const other = { id: `${job.accountId}-${postId}`, postId, version: 0, title: '-', history, status };
    await deps.ledger.jobs.save({ ...job, ...other });
  }
  const first = await searchPublished(deps, job.accountId, { text: job.title });
  expect(first).toMatchObject({ jobs: [], read: 500 });
  expect(await find({ text: job.title, after: first.next })).toEqual([job.id]);
});
