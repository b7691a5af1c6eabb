import type { Line } from './line-builder.ts';

const MAX_LABEL = 60;
const MAX_VALUE = 200;
const LABELLED = /^(?:• )?(?:【([^【】]+)】[:：]? ?|([^\s:：.!?。]+(?: [^\s:：.!?。]+){0,3}) ?(?:: |： ?))(\S.*)$/;

function readField({ text, isHeading }: Line, answer: Line | undefined, after: Line | undefined): string[] {
  if (text.length > MAX_LABEL + MAX_VALUE) return [];
  const [, bracketed, label = bracketed, value] = LABELLED.exec(text) ?? [];
  if (label && value) return [label, value];
  const isOnlyAnswer = answer && !answer.isHeading && (!after || after.isHeading);
  return isHeading && isOnlyAnswer ? [text.replace(/^【|】$| ?[:：]$/g, ''), answer.text] : [];
}

/** The labelled values: "Price: 40", "【価格】40", or a heading with one short line under it. The first of a name counts. */
export function readFields(lines: Line[]): Record<string, string> {
  const fields = new Map<string, string>();
  for (const [index, line] of lines.entries()) {
    const [label, value] = readField(line, lines[index + 1], lines[index + 2]);
    if (label && value && label.length <= MAX_LABEL && value.length <= MAX_VALUE && !fields.has(label))
      fields.set(label, value);
  }
  return Object.fromEntries(fields);
}
