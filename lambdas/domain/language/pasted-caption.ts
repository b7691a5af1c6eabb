const QUOTE_TAG = /^\[\/?quote(?:=[^\]]*)?\]$|^(?:> ?)*<(?:div dir="auto"|\/div)>$/i;
/** A preview's Markdown holds these, and so does an e-mail in plain text. */
const ENTITIES: Record<string, string> = { '&#91;': '[', '&#93;': ']', '&#92;': '\\', '&#124;': '|', '&lt;': '<' };
const FENCE = /^(?:`{3,}|~{3,})[a-z]*$/;

/** Joins a caption's lines, without the markup that the editor adds, or that comes along from a preview. */
export function cleanCaption(typedLines: string[]): string {
  let lines = typedLines.map((line) => line.trim()).filter((line) => !QUOTE_TAG.test(line));
  const filled = lines.filter(Boolean);
  const isFenced = filled.length > 1 && FENCE.test(filled[0] ?? '') && FENCE.test(filled.at(-1) ?? '');
  if (isFenced) lines = lines.filter((line) => !FENCE.test(line));
  const isQuoted = lines.some((line) => /^>\s*`/.test(line)) || filled.every((line) => /^>(?:\s|$)/.test(line));
  return lines
    .map((line) => (isQuoted ? line.replace(/^>\s*/, '') : line))
    .map((line) => (isFenced ? line : (unwrapCode(line) ?? removeEditorMarks(line))))
    .join('\n')
    .trim();
}

/**
 * Discourse's rich editor writes a backslash before punctuation, and asterisks around bold and italic text.
 * Underscores stay, because they belong to Instagram handles.
 */
const removeEditorMarks = (line: string): string =>
  line
    .replace(/(?<![\p{L}\p{N}\\*])(\*{1,3})(?=[^\s*])((?:\\.|[^*\\]){1,2200}?)(?<!\s)\1(?![\p{L}\p{N}*])/gu, '$2')
    .replace(/(`[^`]+`)|\\([!-/:-@[-`{-~]|$)/g, '$1$2')
    .replace(/<span>(.|&#\d+;)<\/span>/gu, '$1')
    .replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity);

/** Returns undefined unless the whole line is code. */
function unwrapCode(line: string): string | undefined {
  const code = line.replace(/(?:\\|<br>)$/, '');
  const backticks = /^`+/.exec(code)?.[0];
  if (!backticks || code.length <= 2 * backticks.length || !code.endsWith(backticks)) return undefined;
  const inside = code.slice(backticks.length, -backticks.length);
  return inside.match(/`+/g)?.includes(backticks) ? undefined : inside.trim();
}
