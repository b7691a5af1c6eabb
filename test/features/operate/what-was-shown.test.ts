import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { DAY } from '../../../lambdas/domain/time.ts';
import { approve, reject, retry } from '../../../lambdas/features/operate/decisions.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';
import { inWords } from '../../in-words.ts';

const RULE = { categories: ['showcase'], approval: true };

async function approveWhilePaused(settings = {}) {
  const harness = await createHarness({ rules: [RULE], ...settings });
  await pause(harness.deps, harness.account());
  const post = harness.photoPost();
  await harness.minute();
  const job = await harness.job(post);
  await approve(harness.deps, job, job.content, ACTOR);
  const goOn = async () => {
    await resume(harness.deps, harness.account());
    await harness.minute(2);
  };
  return { harness, post, goOn };
}

test.each([
  ['fit', { rules: [{ ...RULE, fit: 'crop' }] }],
  ['the background', { rules: [RULE], brand: { background: '#ff0000' } }],
  ['the stamp', { rules: [RULE], brand: { stampCode: true } }],
])('a change of %s sends an approved post back to review', async (_, settings) => {
  const { harness, post, goOn } = await approveWhilePaused();
  harness.deploy(settings);
  await goOn();
  expect(harness.published()).toEqual([]);
  const job = await harness.job(post);
  expect(job).toMatchObject({ status: { state: 'review' }, review: { reason: { code: 'drawingChanged' } } });

  await approve(harness.deps, job, job.content, ACTOR);
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
});

test('a logo counts by its contents, and not by its path', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-logo-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const withLogo = async (name, background) => {
    writeFileSync(
      join(folder, name),
      await sharp({ create: { width: 80, height: 80, channels: 3, background } })
        .png()
        .toBuffer(),
    );
    return { rules: [RULE], brand: { logo: join(folder, name) } };
  };
  const moved = await approveWhilePaused(await withLogo('logo.png', 'red'));
  moved.harness.deploy(await withLogo('moved.png', 'red'));
  await moved.goOn();
  expect(moved.harness.published()).toEqual(ids(moved.post));

  const replaced = await approveWhilePaused(await withLogo('logo.png', 'red'));
  replaced.harness.deploy(await withLogo('logo.png', 'blue'));
  await replaced.goOn();
  expect(await replaced.harness.stateAndReason(replaced.post)).toMatch(/^review: The pictures/);
});

test('an approval of a drawing that is out of date is refused', async () => {
  const harness = await createHarness({ rules: [RULE] });
  const post = harness.photoPost();
  await harness.minute();
  const shown = (await harness.job(post)).content;
  harness.deploy({ rules: [{ ...RULE, fit: 'crop' }] });
  await harness.after(DAY);
  await expect(approve(harness.deps, await harness.job(post), shown, ACTOR)).rejects.toThrow('changed since');
});

test('a rejection cancels the approval, and the history says who did what', async () => {
  const { harness, post, goOn } = await approveWhilePaused();
  await harness.minute();
  const other = { via: 'console', name: 'second' };
  await reject(harness.deps, await harness.job(post), other);
  await harness.minute();
  await retry(harness.deps, await harness.job(post), ACTOR);
  await goOn();
  const { status, history } = await harness.job(post);
  expect(status.state).toBe('review');
  expect(inWords(history.filter(({ by }) => by).map(({ reason, by }) => [reason, by]))).toEqual([
    ['Approved.', ACTOR],
    ['Rejected by a person.', other],
    ['A person asked for another try.', ACTOR],
  ]);
});

test('a post that a person asked for goes to review if its author then replaces the photo', async () => {
  const harness = await createHarness();
  const post = harness.photoPost({ category: 'general' });
  await requestPost(harness.deps, harness.account(), post.id, ACTOR);
  harness.forum.edit(post.id, { cooked: harness.photo() });
  await harness.minute();
  expect(await harness.stateAndReason(post)).toMatch(/^review: .*after it was chosen/);
});

test('a post that release 0.1 published goes out again only after a change by its author or an editor', async () => {
  const harness = await createHarness();
  const post = harness.photoPost();
  await harness.minute();
  const job = await harness.job(post);
  Object.assign(job.status.publication.intent, { contentKey: 'composed differently', inputHash: undefined });
  await harness.deps.ledger.jobs.save(job);
  const again = () => requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
  await expect(again()).rejects.toThrow('this very content');
  harness.forum.edit(post.id, { title: 'A better title' });
  await expect(again()).resolves.toMatchObject({ status: { state: 'waiting' } });
});

test('publishing again needs a change of the post or the settings, and not only other wording', async () => {
  const harness = await createHarness();
  const post = harness.photoPost();
  await harness.minute();
  const job = await harness.job(post);
  // An earlier release composed the same post differently, and so stored another key.
  job.status.publication.intent.contentKey = 'composed differently';
  await harness.deps.ledger.jobs.save(job);
  const again = () => requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
  await expect(again()).rejects.toThrow('this very content');

  harness.deploy({ rules: [{ categories: ['showcase'], caption: 'Look: {{ url }}' }] });
  await again();
  await harness.minute();
  expect(harness.published()).toEqual(ids(post, post));
});
