import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { DIST, PACKAGE_ROOT } from '../infra/dist.ts';

const TSC = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc');
const FOLDERS = ['lambdas', 'infra', 'cli', 'console', 'server', 'sandbox'];

/** Compiles the construct and the command to JavaScript, in the same folders as their sources. */
export function compileLibrary(): void {
  rmSync(DIST.library, { recursive: true, force: true });
  const project = join(PACKAGE_ROOT, 'build', 'tsconfig.library.json');
  execFileSync(process.execPath, [TSC, '--project', project, '--outDir', DIST.library], { stdio: 'inherit' });

  // Pages, styles and pictures are read relative to the code, so they are copied too.
  for (const folder of FOLDERS) {
    const filter = (path: string) => !path.endsWith('.ts');
    cpSync(join(PACKAGE_ROOT, folder), join(DIST.library, folder), { recursive: true, filter });
  }
  chmodSync(join(DIST.library, 'cli', 'main.js'), 0o755);
}
