import { setTimeout as sleep } from 'node:timers/promises';
import { OWN_CHECKS_FOR } from '../../lambdas/domain/account/periodic-tasks.ts';
import { dueAt } from '../../lambdas/domain/job/due.ts';
import { METRICS } from '../../lambdas/domain/settings/constants.ts';
import { DAY, MINUTE } from '../../lambdas/domain/time.ts';
import {
  OLD_POSTS_EVERY,
  OLD_POSTS_PER_STEP,
  OLD_POSTS_STEP_EVERY,
} from '../../lambdas/features/after-publish/check-old-posts.ts';
import { type BenchHarness, createBenchHarness, processingTimes } from './harness.ts';
import type { Measurement } from './measurement.ts';
import { sum } from './measurement.ts';
import { addBills, type Bill, GB, type Invocation, startMeter, totalOf } from './meter.ts';
import { photo } from './photos.ts';
import { IDLE_RECEIVES_IN_A_DAY, LATENCY_MS, PRICE } from './prices.ts';
import { ACCOUNT } from './sandboxes.ts';

const DAYS = 30;
const POSTS_IN_A_DAY = 10;
const POSTS = 3;
const TARGET = 1.05;
const MIN_LIKES = 3;

const EVERY_FEATURE = {
  moderators: 'feed',
  webhooks: ['discourse', 'meta'],
  account: { linkInBio: { category: 'general' }, comments: true },
  rule: {
    approval: true,
    askConsent: true,
    likes: { min: MIN_LIKES },
    story: true,
    firstComment: 'More on the forum.',
    writeBack: 'reply',
    linkOnComment: 'link',
    whenTagged: { sold: 'Sold, thank you!' },
  },
};

/** These run once a day. The time until a post's last check passes in jumps, and most jumps make them due. */
const DAILY_KINDS = ['account', 'report'];
/** These run on a timer too, and the quiet hour has them. */
const TIMER_KINDS = ['poll', 'commentScan'];

const dollars = (amount: number) => `$${amount.toFixed(2)}`;
const billsOf = (invocations: Invocation[]) => invocations.map(({ bill }) => bill);
const forPosts = (all: Invocation[]) => all.filter(({ kind }) => ![...DAILY_KINDS, ...TIMER_KINDS].includes(kind));
/** A story has one picture. */
const livePosts = (instagram) => instagram.feed(ACCOUNT).filter(({ slides }) => slides.length === 3);
const bytesOf = async ({ table }: BenchHarness, pk: string) => Buffer.byteLength(JSON.stringify(await table.get(pk)));

/** Nothing is published, and the forum gets a post every three minutes. */
async function passQuietly({ forum, run }: BenchHarness, minutes: number): Promise<void> {
  const cooked = `<p>${'Some words about the weather. '.repeat(30)}</p>`;
  for (let minute = 0; minute < minutes; minute++) {
    if (minute % 3 === 0) forum.createTopic({ title: 'Chat', category: 'general', cooked });
    await run();
  }
}

/** The posts get their likes, their authors' yes and an approval. Once they are live, each gets two comments. */
async function takePart({ forum, instagram, ledger, run }: BenchHarness, posts: { id: number }[]): Promise<void> {
  for (const { id } of posts) forum.setLikes(id, MIN_LIKES);
  const answered = new Set();
  for (let minute = 0; minute < 30 && livePosts(instagram).length < POSTS; minute++) {
    await run();
    for (const {
      id,
      recipients,
      posts: [first],
    } of forum.topics.values()) {
      if (recipients.length === 0 || answered.has(id)) continue;
      answered.add(id);
      forum.voteAs(recipients.includes(EVERY_FEATURE.moderators) ? 'mia' : recipients[0], first.id, 0);
    }
  }
  if (livePosts(instagram).length < POSTS) {
    const jobs = await Promise.all(posts.map(({ id }) => ledger.newestJob(ACCOUNT, id)));
    throw new Error(`The approved posts did not go out: ${JSON.stringify(jobs.map((job) => job?.reason))}`);
  }
  for (const { id } of livePosts(instagram))
    for (const text of ['Lovely!', 'Link please']) instagram.addComment(id, { text });
}

/** Publishes posts of three photos, and runs until they have had the last check of their first month. Returns their job ids. */
async function publishAndCheck(harness: BenchHarness): Promise<string[]> {
  const picture = await photo(4000, 3000);
  const waits = processingTimes(31, 5 * POSTS);
  harness.instagram.switches.processingMs = () => waits.shift() ?? 0;
  // The bridge asks a member only once a day.
  const posts = Array.from({ length: POSTS }, (_, index) => harness.post(picture, 3, `member${index}`));
  const ids = posts.map(({ id }) => `${ACCOUNT}-${id}`);
  if (harness.settings.moderators) await takePart(harness, posts);
  const end = harness.now() + OWN_CHECKS_FOR;
  for (let next = harness.now(); next < end; ) {
    await harness.run(Math.max(0, next - harness.now()) + MINUTE);
    const jobs = await Promise.all(ids.map((id) => harness.ledger.jobs.get(id)));
    next = Math.min(...jobs.map((job) => dueAt(job) ?? Number.POSITIVE_INFINITY));
  }
  if (livePosts(harness.instagram).length !== POSTS)
    throw new Error(`The posts did not go out.\n${harness.stack.logs().slice(-3000)}`);
  return ids;
}

