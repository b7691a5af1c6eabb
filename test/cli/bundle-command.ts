import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { REQUIRE } from '../../build/bundles.ts';

/** The tests start the command hundreds of times, and a bundle starts in half the time. `.ci/package` runs it unbundled. */
const outdir = fileURLToPath(new URL('.bundle', import.meta.url));

export default async function bundleCommand(): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: ['cli/main.ts'],
    outdir,
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    // These load files of their own, or lose their named exports in a bundle.
    external: ['sharp', 'libsql', 'classic-level', 'fontkit', 'undici', 'aws-cdk-lib', 'constructs'],
    banner: { js: REQUIRE },
  });
}
