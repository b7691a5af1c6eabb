import { describe, expect, it, vi } from 'vitest';
import { shownVersionOf } from '../../lambdas/domain/job/shown.ts';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { handleRestore } from '../../lambdas/features/conversations/handle-restore.ts';
import { approve, reject } from '../../lambdas/features/operate/decisions.ts';
import { presentJobs } from '../../lambdas/features/operate/job-view.ts';
import { pause, resume } from '../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../lambdas/features/operate/status.ts';
import { unpublish } from '../../lambdas/features/operate/unpublish.ts';
import { countChange, markLedgerBehind } from '../../lambdas/features/queue/change-count.ts';
import { handleMessage } from '../../lambdas/handle-message.ts';
import { INBOX_ITEM } from '../../lambdas/services/ledger/inbox.ts';
import { createConsentForum } from '../features/conversations/authors/consent-forum.ts';
import { createModeratedForum } from '../features/conversations/moderated-forum.ts';
import { ACTOR, createHarness, ids } from '../harness.ts';
import { memoryChangeCounts } from '../services/ledger/memory-change-counts.ts';
import { jobIn } from '../simulation/recording.ts';

const states = (harness, posts) => Promise.all(posts.map(async (post) => (await harness.job(post)).status.state));

async function runForHours(harness, hours) {
  for (let run = 0; run < hours * 6; run++) await harness.after(10 * MINUTE);
}

describe.each([
  ['in memory', {}],
  ['on DynamoDB', { emulated: true }],
])('a ledger %s that is put back from a backup', (_, storage) => {
  const settings = { accounts: { main: { minGap: '15m' } }, rules: [{ categories: ['showcase'], delay: '10m' }] };

  it('repeats no post, and undoes no rejection and no takedown', async () => {
    const harness = await createHarness({ ...settings, ...storage });
    const [a, takenDown, rejected] = [harness.photoPost(), harness.photoPost(), harness.photoPost()];
    await harness.minute();
    const putBack = await harness.backUpLedger();
    await reject(harness.deps, await harness.job(rejected), ACTOR);
    const b = harness.photoPost();
    await runForHours(harness, 1);
    await unpublish(harness.deps, harness.account(), await harness.job(takenDown), ACTOR);
    expect(harness.published()).toEqual(ids(a, takenDown, b));

    await putBack(settings);
    await harness.minute();
    const fresh = harness.photoPost();
    await runForHours(harness, 1);
    expect(harness.published()).toEqual(ids(a, takenDown, b, fresh));
    expect(await states(harness, [a, b, takenDown, rejected])).toEqual(['published', 'published', 'review', 'review']);
    expect((await harness.job(b)).status.publication).toMatchObject({ mediaId: harness.feed()[2].id });
    expect((await readStatus(harness.deps)).attention).toContainEqual(expect.stringContaining('went back'));

    await approve(harness.deps, await harness.job(rejected), shownVersionOf(await harness.job(rejected)), ACTOR);
    await runForHours(harness, 0.5);
    expect(harness.published().at(-1)).toBe(rejected.id);
  });
});

it('a backup that lacks only a rejection or a pause is noticed too', async () => {
  const settings = { rules: [{ categories: ['showcase'], delay: '1h' }] };
  const harness = await createHarness(settings);
  const post = harness.photoPost();
  await harness.minute();
  const putBack = await harness.backUpLedger();
  await reject(harness.deps, await harness.job(post), ACTOR);
  await pause(harness.deps, harness.account());
  await putBack(settings);
  await runForHours(harness, 1);
  expect(await states(harness, [post])).toEqual(['review']);
  expect((await readStatus(harness.deps)).accounts[0].state).toBe('paused');
});

it('a backup that is put back together with its count is noticed on Instagram, before anything goes out', async () => {
  const settings = { rules: [{ categories: ['showcase'], delay: '10m', firstComment: 'Hello' }] };
  const harness = await createHarness(settings);
  const [rejected, live] = [harness.photoPost(), harness.photoPost()];
  await harness.minute();
  const putBack = await harness.backUpLedger();
  await reject(harness.deps, await harness.job(rejected), ACTOR);
  await runForHours(harness, 0.5);
  harness.changeCounts = memoryChangeCounts();
  await putBack(settings);
  await runForHours(harness, 1);
  expect([harness.published(), harness.feed()[0].comments.length]).toEqual([ids(live), 1]);
  expect(await states(harness, [rejected, live])).toEqual(['review', 'published']);
});

