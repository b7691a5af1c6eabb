import type { Line } from './line-builder.ts';
import { isLeadIn, isListItem } from './sentences.ts';

/** Mail programs break a line at about 72 characters. */
const WIDTH = { min: 60, max: 80 };

function isWrapped(line: Line, next: Line): boolean {
  if (next.opensParagraph || line.isHeading || line.precedes || isListItem(next) || isLeadIn(line.text)) return false;
  if (/^(?:[-*] |\S+: )/.test(next.text) || line.text.length > WIDTH.max) return false;
  return `${line.text} ${next.text.split(' ', 1)[0]}`.length > WIDTH.min;
}

/** Joins the lines that a mail program broke because the next word did not fit. */
export function joinWrappedLines(lines: Line[]): Line[] {
  const joined: Line[] = [];
  for (const [index, line] of lines.entries()) {
    const [previous, last] = [lines[index - 1], joined.at(-1)];
    if (previous && last && isWrapped(previous, line))
      Object.assign(last, { text: `${last.text} ${line.text}`, precedes: line.precedes });
    else joined.push({ ...line });
  }
  return joined;
}
