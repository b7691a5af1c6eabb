import { describe, expect, test, vi } from 'vitest';
import { calendarPart } from '../../../console/calendar.ts';
import { claimSlot } from '../../../lambdas/domain/account/claim-slot.ts';
import { readCalendar } from '../../../lambdas/features/operate/calendar.ts';
import { approve, reject, retry } from '../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { describeStuckJobs } from '../../../lambdas/features/operate/stuck-jobs.ts';
import { dispatchDueWork } from '../../../lambdas/features/queue/dispatch.ts';
import { saveAndEnqueue } from '../../../lambdas/features/queue/save-job.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';
import { inWords } from '../../in-words.ts';
import { expectedTimes, june, runAt, viewsOf } from './timeline.ts';

const SUNDAYS = { days: 'sunday', at: '18:00' };
const DAILY = { at: '18:00' };

const settingsWith = (rule, account = {}) => ({
  accounts: { main: account },
  rules: [{ categories: ['showcase'], ...rule }, { categories: ['general'] }],
});

/** Selects `count` posts of the scheduled rule. The category `general` has a rule without a schedule. */
async function withQueue(count, rule, account = {}) {
  const harness = await createHarness(settingsWith(rule, account));
  const posts = Array.from({ length: count }, () => harness.photoPost());
  await harness.minute();
  return { harness, posts };
}

describe('a rule with a schedule', () => {
  test('publishes one post in each time slot, in order, as forecast', async () => {
    const { harness, posts } = await withQueue(3, { schedule: SUNDAYS });
    expect(await expectedTimes(harness, posts)).toEqual(['07T18:00', '14T18:00', '21T18:00']);
    expect((await viewsOf(harness, posts))[2].reason).toBe(
      'Waiting for a time slot of its rule’s schedule. 2 posts are ahead of it.',
    );
    await runAt(harness, '07T17:59');
    expect(harness.published()).toEqual([]);
    expect(await describeStuckJobs(harness.deps, harness.account())).toEqual([]);
    await runAt(harness, '07T18:00', '07T18:01', '07T19:00', '14T17:59');
    expect(harness.published()).toEqual(ids(posts[0]));
    // The third post has waited for three times maxWait.
    await runAt(harness, '14T18:00', '21T18:00');
    expect(harness.published()).toEqual(ids(...posts));
  });

  test('leaves a time slot empty for a post that is still in its delay', async () => {
    const harness = await createHarness(settingsWith({ schedule: DAILY, delay: '5m' }));
    await runAt(harness, '01T17:56');
    const post = harness.photoPost();
    await runAt(harness, '01T17:57', '01T18:00', '01T18:05');
    expect(harness.published()).toEqual([]);
    expect(await expectedTimes(harness, [post])).toEqual(['02T18:00']);
    await runAt(harness, '02T18:00');
    expect(harness.published()).toEqual(ids(post));
  });

  test('gives the time slot to the next post if the first is rejected, deleted or refused by Instagram', async () => {
    const { harness, posts } = await withQueue(5, { schedule: DAILY });
    await reject(harness.deps, await harness.job(posts[0]), ACTOR);
    harness.forum.deletePost(posts[1].id);
    const { switches } = harness.instagram;
    switches.fault = ({ method, path }) => (method === 'POST' && path.endsWith('/media') ? 'captionLength' : undefined);
    await runAt(harness, '01T18:00', '01T18:01');
    switches.fault = undefined;
    expect((await harness.job(posts[2])).status.state).toBe('failed');
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(posts[3]));
  });

  test('keeps the time slot open after a call that is proven to have published nothing', async () => {
    const { harness, posts } = await withQueue(1, { schedule: DAILY });
    harness.instagram.switches.publishQueue = [{ answer: 'server' }];
    await runAt(harness, '01T18:00', '01T18:05');
    expect(harness.published()).toEqual([]);
    await runAt(harness, '01T18:35', '01T18:40', '01T18:41');
    expect(harness.published()).toEqual(ids(...posts));
  });

  test('gives a post that is approved too late the next time slot, and the open one to a later post', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY, approval: true });
    const approvePost = async (post) => {
      const job = await harness.job(post);
      await approve(harness.deps, job, job.content, ACTOR);
    };
    await approvePost(posts[1]);
    await harness.drain();
    harness.clock.advance(june('01T18:10') - harness.clock.now());
    await approvePost(posts[0]);
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(posts[1]));
    expect(await expectedTimes(harness, [posts[0]])).toEqual(['02T18:00']);
  });

  test('lets a chosen time override it, without using a time slot', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY });
    await editJob(harness.deps, await harness.job(posts[1]), { at: june('01T15:00') }, ACTOR);
    expect(await expectedTimes(harness, posts)).toEqual(['01T18:00', '01T15:00']);
    await runAt(harness, '01T15:00', '01T18:00');
    expect(harness.published()).toEqual(ids(posts[1], posts[0]));
  });

  test('holds a post that is retried or requested, but not one that no rule selects', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY });
    const reply = harness.photoReply(posts[0]);
    await retry(harness.deps, await harness.job(posts[0]), ACTOR);
    for (const { id } of [posts[1], reply]) await requestPost(harness.deps, harness.account(), id, ACTOR);
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(reply));
    expect(await expectedTimes(harness, posts)).toEqual(['01T18:00', '02T18:00']);
  });

  test('shares a time with another rule, minGap apart', async () => {
    const rules = ['showcase', 'general'].map((name) => ({ categories: [name], schedule: DAILY }));
    const harness = await createHarness({ accounts: { main: { minGap: '15m' } }, rules });
    const posts = [harness.photoPost(), harness.photoPost(), harness.photoPost({ category: 'general' })];
    await harness.minute();
    expect(await expectedTimes(harness, posts)).toEqual(['01T18:00', '02T18:00', '01T18:15']);
    await runAt(harness, '01T18:00', '01T18:16', '01T18:32');
    expect(harness.published()).toEqual(ids(posts[0], posts[2]));
  });
});

