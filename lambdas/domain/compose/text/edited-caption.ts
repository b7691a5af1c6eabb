import type { CardWords } from '../../job/parts.ts';
import type { Reason } from '../../language/reason.ts';
import { InvalidRequestError } from '../../refusals.ts';
import { CAPTION, TAG_CHARACTER } from '../../settings/caption-limits.ts';
import { MAX_ALT } from './alt-text.ts';
import { expandEmoji } from './emoji-shortcodes.ts';
import { limitTags } from './hashtags-and-mentions.ts';
import { removeUnprintable } from './sanitize.ts';
import { shortenText } from './shorten.ts';

/** Tidies text that a person typed. Text over a limit is refused, because cutting it would change their words. */

/** No card has room for more. Only drawing the card shows whether less fits. */
const CARD = { title: 300, text: 900 };
const BETWEEN_HASHTAGS = /[\s#＃,，、،;；؛]+/;
const WHOLE_HASHTAG = new RegExp(`^(?:${TAG_CHARACTER})+$`, 'u');
const MAX_QUOTED = 40;

function requireAtMost(
  code: 'editedTextTooLong' | 'editedTextHashtags' | 'editedTextMentions',
  part: Reason,
  count: number,
  limit: number,
): void {
  if (count > limit) throw new InvalidRequestError({ code, part, count, limit, excess: count - limit });
}

const tidyText = (typed: string): string =>
  expandEmoji(typed)
    .split(/\r\n?|\n/)
    .map((line) => removeUnprintable(line).trim())
    .join('\n')
    .trim();

function tidyWithin(limit: number, part: Reason, typed: string): string {
  // Tidying cannot save a text of this length, and would take long.
  const text = typed.length > 20 * limit ? typed : tidyText(typed);
  requireAtMost('editedTextTooLong', part, text.length, limit);
  return text;
}

export function checkEditedText(code: 'caption' | 'firstComment' | 'comment', typed: string): string {
  const text = tidyWithin(CAPTION.length, { code }, typed);
  const { hashtags, mentions } = limitTags(text);
  requireAtMost('editedTextHashtags', { code }, hashtags, CAPTION.hashtags);
  requireAtMost('editedTextMentions', { code }, mentions, CAPTION.mentions);
  return text;
}

export const checkEditedAlt = (typed: string): string =>
  tidyWithin(MAX_ALT, { code: 'editedAlts' }, typed).replace(/\n+/g, ' ');

/** The first line is the headline, and the rest is the text. */
export function parseCardWords(typed: string): CardWords {
  if (typed.length > 20 * CARD.text) throw new InvalidRequestError({ code: 'cardTextTooLong' });
  const [title, ...lines] = tidyText(typed).split('\n');
  const text = lines
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  if (!title) throw new InvalidRequestError({ code: 'cardHeadlineMissing' });
  if (title.length > CARD.title) throw new InvalidRequestError({ code: 'cardHeadlineTooLong' });
  if (text.length > CARD.text) throw new InvalidRequestError({ code: 'cardTextTooLong' });
  return { title, text };
}

/** Returns each word with a plain # before it. */
export function parseHashtags(typed: string): string[] {
  const words = tidyWithin(CAPTION.length, { code: 'caption' }, typed)
    .split(BETWEEN_HASHTAGS)
    // Keyboards for right-to-left scripts put direction marks around a word.
    .map((word) => word.replace(/^\p{Cf}+|[\u200C\u200E\u200F\u061C.。]+$/gu, ''))
    .filter(Boolean);
  if (words.length === 0) throw new InvalidRequestError({ code: 'noHashtagGiven' });
  const wrong = words.find((word) => !WHOLE_HASHTAG.test(word));
  if (wrong)
    throw new InvalidRequestError({
      code: 'notAHashtag',
      word: shortenText(wrong, MAX_QUOTED) || wrong.slice(0, MAX_QUOTED),
    });
  return words.map((word) => `#${word}`);
}
