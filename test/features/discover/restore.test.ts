import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { readCursor } from '../../../lambdas/features/discover/cursor/cursor-item.ts';
import { forumProblems } from '../../../lambdas/features/operate/forum-status.ts';
import { createHarness, type HarnessOptions, ids, type TestHarness } from '../../harness.ts';

const tags = ['instagram'];
const chat = { category: 'general', cooked: '<p>Hi</p>' };
const problems = async ({ deps }: TestHarness) => forumProblems(deps, await readCursor(deps.ledger));
const times = <T>(count: number, make: () => T): T[] => Array.from({ length: count }, make);

async function runUntilSwept(harness: TestHarness): Promise<void> {
  await harness.minute();
  await harness.after(5 * MINUTE);
}

/** A forum with one old topic and a backup, then with the posts that `write` adds, and then restored. */
async function restoredAfter(write: (harness: TestHarness) => unknown, options: HarnessOptions = {}) {
  const harness = await createHarness({ ...options, running: false });
  const old = harness.photoPost({ tags });
  await harness.after(DAY);
  const backup = harness.forum.backUp();
  await write(harness);
  await runUntilSwept(harness);
  harness.forum.restore(backup);
  harness.clock.advance(MINUTE);
  // The harness numbers its photos by the forum's uploads. Without this, the next photo would repeat a lost one.
  harness.photo();
  return { harness, old };
}

describe('a forum that is restored from a backup', () => {
  it.each([
    ['fewer than were lost', 4, 2, 0],
    ['far fewer than were lost', 80, 1, 0],
    ['more than were lost', 2, 4, 0],
    ['followed by over a page of other posts', 2, 2, 120],
  ])('has its new replies published, when they are %s', async (_, lost, count, others) => {
    const { harness, old } = await restoredAfter((each) => times(lost, () => each.photoPost(chat)), {
      rules: [{ categories: ['showcase'], posts: 'all' }],
    });
    const posts = times(count, () => harness.photoReply(old));
    times(others, () => harness.photoPost(chat));
    await harness.minute();
    expect(harness.published()).toEqual(ids(...posts));
    expect(await problems(harness)).toEqual([expect.stringMatching(/restored from a backup/)]);
  });

  it('has a new post published whose id was published before, and raises the alarm for a limited time', async () => {
    const { harness } = await restoredAfter((each) => each.photoPost());
    const post = harness.photoPost({ title: 'Written after the restore' });
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(post, post));
    await harness.after(HOUR);
    expect(harness.metrics.ForumUnreadable?.slice(-3)).toEqual([1, 1, 1]);
    await harness.after(HOUR);
    expect(harness.metrics.ForumUnreadable?.at(-1)).toBe(0);
    await harness.after(3 * DAY);
    expect(await problems(harness)).toEqual([]);
    expect(harness.logs.filter(({ event }) => event === 'restore')).toHaveLength(1);
  });

  it.each([
    ['tagged', { tags }, (forum, id) => forum.setTags(id, tags)],
    ['moved in', { categories: ['showcase'] }, (forum, id) => forum.moveTopic(id, 'showcase')],
  ])('has a topic with a reused id published when it is %s later', async (_, rule, select) => {
    const { harness } = await restoredAfter((each) => each.photoPost({ tags }), { rules: [rule] });
    const post = harness.photoPost({ category: 'general', username: 'bob' });
    await runUntilSwept(harness);
    select(harness.forum, post.topicId);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(post, post));
  });

  it('has a new post published, although the lost post with its id has just gone live without an id', async () => {
    const harness = await createHarness({
      sandboxInstagram: { switches: { publishQueue: [{ answer: 'server', posts: true, listLagMs: 5 * MINUTE }] } },
    });
    const backup = harness.forum.backUp();
    harness.photoPost();
    await harness.minute();
    harness.forum.restore(backup);
    harness.photo();
    harness.clock.advance(MINUTE);
    const post = harness.photoPost({ title: 'Written after the restore' });
    for (let round = 0; round < 3; round++) await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(post, post));
  });

  it('has a new post published that looks like a published draft, with the lost post’s id and author', async () => {
    const { harness } = await restoredAfter((each) => each.photoPost({ ...chat, tags }), { rules: [{ tags }] });
    const post = harness.photoPost({ tags, title: 'Written after the restore' });
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(post, post));
  });

  it.each([{ categories: ['showcase'] }, { tags }])(
    'has a draft published that has a lost topic’s id, although nothing showed the restore (%j)',
    async (rule) => {
      const harness = await createHarness({ rules: [rule] });
      const notes = harness.photoPost({ category: 'staff' });
      const backup = harness.forum.backUp();
      const lost = harness.photoPost({ tags });
      await runUntilSwept(harness);
      harness.forum.restore(backup);
      harness.photoReply(notes);
      const draft = harness.photoPost({ category: 'staff', tags });
      expect(draft.topicId).toBe(lost.topicId);
      times(15, () => harness.photoPost(chat));
      await runUntilSwept(harness);
      await harness.after(10 * MINUTE);
      harness.forum.publishDraft(draft.topicId, 'showcase');
      await runUntilSwept(harness);
      expect(harness.published()).toEqual(ids(lost, draft));
    },
  );

  it('has an old topic published that was tagged before the backup, and waited for a full backlog', async () => {
    const settings = { rules: [{ tags }], maxBacklog: 1, accounts: { main: { minGap: '90m' } } };
    const harness = await createHarness({ ...settings, running: false });
    const old = harness.photoPost();
    await harness.after(DAY);
    const earlier = [];
    for (let count = 0; count < 2; count++) {
      earlier.push(harness.photoPost({ tags }));
      await harness.minute(10);
    }
    harness.forum.setTags(old.topicId, tags);
    await harness.minute(12);
    harness.photoPost(chat);
    await runUntilSwept(harness);
    const backup = harness.forum.backUp();
    times(3, () => harness.photoPost(chat));
    await runUntilSwept(harness);
    harness.forum.restore(backup);
    harness.clock.advance(MINUTE);
    harness.photoPost({ ...chat, title: 'Written after the restore' });
    await runUntilSwept(harness);
    expect(await problems(harness)).toContainEqual(expect.stringContaining('restore'));
    for (let run = 0; run < 16; run++) await harness.after(15 * MINUTE);
    expect(harness.published()).toEqual(ids(...earlier, old));
  });

  it('has a new reply published whose id belonged to a post that the bridge never saw', async () => {
    const { harness, old } = await restoredAfter(
      (each) => [each.photoPost({ category: 'staff' }), each.photoPost(chat)],
      { rules: [{ categories: ['showcase'], posts: 'all' }] },
    );
    const reply = harness.photoReply(old);
    await harness.minute();
    expect(harness.published()).toEqual(ids(reply));
  });

  it('releases no post of the backup under an edited rule', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], exclude: { users: ['bob'] } }] });
    harness.photoPost({ username: 'bob' });
    await runUntilSwept(harness);
    const backup = harness.forum.backUp();
    harness.photoPost(chat);
    harness.deploy();
    await runUntilSwept(harness);
    harness.forum.restore(backup);
    const post = harness.photoPost({ username: 'carol' });
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(post));
  });
});

