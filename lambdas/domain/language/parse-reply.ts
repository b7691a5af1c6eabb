import { isCloseTo, removeMention, toPlainWords } from './command-words.ts';
import { type Label, readLabel } from './labels.ts';
import { hasOtherLines, type OwnLine, readOwnLines, splitLines, withoutTrimmedMail } from './own-lines.ts';
import { type CommentCommand, readCommentCommand } from './parse-comment-command.ts';
import { parseEdit, type ReplyEdits } from './parse-edit.ts';
import { readMentionLine } from './parse-mention.ts';
import { cleanCaption } from './pasted-caption.ts';
import type { Correspondents } from './phrases.ts';
import { Phrases, toPhraseKey, withMeaning } from './phrases.ts';
import { ENGLISH_WORDING, type PlainCode, type Reason, type Wording } from './reason.ts';
import { type CommandCode, listForms, listWords } from './vocabulary.ts';

export type { ReplyEdits };

export type Decision = 'approve' | 'reject' | 'retry' | 'unpublish' | 'again' | 'live' | 'notLive';

/**
 * A reply that edits never also decides. A `mention` holds only a command for the bot as a whole. An `other` reply has a
 * `problem` if it is meant for the bot. The problem holds none of the writer's text.
 */
export type ParsedReply =
  | { kind: 'decision'; decision: Decision }
  | { kind: 'edit'; edits: ReplyEdits; hasOtherText: boolean; ignoredDecision?: Decision }
  | { kind: 'comments'; commands: CommentCommand[] }
  | { kind: 'other'; problem?: Reason; isEdit?: boolean }
  | { kind: 'courtesy' }
  | { kind: 'help' }
  | { kind: 'mention' };

export interface ReplySubject extends Correspondents {
  postId: number;
}

type Other = Extract<ParsedReply, { kind: 'other' }>;

/** An `agreement`, such as "yes", may stand beside an approval, and is no approval by itself. */
type LineMeaning =
  | Other
  | { kind: 'decision'; decision: Decision }
  | { kind: 'edit'; edits: ReplyEdits }
  | { kind: 'label' }
  | { kind: 'courtesy' | 'mention' | 'agreement' | 'help' };

const VERBS = ['approve', 'reject', 'retry', 'unpublish'] as const;

type Command = Decision | 'reset' | 'noStory' | 'help';
type Meaning = Command | 'agreement';

/** An approval comes first, so that it loses if an admin gives two commands the same words. */
const TAUGHT: [Command, CommandCode][] = [
  ['approve', 'APPROVE'],
  ['retry', 'RETRY'],
  ['again', 'PUBLISH_AGAIN'],
  ['unpublish', 'UNPUBLISH'],
  ['reject', 'REJECT'],
  ['notLive', 'NOT_LIVE'],
  ['live', 'LIVE'],
  ['reset', 'RESET'],
  ['noStory', 'NO_STORY'],
  ['help', 'HELP'],
];

/** Discourse refuses the same words twice in five minutes from a member who is not staff, so the post's code works too. */
const listPhrases = (postId: number, wording: Wording): [string, Meaning][] => {
  const withCode = (phrase: string) => [phrase, `${phrase} P${postId}`, `P${postId} ${phrase}`];
  return [
    ...withMeaning('agreement', ['yes', 'ok', 'okay', ...listWords(wording, 'yes')]),
    ...VERBS.flatMap((verb) =>
      withMeaning(verb, [`${verb} this post`, ...[verb, ...listWords(wording, verb)].flatMap(withCode)]),
    ),
    ...withMeaning('again', ['publish it again', 'publish this again', 'republish', 'republish this']),
    ...withMeaning('live', ['it’s live']),
    ...withMeaning('notLive', ['it’s not live', 'it isn’t live']),
    ...withMeaning('reset', ['reset']),
    ...withMeaning('noStory', ['no story']),
    ...withMeaning('help', ['help', 'help me']),
    ...TAUGHT.flatMap(([command, code]) => withMeaning(command, listForms(wording, code).flatMap(withCode))),
  ];
};

const unclear = (code: PlainCode): Other => ({ kind: 'other', problem: { code } });
const unclearEdit = (code: PlainCode): Other => ({ ...unclear(code), isEdit: true });
const edit = (edits: ReplyEdits): LineMeaning => ({ kind: 'edit', edits });

/** What to say when a command is mistyped, or has other words beside it. */
const NEAR_MISSES: Record<Command, Other> = {
  approve: unclear('badReplyApprove'),
  reject: unclear('badReplyReject'),
  retry: unclear('badReplyRetry'),
  unpublish: unclear('badReplyUnpublish'),
  again: unclear('badReplyPublishAgain'),
  live: unclear('badReplyLive'),
  notLive: unclear('badReplyLive'),
  reset: unclearEdit('badReplyReset'),
  noStory: unclearEdit('badReplyNoStory'),
  help: { kind: 'other' },
};

