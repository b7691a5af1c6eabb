import sharp from 'sharp';
import { HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { startBackfill } from '../../lambdas/features/operate/backfill.ts';
import { reject } from '../../lambdas/features/operate/decisions.ts';
import { unpublish } from '../../lambdas/features/operate/unpublish.ts';
import type { Message } from '../../lambdas/services/queue.ts';
import { ACTOR, createHarness, type HarnessSettings } from '../harness.ts';
import { type KeptTopic, writeTopic } from './fixture.ts';

/** The caption is spelt out, so that content keys depend neither on a port nor on a default. */
const followUps = { caption: '{{ title }} {{ url }}', firstComment: 'From the forum' };

/** Two accounts, because a held job and a job with an unknown outcome each keep a slot. */
const settings: HarnessSettings = {
  forum: { publicUrl: 'https://community.example.org' },
  accounts: { main: {}, side: { onDoubt: 'hold' } },
  rules: [
    { account: 'main', tags: ['featured'], approval: true, ...followUps },
    { account: 'main', categories: ['showcase'], ...followUps },
    { account: 'side', categories: ['general'], ...followUps },
  ],
};

/** A bridge's first hours, which leaves something of everything in its ledger. */
export async function buildSampleLedger() {
  const harness = await createHarness({ emulated: true, ...settings, running: false });
  const { forum, instagram, clock, deps } = harness;
  const create = { width: 400, height: 400, channels: 3, background: 'teal' } as const;
  const photo = (await sharp({ create }).jpeg().toBuffer()).toString('base64');
  const topics: KeptTopic[] = [];
  const write = (title: string, facts: Partial<KeptTopic> = {}) => {
    const topic = { at: clock.now(), title, category: 'showcase', tags: [], isDeleted: false, ...facts };
    topics.push(topic);
    return writeTopic(forum, photo, topic);
  };

  const old = write('From before the bridge');
  clock.advance(HOUR);
  await harness.poll();
  const messages: Message[] = [...harness.queue.messages];
  await harness.drain();

  const published = write('Published');
  const unpublished = write('Unpublished');
  const overstaying = write('Deleted, and still on Instagram', { isDeleted: true });
  write('In review', { tags: ['featured'] });
  const rejected = write('Rejected', { tags: ['featured'] });
  await harness.minute();
  await reject(deps, await harness.job(rejected), ACTOR);
  await unpublish(deps, harness.account(), await harness.job(unpublished), ACTOR);
  forum.deletePost(overstaying.id);
  const { id: mediaId = '' } = harness.feed().find(({ caption }) => caption?.startsWith('Published')) ?? {};
  const { id, text, from, timestamp } = instagram.addComment(mediaId, { text: 'Lovely' });
  instagram.setInsights(mediaId, { likes: 3 });

  const occasional: Message[] = [
    { kind: 'trial', accountId: harness.account().id, id: 'a-trial' },
    { kind: 'post', id: published.id },
    { kind: 'topic', id: published.topicId },
    { kind: 'comments', mediaId, comments: [{ id, text, username: from.username, at: timestamp }] },
  ];
  messages.push(...occasional);
  harness.queue.messages.push(...occasional);
  for (let hour = 0; hour < 3; hour++) await harness.after(HOUR);

  const deleted = write('Deleted before its turn', { isDeleted: true });
  await harness.poll({ pollEvery: 0 });
  forum.deletePost(deleted.id);
  await harness.minute();

  write('Failed');
  instagram.switches.fault = ({ method, path }) =>
    method === 'POST' && path.endsWith('/media') ? 'captionLength' : undefined;
  await harness.minute();
  instagram.switches.fault = undefined;

  write('Held', { category: 'general' });
  instagram.switches.publishQueue.push({ answer: 'server' });
  await harness.minute();
  await harness.after(35 * MINUTE);

  write('Live, but in doubt');
  instagram.switches.publishQueue.push({ answer: 'server', posts: true, status: 'FINISHED', listLagMs: 9 * MINUTE });
  await harness.minute();

  write('Waiting');
  await harness.poll({ pollEvery: 0 });
  await startBackfill(deps, { from: old.id, to: old.id, since: 0 });

  return { harness, settings, photo, topics, messages: [...messages, ...harness.queue.messages] };
}