test('posts go out by the wall clock, one in a time slot, when the clocks go back over it', async () => {
  const schedule = { at: '02:30', timeZone: 'Europe/Berlin' };
  const harness = await createHarness({ ...settingsWith({ schedule }), at: '2026-10-24T12:00:07Z' });
  const posts = [harness.photoPost(), harness.photoPost()];
  await harness.minute();
  expect(await expectedTimes(harness, posts)).toEqual(['25T00:30', '26T01:30']);
  const counts: number[] = [];
  for (const time of ['25T00:29', '25T00:30', '25T01:30', '26T00:30', '26T01:30']) {
    await harness.after(Date.parse(`2026-10-${time}:07Z`) - harness.clock.now());
    counts.push(harness.published().length);
  }
  expect(counts).toEqual([0, 1, 1, 1, 2]);
});

test('the calendar shows each post in its time slot, the free time slots, and when a post will be picked', async () => {
  const harness = await createHarness({
    timeZone: 'Europe/Berlin',
    rules: [
      { categories: ['showcase'], schedule: { days: ['tue', 'thu'], at: '18:00' } },
      { tags: ['<b>'], schedule: { days: 'tue', at: '09:00' }, likes: { top: true }, approval: true },
    ],
  });
  harness.photoPost({ title: 'A heron' });
  await harness.minute();
  const entriesOf = async (week: number) => {
    const page = String(await calendarPart(await readCalendar(harness.deps, harness.account(), week), '1', week));
    return [...page.matchAll(/class="entry.*?<\/span>/g)].map(([entry]) => entry.replace(/^[^>]*>|<[^>]*>/g, ''));
  };
  expect(await entriesOf(0)).toEqual([
    '09:00A free time slot for #&lt;b&gt;',
    '18:00A heron',
    '18:00A free time slot for showcase',
  ]);
  expect((await entriesOf(1))[0]).toBe('09:00The most-liked post in #&lt;b&gt;, picked on Monday at 09:00');
});

describe('the posts of other rules', () => {
  test('pass a scheduled post, but keep minGap clear before its time slot', async () => {
    const { harness, posts } = await withQueue(1, { schedule: DAILY }, { minGap: '30m' });
    const early = harness.photoPost({ category: 'general' });
    await runAt(harness, '01T17:00');
    const late = harness.photoPost({ category: 'general' });
    await runAt(harness, '01T17:40', '01T17:59');
    expect(harness.published()).toEqual(ids(early));
    expect(inWords((await viewsOf(harness, [late]))[0])).toMatchObject({
      reason: 'The account keeps a gap before a scheduled post. 1 post is ahead of it.',
      expectedAt: '2026-06-01T18:30:00.000Z',
    });
    await runAt(harness, '01T18:00', '01T18:31');
    expect(harness.published()).toEqual(ids(early, posts[0], late));
  });

  test('are expected after a later post that waits for another try before its time slot', async () => {
    const harness = await createHarness(settingsWith({ schedule: DAILY }, { minGap: '30m' }));
    const [, plain] = [harness.photoPost({ category: 'general' }), harness.photoPost({ category: 'general' })];
    await runAt(harness, '01T17:40');
    const scheduled = harness.photoPost();
    await harness.minute();
    const job = await harness.job(scheduled);
    const status = { ...job.status, waitingFor: 'retry', notBefore: june('01T17:50') };
    await harness.deps.ledger.jobs.save({ ...job, status });
    expect(await expectedTimes(harness, [plain])).toEqual(['01T18:40']);
  });

  test('do not wait for a time slot that no post is ready for', async () => {
    const { harness } = await withQueue(0, { schedule: DAILY }, { minGap: '30m' });
    const post = harness.photoPost({ category: 'general' });
    await runAt(harness, '01T17:50');
    expect(harness.published()).toEqual(ids(post));
  });
});

describe('a time slot is never used twice', () => {
  test('by two workers that both found it free', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY });
    await runAt(harness, '01T18:00');
    const state = await harness.deps.ledger.account(harness.account().id);
    expect(state.slot).toBeUndefined();
    expect(inWords(claimSlot(harness.account(), state, await harness.job(posts[1]), harness.clock.now()))).toEqual({
      obstacle: 'Waiting for a time slot of its rule’s schedule.',
    });
  });

  test('after a poller has stalled from before it opened', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY });
    const { ledger } = harness.deps;
    const read = ledger.account.bind(ledger);
    vi.spyOn(ledger, 'account').mockImplementationOnce(async (id) => {
      await runAt(harness, '01T18:00');
      return read(id);
    });
    await dispatchDueWork(harness.deps, harness.account(), false);
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(posts[0]));
  });

  test('while the outcome of its post is unknown', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY });
    harness.instagram.switches.publishQueue = [
      { posts: true, answer: 'server', status: 'FINISHED', listLagMs: 300_000 },
    ];
    await runAt(harness, '01T18:00');
    await harness.minute(15);
    expect(harness.published()).toEqual(ids(posts[0]));
  });

  test('when the rule’s categories change while it is open', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY });
    await runAt(harness, '01T18:00');
    harness.deploy({ rules: [{ categories: ['showcase', 'general'], schedule: DAILY }] });
    await harness.minute(8);
    expect(harness.published()).toEqual(ids(posts[0]));
    await runAt(harness, '02T18:00');
    expect(harness.published()).toEqual(ids(...posts));
  });
});

