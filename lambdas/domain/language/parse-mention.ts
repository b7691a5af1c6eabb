import { isDeepStrictEqual } from 'node:util';
import { foldSpelling, isCloseTo, splitAtMention, toPlainWords } from './command-words.ts';
import { readLabel } from './labels.ts';
import { hasOtherLines, readOwnLines, splitLines, withoutTrimmedMail } from './own-lines.ts';
import type { Correspondents } from './phrases.ts';
import { Phrases, toPhraseKey, withMeaning } from './phrases.ts';
import { ENGLISH_WORDING, type Wording } from './reason.ts';
import { listForms } from './vocabulary.ts';

type SimpleCommand = 'publish' | 'unpublish' | 'showQueue' | 'showReport' | 'pause' | 'resume';
export type MentionRequest = { command: SimpleCommand } | { command: 'publishTop'; count: number };
/** `quotedNumbers` are the numbers of the posts that the mention quotes. */
export type ParsedMention = (
  | ({ kind: 'command' } & MentionRequest)
  | { kind: 'other' | 'courtesy' | 'notMentioned' }
) & {
  quotedNumbers: number[];
};

const NUMBER_WORDS = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten'];
const COUNT = new RegExp(`\\d+|\\b(?:${NUMBER_WORDS.join('|')})\\b`);
const ENTRIES = ['', 'entry', 'entries', 'reply', 'replies', 'post', 'posts', 'photo', 'photos', 'picture', 'pictures'];
const MAX_COMMAND_LINE = 300;
const COMMAND_WORDS = ['publish', 'unpublish', 'pause', 'resume', 'queue', 'approve', 'reject'];

/** `count` is the number that the writer typed, which takes the place of the number in the taught command. */
const listPhrases = (wording: Wording, count: string): [string, MentionRequest['command']][] => [
  ...withMeaning('publish', ['publish', 'publish this', ...listForms(wording, 'PUBLISH_POST')]),
  ...withMeaning('publishTop', [
    ...ENTRIES.flatMap((entries) => [`publish top ${count} ${entries}`, `publish the top ${count} ${entries}`]),
    ...listForms(wording, 'PUBLISH_TOP').map((form) => foldSpelling(form).replace(COUNT, count)),
  ]),
  ...withMeaning('unpublish', ['unpublish', 'unpublish this', ...listForms(wording, 'UNPUBLISH_POST')]),
  ...withMeaning('showQueue', ['show queue', ...listForms(wording, 'SHOW_QUEUE')]),
  ...withMeaning('showReport', ['show report', ...listForms(wording, 'SHOW_REPORT')]),
  ...withMeaning('resume', ['resume', ...listForms(wording, 'RESUME')]),
  ...withMeaning('pause', ['pause', ...listForms(wording, 'PAUSE')]),
];

/** Finds the command with which the words after a mention begin. `isWhole` is true if only courtesies stand beside it. */
function findMentionCommand(words: string, correspondents: Correspondents) {
  const count = COUNT.exec(words)?.[0] ?? '3';
  const phrases = new Phrases(correspondents, listPhrases(correspondents.wording ?? ENGLISH_WORDING, count));
  const { meanings, isWhole } = phrases.read(words);
  const [command] = meanings;
  if (!command) return undefined;
  const request: MentionRequest =
    command === 'publishTop' ? { command, count: NUMBER_WORDS.indexOf(count) + 1 || Number(count) } : { command };
  return { request, isWhole: isWhole && meanings.length === 1 };
}

/** These commands put something on Instagram or delete it, without a further question. */
const NEEDS_PLAIN_WORDS: MentionRequest['command'][] = ['unpublish', 'resume'];
const QUOTED_POST = /^\[quote="[^"\n]*?post: ?(\d+)[^"\n]*"\]$[^[]*^\[\/quote\]$/gim;
const QUOTED_NUMBER = /\[quote="[^"\n]*?post: ?(\d+)/gi;

/** The command that a line gives the bot, with at most courtesies beside it. */
export function readMentionLine(text: string, correspondents: Correspondents): MentionRequest | undefined {
  const mention = splitAtMention(toPlainWords(text.slice(0, MAX_COMMAND_LINE)), correspondents.botName);
  if (mention?.before !== '') return undefined;
  const found = findMentionCommand(mention.after, correspondents);
  // Whatever follows a pause, stopping is safe.
  const isPlain = found?.request.command === 'pause' || (found?.isWhole && text.length <= MAX_COMMAND_LINE);
  return isPlain ? found?.request : undefined;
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
  const isInCaption = talk.some(
    ({ index, text }) => index < line.index && readLabel(text, correspondents)?.takesFollowingLines,
  );
  const isOneCommand = commands.every((each) => isDeepStrictEqual(each.command, command));
  return isPlain && isOneCommand && !isInCaption
    ? { kind: 'command', ...command, quotedNumbers }
    : { kind: 'other', quotedNumbers };
}

const firstWordOf = (words: string) => /^\W*(?:(?:please|can you|could you),? ){0,2}([a-z]+)/.exec(words)?.[1] ?? '';

const isCommandWord = (word: string) => COMMAND_WORDS.some((wanted) => isCloseTo(word, wanted));

/** Whether any line, even a quoted one, gives the bot a command or mistypes one. A mention alone does not count. */
export const resemblesCommand = (text: string, botName: string, wording = ENGLISH_WORDING): boolean =>
  splitLines(text).some((line) => {
    const mention = line.includes('@') && splitAtMention(toPlainWords(line), botName);
    if (!mention || mention.after === '') return false;
    const correspondents = { botName, writer: { username: '' }, wording };
    const found = findMentionCommand(mention.after, correspondents);
    if (mention.before !== '') {
      const isGreeting =
        /^(?:hey|ok|-)\W*$/.test(mention.before) || new Phrases(correspondents, []).isCourtesy(mention.before);
      return found?.isWhole === true && isGreeting;
    }
    const word = firstWordOf(mention.after);
    return (
      found !== undefined ||
      word === 'show' ||
      word === 'shwo' ||
      isCommandWord(word) ||
      isCloseToTaught(mention.after, wording)
    );
  });

const TAUGHT = [
  'PUBLISH_POST',
  'PUBLISH_TOP',
  'UNPUBLISH_POST',
  'SHOW_QUEUE',
  'SHOW_REPORT',
  'PAUSE',
  'RESUME',
  'APPROVE',
  'REJECT',
] as const;

function isCloseToTaught(words: string, wording: Wording): boolean {
  const typed = toPhraseKey(words);
  return TAUGHT.some((code) => listForms(wording, code).some((form) => isCloseTo(typed, toPhraseKey(form))));
}
