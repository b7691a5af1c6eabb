import { HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { createModeratedForum } from '../features/conversations/moderated-forum.ts';
import type { HarnessSettings } from '../harness.ts';
import { recordMessages } from './fixture.ts';

const settings: HarnessSettings = {
  forum: { publicUrl: 'https://community.example.org' },
  moderators: 'feed',
  timeZone: 'Europe/Berlin',
  accounts: { main: { comments: true } },
  rules: [
    {
      categories: ['showcase'],
      approval: true,
      caption: '{{ title }} {{ url }}',
      linkOnComment: 'link',
      whenTagged: { sold: 'Sold, thank you!' },
    },
  ],
};

/** A bridge with followers' comments, replies, private replies and changed posts, whose ledger has been restored. */
export async function buildMarketplaceLedger() {
  const { harness, openReview, write } = await createModeratedForum(settings);
  const { forum, instagram } = harness;
  const messages = recordMessages(harness.queue);

  const bowl = await openReview({ title: 'A walnut bowl' });
  await bowl.ask('approve this');
  await harness.minute();
  const { id: mediaId = '' } = harness.feed()[0] ?? {};
  instagram.addComment(mediaId, { text: 'Do you ship to Norway?', username: 'ada' });
  instagram.addComment(mediaId, { text: 'link', username: 'ben' });
  await harness.minute(7);
  await bowl.ask('reply 1: Yes, we do!');
  forum.setTags(bowl.post.topicId, ['sold']);
  write('mia', bowl.post.topicId, '@bridge show the report');
  await harness.minute(9);

  const chair = await openReview({ title: 'A chair for next month' });
  await chair.ask('at: 2026-07-01 10:00');
  await chair.ask('approve this');
  for (let hour = 0; hour < 3; hour++) await harness.after(HOUR);

  const table = await openReview({ title: 'A table, rejected after the backup' });
  const putBack = await harness.backUpLedger();
  await table.ask('reject this');
  await putBack(settings);
  for (let run = 0; run < 5; run++) await harness.after(10 * MINUTE);
  return { harness, settings, messages };
}
