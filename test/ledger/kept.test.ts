import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { DAY, MINUTE } from '../../lambdas/job/clock.ts';
import { isIn, jobSchema } from '../../lambdas/job/job.ts';
import { approve, resolveNotPublished, retry } from '../../lambdas/operate/decisions.ts';
import { readStatus } from '../../lambdas/operate/status.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import { checkSettings } from '../../lambdas/settings/load.ts';
import { messageSchema } from '../../lambdas/store/queue.ts';
import { unpublish } from '../../lambdas/watch/unpublish.ts';
import { notesIn } from '../../local/run/folder.ts';
import { openLocalBridge } from '../../local/run/local-bridge.ts';
import { environmentVault } from '../../local/run/vault.ts';
import { openStage, type Stage } from '../stage.ts';
import {
  fixtureSchema,
  KEPT_URLS,
  LEDGERS,
  openAll,
  readItems,
  replaceEach,
  writeItems,
  writeTopic,
} from './fixture.ts';

const releases = readdirSync(LEDGERS).filter((name) => /^\d/.test(name));

describe.each(releases)('what release %s stored', (release) => {
  const text = readFileSync(join(LEDGERS, release, 'ledger.json'), 'utf8');
  const kept = fixtureSchema.parse(JSON.parse(text));
  const postId = (title: string) => kept.topics.findIndex((topic) => topic.title === title) + 1;

  /** Today's code, where that release stopped. */
  async function takeOver(): Promise<Stage> {
    const stage = await openStage({
      ...kept.settings,
      at: new Date(kept.topics[0]?.at ?? 0).toISOString(),
      running: false,
    });
    const { forum, instagram, clock } = stage;
    for (const topic of kept.topics) {
      clock.advance(topic.at - clock.now());
      const { id } = writeTopic(forum, kept.photo, topic);
      if (topic.isDeleted) forum.deletePost(id);
    }
    clock.advance(kept.at - clock.now());

    const mediaIds = kept.feed.map(({ account, id, ...post }): [string, string] => [
      id,
      instagram.postManually(stage.account(account).id, post).id,
    ]);
    const here = replaceEach(text, [
      [KEPT_URLS.forum, forum.baseUrl],
      [KEPT_URLS.instagram, instagram.baseUrl],
      ...mediaIds,
    ]);
    const { items, messages } = fixtureSchema.parse(JSON.parse(here));
    await writeItems(stage.aws.access, stage.aws.table, items);
    stage.queue.messages.push(...messages.map((message) => messageSchema.parse(message)));
    return stage;
  }

  it('opens whole, with no item or field lost', async () => {
    const stage = await openStage({ running: false });
    await writeItems(stage.aws.access, stage.aws.table, kept.items);
    const opened = Object.values(await openAll(stage.workshop.ledger)).flat();
    expect(opened).toHaveLength(kept.items.length);
    for (const { pk, body } of kept.items) expect(opened, pk).toContainEqual(expect.objectContaining(body));
    expect(kept.messages.map((message) => messageSchema.parse(message))).toMatchObject(kept.messages);
  });

  it('is carried on: all that was unfinished goes out once, and nothing else', async () => {
    const stage = await takeOver();
    const { workshop } = stage;
    await stage.drain();
    await stage.after(15 * MINUTE);
    // This Instagram has none of the old containers, which are not reused after a day.
    await stage.after(DAY);
    for (const opened of (await openAll(workshop.ledger)).jobs ?? []) {
      const job = jobSchema.parse(opened);
      if (isIn(job, 'review')) await approve(workshop, job, job.content?.key ?? '');
      else if (isIn(job, 'failed')) await retry(workshop, job);
      else if (isIn(job, 'held')) await resolveNotPublished(workshop, job);
    }
    const overstaying = { id: postId('Deleted, and still on Instagram') };
    expect(stage.metrics.StillOnInstagram).toEqual([1, 1]);
    await unpublish(workshop, stage.account(), await stage.job(overstaying));
    const fresh = stage.photoPost();
    for (let run = 0; run < 3; run++) await stage.after(15 * MINUTE);

    const unfinished = ['From before the bridge', 'In review', 'Failed', 'Waiting'].map(postId);
    expect(stage.published().sort((a, b) => a - b)).toEqual([...unfinished, fresh.id]);
    expect(stage.published('side')).toEqual([postId('Held')]);
    expect(await stage.fate({ id: postId('Live, but in doubt') })).toMatch(/^published/);
    expect(await stage.fate(overstaying)).toMatch(/^removed/);
    expect((await readStatus(workshop)).attention).toEqual([]);
  });

  it('still knows the content that it published', async () => {
    const stage = await takeOver();
    const again = requestPost(stage.workshop, stage.account(), postId('Published'), true);
    await expect(again).rejects.toThrow('has been published with');
  });

  it('opens as a local data folder, with its indexes and notes', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'bridge-kept-'));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    cpSync(join(LEDGERS, release, 'data'), folder, { recursive: true });
    const notes = notesIn(folder);
    const { workshop } = await openStage({ running: false });
    const local = await openLocalBridge({ ...workshop, settings: checkSettings(notes.settings.read()) }, { folder });
    onTestFinished(() => local.close());

    expect(await readItems(local.services.access, local.services.table)).toEqual(kept.items);
    expect((await readStatus(local.bridge)).accounts).toMatchObject([
      { jobs: { waiting: 1, review: 1, publishing: 1, failed: 1, removed: 1 } },
      { jobs: { held: 1 } },
    ]);
    expect(notes.bus.read()).toEqual({ position: 7 });
    const vault = environmentVault({ INSTAGRAM_TOKEN_MAIN: 'first' }, folder);
    expect(await vault.read('INSTAGRAM_TOKEN_MAIN')).toBe('refreshed');
  });
});
