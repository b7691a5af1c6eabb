import { findCorrection } from './corrections.ts';
import { type Line, rewriteLines } from './line-builder.ts';

/** What a form template writes for a ticked box, in every language. */
const TICKED = 'on';
const SHORT_ANSWER = 40;

/** A heading that only names what follows. One with a number, a full stop or a correction states something itself. */
const isLabel = (line: Line): boolean =>
  line.isHeading && !/\p{N}|[.!。！]$/u.test(line.text) && !findCorrection([line, { ...line, text: '' }]);

/** Bold text has no level, so it can end any section. */
const endsSection = (heading: Line, later: Line): boolean =>
  later.isHeading && (later.level ?? 0) <= (heading.level ?? Number.POSITIVE_INFINITY);

/** Removes a form's tick boxes, and headings that have no words under them. A post of only headings keeps them. */
export function removeEmptySections(all: Line[]): Line[] {
  const isTick = (index: number) =>
    all[index]?.text === TICKED && all[index - 1]?.level !== undefined && (all[index + 1]?.isHeading ?? true);
  const firstHeading = all.find(({ level }) => level !== undefined);
  const lines = rewriteLines(all, (line, index) => {
    if (isTick(index) || isTick(index + 1)) return '';
    const next = all[index + 1];
    if (!isLabel(line) || (next && !endsSection(line, next))) return line.text;
    // In a post without sections, a last word in bold, such as "Sold", is a statement.
    const isInSeries = line !== firstHeading && line.level !== undefined && line.level === firstHeading?.level;
    return (line.precedes && index > 0 && (firstHeading || next)) || isInSeries ? '' : line.text;
  });
  return lines.length > 0 ? lines : all;
}

/**
 * Skips the heading of the first of several sections, such as "Summary". A heading over the whole post stays, because it
 * may be the news, such as "Cancelled". `all` still has the empty sections.
 */
export function skipFirstHeading(lines: Line[], all: Line[]): Line[] {
  const [first, second, ...rest] = lines;
  if (!first?.level || !second || second.isHeading || !isLabel(first)) return lines;
  if (!all.some((line) => line.text !== first.text && endsSection(first, line))) return lines;
  const isShortAnswer = second.text.length <= SHORT_ANSWER && (rest[0]?.isHeading ?? true);
  const isQuestion = /[?？؟]$/.test(first.text);
  if (!isShortAnswer || (isQuestion && /\p{L} \p{L}/u.test(second.text))) return [second, ...rest];
  // An answer such as "40" or "No" means nothing without its heading.
  const label = isQuestion ? first.text : `${first.text.replace(/ ?[:：]$/, '')}:`;
  return [{ ...second, text: `${label} ${second.text}` }, ...rest];
}
