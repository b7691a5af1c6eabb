import { existsSync, readFileSync, statSync } from 'node:fs';
import { type Document, visit } from 'yaml';
import { SettingsError } from './settings-error.ts';

const MAX_BYTES = 256 * 1024;

export const UNQUOTED_HASH_FIX =
  'YAML reads an unquoted # as the start of a comment. Put the value in quotes. If you meant a comment, put a space after the #.';

/** YAML treats an unquoted ` #` as the start of a comment. In this file it is usually a hashtag or a colour. */
export function findUnquotedHashes(document: Document): number[] {
  const offsets: number[] = [];
  visit(document, {
    Scalar(_, node) {
      const isText = node.type === 'PLAIN' && (node.value === null || /\s|[{}]/.test(String(node.value)));
      if (isText && /^[\p{L}\d]/u.test(node.comment ?? '')) offsets.push(node.range?.[0] ?? 0);
    },
  });
  return offsets;
}

/** Returns undefined if there is no such file. */
export function readSource(file: string, kind: 'settings' | 'messages'): string | undefined {
  if (!existsSync(file) || !statSync(file).isFile()) return undefined;
  if (statSync(file).size > MAX_BYTES) throw new SettingsError(`${file} is over 256 KB, so it is not a ${kind} file.`);
  const source = new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, '\n');
  if (/[\0\uFFFD]/.test(source)) throw new SettingsError(`${file} is not UTF-8 text. Save it again as UTF-8.`);
  return source;
}
