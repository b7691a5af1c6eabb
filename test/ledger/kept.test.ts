import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { isIn, jobSchema } from '../../lambdas/domain/job/job.ts';
import { checkSettings } from '../../lambdas/domain/settings/load.ts';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { approve, retry } from '../../lambdas/features/operate/decisions.ts';
import { findJobs } from '../../lambdas/features/operate/find-jobs.ts';
import { presentJobs } from '../../lambdas/features/operate/job-view.ts';
import { requestPost } from '../../lambdas/features/operate/request-post.ts';
import { resolveNotPublished } from '../../lambdas/features/operate/resolve.ts';
import { readStatus } from '../../lambdas/features/operate/status.ts';
import { unpublish } from '../../lambdas/features/operate/unpublish.ts';
import { FORMAT } from '../../lambdas/services/ledger/format/upgrade.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { parseMessage } from '../../lambdas/services/queue.ts';
import { openTable } from '../../server/data-folder.ts';
import { environmentSecretStore } from '../../server/environment-secret-store.ts';
import { stateFiles } from '../../server/state-files.ts';
import { ACTOR, createHarness, type TestHarness } from '../harness.ts';
import {
  COMMUNITY_FILE,
  communitySchema,
  fixtureSchema,
  KEPT_URLS,
  LEDGERS,
  MARKETPLACE_FILE,
  openAll,
  readItems,
  replaceEach,
  storesOf,
  writeItems,
  writeTopic,
} from './fixture.ts';

const releases = readdirSync(LEDGERS).filter((name) => /^\d/.test(name));

const valuesIn = (value) => (typeof value === 'object' && value ? Object.values(value).flatMap(valuesIn) : [value]);

/** Fields may have other names in the current format, so the test looks for every stored value. */
async function expectToOpenWhole({ items, messages }) {
  const harness = await createHarness({ emulated: true, running: false });
  await writeItems(harness.aws.access, harness.aws.table, items);
  const { ledger } = harness.deps;
  const opened = await openAll(ledger);
  expect(Object.values(opened).flat()).toHaveLength(items.length);

  const saved = {};
  for (const [kind, ofKind] of Object.entries(opened))
    saved[kind] = await Promise.all(ofKind.map((item) => storesOf(ledger)[kind].save(item)));
  expect(await openAll(ledger)).toEqual(saved);

  const written = await readItems(harness.table);
  expect(written.map(({ pk, format }) => [pk, format])).toEqual(items.map(({ pk }) => [pk, FORMAT]));
  for (const [index, { pk, body }] of items.entries()) {
    // The reason for a review becomes a code, the inbox's places go by ids, and a skipped job owns its next check.
    const replaced = pk === 'inbox' ? ['startedAt', 'replies', 'mentions'] : ['needsReview', 'skipped', 'skippedTo'];
    const fields = Object.entries(body).flatMap(([name, value]) => (replaced.includes(name) ? [] : [value]));
    const kept = new Set(valuesIn(written[index].body));
    expect([pk, valuesIn(fields).filter((value) => !kept.has(value))]).toEqual([pk, []]);
  }
  expect(messages.map(parseMessage)).toEqual(
    messages.map(({ task, ...rest }) => ({ ...rest, kind: task ?? rest.kind })),
  );
}

describe.each(releases.filter((release) => existsSync(join(LEDGERS, release, COMMUNITY_FILE))))(
  'what release %s stored for moderators, consent, time slots and the link page',
  (release) => {
    const kept = communitySchema.parse(JSON.parse(readFileSync(join(LEDGERS, release, COMMUNITY_FILE), 'utf8')));

    it('opens whole, and is written back with no item or field lost', async () => {
      await expectToOpenWhole(kept);
    });

    it('still shows each job’s state and time, and the link page', async () => {
      const at = new Date(kept.at).toISOString();
      const { deps, aws } = await createHarness({ emulated: true, ...kept.settings, at, running: false });
      await writeItems(aws.access, aws.table, kept.items);
      const views = await presentJobs(deps, await findJobs(deps, () => true));
      expect(Object.fromEntries(views.map(({ title, state }) => [title, state]))).toEqual({
        'Featured, by alice': 'published',
        'Featured, by bob': 'skipped',
        'Edited, and in review': 'review',
        'A contest': 'review',
        'Most liked': 'published',
        'Waiting for Sunday': 'waiting',
      });
      expect(views.flatMap(({ expectedAt }) => expectedAt ?? [])).toEqual(['2026-06-07T09:00:00.000Z']);
      expect((await readStatus(deps)).accounts).toMatchObject([
        { imports: { count: 1 }, linkInBio: { url: expect.stringContaining('https://community.example.org/t/') } },
      ]);
    });
  },
);

describe.each(releases.filter((release) => existsSync(join(LEDGERS, release, MARKETPLACE_FILE))))(
  'what release %s stored for comments, links and changes',
  (release) => {
    it('opens whole, and is written back with no item or field lost', async () => {
      const text = readFileSync(join(LEDGERS, release, MARKETPLACE_FILE), 'utf8');
      await expectToOpenWhole(communitySchema.parse(JSON.parse(text)));
    });
  },
);