/** Reads the raw Markdown of a reply in a job's message thread. */
export function parseReply(typed: string, subject: ReplySubject): ParsedReply {
  const raw = withoutTrimmedMail(typed);
  const { wording = ENGLISH_WORDING } = subject;
  const reader = { ...subject, wording, phrases: new Phrases(subject, listPhrases(subject.postId, wording)) };
  const typedLines = splitLines(raw);
  const aboutComments = readCommentCommands(raw, typedLines, reader);
  if (aboutComments) return aboutComments;
  let edits: ReplyEdits = {};
  const read: (LineMeaning & { line: OwnLine })[] = [];
  let end: number | undefined;
  for (const line of readOwnLines(raw)) {
    let meaning = readLine(line.text, reader);
    if (meaning.kind === 'label') {
      // The text is read as typed, because markup in a caption is part of its text.
      const label = readLabel(typedLines[line.index] ?? '', reader);
      if (label?.takesFollowingLines) end = line.index + 1;
      meaning = label
        ? readEdit(label, end ? typedLines.slice(end) : [], reader)
        : unclearEdit('badReplyNotUnderstood');
    }
    if (meaning.kind === 'other' && meaning.problem) return meaning;
    if (meaning.kind === 'edit') {
      if (isRepeated(meaning.edits, edits)) return unclearEdit('badReplyRepeatedEdit');
      edits = { ...edits, ...meaning.edits, ...(edits.alts && { alts: { ...edits.alts, ...meaning.edits.alts } }) };
    }
    read.push({ ...meaning, line });
    if (end) break;
  }

  const has = (kind: LineMeaning['kind']) => read.some((each) => each.kind === kind);
  const beforeCaption = typedLines.slice(0, end).join('\n');
  const hasOtherText =
    has('other') ||
    hasOtherLines(
      beforeCaption,
      read.map(({ line }) => line),
    );
  const [decided, ...more] = read.filter((each) => each.kind === 'decision');
  if (more.some(({ decision }) => decision !== decided?.decision)) return unclear('badReplyTwoDecisions');
  if (has('mention') && (decided || has('edit'))) return unclear('badReplyWithMention');
  if (edits.reset && hasOtherText) return unclearEdit('badReplyReset');
  if (has('edit')) return { kind: 'edit', edits, hasOtherText, ...(decided && { ignoredDecision: decided.decision }) };
  if (!decided) {
    if (hasOtherText || has('agreement') || read.length === 0) return { kind: 'other' };
    if (has('mention')) return { kind: 'mention' };
    return has('help') ? { kind: 'help' } : { kind: 'courtesy' };
  }

  // A rejection can be undone, so its reason may follow in another paragraph.
  const { decision, line } = decided;
  const isPlain =
    decision === 'reject'
      ? read.every((each) => each.kind !== 'other' || each.line.paragraph !== line.paragraph)
      : !hasOtherText && !has('help');
  return isPlain ? { kind: 'decision', decision } : NEAR_MISSES[decision];
}

const MAX_COMMENT_COMMANDS = 10;

/**
 * Reads a reply that is about comments. A comment's text is public and ends with its paragraph, so that words for
 * other moderators never go to Instagram. Returns undefined for any other reply.
 */
function readCommentCommands(raw: string, typedLines: string[], reader: LineReader): ParsedReply | undefined {
  const commands: CommentCommand[] = [];
  let lastIndex: number | undefined;
  let hasOtherText = false;
  for (const { index, text } of readOwnLines(raw)) {
    const typed = typedLines[index] ?? '';
    if (commands.length === 0 && readLabel(text, reader)?.takesFollowingLines) return undefined;
    const command = readCommentCommand(text, reader) && (readCommentCommand(typed, reader) ?? 'unclear');
    if (command === 'unclear') return unclear('badReplyComment');
    const last = commands.at(-1);
    const continues = last && 'text' in last && (index - 1 === lastIndex || !last.text.trim());
    if (command) commands.push(command);
    else if (continues && !looksLikeCommandInCaption(text, reader)) last.text += `\n${typed}`;
    else {
      hasOtherText ||= readLine(text, reader).kind !== 'courtesy';
      continue;
    }
    lastIndex = index;
  }
  if (commands.length === 0) return undefined;
  const cleaned = commands.map((each) =>
    'text' in each ? { ...each, text: cleanCaption(each.text.split('\n')) } : each,
  );
  const isClear = !hasOtherText && cleaned.every((each) => !('text' in each) || each.text.trim());
  return isClear && cleaned.length <= MAX_COMMENT_COMMANDS
    ? { kind: 'comments', commands: cleaned }
    : unclear('badReplyComment');
}

const isRepeated = ({ alts = {}, ...added }: ReplyEdits, edits: ReplyEdits): boolean =>
  Object.keys(added).some((key) => key in edits) || Object.keys(alts).some((slide) => slide in (edits.alts ?? {}));

type LineReader = ReplySubject & { wording: Wording; phrases: Phrases<Meaning> };

