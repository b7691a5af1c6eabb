import { dueAt } from '../../lambdas/domain/job/due.ts';
import { MEMORY_MB, METRICS } from '../../lambdas/domain/settings/constants.ts';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { type BenchHarness, createBenchHarness, processingTimes } from './harness.ts';
import { type Measurement, sum } from './measurement.ts';
import { photo } from './photos.ts';
import {
  COLD_START_MS,
  IDLE_RECEIVES_IN_A_DAY,
  LATENCY_MS,
  MB_FOR_A_CORE,
  PLATFORM_LOG_BYTES,
  PRICE,
} from './prices.ts';
import { ACCOUNT } from './sandboxes.ts';

const DAYS = 30;
const POSTS_IN_A_DAY = 10;
const POSTS = 3;
const GB = 2 ** 30;

const COMMUNITY = {
  moderators: 'feed',
  account: { linkInBio: { category: 'general' } },
  rule: { approval: true, likes: { min: 3 } },
};

type Bill = Record<string, number>;

const dollars = (amount: number) => `$${amount.toFixed(2)}`;

/** Starts metering one function. The returned function gives the bill for its work since then. */
function meter(harness: BenchHarness, name: 'Poller' | 'Publisher') {
  const { stack } = harness;
  const lambda = stack.process(name);
  const caller = stack.assembly.function(name).id;
  const start = { calls: stack.calls.length, reports: lambda.reports.length, log: lambda.output.length };
  const memory = MEMORY_MB[name.toLowerCase()];

  /** Every item is priced at `itemBytes`. `indexWrites` is the number of index write units that each write adds. */
  return (itemBytes: number, indexWrites: number): Bill => {
    const calls = stack.calls.slice(start.calls).filter((call) => call.caller === caller);
    const count = (pattern: RegExp) => calls.filter(({ action }) => pattern.test(action)).length;
    const reports = lambda.reports.slice(start.reports);
    const log = lambda.output.slice(start.log);
    const forumRequests = log.match(/"callee":"(?:discourse|uploads)"/g)?.length ?? 0;

    const slowness = Math.max(0, MB_FOR_A_CORE / memory - 1);
    const measured = sum(reports.map(({ ms, cpuMs }) => ms + slowness * cpuMs));
    const starting = name === 'Publisher' ? reports.length * COLD_START_MS : 0;
    const ms = measured + starting + forumRequests * LATENCY_MS.forum + calls.length * LATENCY_MS.aws;
    const writeUnits = count(/PutItem/) * (Math.ceil(itemBytes / 1024) + indexWrites);
    const readUnits = count(/GetItem|Query/) * Math.ceil(itemBytes / 4096);
    return {
      Lambda: (ms / 1000) * (memory / 1024) * PRICE.lambdaGbSecond + reports.length * PRICE.lambdaRequest,
      DynamoDB: writeUnits * PRICE.writeUnit + readUnits * PRICE.readUnit,
      SQS: count(/^sqs:/) * PRICE.sqsRequest,
      S3: count(/PutObject/) * PRICE.s3Put + count(/GetObject/) * PRICE.s3Get,
      KMS: count(/^ssm:/) * PRICE.kmsRequest,
      logs: ((Buffer.byteLength(log) + reports.length * PLATFORM_LOG_BYTES) / GB) * PRICE.logGb,
    };
  };
}

const bytesOf = async ({ table }: BenchHarness, pk: string) => Buffer.byteLength(JSON.stringify(await table.get(pk)));

/** An hour in which nothing is published, on a forum that gets a post every three minutes. */
async function billForHour(harness: BenchHarness): Promise<Bill> {
  const minutes = async (count: number) => {
    for (let minute = 0; minute < count; minute++) {
      const cooked = `<p>${'Some words about the weather. '.repeat(30)}</p>`;
      if (minute % 3 === 0) harness.forum.createTopic({ title: 'Chat', category: 'general', cooked });
      await harness.run();
    }
  };
  await minutes(150);
  const meters = [meter(harness, 'Poller'), meter(harness, 'Publisher')];
  await minutes(60);
  const bytes = await bytesOf(harness, 'cursor');
  const [poller, publisher] = meters.map((bill) => bill(bytes, 0));
  return Object.fromEntries(Object.keys(poller).map((name) => [name, poller[name] + publisher[name]]));
}