describe('after an outage', () => {
  test('only the last time slot is made up', async () => {
    const { harness, posts } = await withQueue(3, { schedule: { at: ['14:00', '16:00', '18:00'] } });
    await runAt(harness, '03T19:00');
    await harness.minute(3);
    expect(harness.published()).toEqual(ids(posts[0]));
    expect(await expectedTimes(harness, posts.slice(1))).toEqual(['04T14:00', '04T16:00']);
  });

  test('a post whose backoff has ended meanwhile is still the first', async () => {
    const { harness, posts } = await withQueue(2, { schedule: DAILY });
    harness.forum.inject('plain-503', { path: '/uploads', times: 9 });
    await runAt(harness, '01T18:00');
    harness.forum.clearFaults();
    await pause(harness.deps, harness.account());
    await harness.drain();
    harness.clock.advance(june('02T18:30') - harness.clock.now());
    await resume(harness.deps, harness.account());
    await harness.drain();
    expect(harness.published()).toEqual(ids(posts[0]));
  });

  test('a time slot that passed over six hours ago stays empty, and one missed week makes no post stale', async () => {
    const { harness, posts } = await withQueue(1, { schedule: SUNDAYS });
    await runAt(harness, '08T00:01');
    expect(harness.published()).toEqual([]);
    await runAt(harness, '14T18:00');
    expect(harness.published()).toEqual(ids(...posts));
  });

  test('a pause longer than maxWait sends the posts to review, even if another post has gone out since', async () => {
    const { harness, posts } = await withQueue(1, { schedule: DAILY, maxWait: '2d' });
    await pause(harness.deps, harness.account(), ACTOR);
    await runAt(harness, '05T09:00');
    await resume(harness.deps, harness.account(), ACTOR);
    const other = harness.photoPost({ category: 'general' });
    await runAt(harness, '05T09:01', '05T18:00');
    expect(harness.published()).toEqual(ids(other));
    expect(await harness.stateAndReason(posts[0])).toMatch(/^review: It has waited longer than maxWait/);
  });

  test('time slots that the daily limit leaves unused do not count towards maxWait', async () => {
    const schedule = { at: ['13:00', '19:00', '23:00'] };
    const { harness, posts } = await withQueue(2, { schedule, maxWait: '2h' }, { dailyLimit: 1 });
    await runAt(harness, '01T13:00', '01T19:00', '01T23:00', '02T13:01');
    expect(harness.published()).toEqual(ids(...posts));
  });
});