function readLine(text: string, reader: LineReader): LineMeaning {
  const { words, isAddressed } = removeMention(text, reader.botName);
  if (isAddressed && readMentionLine(text, reader)) return { kind: 'mention' };
  if (readLabel(text, reader)) return { kind: 'label' };

  const { meanings, isWhole } = reader.phrases.read(text);
  const [command, another] = new Set(meanings.filter((meaning) => meaning !== 'agreement'));
  if (isWhole && !command) return { kind: meanings.length > 0 ? 'agreement' : 'courtesy' };
  if (isWhole && command && !another) {
    if (command === 'help') return { kind: 'help' };
    return command === 'reset' || command === 'noStory'
      ? edit({ [command]: true })
      : { kind: 'decision', decision: command };
  }
  const meant = command ?? findMistypedCommand(words, reader.wording);
  const nearMiss = (meant !== 'again' && explainNearMiss(words, isAddressed)) || (meant && NEAR_MISSES[meant]);
  if (nearMiss?.problem) return nearMiss;
  return isAddressed ? unclear('badReplyNotUnderstood') : { kind: 'other' };
}

function findMistypedCommand(words: string, wording: Wording): Command | undefined {
  const typed = toPhraseKey(words);
  return TAUGHT.find(([, code]) => isCloseTo(typed, toPhraseKey(wording.say(code))))?.[0];
}

function readEdit(label: Label, following: string[], reader: LineReader): LineMeaning {
  const text = cleanCaption([label.value, ...following]);
  const edits = parseEdit(label, toPlainWords(text) === '' ? '' : text, reader);
  if (typeof edits === 'string') return unclearEdit(edits);
  const laterLines = text.split('\n').slice(label.value.trim() ? 1 : 0);
  const hasCommand = laterLines.some((line) => looksLikeCommandInCaption(line.replace(/^>\s*/, ''), reader));
  if (!hasCommand) return edit(edits);
  return unclearEdit(label.code === 'CARD' ? 'badReplyCommandInCard' : 'badReplyCommandInCaption');
}

/** A caption may hold a sentence such as "Reject fast fashion", so only the closest near misses count here. */
function looksLikeCommandInCaption(line: string, reader: LineReader): boolean {
  const label = readLabel(line, reader);
  // "Reply: by Friday" names no comment.
  if (label?.code === 'REPLY') return label.number !== undefined;
  // "Fit: regular" describes a shirt.
  if (label) return label.code !== 'FIT' || typeof parseEdit(label, label.value, reader) !== 'string';
  const meaning = readLine(line, reader);
  if (meaning.kind !== 'other') return !['courtesy', 'agreement', 'help'].includes(meaning.kind);
  if (!meaning.problem) return false;
  const { words, isAddressed } = removeMention(line, reader.botName);
  return (
    isAddressed || /^(?:please )?[a-z]+ this(?: post)?(?:,? (?:please|thanks))?\W*$|^slides?:? [\d, ]+$/.test(words)
  );
}

function explainNearMiss(words: string, isAddressed: boolean): Other | undefined {
  const text = words.replace(/^[^\p{L}]*(?:(?:please|yes|ok|okay)[,.!]? )?/u, '').replace(/^(un|re)[- ]/, '$1');
  const word = /^[a-z]*/.exec(text)?.[0] ?? '';
  const rest = text.slice(word.length);
  const isShort = /^(?: (?:this|it|that)\b|\W*(?:thanks|thank you)?$| :\w+:$)/.test(rest);

  const verb = VERBS.find(
    (wanted) => word === wanted || word === `${wanted}this` || (isShort && isMisspelling(word, wanted)),
  );
  if (verb) return NEAR_MISSES[verb];
  if (!isAddressed && isShort && /^(?:publish|accept)$/.test(word)) return NEAR_MISSES.approve;
  if (/^(?:(?:it is|it'?s|is)(?: not)?|it isn'?t|not) live\b|^live\W*$/.test(text)) return unclear('badReplyLive');
  if (word === 'reset' || (/^ edits?\W*$/.test(rest) && (word === 'undo' || isCloseTo(word, 'reset')))) {
    return unclearEdit('badReplyReset');
  }
  const problem = explainMistypedEdit(word, rest);
  return problem ? unclearEdit(problem) : undefined;
}

const isMisspelling = (word: string, verb: string): boolean =>
  word !== 'retro' && (isCloseTo(word, verb) || isCloseTo(word, `${verb.replace(/[ey]$/, '')}ed`));

function explainMistypedEdit(word: string, rest: string): PlainCode | undefined {
  const hasLabelMark = /^ ?[:;=]/.test(rest);
  const isRemark = /^(?: (?:is|was|looks|seems|reads|sounds|needs|could|should|has)\b|')/.test(rest);
  if (word === 'caption' ? !isRemark : hasLabelMark && isCloseTo(word, 'caption')) return 'badReplyCaption';
  if (isCloseTo(word, 'slides') && (hasLabelMark || /^(?:[\d ,-]|and)+$/.test(rest))) return 'badReplySlides';
  const namesTime = /^ (?:\d|noon|today|tomorrow|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b)/;
  if (/^(?:at|time|when|date|schedule)$/.test(word) && (hasLabelMark || namesTime.test(rest))) return 'badReplyAt';
  return undefined;
}
