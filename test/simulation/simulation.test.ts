import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { SEEDS, simulation } from './bundled.ts';
import { SAFEGUARDS } from './safeguards.ts';

const { addTo, emptyTotals, simulate } = simulation;

it('passes every check for the fixed seeds, which include crashes, unknown outcomes and held jobs', async () => {
  const totals = emptyTotals();
  for (const seed of SEEDS) {
    const outcome = await simulate(seed);
    expect(outcome.violations, `npm run simulate -- --seed ${seed}`).toEqual([]);
    addTo(totals, outcome.totals);
    await yieldToEventLoop();
  }
  expect(totals.publications).toBeGreaterThan(300);
  expect(totals.reels).toBeGreaterThan(40);
  expect(totals.stories).toBeGreaterThan(40);
  expect(totals.mixedCarousels).toBeGreaterThan(5);
  expect(totals.collaborators).toBeGreaterThan(15);
  expect(totals.refusedHandles).toBeGreaterThan(15);
  expect(totals.longQueues).toBeGreaterThan(2);
  expect(totals.unknownOutcomes).toBeGreaterThan(40);
  expect(totals.held).toBeGreaterThan(5);
  expect(totals.forecasts).toBeGreaterThan(100);
  expect(totals.forumApprovals).toBeGreaterThan(20);
  expect(totals.taps).toBeGreaterThan(20);
  expect(totals.forumEdits).toBeGreaterThan(40);
  expect(totals.agreements).toBeGreaterThan(15);
  expect(totals.refusals).toBeGreaterThan(3);
  expect(totals.liveChanges).toBeGreaterThan(40);
  expect(totals.timeSlots).toBeGreaterThan(40);
  expect(totals.likedPosts).toBeGreaterThan(3);
  expect(totals.picks).toBeGreaterThan(20);
  for (const name of [
    'restores',
    'ledgerRestores',
    'objections',
    'categoryRenames',
    'clockJumps',
    'runsOfWeeks',
    'linkPages',
    'contests',
    'peoplesComments',
    'replies',
    'privateReplies',
  ] as const)
    expect(totals[name], name).toBeGreaterThan(2);
  expect(totals.operatorEdits).toBeGreaterThan(15);
  expect(totals.crashes).toBeGreaterThan(100);
}, 400_000);

it('replays a seed line for line, traced or not', async () => {
  const traced = async (seed: number) => {
    const lines: string[] = [];
    return { outcome: await simulate(seed, { trace: (line) => lines.push(line) }), lines };
  };
  let next = await traced(1);
  for (const seed of SEEDS.slice(0, 5)) {
    const first = next;
    next = await traced(seed + 1);
    expect(await traced(seed)).toEqual(first);
    expect(await simulate(seed)).toEqual(first.outcome);
    expect(next.lines).not.toEqual(first.lines);
  }
});

it.each(SAFEGUARDS)(
  'catches a bridge without %s',
  async (_, mutant, expected, knownSeed, seeds) => {
    for (const seed of [knownSeed, ...seeds]) {
      const { violations } = await simulate(seed, { mutant });
      if (violations.some(({ check }) => check === expected)) {
        // The first test shows this for the fixed seeds.
        if (!SEEDS.includes(seed))
          expect((await simulate(seed)).violations, 'The seed passes with the safeguard.').toEqual([]);
        return;
      }
      await yieldToEventLoop();
    }
    expect.unreachable(`No seed failed the check "${expected}".`);
  },
  300_000,
);
