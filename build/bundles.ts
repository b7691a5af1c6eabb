import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type OutputFile } from 'esbuild';
import { DIST, FUNCTIONS, PACKAGE_ROOT } from '../infra/dist.ts';

/** Bundled CommonJS packages still call `require` for Node's own modules. */
export const REQUIRE =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";

/** fontkit's Unicode package reads this table from the folder that its code is in, so the bundle needs a copy. */
const UNICODE_TABLE = { data: 'unicode-properties/data.trie' };

/** Writes only the files that changed, because another synth may be reading the folder. */
function update(folder: string, files: OutputFile[]): void {
  mkdirSync(folder, { recursive: true });
  for (const { path, contents } of files) {
    if (!existsSync(path) || !readFileSync(path).equals(contents)) writeFileSync(path, contents);
  }
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    if (!files.some((file) => file.path === path)) rmSync(path, { recursive: true, force: true });
  }
}

export const BUNDLING = {
  absWorkingDir: PACKAGE_ROOT,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  platform: 'node',
  target: 'node24',
  format: 'esm',
  // The SDK's ES modules can be tree-shaken, and load faster than the copy in Lambda's runtime.
  mainFields: ['module', 'main'],
  external: ['sharp'],
  loader: { '.trie': 'copy' },
  // Keeps each dynamic import out of the cold start.
  splitting: true,
  // Identifiers are not minified, so that stack traces stay readable.
  minifyWhitespace: true,
  minifySyntax: true,
  banner: { js: REQUIRE },
} satisfies BuildOptions;

async function bundle(name: string, { rendersImages }: { rendersImages: boolean }): Promise<void> {
  const outdir = DIST.bundle(name);
  const entryPoints = { index: `lambdas/${name}.ts`, ...(rendersImages && UNICODE_TABLE) };
  update(outdir, (await build({ ...BUNDLING, entryPoints, outdir, write: false })).outputFiles);
}

export async function bundleFunctions(): Promise<void> {
  await Promise.all(Object.entries(FUNCTIONS).map(([name, options]) => bundle(name, options)));
}
