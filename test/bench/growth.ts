import { type Counted, type Counts, compareCounts, openCounted } from './counted.ts';
import type { Measurement } from './measurement.ts';

/** Each feature's cost for one item, and for the quiet minute afterwards, with a small input and a tenfold one. */

const MAX_GROWTH = 1.3;
const MAX_MINUTES = 300;
const QUIET_MINUTES = 15;

interface Scenario {
  label: string;
  sizes: number[];
  settings: object;
  /** Makes the input. The returned function counts the items that the bridge has finished. */
  start(site: Counted, size: number): Promise<() => number>;
}

const repeat = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

async function publish({ harness }: Counted, count: number) {
  const posts = repeat(count, () => harness.photoPost());
  for (let minute = 0; minute < MAX_MINUTES && harness.feed().length < count; minute++) await harness.minute();
  await harness.minute(20);
  return posts;
}

async function comment(site: Counted, count: number, text: string): Promise<void> {
  await publish(site, 3);
  const { instagram } = site.harness;
  const feed = site.harness.feed();
  repeat(count, (n) => instagram.addComment(feed[n % feed.length].id, { text: `${text} ${n}`, username: `fan${n}` }));
}

const SHOWCASE = { categories: ['showcase'] };

const SCENARIOS: Scenario[] = [
  {
    label: 'comments for the moderators',
    sizes: [14, 140],
    settings: { moderators: true, rules: [SHOWCASE], accounts: { main: { comments: true } } },
    async start(site, size) {
      await comment(site, size, 'Lovely');
      return () => (site.messages().length === 3 ? size : 0);
    },
  },
  {
    label: 'requests for a link',
    sizes: [45, 450],
    settings: { rules: [{ ...SHOWCASE, linkOnComment: 'link' }] },
    async start(site, size) {
      await comment(site, size, 'Link please');
      return () => site.harness.instagram.calls.filter(({ path }) => path.endsWith('/messages')).length;
    },
  },
  {
    label: 'live posts that get a tag of `whenTagged`',
    sizes: [4, 40],
    settings: { rules: [{ ...SHOWCASE, whenTagged: { sold: 'Sold!' } }], accounts: { main: { dailyLimit: 50 } } },
    async start(site, size) {
      for (const { topicId } of await publish(site, size)) site.harness.forum.setTags(topicId, ['sold']);
      return () => site.harness.feed().flatMap(({ comments }) => comments).length;
    },
  },
  {
    label: 'topics that get a rule’s tag',
    sizes: [35, 350],
    settings: { rules: [{ tags: ['gram'], delay: '1d' }] },
    async start({ harness }, size) {
      const cooked = harness.photo();
      const posts = repeat(size, () => harness.photoPost({ cooked }));
      await harness.minute(30);
      for (const { topicId } of posts) harness.forum.setTags(topicId, ['gram']);
      return () => new Set(harness.logs.flatMap(({ event, job }) => (event === 'job' ? job : []))).size;
    },
  },
  {
    label: 'open threads that get an approval',
    sizes: [8, 80],
    settings: { moderators: true, accounts: { main: { minGap: '1d' } } },
    async start({ harness, messages, write, botPosts }, size) {
      repeat(size, () => harness.photoPost());
      for (let minute = 0; minute < MAX_MINUTES && messages().length < size; minute++) await harness.minute();
      for (const { id } of messages()) write('mia', id, 'approve this');
      return () => messages().filter((thread) => botPosts(thread).length > 1).length;
    },
  },
];

async function run({ label, settings, start }: Scenario, size: number): Promise<{ item: Counts; minute: Counts }> {
  const site = await openCounted(settings);
  const { harness, count } = site;
  const countDone = await start(site, size);
  const item = await count(async () => {
    for (let minute = 0; minute < MAX_MINUTES && countDone() < size; minute++) await harness.minute();
  }, size);
  if (countDone() < size) throw new Error(`Only ${countDone()} of ${size} ${label} were finished.`);
  await harness.minute(QUIET_MINUTES);
  const minute = await count(() => harness.minute(QUIET_MINUTES), QUIET_MINUTES);
  await site.close();
  return { item, minute };
}

export async function* measure(): AsyncGenerator<Measurement> {
  for (const scenario of SCENARIOS) {
    const { label, sizes } = scenario;
    const results = [];
    for (const size of sizes) results.push(await run(scenario, size));
    yield compareCounts(
      `Each of ${sizes.join(' / ')} ${label}`,
      results.map(({ item }) => item),
      MAX_GROWTH,
    );
    yield compareCounts(
      'A minute soon afterwards',
      results.map(({ minute }) => minute),
    );
  }
}
