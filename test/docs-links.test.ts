import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';

const read = (file: string) => readFileSync(file, 'utf8');
const parse = (file: string) => new MarkdownIt({ html: true }).parse(read(file), {});
const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file));

const SOURCE_FOLDERS = ['build', 'cli', 'console', 'infra', 'lambdas', 'sandbox', 'server', 'test'];
const files = [...readdirSync('.'), ...['docs', ...SOURCE_FOLDERS].flatMap(filesUnder)].filter(
  (file) => !file.includes('node_modules'),
);

/** GitHub makes an anchor from a heading's letters, digits, hyphens and spaces. */
const anchorsOf = (file: string) =>
  parse(file)
    .filter((_, index, tokens) => tokens[index - 1]?.type === 'heading_open')
    .map(({ children }) => children.map(({ content }) => content).join(''))
    .map((heading) => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ''))
    .map((heading) => heading.replaceAll(' ', '-'));

const linksOf = (file: string) =>
  parse(file)
    .flatMap((token) => token.children ?? token)
    .flatMap((token) =>
      token.type.startsWith('html')
        ? [...token.content.matchAll(/(?:href|src)="(.+?)"/g)].map(([, link]) => link)
        : (token.attrGet('href') ?? token.attrGet('src') ?? []),
    )
    .filter((link) => !URL.canParse(link));

function exists(target: string): boolean {
  const [file, anchor] = target.split('#');
  return existsSync(file) && (anchor === undefined || anchorsOf(file).includes(anchor));
}

it('every relative link in the Markdown leads to a file, and to its heading', () => {
  const links = files
    .filter((file) => file.endsWith('.md'))
    .flatMap((file) =>
      linksOf(file).map((link) => ({ file, target: link.startsWith('#') ? file + link : join(dirname(file), link) })),
    );
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(({ target }) => !exists(target))).toEqual([]);
});

it('every page and heading of the manual that the source mentions exists', () => {
  const mentions = files
    .filter((file) => /\.(?:tsx?|yaml|json)$/.test(file))
    .flatMap((file) =>
      [...read(file).matchAll(/(?<![\w/])docs\/[\w/-]+\.\w+(?:#[\w-]+)?/g)].map(([target]) => ({ file, target })),
    );
  expect(mentions.length).toBeGreaterThan(10);
  expect(mentions.filter(({ target }) => !exists(target))).toEqual([]);
});

it('the README links to every page of the manual', () => {
  const pages = readdirSync('docs').filter((name) => name.endsWith('.md'));
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(pages.map((name) => `docs/${name}`)));
});
