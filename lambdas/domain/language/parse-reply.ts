import { isCloseTo, splitAtMention, toPlainWords, trimCharacters } from './command-words.ts';
import { hasOtherLines, type OwnLine, readOwnLines, splitLines, withoutTrimmedMail } from './own-lines.ts';
import { readMentionLine } from './parse-mention.ts';
import { cleanCaption } from './pasted-caption.ts';
import type { Correspondents } from './phrases.ts';
import { Phrases } from './phrases.ts';

export type Decision = 'approve' | 'reject' | 'retry' | 'unpublish' | 'live' | 'notLive';

export interface ReplyEdits {
  reset?: true;
  caption?: string;
  /** Slide numbers from 1, in their new order. */
  slides?: number[];
  /** The time as typed, for `parseTime`. */
  at?: string;
}

/**
 * A reply that edits never also decides. A `mention` holds only a command for the bot as a whole. An `other` reply has a
 * `problem` if it is meant for the bot. The problem holds none of the writer's text.
 */
export type ParsedReply =
  | { kind: 'decision'; decision: Decision }
  | { kind: 'edit'; edits: ReplyEdits; hasOtherText: boolean; ignoredDecision?: Decision }
  | { kind: 'other'; problem?: string; isEdit?: boolean }
  | { kind: 'courtesy' }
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
  | { kind: 'caption'; openMarks: string; firstLine: string }
  | { kind: 'courtesy' | 'mention' | 'agreement' };

const VERBS = ['approve', 'reject', 'retry', 'unpublish'] as const;

type Meaning = Decision | 'reset' | 'agreement';

/** Discourse refuses the same words twice in five minutes from a member who is not staff, so the post's code works too. */
const listPhrases = (postId: number): [string, Meaning][] => [
  ...VERBS.flatMap((verb) =>
    ['', 'this', 'this post', `P${postId}`].map((what): [string, Meaning] => [`${verb} ${what}`, verb]),
  ),
  ...['it is live', 'it’s live'].map((phrase): [string, Meaning] => [phrase, 'live']),
  ...['it is not live', 'it’s not live', 'it isn’t live'].map((phrase): [string, Meaning] => [phrase, 'notLive']),
  ...['reset', 'reset edits'].map((phrase): [string, Meaning] => [phrase, 'reset']),
  ...['yes', 'ok', 'okay'].map((phrase): [string, Meaning] => [phrase, 'agreement']),
];

