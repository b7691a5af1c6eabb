import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { expect, it } from 'vitest';

const features = (...names) => names.map((name) => `lambdas/features/${name}/`);

/** From the top down. The folders of one layer may import each other. */
const LAYERS = [
  ['cli/', 'build/'],
  ['sandbox/'],
  ['console/'],
  ['server/', 'infra/'],
  ['lambdas/'],
  features('conversations', 'link-page', 'report'),
  features('operate'),
  features('publish'),
  features('after-publish', 'token', 'inbound'),
  features('discover'),
  features('preview', 'queue'),
  ['lambdas/services/'],
  ['lambdas/domain/'],
];

const files = ['lambdas', 'cli', 'build', 'sandbox', 'console', 'server', 'infra'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && !file.includes('node_modules'))
    .map((file) => `${folder}/${file.replaceAll(sep, '/')}`),
);

const importsOf = (file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:from|import)[ (]'(\.[^']+\.ts)'/g)].map(([, path]) =>
    posix.join(posix.dirname(file), path),
  );
const imports = files.flatMap((from) => importsOf(from).map((to) => ({ from, to })));

/** Only the entry points are directly in lambdas/. */
const isIn = (file, folder) => (folder === 'lambdas/' ? posix.dirname(file) === 'lambdas' : file.startsWith(folder));
const depthOf = (file) => LAYERS.findIndex((layer) => layer.some((folder) => isIn(file, folder)));

it('gives every file a layer', () => {
  expect(files.filter((file) => depthOf(file) < 0)).toEqual([]);
});

it('has imports run down the layers', () => {
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(({ from, to }) => depthOf(to) < depthOf(from))).toEqual([]);
});

it('has no files that import each other in a circle', () => {
  let left = imports;
  for (let before = 0; left.length !== before; ) {
    before = left.length;
    const [importers, imported] = [new Set(left.map(({ from }) => from)), new Set(left.map(({ to }) => to))];
    left = left.filter(({ from, to }) => importers.has(to) && imported.has(from));
  }
  expect(left).toEqual([]);
});

it('lets the settings, which the stack shares, import nothing else', () => {
  const isSettings = (file) => file.startsWith('lambdas/domain/settings/');
  expect(imports.filter(({ from, to }) => isSettings(from) && !isSettings(to))).toEqual([]);
});
