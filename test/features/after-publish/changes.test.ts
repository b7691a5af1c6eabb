import { describe, expect, it, vi } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { pause } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { readReport } from '../../../lambdas/features/report/read-report.ts';
import { ACTOR, createHarness, TRANSPORTS } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

const SCOPES = ['global:read', 'topics:write', 'uploads:create', 'posts:edit', 'revisions:modify'];

/** A post that is live, on a forum with moderators. */
async function live(rule = {}, { scopes = SCOPES, ...options } = {}) {
  const world = await createModeratedForum({ rules: [{ categories: ['showcase'], ...rule }], ...options });
  const { harness, forum, threadOf, botPosts } = world;
  harness.useKey({ username: 'bridge', scopes });
  // The sandbox would copy a lightbox's label into the post's Markdown.
  const photos = [harness.photo(), harness.photo()].map((html) => html.replace(/<div class="meta">.*?<\/div>/s, ''));
  const body = (text = 'We meet on Monday. Entry costs 40 euros.', shown = photos) => `<p>${text}</p>${shown.join('')}`;
  const review = await world.openReview({ title: 'Summer party in the garden', cooked: body() });
  if (rule.approval) await review.ask('approve this');
  await harness.minute();
  expect(harness.feed()).toHaveLength(1);
  const { post } = review;
  const said = () => (threadOf(post) ? botPosts(threadOf(post)).map(({ raw }) => raw) : []);
  /** Returns what the bot says about an edit. */
  const edit = async (change) => {
    const before = said().length;
    forum.edit(post.id, change);
    for (let left = 3; left > 0; left--) await harness.after(DAY);
    return said().slice(before);
  };
  return { ...world, ...review, photos, body, said, edit, status: () => readStatus(harness.deps) };
}

