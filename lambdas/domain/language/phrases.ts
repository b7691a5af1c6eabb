import { normalizeTyping } from './command-words.ts';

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
}

/** A question mark, an ellipsis, a bullet, an emoji and hidden text are words too, because they can change a meaning. */
const WORD =
  /@[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*|:[\w+-]+:|[:;]-?[()/|](?!\S)|[\p{L}\p{M}\p{N}]+|\.{2,}|^[-*+](?= )|[?¿؟]|(?!`)[^\p{P}\s]/gu;

/** No reply to the bridge has a longer line. */
const MAX_LINE = 300;

function toWords(line: string): string[] {
  const text = normalizeTyping(line)
    .toLowerCase()
    .replace(/\\(?=[!-/:-@[-`{-~]|$)|'|\uFE0F|\p{Emoji_Modifier}|(?<=:)t[2-6]:/gu, '');
  return text.match(WORD) ?? [];
}

/** The phrases that one writer may use, each with its meaning. */
export class Phrases<Meaning> {
  readonly #meanings = new Map<string, Meaning | 'courtesy'>();
  #longest = 0;

  /** A later phrase replaces an earlier one with the same words. */
  constructor({ botName, writer: { username, name = '' } }: Correspondents, phrases: [string, Meaning][]) {
    const names = [username, name, ...`${username} ${name}`.split(/[\s\d._-]+/)];
    const courtesies = [...COURTESIES, `@${botName}`, ...names.flatMap((each) => [each, `- ${each}`])];
    for (const [phrase, meaning] of [...courtesies.map((each) => [each, 'courtesy'] as const), ...phrases]) {
      const words = toWords(phrase);
      if (words.some((word) => word !== '-')) this.#meanings.set(words.join(' '), meaning);
      this.#longest = Math.max(this.#longest, words.length);
    }
  }

  /** The meanings at the start of a line, without the courtesies. `isWhole` is true if nothing else follows them. */
  read(line: string): { meanings: Meaning[]; isWhole: boolean } {
    const words = toWords(line.slice(0, MAX_LINE));
    const meanings: Meaning[] = [];
    for (let length = this.#longest; words.length > 0 && length > 0; ) {
      const meaning = this.#meanings.get(words.slice(0, length).join(' '));
      if (meaning === undefined) length--;
      else {
        if (meaning !== 'courtesy') meanings.push(meaning);
        words.splice(0, length);
        length = this.#longest;
      }
    }
    return { meanings, isWhole: words.length === 0 && line.length <= MAX_LINE };
  }

  isCourtesy(line: string): boolean {
    const { meanings, isWhole } = this.read(line);
    return isWhole && meanings.length === 0;
  }
}
