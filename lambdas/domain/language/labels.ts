import { removeMention } from './command-words.ts';
import { type Correspondents, toPhraseKey } from './phrases.ts';
import { ENGLISH_WORDING } from './reason.ts';
import { listForms } from './vocabulary.ts';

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
  slide: number | undefined;
  /** The rest of the line as typed, without the marks that close an emphasis around the label. */
  value: string;
  takesFollowingLines: boolean;
}

export function readLabel(line: string, { botName, wording = ENGLISH_WORDING }: Correspondents): Label | undefined {
  const [, head, rest = ''] = /^([^:：]{1,140})[:：](.*)$/.exec(line) ?? [];
  if (!head) return undefined;
  const { words } = removeMention(head, botName);
  // A label in a list or a heading is somebody's prose.
  if (!/^\p{L}/u.test(words)) return undefined;
  const [, name = words, slide] = /^(\D+?)#?(\d{1,6})$/.exec(words) ?? [];
  const key = toPhraseKey(name);
  const code = LABELS.find((each) => listForms(wording, each).some((form) => toPhraseKey(form) === key));
  if (!code || (slide && !['ALT', 'REPLY', 'COMMENT'].includes(code))) return undefined;
  return {
    code,
    slide: slide ? Number(slide) : undefined,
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
