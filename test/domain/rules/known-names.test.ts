import { describe, expect, it, vi } from 'vitest';
import { parameterName } from '../../../lambdas/domain/settings/constants.ts';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { CURSOR_ITEM, readCursor } from '../../../lambdas/features/discover/cursor/cursor-item.ts';
import { runChecks } from '../../../lambdas/features/operate/doctor/doctor.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { describeUnknownNames, previewPost } from '../../../lambdas/features/preview/preview-post.ts';
import type { SandboxForum } from '../../../sandbox/forum/forum.ts';
import { ACTOR, createHarness, type HarnessOptions, ids, type TestHarness } from '../../harness.ts';

const STYLES = ['objects', 'strings'] as const;
const excluding = (exclude: object, more = {}) => ({ rules: [{ categories: ['showcase'], exclude, ...more }] });
const attention = async ({ deps }: TestHarness) => (await readStatus(deps)).attention.join('\n');

/** A bridge that starts on a forum with some history. */
async function startAfter(options: HarnessOptions, history: (harness: TestHarness) => unknown): Promise<TestHarness> {
  const harness = await createHarness({ ...options, running: false });
  history(harness);
  await harness.after(DAY);
  return harness;
}

async function sweeps(harness: TestHarness, count = 1): Promise<void> {
  for (let done = 0; done < count; done++) await harness.after(5 * MINUTE);
}

async function doctor({ deps }: TestHarness, check: string, hasLedger = true): Promise<string> {
  const installed = hasLedger ? { deps, isRunning: true, checkContainer: vi.fn() } : { reason: 'Not deployed.' };
  for await (const finding of runChecks(deps, installed))
    if (finding.check === check) return `${finding.result}: ${finding.message}`;
  throw new Error(`The doctor made no check "${check}".`);
}

/** Each change gives the name under which the tag `old` is added to a topic afterwards. */
const CHANGES: [string, (typeof STYLES)[number], (forum: SandboxForum) => void, string][] = [
  ...STYLES.flatMap((style) => [
    ['renamed', style, (forum) => forum.renameTag('old', 'new'), 'new'],
    ['made a synonym', style, (forum) => forum.addTagSynonym('old', 'new'), 'new'],
  ]),
  ['translated', 'objects', (forum) => forum.translateTag('old', 'vieux'), 'old'],
];

