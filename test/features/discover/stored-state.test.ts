import { expect, it } from 'vitest';
import { CURSOR_ITEM, readCursor } from '../../../lambdas/features/discover/cursor/cursor-item.ts';
import { SWEEP_STATE_ITEM } from '../../../lambdas/features/discover/sweep-state.ts';
import { parseItem, serializeItem } from '../../../lambdas/services/ledger/item-store.ts';
import { createHarness } from '../../harness.ts';

const KEY = '1:tag:instagram';
const SCAN = { kind: 'backfill', accountId: '1', from: 1, position: 2, to: 3, since: 4, queued: 5 };

/** Every field of release 0.1's cursor, each with a different value. */
const CURSOR = {
  forumUrl: 'https://forum.example.com',
  position: 10,
  reached: 11,
  head: 12,
  marks: [{ at: 13, head: 14 }],
  offered: [15],
  starts: { [KEY]: { at: 16, head: 17 } },
  judged: { [KEY]: [18] },
  unswept: [KEY],
  replays: [SCAN],
  probedAt: 19,
  caughtUpAt: 20,
  sweptAt: 21,
  countedAt: 22,
  backoff: { until: 23, failures: 24, reason: 'HTTP 503' },
  spare: { requests: 25.5, at: 26 },
  problems: { [KEY]: 'The tag is hidden.' },
};

/** Every field of release 0.1's sweep state. */
const SWEEP_STATE = {
  key: KEY,
  basis: '16 anonymous',
  seen: [1],
  dormant: [2],
  baselinePasses: 1,
  head: 3,
  pass: { page: 4, head: 5, listed: [6], late: 7 },
  hinted: [8],
  restricted: [9],
  excluded: [{ id: 10, tag: 'wip' }],
  skipped: [{ topicId: 11, postId: 12, at: 13 }],
  skippedTo: 14,
};

it('reads the cursor of release 0.1 into its parts', () => {
  const stored = { pk: 'cursor', format: 1, version: 7, body: CURSOR };
  const cursor = parseItem(CURSOR_ITEM, stored);
  expect(cursor).toStrictEqual({
    version: 7,
    feed: {
      forumUrl: CURSOR.forumUrl,
      position: 10,
      scannedTo: 11,
      head: 12,
      recentHeads: CURSOR.marks,
      evaluatedPostIds: [15],
      probedAt: 19,
      caughtUpAt: 20,
    },
    ruleStarts: CURSOR.starts,
    sweeps: { roundStartedAt: 21, pendingKeys: [KEY], evaluatedTopics: CURSOR.judged, problems: CURSOR.problems },
    rangeScans: [SCAN],
    dailyBudget: { leftover: CURSOR.spare },
    backoff: CURSOR.backoff,
    jobsCountedAt: 22,
    unindexedSkipsFrom: 0,
  });
  expect(parseItem(CURSOR_ITEM, serializeItem(CURSOR_ITEM, cursor))).toStrictEqual(cursor);
});

it('reads a sweep state of release 0.1', () => {
  const stored = { pk: `watch#${KEY}`, format: 1, version: 7, body: SWEEP_STATE };
  const state = parseItem(SWEEP_STATE_ITEM, stored);
  expect(state).toMatchObject({
    seenTopicIds: [1],
    hiddenTopicIds: [2],
    blockedTopics: expect.arrayContaining([{ id: 9, isRestricted: true }]),
    webhookTopicIds: [8],
  });
  expect(parseItem(SWEEP_STATE_ITEM, serializeItem(SWEEP_STATE_ITEM, state))).toStrictEqual(state);
});

it('writes the cursor once in a quiet minute, and not at all in a run that changes nothing', async () => {
  const harness = await createHarness();
  const version = async () => (await readCursor(harness.deps.ledger))?.version ?? 0;
  const before = await version();
  await harness.minute();
  expect(await version()).toBe(before + 1);
  await harness.poll();
  expect(await version()).toBe(before + 1);
});
