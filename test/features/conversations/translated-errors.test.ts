import { expect, test } from 'vitest';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { freshImage } from '../../../sandbox/forum/forum.ts';
import { createModeratedForum } from './moderated-forum.ts';

const rules = [{ categories: ['showcase'] }];
const SVG = { bytes: Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"/>'), extension: 'jpg' };

test('moderators read why the account has stopped in their language, and the admin reads the fix', async () => {
  const { harness, messages } = await createModeratedForum({ rules, language: 'de' });
  harness.instagram.account(harness.account().id).restriction = 'spam';
  harness.photoPost();
  await harness.minute(3);
  const all = messages()
    .flatMap(({ posts }) => posts.map(({ raw }) => raw))
    .join('\n');
  expect(all).toContain('wegen Spamverdachts');
  expect(all).not.toMatch(/minGap|Meta/);
  expect((await readStatus(harness.deps)).attention.join()).toContain('minGap');
});

test('a refused file is told in the moderators’ language, and no longer once a card has replaced it', async () => {
  const { harness, forum, openReview } = await createModeratedForum({ rules, language: 'de' });
  const { post, ask, last } = await openReview({ cooked: `<p>My bowl.</p>${freshImage(forum.addUpload(SVG))}` });
  await harness.minute();
  expect(last()).toMatch(/Das Bild.* hat das Format SVG/);
  expect(await harness.stateAndReason(post)).toMatch(/^failed.*is in the SVG format. A picture must be JPEG/);

  const response = await ask('card: A walnut bowl');
  expect(response).toMatch(/bereit für einen neuen Versuch.*!\[Bild\|/s);
  expect(response).not.toContain('SVG');
  expect(await harness.stateAndReason(post)).toMatch(/^failed.*new card/);
  await ask('retry this');
  await harness.minute();
  expect(harness.published()).toEqual([post.id]);
});
