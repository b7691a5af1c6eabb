import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { changeInbox, markRepliesHandled } from '../../../lambdas/features/conversations/pending-replies.ts';
import { INBOX_ITEM } from '../../../lambdas/services/ledger/inbox.ts';
import { ids } from '../../harness.ts';
import { createModeratedForum } from './moderated-forum.ts';

/** Pending replies in other threads, which no worker finishes. */
async function addPendingReplies(harness, count) {
  const replies = Array.from({ length: count }, (_, index) => ({
    postId: 100_000 + index,
    accountId: harness.account().id,
    jobId: `other-${index}`,
    since: harness.clock.now(),
  }));
  await changeInbox(harness.deps, (inbox) => ({ ...inbox, pendingReplies: [...inbox.pendingReplies, ...replies] }));
  return replies;
}

describe('an approval is not lost', () => {
  it('behind 520 replies in another thread', async () => {
    const { harness, write, threadOf, openReview } = await createModeratedForum();
    const [approved, discussed] = [await openReview(), await openReview()];
    approved.say('approve this');
    await harness.poll();
    harness.queue.messages.length = 0;
    for (let index = 0; index < 520; index++) write('noor', threadOf(discussed.post).id, `A remark, number ${index}`);
    await harness.minute(5);
    expect(harness.published()).toEqual(ids(approved.post));
  });

  it('when 500 other threads have a pending reply', async () => {
    const { harness, openReview } = await createModeratedForum({ accounts: { main: { minGap: '1m' } } });
    const [before, after] = [await openReview(), await openReview()];
    before.say('approve this');
    await harness.poll();
    harness.queue.messages.length = 0;
    const others = await addPendingReplies(harness, 500);
    after.say('approve this');
    await harness.minute(2);
    await markRepliesHandled(harness.deps, others);
    await harness.minute(5);
    expect(harness.published().toSorted()).toEqual(ids(before.post, after.post));
  });

  it('in any of 24 threads, when the publisher is down for three days', async () => {
    const { harness, threadOf, write } = await createModeratedForum({ accounts: { main: { minGap: '1d' } } });
    const posts = Array.from({ length: 24 }, () => harness.photoPost());
    await harness.minute(4);
    for (const post of posts) write('mia', threadOf(post).id, 'approve this');
    for (const wait of [MINUTE, 3 * DAY, MINUTE]) {
      harness.clock.advance(wait);
      await harness.poll();
    }
    await harness.minute(3);
    for (const post of posts) expect(await harness.stateAndReason(post)).toMatch(/^(waiting|published)/);
  });
});

describe('a full list of pending replies', () => {
  it('holds back every post, because an unread reply may be a no', async () => {
    const { harness, openReview } = await createModeratedForum({ accounts: { main: { minGap: '5m' } } });
    const [live, waiting] = [await openReview(), await openReview()];
    live.say('approve this');
    await waiting.ask('approve this');
    const others = await addPendingReplies(harness, 500);
    await harness.minute(10);
    expect(harness.published()).toEqual(ids(live.post));
    await markRepliesHandled(harness.deps, others);
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(live.post, waiting.post));
  });

  it('empties after two days if no worker can finish its replies', async () => {
    const { harness } = await createModeratedForum();
    const count = async () => (await harness.deps.ledger.store(INBOX_ITEM).get('')).pendingReplies.length;
    await addPendingReplies(harness, 500);
    await harness.after(DAY);
    expect(await count()).toBe(500);
    await harness.after(DAY);
    await harness.minute(25);
    expect(await count()).toBe(0);
  });
});
