import { setImmediate as breathe } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { MUTANTS } from './mutants.ts';
import { addTo, noTotals, simulate } from './simulate.ts';

/** These reach rare corners, such as a repeat at the relay, or a forum that closes between two requests. */
const RARE = [851, 1350, 16_456, 26_320, 86_579, 102_722, 112_211];
const SEEDS = [...Array.from({ length: 300 }, (_, index) => index + 1), ...RARE];

it('keeps its promises under every fixed seed, and those reach what is hard', async () => {
  const totals = noTotals();
  for (const seed of SEEDS) {
    const outcome = await simulate(seed);
    expect(outcome.violations, `npm run simulate -- --seed ${seed}`).toEqual([]);
    addTo(totals, outcome.totals);
    await breathe();
  }
  expect(totals.publications).toBeGreaterThan(300);
  expect(totals.doubts).toBeGreaterThan(100);
  expect(totals.held).toBeGreaterThan(10);
  expect(totals.crashes).toBeGreaterThan(100);
});

it('replays a seed line for line, traced or not', async () => {
  const traced = async (seed: number) => {
    const lines: string[] = [];
    return { outcome: await simulate(seed, { trace: (line) => lines.push(line) }), lines };
  };
  for (const seed of SEEDS.slice(0, 10)) {
    const first = await traced(seed);
    expect(await traced(seed)).toEqual(first);
    expect(await simulate(seed)).toEqual(first.outcome);
    expect((await traced(seed + 1)).lines).not.toEqual(first.lines);
  }
});

it.each([
  ['the intent write', MUTANTS.intent, 'twice'],
  ['the account’s slot', MUTANTS.slot, 'pace'],
  ['the last public check', MUTANTS.lastCheck, 'privacy'],
  ['the order of job and cursor', MUTANTS.order, 'lost'],
])('catches a bridge without %s', async (_, mutant, expected) => {
  for (let seed = 1; seed <= 1000; seed++) {
    const { violations } = await simulate(seed, { mutant });
    if (violations.some(({ check }) => check === expected)) {
      expect((await simulate(seed)).violations).toEqual([]);
      return;
    }
    await breathe();
  }
  expect.unreachable(`No seed broke "${expected}".`);
});