async function likeAndApprove({ forum, run }: BenchHarness, posts: { id: number }[]): Promise<void> {
  for (const { id } of posts) forum.setLikes(id, COMMUNITY.rule.likes.min);
  for (let minute = 0; minute < 8; minute++) await run();
  const threads = [...forum.topics.values()].filter(({ recipients }) => recipients.includes(COMMUNITY.moderators));
  for (const { id } of threads) forum.writeAs('mia', id, 'approve this');
  await run();
}

/** The publisher's work for posts of three photos, each from its job to its last check. */
async function billForPosts(harness: BenchHarness): Promise<Bill> {
  const picture = await photo(4000, 3000);
  const waits = processingTimes(31, 4 * POSTS);
  harness.instagram.switches.processingMs = () => waits.shift() ?? 0;
  const bill = meter(harness, 'Publisher');
  const posts = Array.from({ length: POSTS }, () => harness.post(picture, 3));
  const ids = posts.map(({ id }) => `${ACCOUNT}-${id}`);
  if (harness.settings.moderators) await likeAndApprove(harness, posts);
  for (let next = harness.now(); Number.isFinite(next); ) {
    await harness.run(Math.max(0, next - harness.now()) + MINUTE);
    const jobs = await Promise.all(ids.map((id) => harness.ledger.jobs.get(id)));
    next = Math.min(...jobs.map((job) => dueAt(job) ?? Number.POSITIVE_INFINITY));
  }
  const slides = harness.instagram.feed(ACCOUNT).flatMap((post) => post.slides);
  if (slides.length !== 3 * POSTS) throw new Error('The posts did not go out.');

  const jobBytes = await bytesOf(harness, `job#${ids[0]}`);
  // A job that moves in both indexes is deleted from each, and written again.
  const postsBill = bill(jobBytes, 4);
  postsBill.S3 += (sum(slides.map(({ bytes }) => bytes.length)) / GB) * PRICE.egressGb;
  postsBill.DynamoDB += ((12 * POSTS * jobBytes) / GB) * PRICE.tableGbMonth;
  return postsBill;
}

async function* measureMonth(settings: object, label: string, limit?: number): AsyncGenerator<Measurement> {
  const harness = await createBenchHarness(settings);
  const [hour, postsBill] = [await billForHour(harness), await billForPosts(harness)];
  const alarms = harness.stack.assembly.all('AWS::CloudWatch::Alarm', {}).length;
  await harness.close();

  const month: Bill = {
    Scheduler: DAYS * 1440 * PRICE.schedule,
    'idle polling': DAYS * IDLE_RECEIVES_IN_A_DAY * PRICE.sqsRequest,
  };
  for (const name of Object.keys(hour))
    month[name] = hour[name] * 24 * DAYS + (postsBill[name] / POSTS) * POSTS_IN_A_DAY * DAYS;
  const total = sum(Object.values(month));
  const parts = Object.entries(month).sort(([, a], [, b]) => b - a);
  const monitoring = Object.keys(METRICS).length * PRICE.metric + alarms * PRICE.alarm + PRICE.dashboard;
  yield { label, result: dollars(total), ...(limit && { target: `under $${limit}`, meetsTarget: total < limit }) };
  yield { label: 'Its parts', result: parts.map(([name, amount]) => `${name} ${dollars(amount)}`).join(', ') };
  yield { label: 'A thousand more posts', result: dollars((1000 * sum(Object.values(postsBill))) / POSTS) };
  yield { label: 'With dashboard, metrics and alarms', result: dollars(total + monitoring) };
}

export async function* measure(): AsyncGenerator<Measurement> {
  yield* measureMonth({}, 'A month at 10 posts a day', 1);
  yield* measureMonth(COMMUNITY, 'The same with moderators, likes and a link page');
}