describe('when the settings change', () => {
  test('waiting posts take the new times', async () => {
    const { harness, posts } = await withQueue(1, { schedule: SUNDAYS });
    harness.deploy(settingsWith({ schedule: { at: '15:00' } }));
    await runAt(harness, '01T15:00');
    expect(harness.published()).toEqual(ids(...posts));
  });

  test('the posts of a removed schedule go out, and are not stale', async () => {
    const { harness, posts } = await withQueue(2, { schedule: SUNDAYS, maxWait: '1d' });
    await runAt(harness, '05T12:00');
    harness.deploy(settingsWith({ maxWait: '1d' }));
    expect((await viewsOf(harness, posts))[0].reason).toMatch(/no longer in the settings/);
    await harness.minute(6);
    expect(harness.published()).toEqual(ids(...posts));
  });

  test('a requested post that joins the rule during a long pause takes a time slot, and is not stale', async () => {
    const harness = await createHarness({ rules: [{ tags: ['gram'], schedule: DAILY, maxWait: '1h' }] });
    await pause(harness.deps, harness.account(), ACTOR);
    const post = harness.photoPost();
    await requestPost(harness.deps, harness.account(), post.id, ACTOR);
    harness.forum.setTags(post.topicId, ['gram']);
    await runAt(harness, '01T15:00');
    await resume(harness.deps, harness.account(), ACTOR);
    await runAt(harness, '01T15:01');
    expect(await expectedTimes(harness, [post])).toEqual(['01T18:00']);
    await runAt(harness, '01T18:00');
    expect(harness.published()).toEqual(ids(post));
  });

  test('a post that has missed its chosen time by more than maxWait goes to review, also if its schedule is gone', async () => {
    const { harness, posts } = await withQueue(1, { schedule: DAILY, maxWait: '1h' });
    await editJob(harness.deps, await harness.job(posts[0]), { at: june('01T13:00') }, ACTOR);
    harness.deploy(settingsWith({ maxWait: '1h' }));
    await runAt(harness, '01T16:00', '01T16:01');
    expect((await harness.job(posts[0])).status.state).toBe('review');
  });

  test('waiting posts follow a schedule that their rule has gained', async () => {
    const { harness, posts } = await withQueue(2, { delay: '10m' });
    harness.deploy(settingsWith({ schedule: DAILY }));
    await runAt(harness, '01T12:20', '01T12:21');
    expect(await expectedTimes(harness, posts)).toEqual(['01T18:00', '02T18:00']);
  });
});

test('a run between time slots reads as much with a long queue as with none', async () => {
  const readsWith = async (count) => {
    const { harness } = await withQueue(count, { schedule: SUNDAYS });
    await harness.minute(5);
    let reads = 0;
    for (const name of ['get', 'query']) {
      const read = harness.table[name];
      harness.table[name] = (...parameters) => {
        reads++;
        return read(...parameters);
      };
    }
    await harness.minute();
    return reads;
  };
  expect(await readsWith(12)).toBe(await readsWith(0));
});

describe('an expected time', () => {
  /** Copies of the post's job, which wait behind it. */
  async function addJobsBehind(harness, post, count) {
    const job = await harness.job(post);
    for (let n = 1; n <= count; n++) {
      const postId = 1000 + n;
      const copy = { ...job, id: `${job.accountId}-${postId}`, postId, queuedAt: job.queuedAt + n, version: 0 };
      await harness.deps.ledger.jobs.save(copy);
    }
  }

  test('needs no more rows of the indexes if the queue behind the post is longer', async () => {
    const rowsWith = async (count) => {
      const { harness, posts } = await withQueue(1, { schedule: DAILY });
      await addJobsBehind(harness, posts[0], count);
      const query = vi.spyOn(harness.table, 'query');
      expect(await expectedTimes(harness, posts)).toEqual(['01T18:00']);
      return (await Promise.all(query.mock.results.map(({ value }) => value))).flat().length;
    };
    expect(await rowsWith(500)).toBe(await rowsWith(250));
  });

  test('counts every later post that goes out first, however many there are', async () => {
    const harness = await createHarness(settingsWith({}, { dailyLimit: 25 }));
    await pause(harness.deps, harness.account(), ACTOR);
    const post = harness.photoPost();
    await harness.minute();
    await addJobsBehind(harness, post, 300);
    await editJob(harness.deps, await harness.job(post), { at: june('20T15:00') }, ACTOR);
    await resume(harness.deps, harness.account(), ACTOR);
    const [{ reason }] = await viewsOf(harness, [post]);
    expect(reason).toContain('300 posts');
  });
});

test('a post with a chosen time goes before a time slot, whichever message arrives first', async () => {
  const { harness, posts } = await withQueue(1, { schedule: DAILY });
  const timed = harness.photoPost({ category: 'general' });
  await requestPost(harness.deps, harness.account(), timed.id, ACTOR, { at: june('01T18:00') });
  await runAt(harness, '01T17:00');
  harness.clock.advance(june('01T18:00') - harness.clock.now());
  await saveAndEnqueue(harness.deps, await harness.job(posts[0]));
  await harness.drain();
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(timed, ...posts));
});