describe.each(['A', 'B1', 'C'] as const)('no restore is reported in era %s', (era) => {
  it.each([false, true])('for deleted posts, published drafts and imports (with a key: %s)', async (hasKey) => {
    const harness = await createHarness({ sandboxForum: { era }, running: false });
    if (hasKey) harness.useKey();
    times(15, () => harness.photoPost(chat));
    const draft = harness.photoPost({ category: 'staff' });
    const newest = times(3, () => harness.photoPost(chat));
    await harness.after(DAY);
    for (const { id } of newest) harness.forum.deletePost(id);
    harness.forum.edit(draft.id, { cooked: harness.photo(), title: 'Ready now' });
    harness.forum.publishDraft(draft.topicId, 'general');
    await harness.minute();
    const imports = times(60, () => harness.photoPost({ ...chat, createdAt: harness.clock.now() - 400 * DAY }));
    await harness.minute();
    for (const { id } of imports) harness.forum.deletePost(id);
    await harness.minute();
    expect(await problems(harness)).toEqual([]);
  });
});

describe('`onRemoved: delete`', () => {
  const settings = { rules: [{ categories: ['showcase'], onRemoved: 'delete' as const }] };
  const newPost = (harness: TestHarness, category = 'general') =>
    harness.photoPost({ ...chat, category, title: 'New' });

  describe.each([false, true])(
    'asks a person about a post that a restore has lost (with a staff key: %s)',
    (hasKey) => {
      it.each<[string, (harness: TestHarness) => unknown]>([
        ['is unused', () => {}],
        ['has a public post', newPost],
        ['has a private post', (harness) => [newPost(harness, 'staff'), newPost(harness)]],
        ['has a post that staff deleted', (harness) => harness.forum.deletePost(newPost(harness).id)],
        ['has a post that its author deleted', (harness) => harness.forum.deletePost(newPost(harness).id, 'author')],
      ])('when its id %s', async (_, write) => {
        const { harness } = await restoredAfter((each) => [each.photoPost(), each.photoPost(chat)], settings);
        if (hasKey) harness.useKey();
        write(harness);
        for (let check = 0; check < 3; check++) await harness.after(HOUR);
        expect(harness.feed().filter(({ deleted }) => !deleted)).toHaveLength(1);
        expect(await harness.stateAndReason({ id: 2 })).toMatch(
          /^published: .*restored from a backup.*still on Instagram/,
        );
      });
    },
  );

  it.each([0, 1])('still deletes a deleted post without a key, on a forum with %i later posts', async (later) => {
    const harness = await createHarness(settings);
    newPost(harness);
    const post = harness.photoPost();
    if (later) newPost(harness);
    await harness.minute();
    harness.forum.deletePost(post.id);
    for (let check = 0; check < 2; check++) await harness.after(HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^removed/);
  });
});
