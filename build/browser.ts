import { build } from 'esbuild';
import { DIST, PACKAGE_ROOT } from '../infra/dist.ts';

const PAGES = ['console/browser/console', 'sandbox/tour/browser/tour'];

/** Bundles the script and the styles of the console and of the tour. */
export async function bundleBrowserCode(): Promise<void> {
  await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: PAGES.flatMap((page) => [`${page}.ts`, `${page}.css`]),
    entryNames: '[name]',
    outdir: DIST.browser,
    bundle: true,
    format: 'esm',
  });
}
