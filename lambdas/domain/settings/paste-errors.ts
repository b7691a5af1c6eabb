import { type Document, visit } from 'yaml';

/** Detects mistakes caused by pasting from a web page or a chat. The YAML parser explains these badly or not at all. */

export interface PasteError {
  offset: number;
  fix: string;
}

const PASTE_PATTERNS: [RegExp, string][] = [
  [/^```/m, 'This line is a Markdown fence (```) from pasted text. Remove the opening and closing fences.'],
  [
    /^[ -]*(?:[\w-]+: *)?[\u00A0\u2007\u202F\u3000]/m,
    'This line has a no-break or wide space, which YAML reads as text. Retype the spaces on this line.',
  ],
];

/** Call this only for a file that is already invalid. Inside a caption, these patterns may be intended. */
export const findPasteErrors = (source: string): PasteError[] =>
  PASTE_PATTERNS.flatMap(([pattern, fix]) => {
    const offset = source.search(pattern);
    return offset < 0 ? [] : [{ offset, fix }];
  });

/** YAML treats curly quotes as part of the value, so a tag in curly quotes would silently match nothing. */
export function findCurlyQuotes(document: Document): PasteError[] {
  const errors: PasteError[] = [];
  visit(document, {
    Scalar(_, { type, value, range }) {
      if (type !== 'PLAIN' || !/^[“„‘].*[”“’]$/s.test(String(value))) return;
      const fix =
        'This value is in curly quotes. Replace them with straight quotes. To keep them as text, add straight quotes around them.';
      errors.push({ offset: range?.[0] ?? 0, fix });
    },
  });
  return errors;
}
