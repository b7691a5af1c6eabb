import { describe, expect, it } from 'vitest';
import { BridgeError, toBridgeError } from '../../../lambdas/domain/errors.ts';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { readCursor } from '../../../lambdas/features/discover/cursor/cursor-item.ts';
import { Telemetry } from '../../../lambdas/services/telemetry/telemetry.ts';
import { createHarness, ids, type TestHarness } from '../../harness.ts';

function errorFrom(work: () => unknown): unknown {
  try {
    return work();
  } catch (error) {
    return error;
  }
}

/** Makes each request whose URL contains `path` throw a TypeError. Returns a function that removes the bug. */
function injectBug({ deps }: TestHarness, path: string, { afterSending = false } = {}) {
  const { http } = deps;
  let isActive = true;
  deps.http = async (request) => {
    if (!isActive || !request.url.includes(path)) return http(request);
    if (afterSending) (await http(request)).discard();
    throw new TypeError('x is not a function');
  };
  return () => {
    isActive = false;
  };
}

function expectLoggedAsBug({ logs }: TestHarness): void {
  expect(logs.find((line) => line.class === 'internal')).toMatchObject({
    event: 'failure',
    stack: expect.stringContaining('internal-errors.test.ts'),
  });
  expect(JSON.stringify(logs)).not.toMatch(/did not respond|no response/);
}

it.each([
  ['a TypeError', new TypeError('x'), 'internal'],
  ['a ReferenceError', new ReferenceError('x'), 'internal'],
  ['a RangeError', new RangeError('x'), 'internal'],
  ['a SyntaxError', new SyntaxError('x'), 'internal'],
  ['an invalid URL', errorFrom(() => new URL('http://')), 'transient'],
  ['an AWS response that cannot be parsed', Object.assign(new SyntaxError('x'), { $response: {} }), 'transient'],
  ['a network error', new Error('ECONNRESET'), 'transient'],
])('classifies %s', (_, error, kind) => {
  expect(toBridgeError(error).kind).toBe(kind);
});

it('logs only a programming error at level error, with a redacted stack', () => {
  const lines: unknown[] = [];
  const telemetry = new Telemetry({ log: (...line) => lines.push(line), metric: () => {} });
  telemetry.logError(new TypeError('Bad token EAAGm0PX4ZCpsBA'), { account: 'main' });
  telemetry.logError(new BridgeError('transient', 'Down.'));
  telemetry.logError(new BridgeError('quota', 'Full.'));
  const stack = expect.stringMatching(/^TypeError: Bad token \[secret\]\n\s+at /);
  expect(lines).toEqual([
    ['error', 'failure', { class: 'internal', account: 'main', reason: expect.stringContaining('has a bug'), stack }],
    ['warn', 'failure', { class: 'transient', reason: 'Down.' }],
    ['info', 'failure', { class: 'quota', reason: 'Full.' }],
  ]);
  expect(JSON.stringify(lines)).not.toContain('EAAG');
});

describe('a programming error', () => {
  it('fails the poller’s run, starts no backoff, and loses no post', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    const fix = injectBug(harness, '/posts.json');
    await expect(harness.minute()).rejects.toThrow(TypeError);
    expectLoggedAsBug(harness);
    expect((await readCursor(harness.deps.ledger))?.backoff).toBeUndefined();
    fix();
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('in a sweep does not stop new posts', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    injectBug(harness, '/l/latest');
    await harness.after(5 * MINUTE);
    expectLoggedAsBug(harness);
    expect(harness.published()).toEqual(ids(post));
  });

  it('after `media_publish` was sent is an unknown outcome, so the post goes out only once', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    const fix = injectBug(harness, '/media_publish', { afterSending: true });
    await harness.minute();
    expectLoggedAsBug(harness);
    expect(harness.logs.map((line) => line.class)).toContain('doubt');
    fix();
    await harness.after(15 * MINUTE);
    expect(await harness.stateAndReason(post)).toMatch(/^published/);
    expect(harness.published()).toEqual(ids(post));
    expect(harness.instagram.calls.filter(({ path }) => path.endsWith('/media_publish'))).toHaveLength(1);
  });
});
