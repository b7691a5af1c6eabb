import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { cook, type ForumOptions, findMentions, SandboxForum, type Scope } from '../../sandbox/forum/forum.ts';

const SCOPES: Scope[] = ['global:read', 'topics:write', 'uploads:create'];
const PICTURE = await sharp({ create: { width: 1080, height: 1350, channels: 3, background: 'teal' } })
  .jpeg()
  .toBuffer();

function setUp({
  moderator = true,
  trustLevel = 1,
  scopes = SCOPES,
  ...options
}: ForumOptions & { moderator?: boolean; trustLevel?: number; scopes?: Scope[] } = {}) {
  const clock = { now: Date.UTC(2026, 0, 1) };
  const forum = new SandboxForum({ now: () => clock.now, ...options });
  forum.addCategory({ slug: 'photos' });
  forum.addUser({ username: 'bot', moderator, trustLevel });
  forum.addUser({ username: 'mia', moderator: true });
  forum.addGroup({ name: 'Feed', members: ['bot', 'mia', 'noor'], messageableBy: 'members' });
  const { headers: bot } = forum.addKey({ username: 'bot', scopes });
  const call = async (method: string, path: string, headers: Record<string, string>, body?: Buffer | string) => {
    const response = await forum.handle({ method, url: new URL(path, forum.baseUrl), headers, body });
    if (response === 'dropped') throw new Error('The connection was dropped.');
    const isJson = response.headers['content-type']?.includes('json');
    return { ...response, json: isJson ? JSON.parse(String(response.body)) : undefined };
  };
  const get = (path: string, headers = bot) => call('GET', path, headers);
  const post = (body: object) =>
    call('POST', '/posts.json', { ...bot, 'content-type': 'application/json' }, JSON.stringify(body));
  return {
    forum,
    clock,
    get,
    post,
    as: (username: string) => forum.addKey({ username }).headers,
    topic: () => forum.createTopic({ title: 'Sunset', category: 'photos', cooked: '<p>Look</p>' }).topicId,
    message: (more = {}) =>
      post({
        archetype: 'private_message',
        target_recipients: 'feed',
        title: 'Review',
        raw: 'Please look at this',
        ...more,
      }),
    upload: async (bytes = PICTURE, name = 'slide.jpg', field = 'upload_type') => {
      const form = new FormData();
      form.set(field, 'composer');
      form.set('file', new Blob([bytes]), name);
      const encoded = new Response(form);
      const headers = { ...bot, 'content-type': encoded.headers.get('content-type') ?? '' };
      return call('POST', '/uploads.json', headers, Buffer.from(await encoded.arrayBuffer()));
    },
  };
}

describe('groups', () => {
  it('lists the current members in pages', async () => {
    const { forum, get } = setUp();
    forum.removeMember('feed', 'noor');
    for (let index = 10; index < 70; index++) forum.addMember('feed', `user${index}`);
    const { json } = await get('/groups/feed/members.json');
    expect(json.members).toHaveLength(50);
    expect(json.meta).toEqual({ total: 62, limit: 50, offset: 0 });
    expect((await get('/groups/feed/members.json?offset=61')).json.members).toMatchObject([{ username: 'user69' }]);
    expect((await get('/groups/feed/members.json?limit=1001')).status).toBe(400);
  });

  it.each([
    ['public', [200, 200, 200, 200]],
    ['signed-in', [404, 200, 200, 200]],
    ['members', [404, 404, 200, 200]],
    ['staff', [404, 404, 404, 200]],
    ['owners', [404, 404, 404, 404]],
  ] as const)('shows a group with the visibility %s to the right viewers', async (visibility, statuses) => {
    const { forum, get, as } = setUp();
    forum.addGroup({ name: 'Feed', visibility });
    const responses = await Promise.all(
      [{}, as('alice'), as('noor'), as('mia')].map((who) => get('/groups/feed.json', who)),
    );
    expect(responses.map(({ status }) => status)).toEqual(statuses);
  });

  it('gives the settings of a group whose members are hidden', async () => {
    const { forum, get } = setUp();
    forum.addGroup({ name: 'Feed', membersVisibility: 'owners', publicAdmission: true });
    expect((await get('/groups/feed.json')).json.group).toMatchObject({
      public_admission: true,
      can_see_members: false,
      default_notification_level: 3,
    });
    expect((await get('/groups/feed/members.json')).status).toBe(403);
    expect((await get('/groups/moderators.json')).json.group.default_notification_level).toBe(2);
  });
});

