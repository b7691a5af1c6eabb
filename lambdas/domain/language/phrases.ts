import { foldSpelling, UNSPACED } from './command-words.ts';
import { ENGLISH_WORDING, type Wording } from './reason.ts';
import { listWords } from './vocabulary.ts';

/**
 * The bridge cannot understand sentences. It reads a line only if the whole line consists of known phrases.
 * So there is a list of what may stand beside a command, and no list of objections, which could never be complete.
 */

const COURTESIES = [
  ...[
    'thanks',
    'thank you',
    'many thanks',
    'thanks so much',
    'thanks a lot',
    'thank you so much',
    'thank you very much',
  ],
  ...[
    'thanks for asking',
    'thank you for asking',
    'cheers',
    'please',
    'hi',
    'hello',
    'regards',
    'best',
    'kind regards',
  ],
  ...['wow', 'great', 'lovely', 'wonderful', 'awesome', 'how nice', 'no problem', 'no worries'],
  ...['great photo', 'nice photo', 'lovely photo', 'looks good', 'looks great'],
  ...['👍', '👌', '👏', '🙏', '🙂', '😊', '😀', '😃', '😄', '😍', '🥰', '❤', '🎉', '✅', ':)', ':-)'],
  ...[
    ':+1:',
    ':thumbsup:',
    ':ok_hand:',
    ':clap:',
    ':pray:',
    ':folded_hands:',
    ':slight_smile:',
    ':blush:',
    ':grinning:',
  ],
  ...[':slightly_smiling_face:', ':smiley:', ':smile:', ':heart_eyes:', ':heart:', ':tada:', ':white_check_mark:'],
];

/** Who wrote a post, and to whom. */
export interface Correspondents {
  botName: string;
  writer: { username: string; name?: string | undefined };
  /** Its commands work beside the English ones. Default: English. */
  wording?: Wording | undefined;
}

/** A question mark, an ellipsis, a bullet, an emoji and hidden text are words too, because they can change a meaning. */
const WORD =
  /@[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*|:[\w+-]+:|[:;]-?[()/|](?!\S)|\p{N}+|[\p{L}\p{M}]+|\.{2,}|^[-*+](?= )|[?¿؟]|(?!`)[^\p{P}\s]/gu;
/** Each character of these scripts counts as a word, except in a username. */
const UNSPACED_CHARACTER = new RegExp(`([${UNSPACED}])`, 'u');

/** No reply to the bridge has a longer line. */
const MAX_LINE = 300;

function toWords(line: string): string[] {
  const text = foldSpelling(line).replace(/\\(?=[!-/:-@[-`{-~]|$)|'|\uFE0F|\p{Emoji_Modifier}|(?<=:)t[2-6]:/gu, '');
  return (text.match(WORD) ?? []).flatMap((word) =>
    word.startsWith('@') ? word : word.split(UNSPACED_CHARACTER).filter(Boolean),
  );
}

/** Persian is typed with a space, a half space or nothing between the parts of a word. */
const joinWords = (words: string[]): string => words.join(' ').replace(/(?<=\p{sc=Arabic}) (?=\p{sc=Arabic})/gu, '');

/** Equal for two spellings of the same phrase. */
export const toPhraseKey = (phrase: string): string => joinWords(toWords(phrase));

/** Pairs each phrase with one meaning. */
export const withMeaning = <const Meaning>(meaning: Meaning, phrases: string[]): [string, Meaning][] =>
  phrases.map((phrase) => [phrase, meaning]);

const courtesyKeys = new WeakMap<Wording, string[]>();

function listCourtesyKeys(wording: Wording): string[] {
  const keys = courtesyKeys.get(wording) ?? [...COURTESIES, ...listWords(wording, 'courtesies')].map(toPhraseKey);
  courtesyKeys.set(wording, keys);
  return keys;
}

/** The phrases that one writer may use, each with its meaning. */
export class Phrases<Meaning> {
  readonly #meanings = new Map<string, Meaning | 'courtesy'>();
  #longest = 0;

  /** A later phrase replaces an earlier one with the same words. */
  constructor({ botName, writer, wording = ENGLISH_WORDING }: Correspondents, phrases: [string, Meaning][]) {
    const { username, name = '' } = writer;
    const names = [username, name, ...`${username} ${name}`.split(/[\s\d._-]+/)];
    const signatures = [`@${botName}`, ...names.flatMap((each) => [each, `- ${each}`])];
    for (const key of [...listCourtesyKeys(wording), ...signatures.map(toPhraseKey)]) this.#add(key, 'courtesy');
    for (const [phrase, meaning] of phrases) this.#add(toPhraseKey(phrase), meaning);
  }

  #add(key: string, meaning: Meaning | 'courtesy'): void {
    if (/[^- ]/.test(key)) this.#meanings.set(key, meaning);
    // A phrase has no more words than characters, however it is spaced.
    this.#longest = Math.max(this.#longest, key.length);
  }

  /** The meanings at the start of a line, without the courtesies. `isWhole` is true if nothing else follows them. */
  read(line: string): { meanings: Meaning[]; isWhole: boolean } {
    const words = toWords(line.slice(0, MAX_LINE));
    const meanings: Meaning[] = [];
    for (let length = Math.min(this.#longest, words.length); length > 0; ) {
      const meaning = this.#meanings.get(joinWords(words.slice(0, length)));
      if (meaning === undefined) length--;
      else {
        if (meaning !== 'courtesy') meanings.push(meaning);
        words.splice(0, length);
        length = Math.min(this.#longest, words.length);
      }
    }
    return { meanings, isWhole: words.length === 0 && line.length <= MAX_LINE };
  }

  isCourtesy(line: string): boolean {
    const { meanings, isWhole } = this.read(line);
    return isWhole && meanings.length === 0;
  }
}
