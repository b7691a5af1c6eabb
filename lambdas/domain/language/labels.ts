import { removeMention } from './command-words.ts';
import { type Correspondents, toPhraseKey } from './phrases.ts';
import { ENGLISH_WORDING, type Wording } from './reason.ts';
import { listForms, listWords } from './vocabulary.ts';

const LABELS = [
  'CAPTION',
  'CARD',
  'SLIDES',
  'AT',
  'HASHTAGS',
  'FIRST_COMMENT',
  'ALT',
  'FIT',
  'COMMENT',
  'REPLY',
] as const;

/** A line such as `caption: A bowl`. */
export interface Label {
  code: (typeof LABELS)[number];
  /** The number in `alt 2:` or `reply 3:`. */
  number: number | undefined;
  /** The rest of the line as typed, without the marks that close an emphasis around the label. */
  value: string;
  takesFollowingLines: boolean;
}

/** Takes the only number out of a phrase such as "hide comment 3". Languages put the number in different places. */
export function splitNumber(words: string): { name: string; number?: number } {
  const [, before, digits, after] = /^(\D*?)#?(\d{1,6})(\D*)$/.exec(words) ?? [];
  return digits ? { name: `${before} ${after}`, number: Number(digits) } : { name: words };
}

export const listReplyForms = (wording: Wording): string[] => [
  ...listForms(wording, 'REPLY'),
  ...listWords(wording, 'reply'),
  ...['reply to', 'reply to comment', 'reply comment'],
];

export function readLabel(line: string, { botName, wording = ENGLISH_WORDING }: Correspondents): Label | undefined {
  const [, head, rest = ''] = /^([^:：]{1,140})[:：](.*)$/.exec(line) ?? [];
  if (!head) return undefined;
  const { words } = removeMention(head, botName);
  // A label in a list or a heading is somebody's prose.
  if (!/^\d*\p{L}/u.test(words)) return undefined;
  const { name, number } = splitNumber(words);
  const key = toPhraseKey(name);
  const formsOf = (code: Label['code']) =>
    code === 'REPLY' && number !== undefined ? listReplyForms(wording) : listForms(wording, code);
  const code = LABELS.find((each) => formsOf(each).some((form) => toPhraseKey(form) === key));
  if (!code || (number !== undefined && !['ALT', 'REPLY', 'COMMENT'].includes(code))) return undefined;
  return {
    code,
    number,
    value: removeClosingMarks(head.replace(/\p{Bidi_Control}/gu, ''), rest.trimEnd()),
    takesFollowingLines: code === 'CAPTION' || code === 'CARD',
  };
}

const CLOSING_QUOTES: Record<string, string> = { '“': '”', '„': '“', '«': '»', '「': '」' };

function removeClosingMarks(head: string, rest: string): string {
  const opened = /[*_`]\s*$/.test(head) ? '' : (/(?:^|\s)([*_`"“„«「]+)\s?\p{L}/u.exec(head)?.[1] ?? '');
  const marks = [...opened]
    .reverse()
    .map((mark) => CLOSING_QUOTES[mark] ?? mark)
    .join('');
  if (marks && rest.startsWith(marks)) return rest.slice(marks.length);
  return marks && rest.endsWith(marks) ? rest.slice(0, -marks.length) : rest;
}