describe('an excluded tag', () => {
  const withTag = (options: HarnessOptions = {}) =>
    startAfter({ ...excluding({ tags: ['old'] }), ...options }, (harness) => harness.photoPost({ tags: ['old'] }));

  it.each(CHANGES)('still excludes when it is %s (tags as %s)', async (_, tagStyle, change, name) => {
    const harness = await withTag({ sandboxForum: { tagStyle } });
    change(harness.forum);
    const beforeSweep = harness.photoPost({ tags: [name] });
    const wanted = harness.photoPost({ tags: ['other'], username: 'bob' });
    await harness.minute();
    await sweeps(harness, 4);
    const afterSweep = harness.photoPost({ tags: [name] });
    await harness.minute();
    expect(harness.published()).toEqual(ids(wanted));
    expect(await harness.hasJob(afterSweep)).toBe(false);
    expect(await attention(harness)).toBe('');

    harness.forum.setTags(beforeSweep.topicId, []);
    await sweeps(harness);
    expect(harness.published()).toEqual(ids(wanted, beforeSweep));
  });

  it.each(STYLES)('excludes both tags when a new tag takes its old name (tags as %s)', async (tagStyle) => {
    const harness = await withTag({ sandboxForum: { tagStyle } });
    harness.forum.renameTag('old', 'new');
    for (const tag of ['old', 'new']) harness.photoPost({ tags: [tag] });
    const wanted = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(wanted));
  });

  it('holds posts when an older forum renames it and no topic leads to the new name', async () => {
    const options = { ...excluding({ tags: ['old'] }), sandboxForum: { tagStyle: 'strings' } } as const;
    const harness = await startAfter(options, ({ forum }) => forum.tagId('old'));
    harness.forum.renameTag('old', 'new');
    const [unwanted, wanted] = [harness.photoPost({ tags: ['new'] }), harness.photoPost()];
    await harness.minute();
    expect(await harness.stateAndReason(wanted)).toMatch(/^review: The excluded tag "old" can no longer be read/);

    harness.deploy(excluding({ tags: ['new'] }));
    await sweeps(harness);
    await harness.minute();
    expect(harness.published()).toEqual(ids(wanted));
    expect(await harness.stateAndReason(unwanted)).toBe('skipped: The rules exclude the tag "new".');
    expect((await harness.deps.ledger.knownNames.state()).names).toMatchObject([{ name: 'showcase' }, { name: 'new' }]);
  });

  it.each(STYLES)('holds posts while it is hidden and the key is removed (tags as %s)', async (tagStyle) => {
    const options = { ...excluding({ tags: ['old'] }), sandboxForum: { tagStyle, hiddenTags: ['old'] } };
    const harness = await startAfter(options, (each) => each.useKey());
    harness.parameters.delete(parameterName('discourse-instagram', 'DISCOURSE_API_KEY'));
    harness.deploy(excluding({ tags: ['old'] }));
    const [unwanted, wanted, requested] = [
      harness.photoPost({ tags: ['old'] }),
      harness.photoPost(),
      harness.photoPost(),
    ];
    await harness.minute();
    await sweeps(harness);
    for (const post of [unwanted, wanted])
      expect(await harness.stateAndReason(post)).toMatch(/^review: The excluded tag/);
    expect(harness.metrics.ForumUnreadable?.at(-1)).toBe(1);
    expect(await attention(harness)).toContain('can no longer read the excluded tag "old"');
    expect(await doctor(harness, 'exclusion')).toMatch(/^failed: .*no longer read/);
    expect(await doctor(harness, 'exclusion', false)).toMatch(/^warning: .*no tag "old"/);

    const chosen = harness.photoPost({ category: 'general' });
    await requestPost(harness.deps, harness.account(), chosen.id, ACTOR);
    await harness.minute();
    expect(harness.published()).toEqual(ids(chosen));

    harness.useKey();
    await sweeps(harness, 2);
    expect(harness.published()).toEqual(ids(chosen, wanted, requested));
    expect(await harness.stateAndReason(unwanted)).toBe('skipped: The rules exclude the tag "old".');
    expect(await attention(harness)).toBe('');
    expect((await harness.deps.ledger.knownNames.state()).affectedAccountIds).toEqual([]);
  });

  it.each(CHANGES.filter(([change]) => change !== 'renamed'))(
    'is known to preview and doctor without a ledger when it is %s (tags as %s)',
    async (_, tagStyle, change, name) => {
      const harness = await createHarness({
        ...excluding({ tags: ['old'] }),
        sandboxForum: { tagStyle },
        running: false,
      });
      change(harness.forum);
      const post = harness.photoPost({ tags: [name] });
      const { ledger: _ledger, ...deps } = harness.deps;
      expect(await previewPost(deps, harness.account(), post.id, async () => {})).toMatchObject({
        reason: 'The rules exclude the tag "old".',
      });
      expect(await doctor(harness, 'exclusion', false)).toMatch(/^ok: .*shows it as "(new|vieux)"/);
    },
  );

  it('is not confused with the tag whose id its name spells', async () => {
    const harness = await startAfter(excluding({ tags: ['1'] }), ({ forum }) => forum.tagId('first'));
    const post = harness.photoPost({ tags: ['first'] });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });
});

describe('an excluded user', () => {
  it.each([false, true])('stays excluded after a rename (profiles hidden: %s)', async (hideProfiles) => {
    const options = { ...excluding({ users: ['bob'] }), sandboxForum: { hideProfiles } };
    const harness = await startAfter(options, ({ forum }) => forum.addUser({ username: 'bob' }));
    if (hideProfiles) harness.photoPost({ username: 'bob', category: 'general' });
    await harness.minute();
    harness.forum.renameUser('bob', 'robert');
    harness.photoPost({ username: 'robert' });
    const wanted = harness.photoPost();
    await sweeps(harness, 4);
    expect(harness.published()).toEqual(ids(wanted));
    expect(await attention(harness)).toBe('');
  });
});

describe('an excluded category', () => {
  const withCategory = (lazyLoadCategories = false) =>
    startAfter({ ...excluding({ categories: ['drafts'] }), sandboxForum: { lazyLoadCategories } }, ({ forum }) =>
      forum.addCategory({ slug: 'drafts', parent: 'showcase' }),
    );

  it.each([false, true])('stays excluded after a rename (lazy loading: %s)', async (isLazy) => {
    const harness = await withCategory(isLazy);
    harness.forum.renameCategory('showcase/drafts', { slug: 'sketches', name: 'Sketches' });
    await sweeps(harness, 4);
    harness.photoPost({ category: 'showcase/sketches' });
    const wanted = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(wanted));
    expect(await attention(harness)).toBe('');
  });

  it('holds posts until it can be read again', async () => {
    const harness = await withCategory();
    harness.forum.restrictCategory('showcase/drafts');
    await sweeps(harness, 4);
    const post = harness.photoPost();
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(/^review: The excluded category "drafts"/);
    harness.forum.restrictCategory('showcase/drafts', false);
    await sweeps(harness, 2);
    expect(harness.published()).toEqual(ids(post));
  });
});

