import { removeMention, toPlainWords } from './command-words.ts';
import { readLabel } from './labels.ts';
import { type Correspondents, Phrases, toPhraseKey, withMeaning } from './phrases.ts';
import { ENGLISH_WORDING } from './reason.ts';
import { listForms } from './vocabulary.ts';

/** `comment: TEXT`, `reply 3: TEXT` or `hide comment 3`. */
export type CommentCommand =
  | { action: 'comment'; text: string }
  | { action: 'reply'; number: number; text: string }
  | { action: 'hide'; number: number };

/** Reads one line as typed. A line is `unclear` if it begins like one of these commands, and is none. */
export function readCommentCommand(line: string, reader: Correspondents): CommentCommand | 'unclear' | undefined {
  const { wording = ENGLISH_WORDING, botName } = reader;
  const label = readLabel(line, reader);
  if (label?.code === 'COMMENT') return label.slide ? 'unclear' : { action: 'comment', text: label.value };
  if (label?.code === 'REPLY')
    return label.slide ? { action: 'reply', number: label.slide, text: label.value } : 'unclear';
  if (label) return undefined;

  const [, before = '', digits, after = ''] = /^(\D+?)#?(\d{1,6})(.*)$/.exec(removeMention(line, botName).words) ?? [];
  if (!digits) return undefined;
  const phrases = new Phrases(reader, withMeaning('hide', listForms(wording, 'HIDE_COMMENT')));
  const { meanings, isWhole } = phrases.read(`${before} ${after}`);
  if (isWhole && meanings.length === 1) return { action: 'hide', number: Number(digits) };
  const starts = [...listForms(wording, 'REPLY'), ...listForms(wording, 'HIDE_COMMENT'), 'hide', 'reply to'];
  return starts.some((form) => toPhraseKey(toPlainWords(form)) === toPhraseKey(before)) ? 'unclear' : undefined;
}
