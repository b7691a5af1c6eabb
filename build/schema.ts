import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { settingsSchema } from '../lambdas/settings/schema.ts';

type Json = z.core.JSONSchema.JSONSchema;

export const SCHEMA_FILE = new URL('../bridge.schema.json', import.meta.url);
const SOURCES = ['schema.ts', 'hours.ts'].map((name) => new URL(`../lambdas/settings/${name}`, import.meta.url));
/** Where the source's name for a group of settings is not the file's. */
const GROUPS: Record<string, string> = { '': 'written', accounts: 'account', rules: 'rule' };

/** By `group.setting`. The doc comments that describe the construct's props serve the editor too. */
function readDescriptions(source: string): [string, string][] {
  const open: { name: string; depth: number }[] = [];
  const declarations = source.matchAll(/(?:\/\*\* (.+) \*\/\r?\n)?^( *)(?:(?:export )?const (\w+) =|(\w+)[:,])/gm);
  return [...declarations].flatMap(([, comment, indent = '', constant, setting]): [string, string][] => {
    while ((open.at(-1)?.depth ?? -1) >= indent.length) open.pop();
    const key = `${open.at(-1)?.name}.${setting}`;
    open.push({ name: constant ?? setting ?? '', depth: indent.length });
    return comment && setting ? [[key, comment]] : [];
  });
}

const anyCase = (word: string) => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/** zod describes a value as it is after trimming, folding and wrapping in a list. An editor sees it before. */
function loosen(schema: Json, group: string, descriptions: Map<string, string>): Json {
  const { pattern: _pattern, allOf: _patterns, properties, additionalProperties, items, anyOf, ...own } = schema;
  const within = (inner: Json | boolean, name = group): Json =>
    typeof inner === 'object' ? loosen(inner, name, descriptions) : {};

  if (own.enum) {
    const pattern = `^\\s*(?:${own.enum.map((choice) => anyCase(String(choice))).join('|')})\\s*$`;
    return { anyOf: [own, { type: 'string', pattern }] };
  }
  // The loader keeps every digit of an unquoted id.
  if (own.maximum === Number.MAX_SAFE_INTEGER) return { type: 'number' };
  if (own.type === 'integer') return { anyOf: [own, { type: 'string', pattern: '^\\s*\\d+\\s*$' }] };
  if (anyOf) return { ...own, anyOf: anyOf.map((each) => within(each)) };
  if (items && !Array.isArray(items)) return { anyOf: [{ ...own, items: within(items) }, within(items)] };
  if (!properties) return additionalProperties ? { ...own, additionalProperties: within(additionalProperties) } : own;
  const described = Object.entries(properties).map(([name, inner]) => [
    name,
    { description: descriptions.get(`${GROUPS[group] ?? group}.${name}`), ...within(inner, name) },
  ]);
  return { ...own, properties: Object.fromEntries(described), additionalProperties };
}

/** For editors. It accepts all that the loader does, and leaves the finer refusals to it. */
export function editorSchema(): Json {
  const descriptions = new Map(SOURCES.flatMap((file) => readDescriptions(readFileSync(file, 'utf8'))));
  const strict = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
  return { title: 'discourse-instagram-bridge settings', ...loosen(strict, '', descriptions) };
}