it('only warns of exclusions that have never existed', async () => {
  const harness = await createHarness(excluding({ categories: ['nowhere'], tags: ['nothing'], users: ['nobody'] }));
  const post = harness.photoPost();
  await sweeps(harness, 4);
  expect(harness.published()).toEqual(ids(post));
  expect(harness.metrics.ForumUnreadable).not.toContain(1);
  const warnings = harness.logs.filter(({ event, level }) => event === 'rules' && level === 'warn');
  expect(warnings).toHaveLength(3);
  expect(await describeUnknownNames(harness.deps)).toEqual(warnings.map(({ reason }) => reason));
});

describe('a rule’s own tag', () => {
  const withTag = (options: HarnessOptions) =>
    startAfter({ rules: [{ tags: ['old'] }], ...options }, (harness) => {
      harness.photoPost({ tags: ['old'] });
      harness.photoPost();
    });

  it.each(CHANGES)('still selects when it is %s (tags as %s)', async (_, tagStyle, change, name) => {
    const harness = await withTag({ rules: [{ tags: ['old'], delay: '1m' }], sandboxForum: { tagStyle } });
    const waiting = harness.photoPost({ tags: ['old'] });
    await harness.minute();
    change(harness.forum);
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(waiting));

    await sweeps(harness);
    const fresh = harness.photoPost({ tags: [name] });
    harness.forum.setTags(2, [name]);
    await sweeps(harness, 2);
    expect(harness.published()).toEqual([waiting.id, fresh.id, 2]);
    expect(await attention(harness)).toBe('');
    expect(await doctor(harness, 'tag')).toMatch(/^warning: Any member.*shows it as/);
  });

  it('sends the topics of a tag that it is merged into to review', async () => {
    const harness = await startAfter({ rules: [{ tags: ['old'] }] }, (each) => each.photoPost({ tags: ['old'] }));
    const unchosen = harness.photoPost({ tags: ['new'] });
    await sweeps(harness);
    harness.forum.addTagSynonym('old', 'new');
    await sweeps(harness);
    expect(await harness.stateAndReason(unchosen)).toMatch(/^review/);
    expect(harness.published()).toEqual([]);
  });
});

describe('the cost of following names', () => {
  const tags = Array.from({ length: 20 }, (_, index) => `tag${index}`);
  const withManyTags = (more = (_: TestHarness) => {}) =>
    startAfter({ rules: [{ tags: ['gram'], exclude: { tags, users: ['alice2'] } }] }, (harness) => {
      for (const tag of [...tags, 'gram']) harness.forum.tagId(tag);
      harness.photoPost();
      more(harness);
    });

  it('is nothing in a quiet minute', async () => {
    const harness = await withManyTags();
    await harness.minute(2);
    const spies = (['get', 'query', 'put'] as const).map((method) => vi.spyOn(harness.table, method));
    harness.clock.advance(MINUTE);
    expect(await harness.poll()).toBe(1);
    const [gets = 0, queries = 0, puts] = spies.map(({ mock }) => mock.calls.length);
    expect({ reads: gets + queries, puts }).toEqual({ reads: 4, puts: 1 });
  });

  it('stays within a user key’s budget, and leaves room for the sweeps', async () => {
    const harness = await withManyTags((each) => void each.useKey({ kind: 'user' }));
    await sweeps(harness);
    const before = await readCursor(harness.deps.ledger);
    await harness.deps.ledger.store(CURSOR_ITEM).save({
      ...before,
      dailyBudget: { leftover: { requests: 0, at: harness.clock.now() } },
    });
    harness.forum.setTags(1, ['gram']);
    let requests = 0;
    for (let run = 0; run < 24; run++) {
      harness.clock.advance(5 * MINUTE);
      requests += await harness.poll();
    }
    // Each run reads the feed once. Two hours give the sweeps 75 requests.
    expect(requests).toBeLessThanOrEqual(24 + 75);
    harness.forum.requests.length = 0;
    await harness.drain();
    expect(harness.published()).toEqual([1]);
    const lookups = harness.forum.requests.filter(({ path }) => path.startsWith('/tag/'));
    expect(lookups).toHaveLength(tags.length);
    expect(lookups.filter(({ keyed }) => keyed)).toEqual([]);
  });
});
