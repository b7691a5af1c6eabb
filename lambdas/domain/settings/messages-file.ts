import { resolve } from 'node:path';
import { isMap, isScalar, LineCounter, parseDocument } from 'yaml';
import type { SettingsInput } from './schema.ts';
import { SettingsError } from './settings-error.ts';
import { findUnquotedHashes, readSource, UNQUOTED_HASH_FIX } from './yaml-source.ts';

const QUOTE_FIX = 'Put a message in quotes if it holds a colon or a #, or starts with {.';

/** JSON is YAML too. */
function readMessages(name: string, folder: string): Record<string, string> {
  const path = resolve(folder, name);
  const source = readSource(path, 'messages');
  if (source === undefined) throw new SettingsError(`messages names ${name}, but there is no file at ${path}.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, schema: 'failsafe', prettyErrors: false, logLevel: 'error' });
  const createError = (offset: number, message: string) =>
    new SettingsError(`${name}, line ${lineCounter.linePos(offset).line}: ${message}`);

  const { errors, contents } = document;
  if (errors[0]) throw createError(errors[0].pos[0], `${errors[0].message}. ${QUOTE_FIX}`);
  const [hash] = findUnquotedHashes(document);
  if (hash !== undefined) throw createError(hash, UNQUOTED_HASH_FIX);
  if (!contents) return {};
  if (!isMap(contents)) throw createError(contents.range[0], 'The file must hold `key: message` lines.');
  return Object.fromEntries(
    contents.items.map(({ key, value }) => {
      if (isScalar(value)) return [String(key), String(value.value).trim()];
      throw createError(key.range[0], `${key} must be one text, not a list or a group. ${QUOTE_FIX}`);
    }),
  );
}

/** Replaces the name of the `messages` file with its contents, so that a copy of the settings is complete. */
export function inlineMessages(input: SettingsInput, folder: string): SettingsInput {
  // The settings have not been checked yet, and may be any value.
  const name = input?.messages;
  return typeof name === 'string' && name.trim() ? { ...input, messages: readMessages(name.trim(), folder) } : input;
}
