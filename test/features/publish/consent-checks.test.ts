import { expect, test } from 'vitest';
import { HOUR } from '../../../lambdas/domain/time.ts';
import { checkProfileField } from '../../../lambdas/features/operate/doctor/profile-fields.ts';
import { Forum } from '../../../lambdas/services/discourse/forum.ts';
import { createHarness, ids } from '../../harness.ts';

async function withConsentRule(options = {}, rule = {}) {
  const rules = [{ categories: ['showcase'], needsConsent: true, ...rule }];
  const harness = await createHarness({ forum: { userFields: { consent: 'Share' } }, rules, ...options });
  harness.forum.addUserField({ name: 'Share', public: true });
  return harness;
}

test('a consent in a hidden profile is reported as unreadable, by doctor too, until there is a key', async () => {
  const harness = await withConsentRule({ sandboxForum: { hideProfiles: true } });
  const post = harness.photoPost();
  harness.forum.setUserField('alice', 'Share', 'true');
  await harness.minute();
  const check = () => checkProfileField(new Forum(harness.deps), 'share');
  expect(await harness.stateAndReason(post)).toMatch(/^waiting: .*cannot be read/);
  expect(await check()).toMatchObject({ result: 'failed', message: expect.stringContaining('cannot be read') });

  harness.useKey();
  await harness.minute(3);
  expect(await check()).toMatchObject({ result: 'ok' });
  expect(harness.published()).toEqual(ids(post));
});

test('30 posts that await consent use no more of a user key’s day than discovery leaves', async () => {
  const harness = await withConsentRule({}, { exclude: { tags: ['no-gram'] } });
  harness.useKey({ kind: 'user' });
  for (let count = 0; count < 30; count++) harness.photoPost({ cooked: `<p>Post ${count}</p>` });
  let requests = 0;
  const { http } = harness.deps;
  const countingHttp = (request) => {
    if (request.headers?.['user-api-key']) requests++;
    return http(request);
  };
  for (let run = 0; run < 48; run++) {
    harness.clock.advance(HOUR / 2);
    await harness.poll();
    harness.deps.http = countingHttp;
    await harness.drain();
    harness.deps.http = http;
  }
  expect(requests).toBeGreaterThan(90);
  expect(requests).toBeLessThan(540);
});

test('a withdrawn consent is noticed for a post that was found on Instagram after the ledger was lost', async () => {
  const harness = await withConsentRule();
  const putBack = await harness.backUpLedger();
  const post = harness.photoPost();
  harness.forum.setUserField('alice', 'Share', 'true');
  await harness.minute();
  harness.forum.setUserField('alice', 'Share', '');
  await putBack({
    forum: { userFields: { consent: 'Share' } },
    rules: [{ categories: ['showcase'], needsConsent: true }],
  });
  for (let run = 0; run < 12; run++) await harness.after(HOUR / 6);
  expect((await harness.job(post)).status).toMatchObject({ removal: { cause: { code: 'consentWithdrawn' } } });
});
