import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { pause } from '../../../lambdas/features/operate/pause.ts';
import { runReportTasks } from '../../../lambdas/features/report/report-tasks.ts';
import { selectFrom } from '../../../sandbox/forum/cook.ts';
import { ACTOR } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

/** 09:00 in Berlin, a week after the bridge has started. */
const MONDAY = '2026-06-08T07:00Z';
const SCHEDULED = [{ categories: ['showcase'], schedule: { days: ['wed', 'fri'], at: '18:00' } }];

async function createBridge(options = {}) {
  const bridge = await createModeratedForum(options);
  const { harness, messages } = bridge;
  const sent = () => messages().filter(({ title }) => /week of|Woche ab/.test(title));
  return {
    ...bridge,
    sent,
    text: () => sent().at(-1).posts[0].raw,
    runAt: (iso) => harness.after(Date.parse(iso) - harness.clock.now()),
  };
}

test('a post in review is named each Monday at 09:00, with the day since which it waits', async () => {
  const { harness, openReview, threadOf, runAt, sent, text } = await createBridge();
  const { post } = await openReview({ title: '@mia **A walnut** bowl' });
  await runAt('2026-06-04T07:00Z');
  await editJob(harness.deps, await harness.job(post), { caption: 'New words' }, ACTOR);
  await runAt('2026-06-08T06:59Z');
  expect(sent()).toEqual([]);
  await runAt(MONDAY);
  expect(sent()).toMatchObject([{ title: 'Instagram in the week of 8 June 2026', recipients: ['feed'] }]);
  expect(text()).toMatch(new RegExp(`walnut.*since 1 June 2026.*/t/${threadOf(post).id}\\)`));
  expect(selectFrom(sent()[0].posts[0].cooked, '.mention, li strong')).toEqual([]);
  await runAt('2026-06-15T06:59Z');
  expect(sent()).toHaveLength(1);
  await runAt('2026-06-15T07:00Z');
  expect(sent()).toHaveLength(2);
});

test('a week with nothing to say has no message, also if a post arrives later that week', async () => {
  const { harness, openReview, runAt, sent } = await createBridge();
  await runAt(MONDAY);
  await openReview();
  await harness.after(HOUR);
  expect(sent()).toEqual([]);
});

test('the message lists what is coming and the empty time slots, in the language and time zone', async () => {
  const { harness, runAt, text } = await createBridge({ rules: SCHEDULED, language: 'de' });
  await runAt('2026-06-07T12:00Z');
  harness.photoPost({ title: 'A walnut bowl' });
  await harness.minute(2);
  await runAt(MONDAY);
  expect(text()).toMatch(
    /Demnächst\n\n- Mi\., 10\. Juni, 18:00: \[A walnut bowl.*\n\n### Zeitfenster.*\n\n- Fr\., 12\. Juni, 18:00\n\n/,
  );
});

test('a time slot whose post is still to be picked is not called empty', async () => {
  const { runAt, sent } = await createBridge({ rules: [{ ...SCHEDULED[0], likes: { top: true } }] });
  await runAt(MONDAY);
  expect(sent()).toEqual([]);
});

test('after an outage of weeks, only the present week gets its message, and 09:00 follows the clock change', async () => {
  const { runAt, sent } = await createBridge({ rules: SCHEDULED });
  await runAt('2026-10-22T03:00Z');
  await runAt('2026-10-26T07:59Z');
  expect(sent().map(({ title }) => title)).toEqual(['Instagram in the week of 19 October 2026']);
  await runAt('2026-10-26T08:00Z');
  expect(sent()).toHaveLength(2);
});

test.each(['lost-answer', 'server-500'])('the message is sent once through %s and a restored ledger', async (fault) => {
  const { harness, forum, runAt, sent } = await createBridge({ rules: SCHEDULED });
  const { ledger } = harness.deps;
  const { weeklyDueAt } = await ledger.account(harness.account().id);
  forum.inject(fault, { method: 'POST', path: '/posts.json' });
  await runAt(MONDAY);
  await harness.after(20 * MINUTE);
  expect(sent()).toHaveLength(1);
  // A crash after sending leaves the same state.
  await ledger.changeAccount(harness.account().id, (state) => ({ ...state, weeklyDueAt }));
  await harness.minute();
  expect(forum.requests.filter(({ method }) => method === 'POST')).toHaveLength(fault === 'lost-answer' ? 1 : 2);
  expect(sent()).toHaveLength(1);
});

test('a decision in the weekly message gets a response that says where it belongs', async () => {
  const { harness, openReview, runAt, sent, write, responses } = await createBridge();
  const { post } = await openReview();
  await runAt(MONDAY);
  write('noor', sent()[0].id, 'I will look at these tonight.');
  write('mia', sent()[0].id, 'approve this');
  await harness.minute(3);
  expect(responses().map(({ raw }) => raw)).toEqual([expect.stringMatching(/Nothing.*reply in its own message/)]);
  expect(await harness.stateAndReason(post)).toMatch(/^review/);
});

test('a blocked word costs only the titles', async () => {
  const { forum, openReview, runAt, text } = await createBridge();
  const { post } = await openReview({ title: 'A walnut bowl' });
  forum.blockedWords = ['walnut'];
  await runAt(MONDAY);
  expect(text()).toContain(`[Post P${post.id}]`);
});

test('5,000 waiting jobs and 200 in review make one message, from a bounded number of reads', async () => {
  const { harness, forum, openReview, text } = await createBridge({
    rules: [{ categories: ['general'], approval: true }, { categories: ['showcase'] }],
  });
  const { deps, table, clock } = harness;
  await pause(deps, harness.account(), ACTOR);
  const title = '`[a] '.repeat(50);
  for (const [category, count] of [
    ['general', 200],
    ['showcase', 5000],
  ] as const) {
    const job = await harness.job((await openReview({ category })).post);
    for (let copy = 1; copy < count; copy++)
      await deps.ledger.jobs.save({ ...job, id: `${job.id}${copy}x`, title, version: 0 });
  }
  clock.advance(Date.parse(MONDAY) - clock.now());
  forum.requests.length = 0;
  let reads = 0;
  const get = table.get.bind(table);
  table.get = (key) => {
    reads++;
    return get(key);
  };
  await runReportTasks(deps, harness.account());
  expect(text()).toMatch(/paused.*hold only if.*and 190 more.*Coming.*in all: 5,000/s);
  expect(text().length).toBeLessThan(32_000);
  expect(reads).toBeLessThan(800);
  expect(forum.requests.length).toBeLessThan(6);
});