const LABEL = /^([^:：]{0,100}?)(caption|slides|at)([\s*_`]{0,6})[:：](.*)$/i;

const PROBLEMS = {
  caption: 'To change the caption, reply `caption:` followed by the new text.',
  slides:
    'To choose the slides, list their numbers in the order that you want, such as `slides: 2, 1` or `slides: 2 only`.',
  slideZero: 'The first slide is number 1. List the slides that you want, such as `slides: 2, 1`.',
  repeatedSlide: 'Each slide can be used only once. List the slides that you want, such as `slides: 2, 1`.',
  at: 'To set the time, reply with a day and a time, such as `at: friday 18:00`.',
  reset: 'To undo all edits, reply with only `reset edits`.',
  live: 'Reply with only `it is live` if the post is on Instagram, or `it is not live` if it is not.',
  twoDecisions: 'The reply holds two different decisions. Reply with only one, such as `approve this`.',
  repeatedEdit: 'The reply changes the same thing twice. Send it again with one `slides:` or `at:` line.',
  notUnderstood: 'I did not understand that.',
  withMention: 'The reply holds a command for this post and a command for the bot. Send each in its own reply.',
  commandInCaption:
    'Everything after `caption:` becomes the caption, but one of those lines looks like a command. Put other edits before `caption:`, and send a decision such as `approve this` in its own reply.',
};

const unclear = (problem: string): Other => ({ kind: 'other', problem });
const unclearEdit = (problem: string): Other => ({ kind: 'other', problem, isEdit: true });
const edit = (edits: ReplyEdits): LineMeaning => ({ kind: 'edit', edits });

const explainDecision = (decision: Decision): string =>
  decision === 'live' || decision === 'notLive'
    ? PROBLEMS.live
    : `To ${decision} this post, reply with only \`${decision} this\`.`;

/** Reads the raw Markdown of a reply in a job's message thread. */
export function parseReply(typed: string, subject: ReplySubject): ParsedReply {
  const raw = withoutTrimmedMail(typed);
  const reader = { ...subject, phrases: new Phrases(subject, listPhrases(subject.postId)) };
  const edits: ReplyEdits = {};
  const read: (LineMeaning & { line: OwnLine })[] = [];
  let end: number | undefined;
  for (const line of readOwnLines(raw)) {
    let meaning = readLine(line.text, reader);
    if (meaning.kind === 'caption') {
      meaning = readCaption(splitLines(raw).slice(line.index), reader);
      end = line.index + 1;
    }
    if (meaning.kind === 'other' && meaning.problem) return meaning;
    if (meaning.kind === 'edit') {
      if (Object.keys(meaning.edits).some((key) => key in edits)) return unclearEdit(PROBLEMS.repeatedEdit);
      Object.assign(edits, meaning.edits);
    }
    read.push({ ...meaning, line });
    if (end) break;
  }

  const has = (kind: LineMeaning['kind']) => read.some((each) => each.kind === kind);
  const beforeCaption = splitLines(raw).slice(0, end).join('\n');
  const hasOtherText =
    has('other') ||
    hasOtherLines(
      beforeCaption,
      read.map(({ line }) => line),
    );
  const [decided, ...more] = read.filter((each) => each.kind === 'decision');
  if (more.some(({ decision }) => decision !== decided?.decision)) return unclear(PROBLEMS.twoDecisions);
  if (has('mention') && (decided || has('edit'))) return unclear(PROBLEMS.withMention);
  if (edits.reset && hasOtherText) return unclearEdit(PROBLEMS.reset);
  if (has('edit')) return { kind: 'edit', edits, hasOtherText, ...(decided && { ignoredDecision: decided.decision }) };
  if (!decided) {
    if (hasOtherText || has('agreement') || read.length === 0) return { kind: 'other' };
    return has('mention') ? { kind: 'mention' } : { kind: 'courtesy' };
  }

  // A rejection can be undone, so its reason may follow in another paragraph.
  const { decision, line } = decided;
  const isPlain =
    decision === 'reject'
      ? read.every((each) => each.kind !== 'other' || each.line.paragraph !== line.paragraph)
      : !hasOtherText;
  return isPlain ? { kind: 'decision', decision } : unclear(explainDecision(decision));
}

type LineReader = ReplySubject & { phrases: Phrases<Meaning> };

function readLine(text: string, reader: LineReader): LineMeaning {
  const { words, isAddressed } = removeMention(text, reader.botName);
  if (isAddressed && readMentionLine(text, reader)) return { kind: 'mention' };
  const labelled = readLabelledLine(text, reader.botName);
  if (labelled) return labelled;

  const { meanings, isWhole } = reader.phrases.read(text);
  const [command, another] = new Set(meanings.filter((meaning) => meaning !== 'agreement'));
  if (isWhole && !command) return { kind: meanings.length > 0 ? 'agreement' : 'courtesy' };
  if (isWhole && command && !another)
    return command === 'reset' ? edit({ reset: true }) : { kind: 'decision', decision: command };
  return explainNearMiss(words, isAddressed) ?? (isAddressed ? unclear(PROBLEMS.notUnderstood) : { kind: 'other' });
}

function removeMention(text: string, botUsername: string): { words: string; isAddressed: boolean } {
  const words = toPlainWords(text);
  const mention = words.startsWith('@') ? splitAtMention(words, botUsername) : undefined;
  return mention?.before === '' ? { words: mention.after, isAddressed: true } : { words, isAddressed: false };
}

function readLabelledLine(text: string, botUsername: string): LineMeaning | undefined {
  const [, before = '', name, after = '', rest = ''] = LABEL.exec(text) ?? [];
  if (!name || removeMention(before, botUsername).words !== '') return undefined;
  const label = name.toLowerCase();
  if (label === 'caption') {
    const openMarks = after.trim() ? '' : (/[*_`"“]+$/.exec(before)?.[0] ?? '');
    return { kind: 'caption', openMarks, firstLine: rest };
  }
  if (label === 'slides') return readSlides(toPlainWords(rest.replace(/^[*_]+/, '')));
  const at = trimCharacters(rest.trim(), ' \u00a0*_`"“', ' \u00a0*_`"”.!');
  return at ? edit({ at }) : unclearEdit(PROBLEMS.at);
}

/** Discourse refuses `slides: 2` as too short, so `only` may be added. */
function readSlides(words: string): LineMeaning {
  const numbers = words.split(/[ ,;&、]+/).filter((word) => !['', 'and', 'only'].includes(word));
  if (numbers.length === 0 || !numbers.every((word) => /^\d{1,3}$/.test(word))) return unclearEdit(PROBLEMS.slides);
  const slides = numbers.map(Number);
  if (slides.includes(0)) return unclearEdit(PROBLEMS.slideZero);
  return new Set(slides).size < slides.length ? unclearEdit(PROBLEMS.repeatedSlide) : edit({ slides });
}

/** Reads the caption from the lines as typed, because markup in a caption is part of its text. */
function readCaption([labelLine = '', ...following]: string[], reader: LineReader): LineMeaning {
  const label = readLabelledLine(labelLine, reader.botName);
  if (label?.kind !== 'caption') return unclearEdit(PROBLEMS.caption);

  const closeMarks = [...label.openMarks].reverse().join('').replace('“', '”');
  let firstLine = label.firstLine.trimEnd();
  if (closeMarks && firstLine.startsWith(closeMarks)) firstLine = firstLine.slice(closeMarks.length);
  else if (closeMarks && firstLine.endsWith(closeMarks)) firstLine = firstLine.slice(0, -closeMarks.length);

  const caption = cleanCaption([firstLine, ...following]);
  if (toPlainWords(caption) === '') return unclearEdit(PROBLEMS.caption);
  const laterLines = caption.split('\n').slice(firstLine.trim() ? 1 : 0);
  const hasCommand = laterLines.some((line) => looksLikeCommandInCaption(line.replace(/^>\s*/, ''), reader));
  return hasCommand ? unclearEdit(PROBLEMS.commandInCaption) : edit({ caption });
}

/** A caption may hold a sentence such as "Reject fast fashion", so only the closest near misses count here. */
function looksLikeCommandInCaption(line: string, reader: LineReader): boolean {
  const meaning = readLine(line, reader);
  if (meaning.kind !== 'other') return meaning.kind !== 'courtesy' && meaning.kind !== 'agreement';
  if (!meaning.problem) return false;
  const { words, isAddressed } = removeMention(line, reader.botName);
  return (
    isAddressed ||
    readLabelledLine(line, reader.botName) !== undefined ||
    /^(?:please )?[a-z]+ this(?: post)?(?:,? (?:please|thanks))?\W*$|^slides?:? [\d, ]+$/.test(words)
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
  if (verb) return unclear(explainDecision(verb));
  if (!isAddressed && isShort && /^(?:publish|accept)$/.test(word)) return unclear(explainDecision('approve'));
  if (/^(?:(?:it is|it'?s|is)(?: not)?|it isn'?t|not) live\b|^live\W*$/.test(text)) return unclear(PROBLEMS.live);
  if (word === 'reset' || (/^ edits?\W*$/.test(rest) && (word === 'undo' || isCloseTo(word, 'reset')))) {
    return unclearEdit(PROBLEMS.reset);
  }
  const problem = explainMistypedEdit(word, rest);
  return problem ? unclearEdit(problem) : undefined;
}

const isMisspelling = (word: string, verb: string): boolean =>
  word !== 'retro' && (isCloseTo(word, verb) || isCloseTo(word, `${verb.replace(/[ey]$/, '')}ed`));

function explainMistypedEdit(word: string, rest: string): string | undefined {
  const hasLabelMark = /^ ?[:;=]/.test(rest);
  const isRemark = /^(?: (?:is|was|looks|seems|reads|sounds|needs|could|should|has)\b|')/.test(rest);
  if (word === 'caption' ? !isRemark : hasLabelMark && isCloseTo(word, 'caption')) return PROBLEMS.caption;
  if (isCloseTo(word, 'slides') && (hasLabelMark || /^(?:[\d ,-]|and)+$/.test(rest))) return PROBLEMS.slides;
  const namesTime = /^ (?:\d|noon|today|tomorrow|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b)/;
  if (/^(?:at|time|when|date|schedule)$/.test(word) && (hasLabelMark || namesTime.test(rest))) return PROBLEMS.at;
  return undefined;
}
