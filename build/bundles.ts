import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type OutputFile, type Plugin } from 'esbuild';
import { DIST, FUNCTIONS, PACKAGE_ROOT } from '../infra/dist.ts';

/** Bundled CommonJS packages still call `require` for Node's own modules. */
const REQUIRE =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";

/** Under Node, fontkit reads its Unicode table from a file, which a bundle lacks. Its browser variant holds it inline. */
const inlineUnicodeTable: Plugin = {
  name: 'inline-unicode-table',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^#binary-trie$/ }, ({ resolveDir }) => ({ path: join(resolveDir, 'binaryTrie.browser.js') })),
};

/** undici's index loads fetch, WebSocket, caches and mocks, which take longer than all else that a function imports. */
const LEAN_UNDICI = `
  import connect from 'undici/lib/api/api-connect.js';
  import Dispatcher from 'undici/lib/dispatcher/dispatcher.js';
  import send from 'undici/lib/api/api-request.js';
  export { default as EnvHttpProxyAgent } from 'undici/lib/dispatcher/env-http-proxy-agent.js';
  Dispatcher.prototype.connect = connect;
  export function request(url, { dispatcher, ...options }) {
    const { origin, pathname, search } = new URL(url);
    return send.call(dispatcher, { ...options, origin, path: pathname + search });
  }`;

const leanUndici: Plugin = {
  name: 'lean-undici',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^undici$/ }, ({ path }) => ({ path, namespace: 'lean' }));
    onLoad({ filter: /./, namespace: 'lean' }, () => ({ contents: LEAN_UNDICI, resolveDir: PACKAGE_ROOT }));
    // Loaded only for a FormData body, which the bridge never sends.
    onResolve({ filter: /^\.\.\/web\/fetch\/body\.js$/ }, ({ path }) => ({ path, external: true }));
  },
};

/** Leaves what is up to date alone, since another synth may be reading it. */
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
  plugins: [inlineUnicodeTable, leanUndici],
  // Keeps each dynamic import out of the cold start.
  splitting: true,
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  banner: { js: REQUIRE },
} satisfies BuildOptions;

async function bundle(name: string): Promise<void> {
  const outdir = DIST.bundle(name);
  const entryPoints = { index: `lambdas/${name}.ts` };
  update(outdir, (await build({ ...BUNDLING, entryPoints, outdir, write: false })).outputFiles);
}

export async function bundleFunctions(): Promise<void> {
  await Promise.all(Object.keys(FUNCTIONS).map(bundle));
}
