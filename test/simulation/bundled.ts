import { resolve } from 'node:path';
import { build } from 'esbuild';

/**
 * The simulation as one bundle, as `npm run simulate` builds it. The bridge loads some modules on first use. Without a
 * bundle that takes real time, and the virtual clock would not wait for it.
 */
const outfile = resolve('node_modules/.cache/simulation.mjs');
await build({
  entryPoints: ['test/simulation/bundle-entry.ts'],
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  outfile,
});
export const simulation: typeof import('./bundle-entry.ts') = await import(outfile);

export const SEEDS = Array.from({ length: 100 }, (_, index) => index + 1);
