import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { commentWebhook, WEBHOOK_SHAPES } from '../../../sandbox/instagram/webhook.ts';
import { createHarness, ids } from '../../harness.ts';
import { openHooks, SECRETS, signedFor } from './webhook-harness.ts';

describe.each([
  ['discourse', '{"post":{"id":1}}', '{"post":{"id":"../admin"}}'],
  ['meta', '{"entry":[]}', '{"entry":"none"}'],
] as const)('the %s route', (hook, payload, wrongShape) => {
  it('refuses what is oversized, unsigned or malformed, and queues none of it', async () => {
    const harness = await createHarness({ running: false });
    const { post } = await openHooks(harness);
    const huge = signedFor(hook, payload.padEnd(4 * 2 ** 20 + 1));
    const cases: [string, RequestInit, number][] = [
      ['oversized', huge, 413],
      ['oversized, with no length', { ...huge, body: Readable.from([huge.body]), duplex: 'half' }, 413],
      ['unsigned', { body: payload }, 401],
      ['unsigned and not JSON', { body: '{' }, 401],
      ['another secret', signedFor(hook, payload, 'another'), 401],
      ['the same JSON in other bytes', { ...signedFor(hook, payload), body: ` ${payload}` }, 401],
      ['not JSON', signedFor(hook, '{'), 400],
      ['empty', signedFor(hook, ''), 400],
      ['the wrong shape', signedFor(hook, wrongShape), 400],
      ['a PUT', { ...signedFor(hook, payload), method: 'PUT' }, 405],
    ];
    for (const [name, request, status] of cases) expect.soft(await post(hook, request), name).toBe(status);
    expect(harness.queue.messages).toEqual([]);
    expect(await post(hook, signedFor(hook, payload))).toBe(200);
  });

  it('accepts a body that is sent in chunks, with no length', async () => {
    const { post } = await openHooks(await createHarness({ running: false }));
    const body = Readable.from([payload.slice(0, 5), payload.slice(5)]);
    expect(await post(hook, { ...signedFor(hook, payload), body, duplex: 'half' })).toBe(200);
  });

  it('responds with 500 to a crash, and logs the stack', async () => {
    const harness = await createHarness({ running: false });
    const { post } = await openHooks(harness);
    harness.deps.secrets.get = () => Promise.reject(new TypeError('A bug.'));
    expect(await post(hook, signedFor(hook, payload))).toBe(500);
    expect(harness.logs.at(-1)).toMatchObject({ event: 'crash', stack: expect.stringContaining('webhooks.test.ts') });
  });

  it('is closed without its secret, and unless the settings open it', async () => {
    const harness = await createHarness({ running: false });
    const secretless = await openHooks(harness, { secrets: {} });
    expect(await secretless.post(hook, signedFor(hook, payload, ''))).toBe(403);
    expect((await fetch(`${secretless.url}/hooks/meta?hub.mode=subscribe&hub.challenge=1`)).status).toBe(403);
    const unopened = await openHooks(harness, { open: [] });
    expect(await unopened.post(hook, signedFor(hook, payload))).toBe(403);
  });
});

describe('a webhook from Discourse', () => {
  it('publishes a post without a poll, and only once even if it is replayed', async () => {
    const harness = await createHarness();
    const { deliver, post: send } = await openHooks(harness);
    expect(await send('discourse', signedFor('discourse', '{"ping":"OK"}'))).toBe(200);
    const post = harness.photoPost();
    const events = await deliver();
    expect(harness.published()).toEqual(ids(post));

    await deliver(events);
    await harness.after(6 * MINUTE);
    await deliver(events);
    expect(harness.published()).toEqual(ids(post));
  });

  it('does not cut a rule’s delay short', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], delay: '5m' }] });
    const { deliver } = await openHooks(harness);
    const post = harness.photoPost();
    await deliver();
    expect(await harness.stateAndReason(post)).toMatch(/^waiting: .*delay/);
  });

  it('publishes nothing private and no history, whatever its payload says', async () => {
    const harness = await createHarness({ rules: [{ wholeForum: true, posts: 'all' }], running: false });
    harness.useKey();
    const old = harness.photoPost();
    await harness.after(DAY);
    const { deliver, events } = await openHooks(harness);
    const ineligible = [
      harness.forum.sendMessage({ title: 'For staff', cooked: harness.photo() }),
      harness.photoReply(old, { type: 'whisper' }),
      harness.photoPost({ category: 'staff' }),
      harness.photoPost({ unlisted: true }),
    ];
    for (const { id, topicId } of [old, ...ineligible, { id: 999, topicId: 999 }]) {
      const falseFields = { category_id: 1, topic_archetype: 'regular', cooked: old.cooked };
      events.push({ type: 'post', event: 'post_created', payload: { post: { ...falseFields, id } } });
      events.push({ type: 'topic', event: 'topic_edited', payload: { topic: { ...falseFields, id: topicId } } });
    }
    await deliver();
    expect(harness.feed()).toEqual([]);
    expect(JSON.stringify(harness.logs)).not.toContain('For staff');
  });

  it('leaves a post to the poller when the forum does not respond', async () => {
    const harness = await createHarness();
    const { deliver } = await openHooks(harness);
    const post = harness.photoPost();
    harness.forum.inject('plain-503');
    await deliver();
    expect(harness.feed()).toEqual([]);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  async function oldTopics(count: number) {
    const harness = await createHarness({ rules: [{ tags: ['instagram'] }], running: false });
    const tagged = harness.photoPost({ tags: ['instagram'] });
    const posts = Array.from({ length: count }, () => harness.photoPost());
    await harness.after(DAY);
    await harness.after(5 * MINUTE);
    const { deliver } = await openHooks(harness);
    for (const { topicId } of [tagged, ...posts]) harness.forum.setTags(topicId, ['instagram', 'art']);
    await deliver();
    return { harness, posts };
  }

  it('publishes a newly tagged old topic at once, but not one that was tagged before the bridge started', async () => {
    const { harness, posts } = await oldTopics(1);
    expect(harness.published()).toEqual(ids(...posts));
  });

  it('leaves many newly tagged old topics to the sweep, which sends them to review', async () => {
    const { harness, posts } = await oldTopics(21);
    expect(harness.feed().length).toBeLessThanOrEqual(3);
    await harness.after(5 * MINUTE);
    expect(await harness.job(posts.at(-1))).toMatchObject({ review: { reason: { code: 'manyTagged' } } });
  });

  it.each([
    ['deleted', ({ forum }, post) => forum.deletePost(post.id)],
    ['moved to a restricted category', ({ forum }, post) => forum.moveTopic(post.topicId, 'staff')],
  ])('removes an old post from Instagram after its regular checks have ended, once it is %s', async (_, leave) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], onRemoved: 'delete' }] });
    const post = harness.photoPost();
    harness.photoPost({ category: 'general' });
    await harness.minute();
    await harness.after(40 * DAY);
    const { deliver } = await openHooks(harness);
    leave(harness, post);
    const events = await deliver();
    harness.clock.advance(6 * MINUTE);
    await deliver(events);
    expect(harness.feed()).toMatchObject([{ deleted: false }]);
    await harness.after(5 * MINUTE);
    expect(harness.feed()).toMatchObject([{ deleted: true }]);
  });
});