it('a forgotten post that Instagram does not list yet is not repeated, and the gap after it is kept', async () => {
  const settings = { accounts: { main: { minGap: '2h' } }, rules: [{ categories: ['showcase'], delay: '2m' }] };
  const harness = await createHarness(settings);
  harness.instagram.switches.listLagMs = 20 * MINUTE;
  const live = harness.photoPost();
  await harness.minute();
  const putBack = await harness.backUpLedger();
  await harness.minute(3);
  await putBack(settings);
  await harness.minute(2);
  const fresh = harness.photoPost();
  await runForHours(harness, 1.5);
  expect([harness.published(), await states(harness, [live])]).toEqual([ids(live), ['published']]);
  await runForHours(harness, 1);
  expect(harness.published()).toEqual(ids(live, fresh));
});

it('a waiting post has no expected time until its review, and a newer post none until the comparison', async () => {
  const settings = { rules: [{ categories: ['showcase'], delay: '1h' }] };
  const harness = await createHarness(settings);
  const [post, rejected] = [harness.photoPost(), harness.photoPost()];
  await harness.minute();
  const putBack = await harness.backUpLedger();
  await reject(harness.deps, await harness.job(rejected), ACTOR);
  await putBack(settings);
  await harness.minute();
  const [view] = await presentJobs(harness.deps, [await harness.job(post)]);
  expect(view).toMatchObject({ state: 'waiting', expectedAt: null, reason: expect.stringContaining('went back') });
  harness.clock.advance(MINUTE);
  const newer = harness.photoPost();
  await harness.minute();
  expect(await presentJobs(harness.deps, [await harness.job(newer)])).toMatchObject([{ expectedAt: null }]);
  await harness.minute(30);
  expect(await presentJobs(harness.deps, [await harness.job(newer)])).toMatchObject([
    { expectedAt: expect.any(String) },
  ]);
});

it('a post from a forgotten second try is not taken for the first try, whose first comment would be repeated', async () => {
  const settings = { rules: [{ categories: ['showcase'], delay: '2m', firstComment: 'Hello' }] };
  const harness = await createHarness(settings);
  const post = harness.photoPost();
  await harness.minute();
  const lastIntent = { containerId: '1', contentKey: '', caption: '', mediaType: 'IMAGE', at: harness.clock.now() };
  await harness.deps.ledger.jobs.save({ ...(await harness.job(post)), lastIntent: { ...lastIntent, deadline: 0 } });
  const putBack = await harness.backUpLedger();
  await harness.minute(3);
  await putBack(settings);
  await runForHours(harness, 1);
  expect(await harness.stateAndReason(post)).toContain('on Instagram already');
  expect(harness.feed().map(({ comments }) => comments.length)).toEqual([1]);
});

it('a post without its caption is not repeated, although its intent could not be counted at first', async () => {
  const settings = { rules: [{ categories: ['showcase'] }] };
  const harness = await createHarness(settings);
  const putBack = await harness.backUpLedger();
  vi.spyOn(harness.changeCounts, 'write').mockRejectedValueOnce(new Error('The connection was reset.'));
  harness.instagram.switches.publishQueue = [{ answer: 'server', posts: true, dropCaption: true }];
  const post = harness.photoPost();
  await harness.minute(3);
  await putBack(settings);
  await runForHours(harness, 1);
  expect([harness.feed().length, ...(await states(harness, [post]))]).toEqual([1, 'review']);
});

it('a second sign of a restore leaves no older post forgotten', async () => {
  const settings = { rules: [{ categories: ['showcase'] }] };
  const harness = await createHarness(settings);
  const requested = harness.photoPost({ category: 'general' });
  await harness.minute(5);
  const putBack = await harness.backUpLedger();
  await requestPost(harness.deps, harness.account(), requested.id, ACTOR, {});
  await harness.minute(2);
  const selected = harness.photoPost();
  await harness.minute(2);
  await putBack(settings);
  await harness.minute(6);
  // The attempt that notices a restore also records the post that it finds.
  const lastPublishedAt = harness.feed()[1].timestamp;
  await harness.deps.ledger.changeAccount(harness.account().id, (state) => ({ ...state, lastPublishedAt }));
  await markLedgerBehind(harness.deps, 'Another account shows it too.');
  await runForHours(harness, 1);
  expect(await states(harness, [requested])).toEqual(['published']);
  expect(harness.published()).toEqual(ids(requested, selected));
});