describe('personal messages', () => {
  it('shows a message to current members, invited users and admins only', async () => {
    const { forum, message, get, as } = setUp();
    await message();
    forum.addUser({ username: 'outsider', moderator: true });
    const seen = (...names: string[]) =>
      Promise.all(names.map(async (name) => (await get('/private-posts.json', as(name))).json.private_posts.length));
    expect(await seen('noor', 'outsider', 'system')).toEqual([1, 0, 1]);
    forum.removeMember('feed', 'noor');
    forum.invite(1, 'outsider');
    expect(await seen('noor', 'outsider')).toEqual([0, 1]);
    expect(() => forum.writeAs('noor', 1, 'approve this')).toThrow('closed or deleted');
    expect((await get('/private-posts.json', {})).status).toBe(404);
  });

  it.each([
    ['C', 9],
    ['B2', 10],
  ] as const)('pages the private posts in era %s', async (era, top) => {
    const { forum, message, get } = setUp({ era });
    await message();
    for (let count = 0; count < 60; count++) forum.writeAs('mia', 1, 'approve this');
    const { private_posts: newest } = (await get('/private-posts.json')).json;
    expect(newest).toHaveLength(50);
    expect(newest[0]).toMatchObject({ id: 61, raw: 'approve this', staff: true, topic_id: 1 });
    expect((await get('/private-posts.json?before=10')).json.private_posts[0].id).toBe(top);
  });

  it('keeps the external id of a deleted message, ignoring case', async () => {
    const { forum, message } = setUp();
    await message({ external_id: 'job-1' });
    forum.deletePost(1);
    expect((await message({ external_id: 'JOB-1' })).json.errors).toEqual(['External ID has already been taken']);
  });

  it('lets visitors read a message that was made public', async () => {
    const { forum, message, get } = setUp();
    await message();
    forum.convertToTopic(1, 'photos');
    expect((await get('/t/1.json', {})).json.archetype).toBe('regular');
    expect((await get('/private-posts.json')).json.private_posts).toEqual([]);
  });

  it('repeats the response to an identical request for two minutes', async () => {
    const { clock, message } = setUp();
    const ids = [];
    for (const wait of [0, 119_000, 1_000]) {
      clock.now += wait;
      ids.push((await message()).json.id);
    }
    expect(ids).toEqual([1, 1, 2]);
  });
});

