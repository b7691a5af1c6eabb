import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { approve, retry } from '../../lambdas/operate/decisions.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import { ids, openStage } from '../stage.ts';

it('a draft’s edited reply, which has its first post’s date, is put to a person and not taken for a copy', async () => {
  const stage = await openStage({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const first = stage.photoPost({ category: 'staff' });
  const reply = stage.photoReply(first);
  await stage.minute();
  stage.forum.publishDraft(first.topicId, 'showcase');
  stage.clock.advance(MINUTE);
  stage.forum.edit(reply.id, { cooked: `${reply.cooked}<p>Mended.</p>` });
  await stage.after(5 * MINUTE);
  expect(await stage.fate(reply)).toMatch(/^review: It may be a moderator’s copy/);
  const job = await stage.job(reply);
  await approve(stage.workshop, job, job.content.key);
  await stage.minute();
  expect(stage.published()).toEqual(ids(first, reply));
});

/** Its original was listed, met a refusal, and was then hidden. */
async function copyOfFailure() {
  const stage = await openStage({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const target = stage.photoPost();
  await stage.minute();
  stage.instagram.switches.publishQueue.push({ answer: 'notReady' });
  const original = stage.photoPost();
  await stage.minute();
  const copy = stage.forum.moveFirstPost(original.topicId, target.topicId);
  stage.forum.hide(original.id);
  return { stage, target, original, copy };
}

it('a copy takes the place of an original that never went out, for good, though it is edited', async () => {
  const { stage, target, original, copy } = await copyOfFailure();
  stage.forum.edit(copy.id, { cooked: `${copy.cooked}<p>Mended.</p>` });
  await stage.minute(2);
  await stage.after(2 * HOUR);
  expect(stage.published()).toEqual(ids(target, copy));

  stage.forum.unhide(original.id);
  await retry(stage.workshop, await stage.job(original));
  await stage.minute();
  expect(await stage.fate(original)).toMatch(/^skipped: .*copied it/);
});

it('the original and a second copy stay behind the copy that a person has published', async () => {
  const { stage, target, original, copy } = await copyOfFailure();
  await requestPost(stage.workshop, stage.account(), copy.id);
  await stage.minute(2);
  stage.forum.unhide(original.id);
  const second = stage.forum.moveFirstPost(original.topicId, target.topicId);
  await stage.after(5 * MINUTE);
  await stage.after(2 * HOUR);
  expect(await stage.fate(second)).toMatch(/^skipped: .*copied it/);
  expect(stage.published()).toEqual(ids(target, copy));
});
