import { expect, it } from 'vitest';
import { queueComment } from '../../../lambdas/domain/job/queue-comment.ts';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { writeComment } from '../../../lambdas/features/operate/comments.ts';
import { ACTOR, TRANSPORTS } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

async function livePost(options = {}) {
  const moderated = await createModeratedForum(options);
  const { harness } = moderated;
  const review = await moderated.openReview();
  await review.ask('approve this');
  await harness.minute();
  const [media] = harness.feed();
  const texts = () => media.comments.map(({ text }) => text);
  const failOnce = (when, fault) => {
    harness.instagram.switches.fault = ({ method }, phase) => {
      if (method !== 'POST' || phase !== when) return undefined;
      harness.instagram.switches.fault = undefined;
      return fault;
    };
  };
  return { harness, ...review, texts, failOnce };
}

it.each(TRANSPORTS)('“comment:” writes under the live post (%s)', async (transport) => {
  const { ask, texts } = await livePost({ transport });
  expect(await ask('Comment: Cancelled, sorry!\nNew date soon.')).toContain('Your words are on Instagram.');
  expect(await ask('comment: Sold\n\nNoor, was that right?')).toContain('Nothing was done');
  expect(await ask('comment: Sold\nunpublish this')).toContain('Nothing was done');
  expect(texts()).toEqual(['Cancelled, sorry!\nNew date soon.']);
});

it('“comment:” before the post is live stops the post, and is never sent', async () => {
  const { harness, openReview } = await createModeratedForum({
    rules: [{ categories: ['showcase'], approval: true }],
  });
  const { post, ask } = await openReview();
  await ask('at: tomorrow 18:00');
  await ask('approve this');
  expect(await ask('Comment: this is too dark')).toContain('I have stopped the post');
  expect((await harness.job(post)).status.state).toBe('review');
});

it.each([
  ['after', 'dropped'],
  ['before', 'dropped'],
  ['after', 'server'],
  ['before', 'appThrottled'],
  ['after', 'appThrottled'],
])('a comment appears exactly once if the call fails %s its effect (%s)', async (phase, fault) => {
  const { harness, ask, texts, failOnce, last } = await livePost();
  harness.instagram.switches.commentLagMs = 20 * MINUTE;
  failOnce(phase, fault);
  expect(await ask('comment: Sold, thank you')).toContain('not confirmed');
  for (let step = 0; step < 8; step++) await harness.after(10 * MINUTE);
  expect(texts()).toEqual(['Sold, thank you']);
  expect(last()).toContain('not confirmed');
});

it('a lost response is not repeated while Meta hides the list, and the moderators are told', async () => {
  const { harness, ask, texts, failOnce, last } = await livePost();
  harness.instagram.switches.developmentMode = true;
  failOnce('after', 'dropped');
  await ask('comment: Sold, thank you');
  await harness.after(HOUR);
  expect([texts(), last()]).toEqual([['Sold, thank you'], expect.stringContaining('may be missing')]);
});

it('a refusal is told at once, and bad text is refused before any call', async () => {
  const { harness, post, ask, texts, failOnce } = await livePost();
  failOnce('before', 'permission');
  expect(await ask('comment: Sold, thank you')).toContain('did not take the comment');
  const write = async (text) => writeComment(harness.deps, harness.account(), await harness.job(post), text, ACTOR);
  await expect(write(' ')).rejects.toThrow('empty');
  await expect(write('x'.repeat(2201))).rejects.toThrow('comment');
  await harness.after(HOUR);
  expect(texts()).toEqual([]);
});

it('a key is sent once, also after the ledger has gone back', async () => {
  const { harness, post, texts } = await livePost();
  const queue = async () => {
    const comment = { key: 'tag:sold', text: 'Sold' };
    await harness.deps.ledger.jobs.change(await harness.job(post), (job) =>
      queueComment(job, comment, harness.clock.now()),
    );
    await harness.minute();
  };
  const restore = await harness.backUpLedger();
  await queue();
  await queue();
  await restore({ moderators: 'feed' });
  await harness.minute(6);
  await queue();
  expect(texts()).toEqual(['Sold']);
});
