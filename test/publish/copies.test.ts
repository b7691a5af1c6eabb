import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { retry } from '../../lambdas/operate/decisions.ts';
import { ids, openStage } from '../stage.ts';

it('a draft’s edited reply is no copy of its first post, though publishing gave them one date', async () => {
  const stage = await openStage({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const first = stage.photoPost({ category: 'staff' });
  const reply = stage.photoReply(first);
  await stage.minute();
  stage.forum.publishDraft(first.topicId, 'showcase');
  stage.clock.advance(MINUTE);
  stage.forum.edit(reply.id, { cooked: `${reply.cooked}<p>Mended.</p>` });
  await stage.after(5 * MINUTE);
  expect(stage.published().sort()).toEqual(ids(first, reply));
});

it('a copy takes the place of an original that never went out, for good', async () => {
  const stage = await openStage({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const target = stage.photoPost();
  await stage.minute();
  stage.instagram.switches.publishQueue.push({ answer: 'notReady' });
  const original = stage.photoPost();
  await stage.minute();
  const copy = stage.forum.moveFirstPost(original.topicId, target.topicId);
  stage.forum.hide(original.id);
  await stage.minute(2);
  await stage.after(2 * HOUR);
  expect(stage.published()).toEqual(ids(target, copy));

  stage.forum.unhide(original.id);
  await retry(stage.workshop, await stage.job(original));
  await stage.minute();
  expect(await stage.fate(original)).toMatch(/^skipped: .*copied it/);
});