/** Copies a job, so that a step of the round of old posts has as many as it can take. */
async function fillRound({ ledger }: BenchHarness, id: string): Promise<void> {
  const job = await ledger.jobs.get(id);
  for (let count = POSTS; count < OLD_POSTS_PER_STEP; count++)
    await ledger.jobs.save({ ...job, id: `${ACCOUNT}-${1000 + count}`, version: 0 });
}

/** The meter adds up the forum's waits. Where requests overlap, the forum must really wait instead. */
async function withForumLatency({ forum }: BenchHarness, task: () => Promise<void>): Promise<void> {
  const { stream } = forum;
  forum.stream = (...request) => sleep(LATENCY_MS.forum).then(() => stream.apply(forum, request));
  await task();
  forum.stream = stream;
}

async function measureBills(harness: BenchHarness) {
  const readMeter = startMeter(harness);
  const ids = await publishAndCheck(harness);
  // A job that moves in both indexes is deleted from each, and written again.
  const job = { bytes: await bytesOf(harness, `job#${ids[0]}`), indexWrites: 4 };
  const firstMonth = readMeter(job);
  const slides = harness.instagram.feed(ACCOUNT).flatMap((post) => post.slides);
  const storage = {
    S3: (sum(slides.map(({ bytes }) => bytes.length)) / GB) * PRICE.egressGb,
    DynamoDB: ((12 * POSTS * job.bytes) / GB) * PRICE.tableGbMonth,
  };
  const daily = DAILY_KINDS.map((wanted) => billsOf(firstMonth.filter(({ kind }) => kind === wanted)));

  // The first round of old posts comes now, and the second one is priced.
  await fillRound(harness, ids[0]);
  await harness.run(4 * DAY);
  await harness.run(OLD_POSTS_STEP_EVERY);
  readMeter(job);
  await withForumLatency(harness, () => harness.run(OLD_POSTS_EVERY));
  const step = forPosts(readMeter(job, { forumMs: 0 })).filter(({ kind }) => kind !== 'linkPage');
  if (step.length === 0) throw new Error('The old posts were not checked.');

  await passQuietly(harness, 90);
  readMeter(job);
  await passQuietly(harness, 60);
  const hour = readMeter({ bytes: await bytesOf(harness, 'cursor'), indexWrites: 0 });
  return {
    post: addBills([...billsOf(forPosts(firstMonth)), storage], 1 / POSTS),
    oldPostsStep: addBills(billsOf(step)),
    day: addBills(daily.map((bills) => addBills(bills, 1 / bills.length))),
    hour: addBills(billsOf(hour.filter(({ kind }) => !DAILY_KINDS.includes(kind)))),
  };
}

function describeMonth(label: string, month: Bill, limit?: number): Measurement {
  const parts = Object.entries(month).sort(([, a], [, b]) => b - a);
  return {
    label,
    result: `${dollars(totalOf(month))} (${parts.map(([name, amount]) => `${name} ${dollars(amount)}`).join(', ')})`,
    ...(limit && { target: dollars(limit), meetsTarget: totalOf(month) <= limit }),
  };
}

async function* measureMonth(settings: object, label: string, limit?: number): AsyncGenerator<Measurement> {
  const harness = await createBenchHarness(settings);
  const { post, oldPostsStep, day, hour } = await measureBills(harness).finally(harness.close);
  const alarms = harness.stack.assembly.all('AWS::CloudWatch::Alarm', {}).length;

  const first = addBills([
    { Scheduler: DAYS * 1440 * PRICE.schedule, 'idle polling': DAYS * IDLE_RECEIVES_IN_A_DAY * PRICE.sqsRequest },
    addBills([hour], 24 * DAYS),
    addBills([day], DAYS),
    addBills([post], POSTS_IN_A_DAY * DAYS),
  ]);
  // From about 2,000 live posts on, the round of old posts never rests.
  const latest = addBills([first, addBills([oldPostsStep], (DAYS * DAY) / OLD_POSTS_STEP_EVERY)]);
  const monitoring = Object.keys(METRICS).length * PRICE.metric + alarms * PRICE.alarm + PRICE.dashboard;
  yield describeMonth(`${label}, the first month at ${POSTS_IN_A_DAY} posts a day`, first, limit);
  yield describeMonth(`${label}, a month with the most checks of old posts`, latest, limit);
  yield { label: 'A thousand more posts', result: dollars(1000 * totalOf(post)) };
  yield { label: 'The dashboard, metrics and alarms', result: dollars(monitoring) };
}

export async function* measure(): AsyncGenerator<Measurement> {
  yield* measureMonth({}, 'Default settings', TARGET);
  yield* measureMonth(EVERY_FEATURE, 'Every feature');
}