describe('validation', () => {
  it.each([
    ['approve', 'too short'],
    ['approve <!-- padding -->', 'too short'],
    ['APPROVE THIS', 'unclear'],
    ['aaaaaaaaaaaa', 'unclear'],
    ['approve this Spammer', "word 'Spammer'"],
  ])('refuses "%s" even from staff', async (raw, error) => {
    const { forum, message } = setUp({ blockedWords: ['spam*'] });
    await message();
    expect(() => forum.writeAs('mia', 1, raw)).toThrow(error);
    expect((await message({ raw })).json.errors[0]).toContain(error);
  });

  it('needs 20 characters outside messages, and at most one emoji in a title', async () => {
    const { forum, topic, message } = setUp();
    expect(() => forum.writeAs('mia', topic(), '@bot publish', { whisper: true })).toThrow('minimum is 20');
    expect((await message({ title: 'Sun 🌅🌅' })).status).toBe(422);
    expect((await message({ title: 'Family 👩‍👩‍👧' })).status).toBe(200);
  });

  it('limits the pace, repeats and daily messages of a bot that is not staff', async () => {
    const { clock, message, post } = setUp({ moderator: false });
    await message();
    expect((await post({ topic_id: 1, raw: 'A second post' })).headers['retry-after']).toBe('5');
    clock.now += 5_000;
    expect((await post({ topic_id: 1, raw: 'A second post' })).status).toBe(200);
    clock.now += 15_000;
    expect((await message({ title: 'Again' })).json.errors[0]).toContain('too similar');
    const statuses = [];
    for (let count = 2; count <= 21; count++, clock.now += 15_000)
      statuses.push((await message({ raw: `Message number ${count}` })).status);
    expect(statuses).toEqual([...Array(19).fill(200), 429]);
  });

  it('lets only staff message a user who has turned messages off, and not even staff a closed group', async () => {
    const { forum, message } = setUp({ moderator: false });
    forum.addUser({ username: 'quiet', allowsMessages: false });
    for (const name of ['staff', 'quiet']) expect((await message({ target_recipients: name })).status).toBe(422);
    const fromStaff = (name) => forum.messageAs('mia', { to: [name], title: 'Hello', raw: `Hello to ${name}` });
    expect(fromStaff('quiet').number).toBe(1);
    expect(() => fromStaff('staff')).toThrow('cannot send');
  });

  it('holds a key to its scopes', async () => {
    const { get, message, upload } = setUp({ scopes: ['posts:list'] });
    const responses = [
      await get('/private-posts.json'),
      await get('/notifications.json'),
      await get('/groups/feed.json'),
      await message(),
      await upload(),
    ];
    expect(responses.map(({ status }) => status)).toEqual([200, 403, 403, 403, 403]);
    expect((await get('/session/scopes.json')).json.scopes).toMatchObject([{ resource: 'posts', action: 'list' }]);
  });
});

describe('notifications', () => {
  it('collapses the posts of a message, and never mentions', async () => {
    const { forum, message, topic, get } = setUp();
    await message();
    forum.writeAs('mia', 1, 'approve this');
    forum.writeAs('mia', 1, '@bot reject this');
    const topicId = topic();
    for (const whisper of [false, true]) forum.writeAs('mia', topicId, '@Bot publish this post', { whisper });
    expect((await get('/notifications.json')).json.notifications).toMatchObject([
      {
        notification_type: 1,
        created_at: '2026-01-01T00:00:00.000Z',
        data: { original_post_id: 6, original_post_type: 4 },
      },
      { notification_type: 1, topic_id: topicId, post_number: 2 },
      { notification_type: 6, post_number: 2, data: { original_post_id: 3 } },
    ]);
    expect((await get('/notifications.json?offset=1&limit=1')).json).toMatchObject({
      notifications: [{ data: { original_post_id: 5 } }],
      total_rows_notifications: 3,
    });
  });

  it('gives a tracking group only a count of its inbox', async () => {
    const { forum, message } = setUp();
    await message({ target_recipients: 'moderators' });
    expect(forum.notificationsOf('mia')).toMatchObject([{ type: 'group_message_summary' }]);
  });

  it('hides a whisper and its mention from a bot that may not whisper', async () => {
    const { forum, topic, get } = setUp({ moderator: false });
    const { id } = forum.writeAs('mia', topic(), '@bot publish this post', { whisper: true });
    expect(forum.notificationsOf('bot')).toEqual([]);
    expect((await get(`/posts/${id}.json`)).status).toBe(403);
    forum.whispersAllowedGroups = ['feed'];
    expect((await get(`/posts/${id}.json`)).status).toBe(200);
  });

  it('tells of a mention that an edit adds once, under the name of the editor', () => {
    const { forum, topic } = setUp();
    const { id } = forum.writeAs('noor', topic(), 'What a lovely picture this is');
    for (const raw of ['@bot publish this post', '@bot publish this post now']) forum.editAs('mia', id, raw);
    expect(forum.notificationsOf('bot')).toMatchObject([{ id: 2, actor: { username: 'mia' } }]);
  });
});

