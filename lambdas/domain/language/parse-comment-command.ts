import { removeMention } from './command-words.ts';
import { listReplyForms, readLabel, splitNumber } from './labels.ts';
import { type Correspondents, Phrases, toPhraseKey, withMeaning } from './phrases.ts';
import { ENGLISH_WORDING } from './reason.ts';
import { listForms, listWords } from './vocabulary.ts';

/** `comment: TEXT`, `reply 3: TEXT` or `hide comment 3`. */
export type CommentCommand =
  | { action: 'comment'; text: string }
  | { action: 'reply'; number: number; text: string }
  | { action: 'hide'; number: number };

/** A longer line that names a comment is taken as talk between moderators. */
const MAX_NEAR_MISS_LENGTH = 30;

/** Reads one line as typed. A line is `unclear` if it looks like one of these commands, and is none. */
export function readCommentCommand(line: string, reader: Correspondents): CommentCommand | 'unclear' | undefined {
  const { wording = ENGLISH_WORDING, botName } = reader;
  const label = readLabel(line, reader);
  if (label) {
    const { code, number, value: text } = label;
    if (code === 'COMMENT') return number === undefined ? { action: 'comment', text } : 'unclear';
    if (code === 'REPLY') return number === undefined ? 'unclear' : { action: 'reply', number, text };
    return undefined;
  }

  const { words } = removeMention(line, botName);
  // A number in a list is somebody's prose.
  if (!/\d/.test(words) || /^\d+[.) ]/.test(words)) return undefined;
  const hideForms = [...listForms(wording, 'HIDE_COMMENT'), ...listWords(wording, 'hide'), 'hide'];
  const { name, number } = splitNumber(words);
  const { meanings, isWhole } = new Phrases(reader, withMeaning('hide', hideForms)).read(name);
  if (number !== undefined && isWhole && meanings.length === 1) return { action: 'hide', number };

  const [beforeNumber, beforeColon] = [toPhraseKey(words.replace(/\d.*/, '')), words.replace(/:.*/, '')];
  const beginsAsCommand = [...listReplyForms(wording), ...hideForms, 'answer'].map(toPhraseKey).includes(beforeNumber);
  const namesComment =
    beforeColon.length <= MAX_NEAR_MISS_LENGTH &&
    /\d/.test(beforeColon) &&
    listForms(wording, 'COMMENT').some((form) => ` ${toPhraseKey(beforeColon)} `.includes(` ${toPhraseKey(form)} `));
  return beginsAsCommand || namesComment ? 'unclear' : undefined;
}
