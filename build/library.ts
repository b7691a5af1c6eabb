import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { DIST, PACKAGE_ROOT } from '../infra/dist.ts';

const TSC = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc');

/** Compiles the construct, the command and what they import, in the same folders as their sources. */
export function compileLibrary(): void {
  rmSync(DIST.library, { recursive: true, force: true });
  const project = join(PACKAGE_ROOT, 'build', 'tsconfig.library.json');
  execFileSync(process.execPath, [TSC, '--project', project, '--outDir', DIST.library], { stdio: 'inherit' });
  chmodSync(join(DIST.library, 'cli', 'main.js'), 0o755);
}