describe('Markdown', () => {
  it.each([
    ['Hello @mia, and (@feed).', ['mia', 'feed']],
    ['> @mia', ['mia']],
    ['\\@mia', ['mia']],
    ['`@mia` me@mia.example [@mia](https://example.com)', []],
    ['```\n@mia\n```\n\n    @mia', []],
    ['[quote="noor, post:1, topic:1"]\n@mia\n[/quote]\n@bot', ['bot']],
    ['[quote]@mia[/quote]', []],
    ['<!-- @mia -->', []],
  ])('finds the mentions in %j', (raw, names) => {
    expect(findMentions(cook(setUp().forum, raw))).toEqual(names);
  });

  it.each([
    ['one\n**two**<!-- hidden -->', '<p>one<br>\n<strong>two</strong></p>'],
    ['```text\n<b> [grid]\n```', '<pre data-code-wrap="text"><code class="lang-text">&lt;b&gt; [grid]\n</code></pre>'],
    ['a <b onclick="x()">b</b><script>x()</script>', '<p>a <b>b</b></p>'],
    ['[grid]\nnever closed', '<p>[grid]<br>\nnever closed</p>'],
    [
      '[event start="2027-03-09 18:00" name="Oak & [ash]" allowedGroups=staff]\nBring **gloves**\n[/event]',
      '<div class="discourse-post-event" data-start="2027-03-09 18:00" data-name="Oak &amp; [ash]" data-allowed-groups="staff">\n<p>Bring <strong>gloves</strong></p>\n</div>',
    ],
    ['[event name=Walk]\n[/event]', '<p>[event name=Walk]<br>\n[/event]</p>'],
    [
      'On [date=2027-3-9 time=18:00:00 timezone="Europe/Berlin"].',
      '<p>On <span class="discourse-local-date" data-date="2027-03-09" data-time="18:00:00" data-timezone="Europe/Berlin">2027-03-09T17:00:00Z</span>.</p>',
    ],
    [
      '[date-range from=2027-03-09T18:00 to=2027-03-10 timezone=Nowhere]',
      '<p><span class="discourse-local-date" data-date="2027-03-09" data-time="18:00" data-range="from">2027-03-09T18:00:00Z</span>→<span class="discourse-local-date" data-date="2027-03-10" data-range="to">2027-03-10T00:00:00Z</span></p>',
    ],
    ['`[date=2027-03-09]`', '<p><code>[date=2027-03-09]</code></p>'],
  ])('cooks %j', (raw, cooked) => {
    expect(cook(setUp().forum, raw)).toBe(cooked);
  });
});

describe('uploads', () => {
  it('shows an upload in a grid, and serves it to anyone who has its address', async () => {
    const { upload, message, get } = setUp();
    const { json } = await upload();
    expect(json).toMatchObject({ width: 1080, height: 1350 });
    const { cooked } = (await message({ raw: `[grid]\n![One|540x675](${json.short_url})\n[/grid]` })).json;
    expect(cooked).toMatch(/^<div class="d-image-grid">\s*<p><img src="[^"]+" alt="One" \S+ width="540" height="675">/);
    expect(cooked).toContain(json.url);
    expect((await get(json.url, {})).body).toEqual(PICTURE);
  });

  it('serves a secure upload only to those who can read its message', async () => {
    const { upload, message, get } = setUp({ secureUploads: true });
    const { json } = await upload();
    await message({ raw: `![One](${json.short_url})` });
    expect([(await get(json.url, {})).status, (await get(json.url)).status]).toEqual([403, 302]);
  });

  it('refuses a broken picture, another kind of file, and a field that an old forum does not know', async () => {
    const { upload } = setUp({ era: 'A' });
    const responses = [
      await upload(Buffer.from('text'), 'a.jpg', 'type'),
      await upload(PICTURE, 'a.mp4', 'type'),
      await upload(),
    ];
    expect(responses.map(({ status }) => status)).toEqual([422, 422, 400]);
  });

  it('gives a new user ten uploads a minute, and one image in a post', async () => {
    const { upload, message } = setUp({ moderator: false, trustLevel: 0 });
    const image = `![One](${(await upload()).json.short_url})`;
    for (let count = 1; count < 10; count++) expect((await upload()).status).toBe(200);
    expect((await upload()).status).toBe(429);
    expect((await message({ raw: image + image })).json.errors[0]).toContain('one embedded');
  });
});
