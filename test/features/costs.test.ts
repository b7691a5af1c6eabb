import { expect, onTestFinished, test } from 'vitest';
import { HOUR, SECOND } from '../../lambdas/domain/time.ts';
import { listComing } from '../../lambdas/features/operate/coming-jobs.ts';
import { findJobs } from '../../lambdas/features/operate/find-jobs.ts';
import { presentJobs } from '../../lambdas/features/operate/job-view.ts';
import { requestPost } from '../../lambdas/features/operate/request-post.ts';
import { readReport } from '../../lambdas/features/report/read-report.ts';
import { PollScheduler } from '../../server/poll-scheduler.ts';
import { requestsAfterBurst } from '../bench/backlog.ts';
import { openLedger } from '../bench/reading.ts';
import { openThreads } from '../bench/threads.ts';
import { ACTOR, createHarness } from '../harness.ts';
import { createModeratedForum } from './conversations/moderated-forum.ts';

/** Counts that must not grow with the ledger. The benchmark has the same cases at full size. */

test('a review thread reads no more when more open at once', async () => {
  const [few, many] = [await openThreads(4), await openThreads(20)];
  expect(many.reads).toBeLessThanOrEqual(few.reads);
});

test('a full backlog makes the sweeps read no topics', async () => {
  const requests = await requestsAfterBurst({
    posts: 1000,
    maxBacklog: 5,
    rule: { categories: ['showcase'] },
    after: 10,
  });
  // The feed, and three pages of a sweep with the forum's categories.
  expect(Math.max(...requests)).toBeLessThanOrEqual(5);
});

test('a full backlog makes the feed read no topics for their tags', async () => {
  const requests = await requestsAfterBurst({ posts: 1000, maxBacklog: 5, rule: { tags: ['gram'] }, after: 10 });
  // The feed, and the first page and ten more of a sweep, with the forum's categories.
  expect(Math.max(...requests)).toBeLessThanOrEqual(14);
});

test('a later page of Coming, a waiting job’s page and the report read no more of a longer queue', async () => {
  const counts = [];
  for (const waiting of [60, 300]) {
    const { harness, load, count, firstWaitingId, close } = await openLedger({ waiting });
    onTestFinished(close);
    const { reads, rows } = await count(async () => {
      expect(await load('/?tab=coming&state=waiting&page=1')).toContain('Bowl 11');
      await load(`/${firstWaitingId}`);
      await readReport(harness.deps, harness.account());
    });
    counts.push({ reads, rows });
  }
  expect(counts[1]).toEqual(counts[0]);
});

test('a part of the queue gives each job the time and the page that the whole queue gives it', async () => {
  const rules = [
    { tags: ['slow'], delay: '30h' },
    { tags: ['slot'], schedule: { at: ['09:00', '18:00'] } },
    { categories: ['showcase'] },
  ];
  const harness = await createHarness({ rules, accounts: { main: { minGap: '4h', dailyLimit: 4 } } });
  for (let count = 0; count < 24; count++) harness.photoPost({ tags: [['slow'], [], ['slot'], []][count % 4] });
  await harness.minute(3);
  const { deps, clock } = harness;
  await requestPost(deps, harness.account(), harness.photoPost().id, ACTOR, { at: clock.now() + 50 * HOUR });

  const jobs = await findJobs(deps, ({ status }) => status.state === 'waiting');
  const whole = await presentJobs(deps, jobs);
  expect(whole.filter(({ expectedAt }) => expectedAt)).toHaveLength(24);
  for (const [index, job] of jobs.entries()) expect(await presentJobs(deps, [job])).toEqual([whole[index]]);

  const pages = await Promise.all([0, 1, 2, 3, 4, 5, 6].map((page) => listComing(deps, harness.account(), page, 4)));
  const inOrder = whole.toSorted((a, b) => a.expectedAt.localeCompare(b.expectedAt));
  expect(pages.flat().map(({ job }) => job.id)).toEqual(inOrder.map(({ id }) => id));
});

test('`run` responds to a tap within twelve seconds, and reads one open poll six times a minute', async () => {
  const { harness, forum, openReview, threadOf } = await createModeratedForum();
  const { post } = await openReview();
  const { posts } = threadOf(post);
  const scheduler = new PollScheduler(harness.deps);
  const pass = async (seconds: number) => {
    for (let tick = 0; tick < seconds / 2; tick++) {
      harness.clock.advance(2 * SECOND);
      await scheduler.tick();
      await harness.drain();
    }
  };
  forum.requests.length = 0;
  await pass(60);
  expect(forum.requests.filter(({ path }) => path.startsWith(`/posts/${posts[0].id}.json`))).toHaveLength(6);

  forum.voteAs('mia', posts[0].id, 1);
  await pass(12);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
  expect(posts).toHaveLength(2);
});