it('a post that only its link on Instagram shows is still known when a rule selects it', async () => {
  const settings = { rules: [{ tags: ['featured'] }] };
  const harness = await createHarness(settings);
  const post = harness.photoPost();
  await harness.minute(5);
  const putBack = await harness.backUpLedger();
  await requestPost(harness.deps, harness.account(), post.id, ACTOR, {});
  await harness.minute();
  await putBack(settings);
  await runForHours(harness, 1);
  harness.forum.setTags(post.topicId, ['featured']);
  await runForHours(harness, 2);
  const jobs = await harness.deps.ledger.jobsOfPost(harness.account().id, post.id);
  expect(jobs.map(({ status }) => [status.state, status.removal])).toEqual([['published', undefined]]);
});

it('a slow worker does not lower the count that shows a restore', async () => {
  const { deps, changeCounts } = await createHarness();
  const { id } = deps.settings.accounts[0];
  const { write } = changeCounts;
  vi.spyOn(changeCounts, 'write').mockImplementationOnce(async (...late) => {
    await countChange(deps, id);
    await write(...late);
  });
  await countChange(deps, id);
  expect(await changeCounts.read(id)).toMatchObject({ count: 2 });
});

it('a moved copy of a forgotten post does not go out, also if a person approves it', async () => {
  const settings = { rules: [{ categories: ['showcase'], posts: 'all' }] };
  const harness = await createHarness(settings);
  const target = harness.photoPost();
  await harness.minute();
  const putBack = await harness.backUpLedger();
  const original = harness.photoPost();
  await harness.minute();
  const copy = harness.forum.moveFirstPost(original.topicId, target.topicId);
  await putBack(settings);
  await runForHours(harness, 1);
  const job = await harness.job(copy);
  await approve(harness.deps, job, shownVersionOf(job), ACTOR);
  await runForHours(harness, 1);
  expect(harness.published()).toEqual(ids(target, original));
});

it.each([
  ['the forum fails to show it', (forum, { topicId }) => forum.brokenTopics.push(topicId)],
  ['it is hidden', (forum, { id }) => forum.hide(id)],
])('a moved copy does not go out if its forgotten original is checked while %s', async (_, conceal) => {
  const settings = { rules: [{ categories: ['showcase'], posts: 'all', delay: '5m' }] };
  const harness = await createHarness(settings);
  const target = harness.photoPost();
  await harness.minute(7);
  const original = harness.photoPost();
  await harness.minute();
  const putBack = await harness.backUpLedger();
  await harness.minute(7);
  const copy = harness.forum.moveFirstPost(original.topicId, target.topicId);
  await putBack(settings);
  conceal(harness.forum, original);
  await runForHours(harness, 1);
  const job = await harness.job(copy);
  await approve(harness.deps, job, shownVersionOf(job), ACTOR);
  await harness.minute(2);
  harness.forum.brokenTopics.length = 0;
  const fresh = harness.photoPost();
  await runForHours(harness, 3);
  expect(harness.published()).toEqual(ids(target, original, fresh));
});

it('a backup that lacks nothing sends no post to review', async () => {
  const harness = await createHarness();
  const first = harness.photoPost();
  await harness.minute();
  const second = harness.photoPost();
  await (await harness.backUpLedger())();
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(first, second));
});

it('a post made by hand is not taken for a job’s own because a template gives both the same caption', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], caption: 'From our forum' }] });
  harness.photoPost();
  harness.instagram.postManually(harness.account().id, { caption: 'From our forum' });
  await harness.minute();
  expect(harness.feed()).toHaveLength(2);
});

it('the winner of a time slot does not win again', async () => {
  const settings = { rules: [{ categories: ['showcase'], likes: { top: true }, schedule: { at: '18:00' } }] };
  const harness = await createHarness(settings);
  const winner = harness.photoPost({ likes: 9 });
  await harness.minute();
  const putBack = await harness.backUpLedger();
  await runForHours(harness, 6.5);
  expect(harness.published()).toEqual(ids(winner));
  await putBack(settings);
  await runForHours(harness, 25);
  expect(harness.published()).toEqual(ids(winner));
});

