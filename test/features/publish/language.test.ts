import { describe, expect, it } from 'vitest';
import { shownVersionOf } from '../../../lambdas/domain/job/shown.ts';
import { HOUR } from '../../../lambdas/domain/time.ts';
import { approve } from '../../../lambdas/features/operate/decisions.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { Forum } from '../../../lambdas/services/discourse/forum.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

async function startGermanForum(settings = {}) {
  const harness = await createHarness({ ...settings, running: false });
  harness.forum.locale = 'de';
  harness.forum.addUser({ username: 'bridge', moderator: true, admin: true });
  harness.useKey({ username: 'bridge', access: 'write' });
  await harness.after(0);
  return harness;
}

const captions = (harness) => harness.feed().map(({ parameters }) => parameters.caption);

it('writes the caption, the link and the link page in German, and never selects its own posts', async () => {
  const harness = await startGermanForum({
    accounts: { main: { linkInBio: { category: 'showcase' } } },
    rules: [{ categories: ['showcase'], posts: 'all', minTrustLevel: 0, writeBack: 'reply' }],
  });
  const post = harness.photoPost();
  await harness.minute(3);
  await harness.after(HOUR);
  const topics = [...harness.forum.topics.values()];
  const page = topics.find(({ externalId }) => externalId);
  const [, reply] = topics.find(({ id }) => id === post.topicId).posts;

  expect(captions(harness)).toEqual([expect.stringContaining('\nVon alice\n')]);
  expect(reply.raw).toContain(`Dieser Beitrag ist jetzt auf Instagram: ${harness.feed()[0].permalink}`);
  expect(page.title).toBe('Links zu unseren Instagram-Beiträgen');
  expect(page.posts[0].raw).toContain('die neuesten zuerst. Tippe auf');
  for (const own of [reply, page.posts[0]]) {
    expect(await harness.hasJob(own)).toBe(false);
    await expect(requestPost(harness.deps, harness.account(), own.id, ACTOR, {})).rejects.toThrow(/bridge/);
  }
});

it.each([
  [undefined, false],
  [{ nowOnInstagram: 'Schaut mal bei Instagram:' }, true],
])('never publishes its own reply when a tag selects the whole topic again (%o)', async (messages, mayHaveJob) => {
  const rules = [
    { categories: ['showcase'], writeBack: 'reply' },
    { tags: ['featured'], posts: 'all', minTrustLevel: 0 },
  ];
  const harness = await startGermanForum({ rules, messages });
  const post = harness.photoPost();
  await harness.minute(3);
  const topic = harness.forum.topics.get(post.topicId);
  const other = harness.photoReply(post);
  harness.forum.setTags(topic.id, ['featured']);
  await harness.minute(20);
  expect(harness.published()).toEqual(ids(post, other));
  if (mayHaveJob && (await harness.hasJob(topic.posts[1])))
    expect(await harness.stateAndReason(topic.posts[1])).toBe('skipped: The post is the bridge’s own.');
  else expect(await harness.hasJob(topic.posts[1])).toBe(false);
});

it('uses the admin’s messages only for the bridge’s own language', async () => {
  const harness = await startGermanForum({ language: 'fa', messages: { captionCredit: 'کار {author}' } });
  const creditIn = async (locale) =>
    (await new Forum(harness.deps).wording(locale)).say({ code: 'captionCredit', author: 'A' });
  expect(await Promise.all([undefined, 'fa_IR', 'de'].map(creditIn))).toEqual(['کار A', 'کار A', 'Von A']);
});

describe('a German forum whose bridge wrote English until now', () => {
  it.each([
    [undefined, 'review'],
    ['en', 'published'],
  ])('with language %s, puts an approved and waiting post in the state %s', async (language, state) => {
    const rules = [{ categories: ['showcase'], approval: true }];
    const harness = await startGermanForum({ rules, language: 'en' });
    const post = harness.photoPost();
    await harness.minute();
    await approve(harness.deps, await harness.job(post), shownVersionOf(await harness.job(post)), ACTOR);
    harness.deploy({ rules, language });
    await harness.minute(2);
    const job = await harness.job(post);
    expect(job.status.state).toBe(state);
    if (state === 'review') expect(job.reason.code).toBe('changedAfterApproval');
  });

  it('does not publish an unchanged post again', async () => {
    const harness = await startGermanForum({ language: 'en' });
    const post = harness.photoPost();
    await harness.minute();
    harness.deploy();
    await expect(requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true })).rejects.toThrow();
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(post));
  });

  it('still sends a pending story', async () => {
    const rules = [{ categories: ['showcase'], story: true }];
    const harness = await startGermanForum({ rules, language: 'en' });
    harness.photoPost();
    harness.instagram.onCall = async ({ path }, phase) => {
      if (phase === 'before' && path.endsWith('/media_publish')) await pause(harness.deps, harness.account());
    };
    await harness.minute();
    harness.instagram.onCall = undefined;
    expect(harness.instagram.stories(harness.account().id)).toEqual([]);
    harness.deploy({ rules });
    await resume(harness.deps, harness.account());
    await harness.after(HOUR);
    expect(harness.instagram.stories(harness.account().id)).toHaveLength(1);
  });

  it.each([{}, { publicUrl: 'none' }])('does not repeat a post that a restored ledger forgot (%o)', async (forum) => {
    const settings = { forum, rules: [{ categories: ['showcase'], delay: '10m' }] };
    const harness = await startGermanForum({ ...settings, language: 'en' });
    const post = harness.photoPost();
    await harness.minute();
    const putBack = await harness.backUpLedger();
    await harness.after(HOUR);
    await putBack(settings);
    await harness.minute(35);
    expect((await harness.job(post)).status.state).toBe(forum.publicUrl ? 'review' : 'published');
    expect(captions(harness)).toEqual([expect.stringContaining('By alice')]);
  });
});
