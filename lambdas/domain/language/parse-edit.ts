import { escapeRegExp, foldSpelling, toPlainWords, trimCharacters } from './command-words.ts';
import type { Label } from './labels.ts';
import { type Correspondents, Phrases, withMeaning } from './phrases.ts';
import { ENGLISH_WORDING, type PlainCode, type Wording } from './reason.ts';
import { listForms, listWords } from './vocabulary.ts';

export interface ReplyEdits {
  reset?: true;
  caption?: string;
  /** Slide numbers from 1, in their new order. */
  slides?: number[];
  /** The time as typed, for `parseTime`. */
  at?: string;
  /** The hashtags to add, each with its `#`, and with spaces between them. */
  hashtags?: string;
  firstComment?: string;
  /** The words on the card. The first line is the headline. */
  card?: string;
  /** Descriptions by slide number, from 1. */
  alts?: Record<number, string>;
  fit?: 'pad' | 'blur' | 'crop';
  noStory?: true;
}

/** Reads the text that follows a label. A code says why the text cannot be used. */
export function parseEdit(
  { code, number: slide }: Label,
  text: string,
  correspondents: Correspondents,
): ReplyEdits | PlainCode {
  const { wording = ENGLISH_WORDING } = correspondents;
  switch (code) {
    case 'CAPTION':
      return text ? { caption: text } : 'badReplyCaption';
    case 'CARD':
      return text ? { card: text } : 'badReplyCard';
    case 'FIRST_COMMENT':
      return text ? { firstComment: text } : 'badReplyFirstComment';
    case 'ALT':
      return text && slide ? { alts: { [slide]: text } } : 'badReplyAlt';
    case 'COMMENT':
    case 'REPLY':
      return 'badReplyComment';
    case 'HASHTAGS':
      return parseHashtags(text);
    case 'SLIDES':
      return parseSlides(text, wording);
    case 'FIT':
      return parseFit(text, { ...correspondents, wording });
    case 'AT': {
      const at = trimCharacters(text, ' \u00a0*_`"“', ' \u00a0*_`"”.!');
      return at ? { at } : 'badReplyAt';
    }
  }
}

/** A Persian hashtag may hold a half space. */
const HASHTAG = /[#＃](?:[\p{L}\p{M}\p{N}_]|\u200c)+/gu;

function parseHashtags(text: string): ReplyEdits | PlainCode {
  const hashtags = text.match(HASHTAG)?.join(' ').replaceAll('＃', '#');
  return hashtags && /^[ ,;]*$/.test(toPlainWords(text.replace(HASHTAG, ' '))) ? { hashtags } : 'badReplyHashtags';
}

/** Discourse refuses `slides: 2` as too short, so `only` may be added. */
function parseSlides(text: string, wording: Wording): ReplyEdits | PlainCode {
  const fillers = [...listForms(wording, 'ONLY'), 'and', ...listWords(wording, 'and')];
  const filler = new RegExp(fillers.map((word) => escapeRegExp(foldSpelling(word))).join('|'), 'g');
  const numbers = toPlainWords(text)
    .replace(filler, ' ')
    .split(/[ ,;؛&]+/)
    .filter(Boolean);
  if (numbers.length === 0 || !numbers.every((word) => /^\d{1,3}$/.test(word))) return 'badReplySlides';
  const slides = numbers.map(Number);
  if (slides.includes(0)) return 'badReplySlideZero';
  return new Set(slides).size < slides.length ? 'badReplyRepeatedSlide' : { slides };
}

/** Discourse refuses `fit: crop` as too short, so a courtesy may be added. */
function parseFit(text: string, correspondents: Correspondents & { wording: Wording }): ReplyEdits | PlainCode {
  const { wording } = correspondents;
  const { meanings, isWhole } = new Phrases<'crop' | 'pad' | 'blur'>(correspondents, [
    ...withMeaning('crop', ['crop', ...listForms(wording, 'CROP')]),
    ...withMeaning('pad', ['pad', ...listForms(wording, 'PAD')]),
    ...withMeaning('blur', ['blur', ...listForms(wording, 'BLUR')]),
  ]).read(text);
  const [fit, another] = meanings;
  return isWhole && fit && !another ? { fit } : 'badReplyFit';
}
