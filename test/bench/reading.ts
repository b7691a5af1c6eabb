import { consoleRoutes } from '../../console/job-routes.ts';
import { scheduleFor } from '../../lambdas/domain/job/schedule.ts';
import { createJob } from '../../lambdas/domain/job/transitions.ts';
import { DAY } from '../../lambdas/domain/time.ts';
import { findJobs } from '../../lambdas/features/operate/find-jobs.ts';
import { presentJobs } from '../../lambdas/features/operate/job-view.ts';
import { readStatus } from '../../lambdas/features/operate/status.ts';
import { readReport } from '../../lambdas/features/report/read-report.ts';
import { JOB_ITEM } from '../../lambdas/services/ledger/item-kinds.ts';
import { serializeItem } from '../../lambdas/services/ledger/item-store.ts';
import { type Counts, compareCounts, openCounted } from './counted.ts';
import { type Measurement, median, times } from './measurement.ts';

/** What the commands, the console and the forum's replies read, on a small ledger and on a large one. */

const SIZES = [700, 7000];
const MAX_GROWTH = 1.3;
const FIRST_COPY = 1e6;

/** A paused account with copies of a live post, ten for each past day, and with a backfill of last year’s posts that waits. */
export async function openLedger({ live = 0, waiting = 0, rule = {} }) {
  const rules = [{ categories: ['general'] }, { categories: ['showcase'], approval: true, ...rule }];
  const site = await openCounted({ moderators: true, rules, accounts: { main: { minGap: '15m' } } });
  const { harness } = site;
  const {
    id: accountId,
    rules: [, reviewed],
  } = harness.account();
  const post = harness.photoPost({ category: 'general' });
  await harness.minute();
  const [job, now] = [await harness.job(post), harness.clock.now()];
  const identify = (postId: number) => ({ id: `${accountId}-${postId}`, accountId, postId });

  function* copies() {
    for (let n = 1; n <= live; n++) {
      const at = now - (n * DAY) / 10;
      const publication = { ...job.status.publication, at };
      const status = { ...job.status, publication, dueAt: undefined, checkAt: undefined };
      yield { ...job, ...identify(FIRST_COPY - n), status, history: job.history.map((entry) => ({ ...entry, at })) };
    }
    for (let n = 1; n <= waiting; n++) {
      const selection = { ...identify(FIRST_COPY + n), title: `Bowl ${n}`, username: 'alice', origin: 'backfill' };
      const place = {
        review: { state: 'notNeeded' },
        queuedAt: now - 400 * DAY + n,
        schedule: scheduleFor(reviewed, now),
      };
      yield createJob({ ...selection, ...place }, { notBefore: now, waitingFor: 'turn' }, { code: 'backfilled' }, now);
    }
  }
  site.sqlite.importItems([...copies()].map((copy) => serializeItem(JOB_ITEM, { ...copy, version: 1 })));
  await harness.deps.ledger.changeAccount(accountId, (state) => ({ ...state, pausedAt: now }));

  const routes = consoleRoutes(harness.deps, false);
  async function load(path: string): Promise<string> {
    const response = await routes.request(path);
    if (response.status !== 200) throw new Error(`The console gave ${response.status} for ${path}.`);
    return response.text();
  }
  const review = await site.openReview();
  return { ...site, post, review, load, firstWaitingId: identify(FIRST_COPY + 1).id };
}

type Site = Awaited<ReturnType<typeof openLedger>>;

const listJobs = async ({ harness: { deps } }: Site, state?: 'review') =>
  presentJobs(deps, await findJobs(deps, () => true, state));

async function mention({ harness, write, post, responses }: Site, command: string): Promise<void> {
  const before = responses().length;
  write('mia', post.topicId, `@bridge ${command}`);
  await harness.minute();
  if (responses().length === before) throw new Error(`"${command}" got no response.`);
}

/** A third value is how much the result itself grows. */
const CASES: [string, (site: Site) => Promise<unknown>, number?][] = [
  ['Five quiet minutes', ({ harness }) => harness.minute(5)],
  ['`status`', ({ harness }) => readStatus(harness.deps)],
  ['`jobs --state review`', (site) => listJobs(site, 'review')],
  ['`jobs`, which lists them all', (site) => listJobs(site), SIZES[1] / SIZES[0]],
  ['`report`, as text or CSV', ({ harness }) => readReport(harness.deps, harness.account())],
  ['Needs you', ({ load }) => load('/?tab=attention')],
  ['Coming', ({ load }) => load('/?tab=coming')],
  ['Coming, page three', ({ load }) => load('/?tab=coming&state=waiting&page=2')],
  ['Week', ({ load }) => load('/?tab=week')],
  ['Grid', ({ load }) => load('/?tab=grid')],
  ['Went out', ({ load }) => load('/?tab=out')],
  ['A search that finds nothing', ({ load }) => load('/?tab=out&q=zebra')],
  ['A waiting job with its history', ({ load, firstWaitingId }) => load(`/${firstWaitingId}`)],
  ['`show the queue` on the forum', (site) => mention(site, 'show the queue')],
  ['`show the report` on the forum', (site) => mention(site, 'show the report')],
  ['`approve this` in a thread', ({ review }) => review.ask('approve this')],
];

/** The two queues take turns, so that a busy machine slows both alike. */
async function* measureComing(): AsyncGenerator<Measurement> {
  const sites = [await openLedger({ waiting: 4 }), await openLedger({ waiting: 5000 })];
  const pages = [sites[0], sites[1], sites[1]].map((site, index) => ({
    site,
    page: Math.max(0, index - 1),
    cpuMs: [],
  }));
  for (let round = 0; round < 101; round++)
    for (const { site, page, cpuMs } of pages)
      cpuMs.push((await site.count(() => site.load(`/?tab=coming&page=${page}`))).cpuMs);
  const [short, first, second] = pages.map(({ cpuMs }) => median(cpuMs));
  for (const [label, long] of [
    ['Coming', first],
    ['Its second page', second],
  ])
    yield {
      label: `${label}, with 5,000 waiting jobs`,
      result: `${long.toFixed(1)} ms of CPU, against ${short.toFixed(1)} ms with 4: ${times(long / short)}`,
      target: 'at most 2×',
      meetsTarget: long <= 2 * short,
    };
  for (const { close } of sites) await close();
}

export async function* measure(): AsyncGenerator<Measurement> {
  yield* measureComing();
  for (const [name, rule] of [
    ['in the ordinary queue', {}],
    ['for time slots', { schedule: { at: '18:00' } }],
  ]) {
    const sites: Site[] = [];
    for (const size of SIZES) sites.push(await openLedger({ live: size, waiting: size, rule }));
    for (const { harness } of sites) await harness.minute(10);
    yield { label: 'Live posts, and as many jobs that wait', result: `${SIZES.join(' / ')}, ${name}` };
    for (const [label, work, resultGrowth = 1] of CASES) {
      const results: Counts[] = [];
      for (const site of sites) results.push(await site.count(() => work(site)));
      yield compareCounts(label, results, MAX_GROWTH * resultGrowth);
    }
    for (const { close } of sites) await close();
  }
}