describe('with conversations', () => {
  const moderated = {
    moderators: 'feed',
    timeZone: 'Europe/Berlin',
    rules: [{ categories: ['showcase'], approval: true }],
  };
  const restoreMessages = (messages) => messages.filter(({ title }) => title.includes('went back'));

  it('a rejection in a thread holds, and the moderators are told once', async () => {
    const { harness, openReview, messages, botPosts, threadOf } = await createModeratedForum();
    const [rejected, live] = [await openReview(), await openReview()];
    const putBack = await harness.backUpLedger();
    await rejected.ask('reject this');
    await live.ask('approve this');
    await putBack(moderated);
    await runForHours(harness, 1);
    expect(harness.published()).toEqual(ids(live.post));
    expect(await states(harness, [rejected.post, live.post])).toEqual(['skipped', 'published']);
    expect(botPosts(threadOf(rejected.post)).filter(({ replyTo }) => replyTo)).toHaveLength(1);
    expect(restoreMessages(messages())).toHaveLength(1);
  });

  it('an author’s no holds, also after a moderator approves', async () => {
    const { harness, settings, newPost, say } = await createConsentForum();
    const post = await newPost();
    await pause(harness.deps, harness.account());
    await say('yes, I agree');
    const putBack = await harness.backUpLedger();
    await say('no, thank you');
    await putBack(settings);
    await resume(harness.deps, harness.account());
    await runForHours(harness, 1);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: alice does not want/);
  });

  it('a reply in a forgotten thread stays pending until the thread has been read', async () => {
    const { harness, write, threadOf, botPosts } = await createModeratedForum({
      rules: [{ categories: ['showcase'], approval: true, delay: '2m' }],
    });
    const post = harness.photoPost();
    await harness.minute();
    const putBack = await harness.backUpLedger();
    await harness.minute(3);
    const thread = threadOf(post);
    await putBack(moderated);
    const reply = write('mia', thread.id, 'caption: Other words');
    const pending = async () => (await harness.deps.ledger.store(INBOX_ITEM).get('')).pendingReplies;
    await harness.poll();
    await handleMessage(harness.deps, { kind: 'mentions' });
    harness.queue.messages.length = 0;
    expect(await pending()).toContainEqual(expect.objectContaining({ postId: reply.id }));
    await harness.minute(2);
    expect([await pending(), botPosts(thread).filter(({ replyTo }) => replyTo === reply.number)]).toMatchObject([
      [],
      [{}],
    ]);
  });

  it('a retry after a forgotten rejection gets its response, although the worker stops between the two', async () => {
    const { harness, openReview, threadOf, botPosts } = await createModeratedForum();
    const putBack = await harness.backUpLedger();
    const { post, ask, say } = await openReview();
    await ask('reject this');
    const retry = say('retry this');
    await putBack(moderated);
    await harness.poll();
    harness.queue.messages.length = 0;

    const put = harness.table.put.bind(harness.table);
    let hasStopped = false;
    vi.spyOn(harness.table, 'put').mockImplementation((item) => {
      if (hasStopped) return Promise.reject(new Error('The worker stopped.'));
      hasStopped = jobIn(item)?.status.state === 'skipped';
      return put(item);
    });
    await handleMessage(harness.deps, {
      kind: 'job',
      accountId: harness.account().id,
      id: (await harness.job(post)).id,
    }).catch(() => {});
    vi.restoreAllMocks();
    expect(await states(harness, [post])).toEqual(['skipped']);

    await runForHours(harness, 0.5);
    expect(await states(harness, [post])).toEqual(['review']);
    expect(botPosts(threadOf(post)).filter(({ replyTo }) => replyTo === retry.number)).toHaveLength(1);
  });

  it('a lost data folder is told, and a reply in an open thread brings its post back', async () => {
    const bridge = await createModeratedForum();
    const { harness, openReview, messages } = bridge;
    const [open, live, rejected] = [await openReview(), await openReview(), await openReview()];
    await live.ask('approve this');
    await rejected.ask('reject this');
    harness.loseLedger(moderated);
    await harness.minute(2);
    expect(restoreMessages(messages())).toHaveLength(1);

    expect(await open.ask('approve this')).toContain('Approved by mia');
    await live.ask('unpublish this');
    await rejected.ask('What about this one?');
    await runForHours(harness, 1);
    expect(harness.published()).toEqual(ids(live.post, open.post));
    expect(await states(harness, [open.post, live.post, rejected.post])).toEqual(['published', 'removed', 'skipped']);
    expect(restoreMessages(messages())).toHaveLength(1);
  });
});

