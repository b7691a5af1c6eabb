import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { classify, isDefiniteRefusal } from '../../../lambdas/services/instagram/errors.ts';
import { createHarness, ids } from '../../harness.ts';

describe('Meta’s errors', () => {
  it.each([
    ['no response', undefined, undefined, undefined, 'transient', false],
    ['a server error', 500, 2, undefined, 'transient', false],
    ['throttling', 400, 4, undefined, 'transient', false],
    ['a failed fetch', 400, 9004, 2207052, 'transient', false],
    ['an expired container', 400, -2, 2207020, 'transient', false],
    ['an unknown code', 400, -1, 2207085, 'transient', false],
    ['not ready', 400, 9007, 2207027, 'transient', true],
    ['the daily quota', 400, 9, 2207042, 'quota', true],
    ['an invalid token', 400, 190, 460, 'account', true],
    ['an invalid token with a server error', 500, 190, undefined, 'account', false],
    ['a missing permission', 403, 10, undefined, 'account', false],
    ['spam, which looks like throttling', 403, 4, 2207051, 'account', false],
    ['a restriction', 400, 25, 2207050, 'account', false],
    ['an unknown account', 400, 100, 33, 'account', false],
    ['a wrong format for our own JPEG', 400, 36001, 2207005, 'transient', false],
    ['a user who cannot be tagged', 400, 210, 2207066, 'permanent', false],
    ['a wrong ratio', 400, 36003, 2207009, 'permanent', false],
    ['an invalid parameter', 400, 100, undefined, 'permanent', false],
  ])('%s (HTTP %s, %s/%s) is %s; proof that nothing went out: %s', (_, status, code, subcode, kind, isDefinite) => {
    const info = { status, code, subcode, message: 'Aktion nicht möglich' };
    expect(classify(info, 'INSTAGRAM_TOKEN_MAIN').kind).toBe(kind);
    expect(isDefiniteRefusal(info)).toBe(isDefinite);
  });
});

describe('the Graph client', () => {
  it('makes no call for as long as Meta says that it is throttled', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    harness.instagram.switches.throttle = { code: 80002, until: harness.clock.now() + 30 * MINUTE };
    await harness.minute();
    harness.instagram.calls.length = 0;
    await harness.after(25 * MINUTE);
    expect(harness.instagram.calls).toEqual([]);
    await harness.after(5 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('says when the app requires its secret, and sends the proof once the secret is set', async () => {
    const appSecret = 'the-app-secret-of-the-test';
    const harness = await createHarness({ sandboxInstagram: { switches: { appSecret } } });
    const post = harness.photoPost();
    expect(harness.logs.find(({ event }) => event === 'failure')?.reason).toContain('META_APP_SECRET');
    harness.setSecret('META_APP_SECRET', appSecret);
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(post));
  });
});
