import { isDeepStrictEqual } from 'node:util';
import { isCloseTo, splitAtMention, toPlainWords, trimCharacters } from './command-words.ts';
import { hasOtherLines, readOwnLines, splitLines, withoutTrimmedMail } from './own-lines.ts';
import type { Correspondents } from './phrases.ts';
import { Phrases } from './phrases.ts';

type SimpleCommand = 'publish' | 'unpublish' | 'showQueue' | 'pause' | 'resume';
export type MentionRequest = { command: SimpleCommand } | { command: 'publishTop'; count: number };
/** `quotedNumbers` are the numbers of the posts that the mention quotes. */
export type ParsedMention = (
  | ({ kind: 'command' } & MentionRequest)
  | { kind: 'other' | 'courtesy' | 'notMentioned' }
) & {
  quotedNumbers: number[];
};

const PHRASES: [RegExp, SimpleCommand][] = [
  [/^publish(?: this(?: post)?)?$/, 'publish'],
  [/^unpublish(?: this(?: post)?)?$/, 'unpublish'],
  [/^show (?:the )?queue$/, 'showQueue'],
  [/^pause(?: publishing)?$/, 'pause'],
  [/^resume(?: publishing)?$/, 'resume'],
];
const NUMBER_WORDS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten'];
const PUBLISH_TOP = new RegExp(
  `^publish (?:the )?top[ -]?(\\d+|${NUMBER_WORDS.join('|')})(?: (?:entr(?:y|ies)|repl(?:y|ies)|posts?|photos?|pictures?))?$`,
);
const MAX_COMMAND_LINE = 300;
const MAX_COMMAND_WORDS = 5;
const CAPTION_LABEL = /^(?:@\S+ )?caption ?:/;
const COMMAND_WORDS = ['publish', 'unpublish', 'pause', 'resume', 'queue', 'approve', 'reject'];

/** Finds the command that plain words spell, after the mention is removed. */
function findMentionCommand(words: string): MentionRequest | undefined {
  const count = PUBLISH_TOP.exec(words)?.[1];
  if (count) return { command: 'publishTop', count: NUMBER_WORDS.indexOf(count) + 1 || Number(count) };
  const command = PHRASES.find(([phrase]) => phrase.test(words))?.[1];
  return command && { command };
}

/** These commands put something on Instagram or delete it, without a further question. */
const NEEDS_PLAIN_WORDS: MentionRequest['command'][] = ['unpublish', 'resume'];
const QUOTED_POST = /^\[quote="[^"\n]*?post: ?(\d+)[^"\n]*"\]$[^[]*^\[\/quote\]$/gim;
const QUOTED_NUMBER = /\[quote="[^"\n]*?post: ?(\d+)/gi;

/** The command that a line gives the bot, with at most courtesies after it. */
export function readMentionLine(text: string, correspondents: Correspondents): MentionRequest | undefined {
  const mention = splitAtMention(toPlainWords(text.slice(0, MAX_COMMAND_LINE)), correspondents.botName);
  if (mention?.before !== '') return undefined;
  const courtesies = new Phrases(correspondents, []);
  const words = mention.after.split(' ');
  for (let length = Math.min(words.length, MAX_COMMAND_WORDS); length > 0; length--) {
    const command = findMentionCommand(trimCharacters(words.slice(0, length).join(' '), '', ',.!'));
    // Whatever follows a pause, stopping is safe.
    if (command?.command === 'pause') return command;
    if (command && text.length <= MAX_COMMAND_LINE && courtesies.isCourtesy(words.slice(length).join(' ')))
      return command;
  }
  return undefined;
}

/** Reads the raw Markdown of a post that may mention the bot. */
export function parseMention(typed: string, correspondents: Correspondents): ParsedMention {
  const raw = withoutTrimmedMail(typed);
  const quotedNumbers = [...raw.matchAll(QUOTED_NUMBER)].map(([, number]) => Number(number));
  const lines = readOwnLines(raw);
  const isMentioned = lines.some(
    ({ text }) => text.includes('@') && splitAtMention(toPlainWords(text), correspondents.botName),
  );
  if (!isMentioned) return { kind: 'notMentioned', quotedNumbers };

  const courtesies = new Phrases(correspondents, []);
  const commands = lines.flatMap((line) => {
    const command = line.text.includes('@') && readMentionLine(line.text, correspondents);
    return command ? { command, line } : [];
  });
  const talk = lines.filter(
    (line) => !commands.some((each) => each.line === line) && !courtesies.isCourtesy(line.text),
  );
  const [first] = commands;
  if (!first) {
    const isBare = lines.every(
      ({ text }) =>
        splitAtMention(toPlainWords(text), correspondents.botName)?.after === '' && text.trim().startsWith('@'),
    );
    return { kind: talk.length === 0 && !isBare && !hasOtherLines(raw, lines) ? 'courtesy' : 'other', quotedNumbers };
  }

  const { command, line } = first;
  const unquoted = raw.replace(QUOTED_POST, '');
  const isPlain = NEEDS_PLAIN_WORDS.includes(command.command)
    ? talk.length === 0 && !hasOtherLines(unquoted, readOwnLines(unquoted))
    : command.command === 'pause' || talk.every(({ paragraph }) => paragraph !== line.paragraph);
  const isInCaption = talk.some(({ index, text }) => index < line.index && CAPTION_LABEL.test(toPlainWords(text)));
  const isOneCommand = commands.every((each) => isDeepStrictEqual(each.command, command));
  return isPlain && isOneCommand && !isInCaption
    ? { kind: 'command', ...command, quotedNumbers }
    : { kind: 'other', quotedNumbers };
}

const firstWordOf = (words: string) => /^\W*(?:(?:please|can you|could you),? ){0,2}([a-z]+)/.exec(words)?.[1] ?? '';

const isCommandWord = (word: string) => COMMAND_WORDS.some((wanted) => isCloseTo(word, wanted));

/** Whether any line, even a quoted one, gives the bot a command or mistypes one. A mention alone does not count. */
export const resemblesCommand = (text: string, botUsername: string): boolean =>
  splitLines(text).some((line) => {
    const mention = line.includes('@') && splitAtMention(toPlainWords(line), botUsername);
    if (!mention || mention.after === '') return false;
    if (mention.before !== '')
      return findMentionCommand(mention.after) !== undefined && /^(?:please|hey|hi|ok|-)\W*$/.test(mention.before);
    const word = firstWordOf(mention.after);
    return word === 'show' || word === 'shwo' || isCommandWord(word);
  });
