import { DAY, HOUR, SECOND } from '../../lambdas/domain/time.ts';
import { createHarness, type HarnessSettings } from '../harness.ts';
import { recordMessages } from './fixture.ts';

const caption = '{{ title }} {{ url }}';

const settings: HarnessSettings = {
  forum: { publicUrl: 'https://community.example.org' },
  moderators: 'feed',
  accounts: { main: { linkInBio: { category: 'general' } } },
  rules: [
    { tags: ['featured'], approval: true, askConsent: true, story: true, caption },
    { categories: ['showcase'], schedule: { at: '18:00' }, likes: { top: true }, caption },
    { categories: ['news'], schedule: { days: ['sun'], at: '09:00' }, exclude: { users: ['carol'] }, caption },
  ],
};

/** Two days of a bridge with moderators, consent, time slots, likes, a contest and a link page. */
export async function buildCommunityLedger() {
  const harness = await createHarness({ ...settings, running: false });
  const { forum, clock, queue } = harness;
  const messages = recordMessages(queue);
  forum.addCategory({ slug: 'news' });
  for (const username of ['bridge', 'mia']) forum.addUser({ username, moderator: true, canReadRestricted: true });
  forum.addUser({ username: 'carol' });
  forum.addGroup({ name: 'feed', members: ['bridge', 'mia'], messageableBy: 'members' });
  const scopes = ['global:read', 'topics:write', 'uploads:create', 'posts:edit', 'revisions:modify'] as const;
  harness.useKey({ username: 'bridge', scopes: [...scopes] });
  await harness.minute();

  async function write(username: string, topicId: number | undefined, raw: string): Promise<void> {
    clock.advance(40 * SECOND);
    forum.writeAs(username, topicId ?? 0, raw);
    await harness.minute();
  }
  const newestMessageTo = (name: string) =>
    [...forum.topics.values()].findLast(({ recipients }) => recipients.includes(name))?.id;

  for (const [username, answer] of [
    ['alice', 'yes, I agree'],
    ['bob', 'no, thank you'],
  ] as const) {
    harness.photoPost({ title: `Featured, by ${username}`, username, tags: ['featured'] });
    await harness.minute();
    await write('mia', newestMessageTo('feed'), 'approve this');
    await write(username, newestMessageTo(username), answer);
  }
  harness.photoPost({ title: 'Edited, and in review', tags: ['featured'] });
  await harness.minute();
  await write('mia', newestMessageTo('feed'), 'at: 2026-06-20 10:00\ncaption: Other words');

  const contest = harness.photoPost({ title: 'A contest', category: 'general' });
  harness.photoReply(contest, { username: 'dave', likes: 4 });
  await write('mia', contest.topicId, '@bridge publish the top 1');

  harness.photoPost({ title: 'Most liked', likes: 9 });
  harness.photoPost({ title: 'Waiting for Sunday', category: 'news' });
  harness.photoPost({ title: 'Imported', category: 'news', createdAt: clock.now() - 400 * DAY });
  for (let hour = 0; hour < 8; hour++) await harness.after(HOUR);
  return { harness, settings, messages };
}