describe('a change of a live post', () => {
  it('is told once, with before and after, and counts until a moderator answers', async () => {
    const { edit, ask, status, harness } = await live();
    const [message, ...more] = await edit({ title: 'CANCELLED: Summer party in the garden' });
    expect(more).toEqual([]);
    expect(message).toMatch(/Edited by alice[\s\S]*title was[\s\S]*Summer party[\s\S]*title is now[\s\S]*CANCELLED/);
    expect(message).toMatch(/`comment: [\s\S]*`publish again`[\s\S]*`unpublish this`/);
    expect(await status()).toMatchObject({
      accounts: [{ changed: 1 }],
      attention: [expect.stringContaining('CANCELLED')],
    });
    expect(harness.metrics.HeldOrFailed.at(-1)).toBe(0);

    await ask('it is live');
    expect(await status()).toMatchObject({ accounts: [{ changed: 0 }], attention: [] });
    expect(await edit({})).toEqual([]);
  });

  it('is answered by a comment', async () => {
    const { edit, ask, status, harness } = await live();
    await edit({ title: 'CANCELLED' });
    await ask('comment: This party is cancelled.');
    await harness.minute();
    expect(harness.feed()[0].comments).toMatchObject([{ text: 'This party is cancelled.' }]);
    expect((await status()).attention).toEqual([]);
  });

  it('is no typo’s correction, and shows only the sentence that matters', async () => {
    const { edit, body } = await live();
    expect(await edit({ cooked: body('We mete on monday! Entry costs 40 euros.') })).toEqual([]);
    const [message] = await edit({ cooked: body('We mete on monday! Entry costs 45 euros.'), by: 'mia' });
    expect(message).toMatch(/Edited by mia[\s\S]*Removed:[\s\S]*40 euros[\s\S]*Added:[\s\S]*45 euros/);
    expect(message).not.toMatch(/monday/i);
  });

  it('is found in the middle of a long sentence of a long post', async () => {
    const { edit, body } = await live();
    const long = (word) => body(`${'and more '.repeat(700)}it is ${word} ${'and more '.repeat(700)}`);
    await edit({ cooked: long('open') });
    expect((await edit({ cooked: long('not open') }))[0]).toMatch(
      /Removed:[\s\S]*it is open[\s\S]*Added:[\s\S]*it is not open/,
    );
  });

  it('includes a new picture and another author, but not a new name', async () => {
    const { edit, body, photos, harness, forum, post } = await live();
    expect((await edit({ cooked: body(undefined, [...photos, harness.photo()]) }))[0]).toContain('pictures or videos');
    forum.renameUser('alice', 'alicia');
    expect(await edit({})).toEqual([]);
    post.user = forum.addUser({ username: 'bob' });
    expect((await edit({}))[0]).toContain('The author was alice, and is now bob');
  });

  it('raises the alarm if no group hears of it', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    await harness.minute();
    harness.forum.edit(post.id, { title: 'CANCELLED' });
    await harness.minute(25);
    expect(harness.metrics.HeldOrFailed.at(-1)).toBe(1);
  });

  it('is found in a post of an earlier release, which has no baseline and no due time', async () => {
    const { harness, post, edit } = await live();
    const { ledger } = harness.deps;
    const job = await harness.job(post);
    await ledger.jobs.save({
      ...job,
      baseline: undefined,
      status: { ...job.status, checkAt: undefined, dueAt: undefined },
    });
    await ledger.changeAccount(job.accountId, (state) => ({ ...state, oldPostsRound: undefined }));
    expect(await edit({ title: 'CANCELLED' })).toEqual([expect.stringContaining('CANCELLED')]);
  });
});

describe('an old post', () => {
  it('gets onRemoved when it is deleted on day 32', async () => {
    const { harness, forum, post, said } = await live();
    for (let day = 0; day < 32; day++) await harness.after(DAY);
    forum.deletePost(post.id);
    for (let day = 0; day < 9; day++) await harness.after(DAY);
    expect(said().at(-1)).toContain('It should come off Instagram');
  });

  /** A post of 32 days, and copies of its job. The round starts anew. */
  async function oldPosts(copies = 0) {
    const world = await live();
    const { harness, post } = world;
    const { ledger } = harness.deps;
    for (let day = 0; day < 32; day += 4) await harness.after(4 * DAY);
    const job = await harness.job(post);
    for (let index = 0; index < copies; index++)
      await ledger.jobs.save({ ...job, id: `${job.accountId}-${1000 + index}`, version: 0 });
    await ledger.changeAccount(job.accountId, (state) => ({ ...state, oldPostsRound: undefined }));
    world.forum.requests.length = 0;
    const countChecks = () => world.forum.requests.filter(({ path }) => path.startsWith(`/posts/${post.id}.`)).length;
    return { ...world, job, countChecks };
  }

  it('is checked in turn with the others, twelve an hour, and is not written while it stays as it was', async () => {
    const { harness, post, job, countChecks } = await oldPosts(19);
    const counts = [];
    for (let step = 0; step < 7; step++) {
      await harness.after(20 * MINUTE);
      counts.push(countChecks());
    }
    expect(counts).toEqual([8, 8, 16, 16, 20, 20, 20]);
    expect(await harness.job(post)).toEqual(job);
  });

  it('is checked again within minutes if the forum fails at its turn', async () => {
    const { harness, forum, post, said } = await oldPosts();
    forum.brokenPosts.push(post.id);
    await harness.minute();
    forum.brokenPosts.length = 0;
    forum.deletePost(post.id);
    await harness.minute(20);
    expect(said().at(-1)).toContain('It should come off Instagram');
  });
});

describe('a removed photo or an anonymised author', () => {
  it('asks whether to take the post down, also under onRemoved: delete, and a later deletion still counts', async () => {
    const { edit, body, photos, ask, harness, forum, post, status } = await live({ onRemoved: 'delete' });
    harness.photoPost({ category: 'general' });
    expect(await edit({ cooked: body(undefined, [photos[0]]), by: 'mia' })).toEqual([
      expect.stringMatching(/Should it come off Instagram[\s\S]*removed from the forum post[\s\S]*`unpublish this`/),
    ]);
    expect((await status()).accounts[0].jobs.overstaying).toBe(1);
    await ask('it is live');
    expect(await edit({})).toEqual([]);
    expect(harness.feed()[0].deleted).toBeFalsy();

    forum.deletePost(post.id);
    for (let left = 4; left > 0; left--) await harness.after(2 * DAY);
    expect(await harness.stateAndReason(post)).toMatch(/^removed/);
  });

  it('drops the question when the photo is back', async () => {
    const { edit, body, photos, status } = await live();
    await edit({ cooked: body(undefined, [photos[0]]) });
    await edit({ cooked: body() });
    expect((await status()).attention).toEqual([]);
  });

  it('drops the name from the report and the link page, for all the member’s posts', async () => {
    const { harness, forum, edit, ask, post } = await live(
      {},
      { accounts: { main: { linkInBio: { category: 'general' } } } },
    );
    const other = harness.photoPost();
    await harness.minute();
    await harness.after(2 * HOUR);
    const page = () => [...forum.topics.values()].find(({ title }) => title.startsWith('Links')).posts[0].raw;
    expect(page()).toContain(`/p/${post.id})`);
    forum.anonymiseUser('alice');
    expect(await edit({})).toEqual([expect.stringMatching(/Should it come off Instagram[\s\S]*anonymised/)]);
    expect(JSON.stringify(await readReport(harness.deps, harness.account()))).not.toContain('alice');
    expect(page()).not.toContain(`/p/${post.id})`);
    expect(await harness.stateAndReason(other)).toContain('anonymised');
    await ask('it is live');
    expect(await edit({})).toEqual([]);
  });
});

describe('correcting a post from its thread', () => {
  const reply = ({ forum, post }) =>
    forum
      .topic(post.topicId)
      .posts.slice(1)
      .map(({ raw }) => raw);

  it('takes `unpublish this`, `caption:` and `publish again`, and corrects the reply with the dead link', async () => {
    const world = await live({ approval: true, writeBack: 'reply' });
    const { ask, harness } = world;
    expect(await ask('caption: Too late for this')).toMatch(/`unpublish this`[\s\S]*`caption:`[\s\S]*`publish again`/);
    expect(await ask('unpublish this')).toContain('`publish again`');
    expect(await ask('caption: The party is on Tuesday')).toMatch(/caption is changed[\s\S]*`publish again`/);
    await harness.minute(2);
    expect(reply(world)).toEqual([expect.stringMatching(/no longer on Instagram\.$/)]);

    const preview = await ask('Publish again, please');
    expect(preview).toMatch(/needs a moderator’s approval[\s\S]*The party is on Tuesday/);
    expect(preview).not.toContain('earlier post');
    await harness.minute(3);
    await ask('approve this');
    await harness.minute();
    expect(harness.feed().filter(({ deleted }) => !deleted)).toMatchObject([{ caption: 'The party is on Tuesday' }]);
    expect(reply(world)).toHaveLength(2);
  });

  it('brings back an unchanged post that was taken down, but repeats no live post', async () => {
    const { ask, harness } = await live({ approval: true });
    expect(await ask('publish again')).toContain('same as the one on Instagram');
    await ask('unpublish this');
    expect(await ask('publish agian')).toContain('reply with only');
    await ask('publish again');
    await harness.minute(3);
    expect(harness.feed().filter(({ deleted }) => !deleted)).toHaveLength(0);
    await ask('approve this');
    await harness.minute();
    expect(harness.feed().filter(({ deleted }) => !deleted)).toHaveLength(1);
  });

  it('follows the same rule on the command line', async () => {
    const { ask, harness, post } = await live({ approval: true });
    const again = () => requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
    await expect(again()).rejects.toThrow('this very content');
    await ask('unpublish this');
    await again();
    await harness.minute(3);
    expect(await harness.stateAndReason(post)).toMatch(/^review/);
    await ask('approve this');
    await harness.minute();
    expect(harness.feed().filter(({ deleted }) => !deleted)).toHaveLength(1);
  });

  it('cancels no deletion that is under way', async () => {
    const { harness, forum, post } = await live();
    const job = await harness.job(post);
    const removal = { by: 'person', cause: { code: 'takeDown' }, deletes: true, since: harness.clock.now() };
    await harness.deps.ledger.jobs.save({ ...job, status: { ...job.status, removal } });
    forum.edit(post.id, { title: 'Summer party in the hall' });
    const again = requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
    await expect(again).rejects.toThrow('cannot be published again now');
  });

  it.each(['is live too', 'waits for its time', 'is paused', 'has failed'])(
    'deletes every live copy of a deleted post while the new one %s',
    async (state) => {
      const { harness, forum, post } = await live({ onRemoved: 'delete' });
      const { deps, clock } = harness;
      harness.photoPost({ category: 'general' });
      forum.edit(post.id, { title: 'Summer party in the hall' });
      if (state === 'is paused') await pause(deps, harness.account(), ACTOR);
      const at = ['waits for its time', 'has failed'].includes(state) ? clock.now() + 20 * DAY : undefined;
      await requestPost(deps, harness.account(), post.id, ACTOR, { again: true, at });
      if (state === 'has failed')
        await deps.ledger.jobs.save({ ...(await harness.job(post)), status: { state: 'failed' } });
      for (let left = 3; left > 0; left--) await harness.after(HOUR);
      expect(harness.feed()).toHaveLength(state === 'is live too' ? 2 : 1);

      forum.deletePost(post.id);
      for (let left = 8; left > 0; left--) await harness.after(HOUR);
      expect(harness.feed().filter(({ deleted }) => !deleted)).toEqual([]);
    },
  );

  it('says that the earlier post stays, and leaves it live after a rejection', async () => {
    const { ask, edit, harness, post, status } = await live();
    await edit({ title: 'Summer party in the hall' });
    expect(await ask('publish again')).toMatch(/approval[\s\S]*earlier post is still on Instagram[\s\S]*in the hall/);
    await ask('reject this');
    expect(await harness.stateAndReason(post)).toMatch(/^published/);
    expect(await edit({})).toEqual([]);
    expect((await status()).attention).toEqual([]);
  });

  it('asks the moderators to delete the reply if the key may not edit it', async () => {
    const { ask, harness, last, forum, post } = await live(
      { approval: true, writeBack: 'reply' },
      { scopes: SCOPES.slice(0, 3) },
    );
    await ask('unpublish this');
    await harness.minute(4);
    expect(last()).toContain('Please delete that reply');
    expect(last()).toContain(`/p/${forum.topic(post.topicId).posts[1].id}>`);
  });
});

describe('an approved post with a later time', () => {
  const rule = { categories: ['showcase'], approval: true };
  const deploy = (harness, more) =>
    harness.deploy({ moderators: 'feed', timeZone: 'Europe/Berlin', rules: [rule], ...more });

  it.each([
    [
      'text',
      ({ forum, post }) => forum.edit(post.id, { cooked: '<p>Moved to the hall.</p>', by: 'noor' }),
      /Edited by noor[\s\S]*Moved to the hall/,
    ],
    [
      'author',
      ({ forum, post }) => Object.assign(post, { user: forum.addUser({ username: 'bob' }) }),
      /author was alice, and is now bob/,
    ],
    [
      'template',
      ({ harness }) => deploy(harness, { rules: [{ ...rule, caption: 'New: {{ title }}' }] }),
      /Whoever runs the bridge changed the template/,
    ],
    [
      'colours',
      ({ harness }) => deploy(harness, { brand: { background: '#123456' } }),
      /look different[\s\S]*whoever runs the bridge/,
    ],
  ])('gets a new preview within two hours of a change of its %s, and keeps its time', async (_, change, expected) => {
    const world = await createModeratedForum();
    const { harness } = world;
    const { post, ask, last } = await world.openReview({ cooked: '<p>We meet in the garden.</p>' });
    await ask('at: thursday 18:00');
    await ask('approve this');
    for (let left = 4; left > 0; left--) await harness.after(HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting/);

    change({ ...world, post });
    for (let left = 4; left > 0; left--) await harness.after(30 * MINUTE);
    expect(last()).toMatch(expected);
    await harness.minute(3);
    expect(await ask('approve this')).toMatch(/Approved by mia[\s\S]*Thursday/);
  });

  it('is found behind a long queue, with at most 50 jobs read in a step', async () => {
    const { harness, forum, openReview } = await createModeratedForum();
    const { post, ask, last } = await openReview();
    await ask('at: thursday 18:00');
    await ask('approve this');
    const job = await harness.job(post);
    const edits = { ...job.edits, at: job.edits.at - HOUR };
    const other = { ...job, edits, version: 0, review: { state: 'notNeeded' }, thread: undefined };
    for (let postId = 1000; postId < 1300; postId++)
      await harness.deps.ledger.jobs.save({ ...other, id: `${job.accountId}-${postId}`, postId });
    forum.edit(post.id, { title: 'Another title' });
    const reads = vi.spyOn(harness.deps.ledger.jobs, 'get');
    await harness.after(HOUR);
    expect(reads.mock.calls.length).toBeLessThan(60);
    await harness.minute(7);
    expect(last()).toContain('changed after it was approved');
  });

  it('is found while it waits for a time slot', async () => {
    const { harness, forum, openReview } = await createModeratedForum({
      rules: [{ ...rule, schedule: { days: ['thu'], at: '18:00' } }],
    });
    const { post, ask, last } = await openReview();
    await ask('approve this');
    forum.edit(post.id, { title: 'Another title' });
    await harness.after(HOUR);
    expect(last()).toMatch(/changed after it was approved[\s\S]*Edited by alice/);
  });
});

describe('whenTagged', () => {
  const whenTagged = { Sold: '{{ title }} is sold, thank you!' };
  const comments = (harness) => harness.feed().flatMap((post) => post.comments.map(({ text }) => text));

  it.each(TRANSPORTS)('comments once within minutes, and takes the post off the link page (%s)', async (transport) => {
    const accounts = { main: { linkInBio: { category: 'general' } } };
    const { harness, forum, post, said } = await live(
      { whenTagged, exclude: { tags: ['sold'] } },
      { transport, accounts },
    );
    const page = () => [...forum.topics.values()].find(({ title }) => title.startsWith('Links')).posts[0].raw;
    for (let left = 2; left > 0; left--) await harness.after(20 * DAY);
    expect(page()).toContain(`/p/${post.id})`);
    await harness.after(HOUR);

    forum.setTags(post.topicId, ['sold']);
    await harness.minute(9);
    expect(comments(harness)).toEqual(['Summer party in the garden is sold, thank you!']);
    expect(page()).not.toContain(`/p/${post.id})`);

    forum.setTags(post.topicId, []);
    for (let left = 3; left > 0; left--) await harness.after(HOUR);
    expect(page()).toContain(`/p/${post.id})`);
    forum.setTags(post.topicId, ['sold']);
    await harness.minute(9);
    expect(comments(harness)).toHaveLength(1);
    expect(said()).toEqual([]);
  });

  it('comments on a post that was requested from outside the rules, also after its rule was edited', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], whenTagged }] });
    const post = harness.photoPost({ category: 'general', title: 'A walnut bowl' });
    await requestPost(harness.deps, harness.account(), post.id, ACTOR);
    await harness.minute(2);
    harness.deploy({ rules: [{ categories: ['showcase'], tags: ['instagram'], whenTagged }] });
    harness.forum.setTags(post.topicId, ['sold']);
    await harness.minute(9);
    expect(comments(harness)).toEqual(['A walnut bowl is sold, thank you!']);
  });

  it('comments after all if a comment was still unsent when the post was in question', async () => {
    const { harness, forum, post } = await live({ whenTagged });
    const { switches } = harness.instagram;
    switches.fault = ({ method, path }, phase) =>
      method === 'POST' && path.endsWith('/comments') && phase === 'before' ? 'server' : undefined;
    forum.setTags(post.topicId, ['sold']);
    await harness.minute(9);
    expect((await harness.job(post)).status.publication.outbox).toMatchObject([{ delivery: { state: 'sent' } }]);
    switches.fault = undefined;
    const job = await harness.job(post);
    const removal = { by: 'forum', cause: { code: 'notPublic' }, deletes: false, since: harness.clock.now() };
    await harness.deps.ledger.jobs.save({ ...job, status: { ...job.status, removal } });
    forum.hide(post.id);
    for (let left = 2; left > 0; left--) await harness.after(HOUR);
    expect(comments(harness)).toEqual([]);

    forum.unhide(post.id);
    for (let left = 3; left > 0; left--) await harness.after(DAY);
    expect(comments(harness)).toHaveLength(1);
  });

  it('comments on the new copy of a post that was taken down and published again', async () => {
    const { harness, forum, post, ask } = await live({ whenTagged, approval: true });
    await ask('unpublish this');
    await ask('publish again');
    await harness.minute(3);
    await ask('approve this');
    await harness.minute();
    forum.setTags(post.topicId, ['sold']);
    await harness.minute(9);
    expect(harness.feed().map((each) => each.comments.length)).toEqual([0, 1]);
  });

  it('follows the rule under which the post went out, also when the tag replaces that rule’s own', async () => {
    const harness = await createHarness({ rules: [{ tags: ['for-sale'], whenTagged }, { categories: ['showcase'] }] });
    const posts = [harness.photoPost({ title: 'A bowl', tags: ['for-sale'] }), harness.photoPost()];
    await harness.minute(3);
    for (const { topicId } of posts) harness.forum.setTags(topicId, ['sold']);
    await harness.minute(9);
    expect(comments(harness)).toEqual(['A bowl is sold, thank you!']);
  });

  it('finds an old topic in a long list, with five requests in a sweep', async () => {
    const { harness, forum, post } = await live({ whenTagged });
    for (let left = 200; left > 0; left--)
      forum.createTopic({ title: `Sold ${left}`, category: 'general', tags: ['sold'], cooked: '<p>Gone.</p>' });
    for (let left = 2; left > 0; left--) await harness.after(20 * DAY);
    forum.setTags(post.topicId, ['sold']);
    const before = forum.requests.length;
    await harness.minute(14);
    expect(comments(harness)).toHaveLength(1);
    expect(forum.requests.slice(before).filter(({ path }) => path.startsWith('/tag/')).length).toBeLessThanOrEqual(10);
  });
});
