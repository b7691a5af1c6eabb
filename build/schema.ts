import * as z from 'zod';
import { settingsSchema } from '../lambdas/domain/settings/schema.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export const SCHEMA_FILE = new URL('../bridge.schema.json', import.meta.url);

const anyCase = (word: string) => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);

/**
 * zod describes a value after the loader has trimmed it, lower-cased it or wrapped it in a list.
 * An editor sees the value as it was typed, so this widens the schema to accept those forms too.
 */
function loosen(schema: JsonSchema | boolean): JsonSchema {
  if (typeof schema !== 'object') return {};
  const { description, ...rest } = schema;
  return { ...(description && { description }), ...loosenType(rest) };
}

function loosenType(schema: JsonSchema): JsonSchema {
  const { pattern: _pattern, allOf: _patterns, properties, additionalProperties, items, anyOf, ...own } = schema;
  if (own.enum) {
    const pattern = `^\\s*(?:${own.enum.map((choice) => anyCase(String(choice))).join('|')})\\s*$`;
    return { anyOf: [own, { type: 'string', pattern }] };
  }
  // The loader keeps every digit of an unquoted id, however large it is.
  if (own.maximum === Number.MAX_SAFE_INTEGER) return { type: 'number' };
  if (own.type === 'integer') return { anyOf: [own, { type: 'string', pattern: '^\\s*\\d+\\s*$' }] };
  if (anyOf) return { ...own, anyOf: anyOf.map(loosen) };
  if (items && !Array.isArray(items)) return { anyOf: [{ ...own, items: loosen(items) }, loosen(items)] };
  if (!properties) return additionalProperties ? { ...own, additionalProperties: loosen(additionalProperties) } : own;
  const loosened = Object.entries(properties).map(([name, inner]) => [name, loosen(inner)]);
  return { ...own, properties: Object.fromEntries(loosened), additionalProperties };
}

/** The settings as zod describes them, with the description of each. */
export const strictSchema = (): JsonSchema => z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });

/** The schema for editors. It accepts everything that the loader accepts, and leaves the finer checks to the loader. */
export const editorSchema = (): JsonSchema => ({
  title: 'discourse-instagram-bridge settings',
  ...loosen(strictSchema()),
});