describe('a webhook from Meta', () => {
  it('gets its challenge back only with the right verify token', async () => {
    const { url } = await openHooks(await createHarness({ running: false }));
    const verify = async (query: object) => {
      const good = { 'hub.mode': 'subscribe', 'hub.verify_token': SECRETS.META_VERIFY_TOKEN, 'hub.challenge': '<b>7' };
      const response = await fetch(`${url}/hooks/meta?${new URLSearchParams({ ...good, ...query })}`);
      return [response.status, response.headers.get('content-type'), await response.text()];
    };
    expect(await verify({})).toEqual([200, expect.stringMatching(/^text\/plain/), '<b>7']);
    for (const query of [{ 'hub.verify_token': 'another' }, { 'hub.verify_token': '' }, { 'hub.mode': 'unsubscribe' }])
      expect((await verify(query))[0]).toBe(403);
  });

  async function twoLivePosts() {
    const harness = await createHarness();
    const posts = [harness.photoPost(), harness.photoPost()];
    await harness.minute();
    const { post } = await openHooks(harness);
    const send = async (request: RequestInit) => {
      expect(await post('meta', request)).toBe(200);
      await harness.drain();
    };
    const texts = () =>
      Promise.all(posts.map(async (each) => (await harness.job(each)).comments?.map(({ text }) => text)));
    return { harness, send, texts, posts, mediaIds: harness.feed().map(({ id }) => id) };
  }

  it('stores a comment on its job once, in every payload format, even if it is sent again', async () => {
    const { harness, send, texts, mediaIds } = await twoLivePosts();
    const facts = { appSecret: SECRETS.META_APP_SECRET, accountId: harness.account().id, mediaId: mediaIds[1] };
    for (const shape of [...WEBHOOK_SHAPES, ...WEBHOOK_SHAPES]) {
      const comment = { id: shape, text: `${shape} 🎨`, from: { id: '7', username: 'visitor' } };
      harness.clock.advance(MINUTE);
      await send(commentWebhook({ ...facts, comment, shape, sentAt: harness.clock.now() }));
    }
    expect(await texts()).toEqual([undefined, WEBHOOK_SHAPES.map((shape) => `${shape} 🎨`).toReversed()]);
  });

  it('dates a comment by Meta’s time, because this machine’s clock may be wrong', async () => {
    const { harness, send, posts, mediaIds } = await twoLivePosts();
    const facts = { appSecret: SECRETS.META_APP_SECRET, accountId: harness.account().id, mediaId: mediaIds[0] };
    const sentAt = Math.floor(harness.clock.now() / MINUTE) * MINUTE + 10 * MINUTE;
    const comment = { id: '1', text: 'Lovely', from: { id: '7', username: 'visitor' } };
    await send(commentWebhook({ ...facts, comment, shape: WEBHOOK_SHAPES[0], sentAt }));
    expect((await harness.job(posts[0])).comments).toMatchObject([{ at: sentAt }]);
  });

  it('sorts a batch of a thousand, and ignores everything except readers’ comments on the bridge’s posts', async () => {
    const { harness, send, texts, mediaIds } = await twoLivePosts();
    const comment = (text: string, media: string, from = '7') => ({
      field: 'comments',
      value: { id: text.replace(/\W/g, ''), text, from: { id: from, username: 'visitor' }, media: { id: media } },
    });
    const many = Array.from({ length: 995 }, (_, index) => comment(`No. ${index}`, mediaIds[0]));
    const others = [
      comment('Our own', mediaIds[1], harness.account().id),
      comment('On a post made by hand', '555'),
      { ...comment('A mention', mediaIds[1]), field: 'mentions' },
      { field: 'comments', value: null },
      comment('Lovely', mediaIds[1]),
    ];
    await send(
      signedFor('meta', JSON.stringify({ entry: [{ changes: many }, { messaging: [] }, { changes: others }] })),
    );
    const newest = many.slice(-50).map(({ value }) => value.text);
    expect(await texts()).toEqual([newest.toReversed(), ['Lovely']]);
  });
});
