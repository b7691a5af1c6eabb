import { dirname, resolve } from 'node:path';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { checkTemplates, type SettingsIssue } from './check-templates.ts';
import { relaySchema } from './file-schema.ts';
import { inlineMessages } from './messages-file.ts';
import { findCurlyQuotes, findPasteErrors, type PasteError } from './paste-errors.ts';
import { type Settings, type SettingsInput, settingsSchema } from './schema.ts';
import { SettingsError } from './settings-error.ts';
import { findUnquotedHashes, readSource, UNQUOTED_HASH_FIX } from './yaml-source.ts';

export { SettingsError };

export interface LoadedSettings {
  input: SettingsInput;
  settings: Settings;
  /** The folder that paths in the settings are relative to. */
  folder: string;
  /** Messages for the user about settings that are valid but probably a mistake. */
  warnings: string[];
}

function validateSettings(
  input: unknown,
): { settings: Settings; warnings: SettingsIssue[] } | { errors: SettingsIssue[] } {
  const result = settingsSchema.safeParse(input, { reportInput: true });
  if (result.success) {
    const { errors, warnings } = checkTemplates(input);
    return errors.length > 0 ? { errors } : { settings: result.data, warnings };
  }
  return {
    errors: result.error.issues.flatMap((issue): SettingsIssue[] => {
      if (issue.code === 'unrecognized_keys') {
        const message = 'is not a setting; check its spelling and indentation against docs/settings.md';
        return issue.keys.map((key) => ({ path: [...issue.path, key], message }));
      }
      if (issue.input === null)
        return [{ path: issue.path, message: 'has no value; add a value or remove the setting' }];
      if (issue.input === undefined && issue.code !== 'custom') return [{ path: issue.path, message: 'is missing' }];
      const isGroup = issue.code === 'invalid_type' && issue.expected === 'object';
      return [
        { path: issue.path, message: isGroup ? 'must hold `name: value` lines, indented under it' : issue.message },
      ];
    }),
  };
}

const formatIssue = ({ path, message }: SettingsIssue) => `${z.core.toDotPath(path) || 'the file'} ${message}`;

export function checkRelaySettings(input: unknown): z.output<typeof relaySchema> {
  const result = relaySchema.safeParse(input);
  if (!result.success) throw new SettingsError(result.error.issues.map(formatIssue).join('\n'));
  return result.data;
}

/** Validates settings that are passed as construct props. */
export function checkSettings(input: unknown): Settings {
  const result = validateSettings(input);
  if ('errors' in result) throw new SettingsError(result.errors.map(formatIssue).join('\n'));
  return result.settings;
}

/** The offset of a setting in the file. For a missing setting, the offset of its nearest parent. */
function findOffset(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? findOffset(document, path.slice(0, -1));
}

/** A template's lines match the file's lines only in a `|` block. */
function getTemplateLineOffset(document: Document, { path, row = 0 }: SettingsIssue): number {
  const node = document.getIn(path, true);
  return isScalar(node) && node.type === 'BLOCK_LITERAL' ? row : 0;
}

export function loadSettings(file: string): LoadedSettings {
  const source = readSource(file, 'settings');
  if (source === undefined)
    throw new SettingsError(`There is no settings file "${file}". Write one with \`ig-bridge init\`.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, intAsBigInt: true, prettyErrors: false, logLevel: 'error' });
  const formatAtOffset = (offset: number, message: string, extraLines = 0) =>
    `${file}, line ${lineCounter.linePos(offset).line + extraLines}: ${message}`;
  const formatPasteError = ({ offset, fix }: PasteError) => formatAtOffset(offset, fix);
  const createError = (messages: string[]) =>
    new SettingsError([...findPasteErrors(source).map(formatPasteError), ...messages].join('\n'));

  const [syntax] = document.errors;
  if (syntax) {
    const fix = 'Indent with spaces, and quote a value that holds a colon or starts with {, @ or #.';
    throw createError([formatAtOffset(syntax.pos[0], `${syntax.message}. ${fix}`)]);
  }
  const hashes = findUnquotedHashes(document);
  if (hashes.length > 0) throw createError(hashes.map((at) => formatAtOffset(at, UNQUOTED_HASH_FIX)));
  const curly = findCurlyQuotes(document);
  if (curly.length > 0) throw createError(curly.map(formatPasteError));
  if (!document.contents)
    throw createError([formatAtOffset(0, 'The file has no settings. Write them with `ig-bridge init --force`.')]);

  // An Instagram id has 17 digits, which is too many for a JavaScript number.
  const written: SettingsInput = document.toJS({
    reviver: (_, value) =>
      typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value),
  });
  const folder = dirname(resolve(file));
  const input = inlineMessages(written, folder);
  const result = validateSettings(input);
  const formatIssueWithLine = (issue: SettingsIssue) =>
    formatAtOffset(findOffset(document, issue.path), formatIssue(issue), getTemplateLineOffset(document, issue));
  if ('errors' in result) throw createError(result.errors.map(formatIssueWithLine));
  return {
    input,
    settings: result.settings,
    folder,
    warnings: result.warnings.map(formatIssueWithLine),
  };
}