describe.each(releases)('what release %s stored', (release) => {
  const text = readFileSync(join(LEDGERS, release, 'ledger.json'), 'utf8');
  const kept = fixtureSchema.parse(JSON.parse(text));
  const postId = (title: string) => kept.topics.findIndex((topic) => topic.title === title) + 1;

  /** Today's code, where that release stopped. */
  async function takeOver(changeJob = (item) => item): Promise<TestHarness> {
    const harness = await createHarness({
      emulated: true,
      ...kept.settings,
      at: new Date(kept.topics[0]?.at ?? 0).toISOString(),
      running: false,
    });
    const { forum, instagram, clock } = harness;
    for (const topic of kept.topics) {
      clock.advance(topic.at - clock.now());
      const { id } = writeTopic(forum, kept.photo, topic);
      if (topic.isDeleted) forum.deletePost(id);
    }
    clock.advance(kept.at - clock.now());

    const mediaIds = kept.feed.map(({ account, id, ...post }): [string, string] => [
      id,
      instagram.postManually(harness.account(account).id, post).id,
    ]);
    const here = replaceEach(text, [
      [KEPT_URLS.forum, forum.baseUrl],
      [KEPT_URLS.instagram, instagram.baseUrl],
      ...mediaIds,
    ]);
    const { items, messages } = fixtureSchema.parse(JSON.parse(here));
    const changed = items.map((item) => (item.body.title === 'In review' ? changeJob(item) : item));
    await writeItems(harness.aws.access, harness.aws.table, changed);
    harness.queue.messages.push(...messages.map(parseMessage));
    return harness;
  }

  it('opens whole, and is written back with no item or field lost', async () => {
    await expectToOpenWhole(kept);
  });

  it('is carried on: all that was unfinished goes out once, and nothing else', async () => {
    const harness = await takeOver();
    const { deps } = harness;
    await harness.drain();
    await harness.after(15 * MINUTE);
    // This Instagram has none of the old containers, which are not reused after a day.
    await harness.after(DAY);
    for (const opened of (await openAll(deps.ledger)).jobs ?? []) {
      const job = jobSchema.parse(opened);
      if (isIn(job, 'review')) await approve(deps, job, { key: job.content?.key ?? '' }, ACTOR);
      else if (isIn(job, 'failed')) await retry(deps, job, ACTOR);
      else if (isIn(job, 'held')) await resolveNotPublished(deps, job, ACTOR);
    }
    const overstaying = { id: postId('Deleted, and still on Instagram') };
    expect(harness.metrics.StillOnInstagram).toEqual([1, 1]);
    await unpublish(deps, harness.account(), await harness.job(overstaying), ACTOR);
    const fresh = harness.photoPost();
    for (let run = 0; run < 3; run++) await harness.after(15 * MINUTE);

    const unfinished = ['From before the bridge', 'In review', 'Failed', 'Waiting'].map(postId);
    expect(harness.published().sort((a, b) => a - b)).toEqual([...unfinished, fresh.id]);
    expect(harness.published('side')).toEqual([postId('Held')]);
    expect(await harness.stateAndReason({ id: postId('Live, but in doubt') })).toMatch(/^published/);
    expect(await harness.stateAndReason(overstaying)).toMatch(/^removed/);
    expect((await readStatus(deps)).attention).toEqual([]);
  });

  it.runIf(release === '0.1.0')('has an approval that covers the drawing that was shown', async () => {
    const harness = await takeOver(({ body: { needsReview: _, ...body }, ...item }) => ({
      ...item,
      body: { ...body, approved: body.content.key, status: { state: 'waiting', dueAt: kept.at } },
    }));
    harness.deploy({ ...kept.settings, rules: kept.settings.rules.map((rule) => ({ ...rule, fit: 'crop' })) });
    for (let run = 0; run < 6; run++) await harness.after(6 * HOUR);
    const { review } = await harness.job({ id: postId('In review') });
    expect(review).toEqual({ state: 'needed', reason: { code: 'drawingChanged' } });
  });

  it.runIf(release === '0.1.0').each([
    ['It has waited longer than maxWait, and may be stale.', { code: 'stale' }],
    ['Many old topics got the tag "sale" at once.', { code: 'manyTagged', tag: 'sale' }],
    [
      'It may be a moderator’s copy of post 12, which has the same author and date.',
      { code: 'possibleCopy', postId: 12 },
    ],
    ['Some other sentence.', { code: 'other', text: 'Some other sentence.' }],
  ])('keeps the reason for a review: %s', async (needsReview, reason) => {
    const harness = await takeOver((item) => ({ ...item, body: { ...item.body, needsReview } }));
    await harness.after(DAY);
    expect((await harness.job({ id: postId('In review') })).review).toEqual({ state: 'needed', reason });
  });

  it('still knows the content that it published', async () => {
    const harness = await takeOver();
    const again = requestPost(harness.deps, harness.account(), postId('Published'), ACTOR, { again: true });
    await expect(again).rejects.toThrow('has been published with');
  });

  it('opens as a local data folder, with its indexes and notes', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'bridge-kept-'));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    cpSync(join(LEDGERS, release, 'data'), folder, { recursive: true });
    const notes = stateFiles(folder);
    const { deps } = await createHarness({ running: false });
    const table = await openTable(folder, () => {});
    onTestFinished(() => table.close());
    const local = { ...deps, settings: checkSettings(notes.settings.read()), ledger: new Ledger(table) };

    expect(await readItems(table)).toEqual(kept.items);
    expect((await readStatus(local)).accounts).toMatchObject([
      { jobs: { waiting: 1, review: 1, publishing: 1, failed: 1, removed: 1 } },
      { jobs: { held: 1 } },
    ]);
    expect(notes.bus.read()).toEqual({ position: 7 });
    const secretStore = environmentSecretStore({ INSTAGRAM_TOKEN_MAIN: 'first' }, folder);
    expect(await secretStore.read('INSTAGRAM_TOKEN_MAIN')).toBe('refreshed');
  });
});