it('an upload that turns out to be live gets no second story or comment, even without its caption', async () => {
  const settings = { rules: [{ categories: ['showcase'], firstComment: 'Hello', story: true }] };
  const harness = await createHarness(settings);
  const { instagram } = harness;
  instagram.switches.processingMs = () => 3 * MINUTE;
  const post = harness.photoPost();
  await harness.minute();
  const putBack = await harness.backUpLedger();
  instagram.switches.processingMs = undefined;
  instagram.switches.publishQueue = [{ answer: 'ok', dropCaption: true }];
  await runForHours(harness, 0.5);
  await putBack(settings);
  await runForHours(harness, 1);
  const job = await harness.job(post);
  await approve(harness.deps, job, shownVersionOf(job), ACTOR);
  await runForHours(harness, 1);
  expect(await harness.stateAndReason(post)).toBe('published: An earlier try turned out to be live.');
  expect([harness.feed(), harness.feed()[0].comments, instagram.stories(harness.account().id)]).toMatchObject([
    [{}],
    [{}],
    [{}],
  ]);
});

it('a first comment is not repeated if the worker stopped right after it, and the backup ends at the intent', async () => {
  const settings = { rules: [{ categories: ['showcase'], firstComment: 'Hello' }] };
  const harness = await createHarness(settings);
  let putBack = async (_) => expect.unreachable();
  harness.instagram.onCall = async ({ method, path }, phase) => {
    if (phase !== 'after' || method !== 'POST') return;
    if (path.endsWith('/media_publish')) {
      await vi.waitFor(async () => expect(await harness.changeCounts.read(harness.account().id)).toBeDefined());
      putBack = await harness.backUpLedger();
    }
    if (path.endsWith('/comments')) vi.spyOn(harness.table, 'put').mockRejectedValue(new Error('The worker stopped.'));
  };
  harness.photoPost();
  await harness.minute().catch(() => {});
  expect(harness.feed()).toMatchObject([{ comments: [{}] }]);
  harness.instagram.onCall = undefined;
  vi.restoreAllMocks();
  await putBack(settings);
  await runForHours(harness, 1);
  expect(harness.feed()).toMatchObject([{ comments: [{}] }]);
});

it('a post whose outcome was unknown in the backup gets no second comment about its tag', async () => {
  const settings = { rules: [{ categories: ['showcase'], whenTagged: { sold: 'Sold' } }] };
  const harness = await createHarness(settings);
  harness.instagram.switches.publishQueue = [
    { answer: 'dropped', posts: true, status: 'FINISHED', delayMs: 1.5 * MINUTE },
  ];
  const post = harness.photoPost();
  await harness.minute();
  const putBack = await harness.backUpLedger();
  harness.forum.setTags(post.topicId, ['sold']);
  await harness.minute(22);
  expect(harness.feed()[0].comments).toHaveLength(1);
  await runForHours(harness, 1);
  await putBack(settings);
  await runForHours(harness, 2);
  expect(harness.feed()).toMatchObject([{ comments: [{ text: 'Sold' }] }]);
});

describe('a no to a forgotten post that is live', () => {
  const settings = { rules: [{ categories: ['showcase'], delay: '2m' }] };

  /** The bridge has compared the ledger with Instagram, and the post's own job has yet to run. */
  async function comparedButNotRecorded(beforeComparison = async () => {}) {
    const harness = await createHarness(settings);
    const post = harness.photoPost();
    await harness.minute();
    const putBack = await harness.backUpLedger();
    await harness.minute(3);
    await putBack(settings);
    await markLedgerBehind(harness.deps, 'A test says so.');
    await beforeComparison(harness, await harness.job(post));
    harness.clock.advance(31 * MINUTE);
    await handleRestore(harness.deps, harness.account());
    return { harness, post };
  }

  it('is refused as a rejection, because the post is published', async () => {
    const { harness, post } = await comparedButNotRecorded();
    await expect(reject(harness.deps, await harness.job(post), ACTOR)).rejects.toThrow('published');
    expect(await states(harness, [post])).toEqual(['published']);
  });

  it('asks for its removal as a takedown', async () => {
    const { harness, post } = await comparedButNotRecorded();
    await unpublish(harness.deps, harness.account(), await harness.job(post), ACTOR);
    expect((await harness.job(post)).history.map(({ reason }) => reason.code)).toContain('takeDown');
  });

  it('does not hide the post if it comes between the claim and the record', async () => {
    const { harness, post } = await comparedButNotRecorded(async (each, job) => {
      await each.deps.ledger.claim(each.feed()[0].id, job.id);
      await reject(each.deps, job, ACTOR);
    });
    await runForHours(harness, 0.5);
    expect(await states(harness, [post])).toEqual(['published']);
  });
});
