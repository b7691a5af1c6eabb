import { type AnyNode, type Element, isTag, isText } from 'domhandler';
import { findAll, findOne, textContent } from 'domutils';
import type { PlainCode } from '../../language/reason.ts';
import { isEmbedNotice, isLinkedTopicNotice, isNotification, readTableOfContents } from './boilerplate.ts';
import type { DateWriter } from './dates.ts';
import { expandEmoji } from './emoji-shortcodes.ts';
import { joinLines, type Line, LineBuilder, type LineContext, type Removed } from './line-builder.ts';
import { compileSelectors, isExcluded } from './parse-cooked-html.ts';
import { ADDRESS_GAP, GAP, sanitizeLine, toShortAddress, writeAddress } from './sanitize.ts';

export interface Poll {
  question: string;
  options: string[];
}

export interface PostText {
  lines: Line[];
  /** The post's first poll. */
  poll: Poll | undefined;
  /** The entries of the post's table of contents. */
  contents: string[];
  /** The kinds of things that were left out, in words for a note. */
  leftOut: Set<PlainCode>;
}

interface Reader extends Omit<PostText, 'lines'> {
  builder: LineBuilder;
  dates: DateWriter;
  /** The headings of the current table's columns. */
  columns: string[];
  /** The ends of date ranges, and their arrows, which were written together with their starts. */
  written: Set<AnyNode>;
}

const isMedia = compileSelectors('a.lightbox, img:not(.emoji, .animated), video, .video-placeholder-container');
const isUnfinishedUpload = (element: Element) =>
  element.name === 'a' && !element.attribs.href && /[:：].*…$/.test(textContent(element).slice(-200));
const isFile = compileSelectors('a.attachment');
const hasNoReadableText = compileSelectors(
  '.meta, a.anchor, audio, button, rt, rp, .math, img.animated',
  '.broken-image, .large-image-placeholder, .blocked-hotlinked-placeholder',
);
/** What a reader might miss. The first match names it. */
const SELECTORS: [PlainCode, string][] = [
  ['chatTranscript', '.chat-transcript'],
  ['linkPreview', '.onebox:not(a, .video-onebox), .lazy-video-container, .lazyYT, iframe'],
  ['quote', 'aside, blockquote'],
  ['detailsBlock', 'details'],
  ['spoiler', '.spoiler, .spoiled'],
  ['struckText', 's, del, strike, .bbcode-s'],
  ['codeBlock', 'pre'],
  ['formula', '.math'],
  ['footnote', '.footnotes, .footnotes-list'],
  ['attachment', 'a.attachment'],
  ['audio', 'audio'],
];
const NAMES = SELECTORS.map(([name, selector]) => ({ name, matches: compileSelectors(selector) }));
const isPoll = compileSelectors('.poll');
const isPollTitle = compileSelectors('.poll-title');
const isPollOption = compileSelectors('li[data-poll-option-id]');
/** Inline elements that are left out. An ellipsis replaces them, so that the sentence shows a gap. */
const needsEllipsis = compileSelectors('span.spoiler, span.spoiled, span.math');
const isEmoji = compileSelectors('img.emoji:not(.emoji-custom)');
const isDate = compileSelectors('.discourse-local-date[data-date]');
const isInlinePreview = compileSelectors('a.inline-onebox[href^="http"]:not([href*="/t/"])');
const isCheckbox = compileSelectors('.chcklst-box');
const isChecked = compileSelectors('.checked');

const PARAGRAPH = /^(?:p|div|h[1-6]|ul|ol|dl|table|hr|section|figure|aside|blockquote|pre|details)$/;
const ROW = /^(?:li|tr|dt|dd|br|figcaption)$/;
const HEADING = /^(?:h[1-6]|strong|b)$/;
/** A link's label that says nothing once the link is gone. No markup tells it apart from other labels. */
const HERE =
  /(?:^| )(?:here|link|form|hier|ici|lien|aquí|aqui|qui|enlace|tutaj|här|her|здесь|тут|ссылке)$|^(?:こちら|这里|這裡|여기)$/i;
const OUTSIDE_LISTS = { isHeading: false, isAnchorLink: false, isListItem: false };
const FILE_SIZE = /^\s?\([\d.,]+ \p{L}{1,6}\)/u;

/** Discourse also links addresses that were typed without a scheme. */
function getBareAddress({ name, attribs: { href = '' }, children: [only, more] }: Element): string | undefined {
  const label = name === 'a' && only && !more && isText(only) ? only.data.trim() : '';
  const isBare = /^https?:\/\/\S+$/.test(label) || (label !== '' && href.replace(/^https?:\/\//, '') === label);
  return isBare && href.startsWith('http') ? writeAddress(href) : undefined;
}

const PLAIN_SIGNS = '0123456789+-−–=()';
const SMALL_SIGNS = { sup: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾', sub: '₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎' };

/** Keeps a number raised or lowered. Otherwise 10³ would become 103. Words, as in "2nd", stay as they are. */
function toSmallSigns(name: 'sup' | 'sub', text: string): string | undefined {
  const signs = [...text].map((sign) => SMALL_SIGNS[name][PLAIN_SIGNS.indexOf(sign)]);
  if (signs.every(Boolean)) return signs.join('');
  return name === 'sup' && /^(?=.*\d)[\w.,/+−-]{1,8}$/.test(text) ? `^(${text})` : undefined;
}

/** The text to use instead of an element's content, for emoji, superscripts, checkboxes and bare links. */
function getReplacementText(element: Element): string | undefined {
  const { attribs } = element;
  if (isEmoji(element)) return expandEmoji(attribs.alt ?? attribs.title ?? '', '');
  if ((element.name === 'sup' || element.name === 'sub') && element.children.every(isText))
    return toSmallSigns(element.name, textContent(element));
  if (isCheckbox(element)) return isChecked(element) ? '☑ ' : '☐ ';
  // The forum fills an inline preview with the other page's title. A topic's title reads well, but most others do not.
  if (isInlinePreview(element)) return writeAddress(attribs.href ?? '');
  return getBareAddress(element);
}

const readMoment = ({ attribs }: Element) => [attribs['data-date'], attribs['data-time']].filter(Boolean).join(' ');

/** Discourse writes a range as two dates with an arrow between them. */
function writeDate(element: Element, reader: Reader): string {
  const { attribs, next: arrow } = element;
  const after = arrow && isText(arrow) && arrow.data.trim() === '→' ? arrow.next : undefined;
  const isSameZone =
    after && isTag(after) && isDate(after) && after.attribs['data-timezone'] === attribs['data-timezone'];
  const end = isSameZone ? after : undefined;
  const isWeekly = /^1\.weeks?$/.test(attribs['data-recurring'] ?? '');
  const period = {
    start: readMoment(element),
    end: end && readMoment(end),
    timeZone: attribs['data-timezone'],
    isWeekly,
  };
  const text = reader.dates.write(period);
  if (attribs['data-recurring']) reader.leftOut.add('dateRepetition');
  if (text && arrow && end) reader.written.add(arrow).add(end);
  return text ?? period.start;
}

/** Writes the question and the options. Votes and voters are never read. */
function readPoll(element: Element, reader: Reader): void {
  const readLabel = ({ children }: Element) => sanitizeLine(joinLines(htmlToLines(children, reader.dates).lines));
  const title = findOne(isPollTitle, element.children);
  const items = findAll(isPollOption, element.children).filter(
    ({ parent }) => parent?.parent === element || parent?.parent?.parent === element,
  );
  const labels = items.map(readLabel).filter(Boolean);
  const isScale = element.attribs['data-poll-type'] === 'number' && labels.length > 2;
  const poll = {
    question: title ? readLabel(title) : '',
    options: isScale ? [`${labels[0]}–${labels.at(-1)}`] : labels,
  };
  if (labels.length < items.length) reader.leftOut.add('emptyPollOptions');
  if (labels.length === 0) reader.builder.markRemoved({ kind: 'other' });
  else reader.poll ??= poll;
  for (const line of [poll.question, ...poll.options.map((option) => `○ ${option}`)]) {
    reader.builder.write(line, OUTSIDE_LISTS);
    reader.builder.endLine(false);
  }
  reader.builder.endLine(true);
}

/** A cell that holds another table is not read twice, which would take exponential time. */
const readCell = ({ children }: Element, { dates }: Reader): string =>
  findOne(({ name }) => name === 'td' || name === 'th', children)
    ? '…'
    : joinLines(htmlToLines(children, dates).lines).replace(/\n+/g, ' ');

function readChildren(nodes: AnyNode[], reader: Reader, context: LineContext, firstNumber?: number): void {
  let number = firstNumber;
  let column = 0;
  let followsEmptyCell = false;
  for (const node of nodes) {
    if (reader.written.has(node)) continue;
    if (isText(node)) {
      const followsFile = node.prev && isTag(node.prev) && isFile(node.prev);
      reader.builder.write(followsFile ? node.data.replace(FILE_SIZE, '') : node.data, context);
    } else if (isTag(node)) {
      if (node.name === 'table') reader.columns = [];
      if (node.name === 'td' || node.name === 'th') {
        reader.builder.startCell();
        const text = readCell(node, reader);
        if (node.name === 'th') reader.columns[column] = text;
        // After an empty cell, a value's place no longer shows its column.
        else if (text && followsEmptyCell && reader.columns[column])
          reader.builder.write(`${reader.columns[column]}: `, context);
        else if (!text && column > 0 && !reader.columns[column] && !findOne(isMedia, node.children))
          reader.builder.write('–', context);
        followsEmptyCell ||= !text;
        column++;
      }
      const bullet = node.name !== 'li' ? undefined : number === undefined ? '• ' : `${number++}. `;
      readElement(node, reader, context, bullet);
    }
  }
}

const isCode = compileSelectors('pre, div.math');
const insetOf = (element: Element): Removed['inset'] =>
  isCode(element) ? 'code' : element.name === 'blockquote' ? 'quotation' : undefined;

/** Returns whether the element is not part of the text, and records what stood there. */
function skipElement(element: Element, reader: Reader, context: LineContext): boolean {
  const { builder } = reader;
  const contents = context.isListItem ? undefined : readTableOfContents(element);
  if (contents) {
    reader.contents = contents;
    builder.markRemoved({ kind: 'contents' });
  } else if (isMedia(element)) builder.markRemoved({ kind: 'media' });
  else if (isUnfinishedUpload(element)) reader.leftOut.add('unfinishedUpload');
  else if (isLinkedTopicNotice(element)) reader.leftOut.add('linkedTopicNotice');
  else if (isNotification(element)) reader.leftOut.add('notificationLine');
  else if (isEmbedNotice(element)) reader.leftOut.add('embedNotice');
  else if (isExcluded(element) || hasNoReadableText(element) || isFile(element)) {
    const name = NAMES.find(({ matches }) => matches(element))?.name;
    const address = element.attribs['data-onebox-src'];
    if (name) reader.leftOut.add(name);
    if (isFile(element)) builder.write(GAP, context);
    else if (needsEllipsis(element)) builder.write('…', context);
    // Struck-out text is usually followed by its correction, which the lead-in still introduces.
    else if (name ? name !== 'struckText' : element.name === 'img')
      builder.markRemoved({ kind: 'other', address: address && toShortAddress(address), inset: insetOf(element) });
  } else return false;
  return true;
}

/** "Sign up here" says where only with the link's address. */
function describeTarget({ name, attribs: { href = '' }, children: [label, more] }: Element): string {
  if (name !== 'a' || !label || more || !isText(label)) return '';
  if (href.startsWith('mailto:') && HERE.test(label.data.trim())) return GAP;
  if (!/^https?:/.test(href) || !HERE.test(label.data.trim())) return '';
  const address = toShortAddress(href);
  return address ? ` (${address})` : ` ${ADDRESS_GAP}`;
}

function readElement(element: Element, reader: Reader, context: LineContext, bullet: string | undefined): void {
  const { builder } = reader;
  const { name, attribs, children } = element;
  const isParagraph = PARAGRAPH.test(name);
  const breaks = isParagraph || ROW.test(name);
  const endsParagraph = isParagraph && !context.isListItem;
  if (breaks) builder.endLine(endsParagraph);
  if (isPoll(element)) readPoll(element, reader);
  if (skipElement(element, reader, context)) return;

  const replacement = isDate(element) ? writeDate(element, reader) : getReplacementText(element);
  if (bullet) builder.bullet = bullet;
  if (replacement !== undefined) builder.write(replacement, context);
  else {
    const inside = {
      level: /^h[1-6]$/.test(name) ? Number(name[1]) : context.level,
      isHeading: context.isHeading || HEADING.test(name),
      isAnchorLink: context.isAnchorLink || (name === 'a' && Boolean(attribs.href?.startsWith('#'))),
      isListItem: context.isListItem || name === 'li',
    };
    readChildren(children, reader, inside, name === 'ol' ? Number.parseInt(attribs.start ?? '', 10) || 1 : undefined);
    builder.write(describeTarget(element), context);
  }
  if (breaks) builder.endLine(endsParagraph);
  if (bullet) builder.bullet = '';
}

/** Converts HTML to lines of plain text, without the excluded elements. With `separates`, each node is a paragraph. */
export function htmlToLines(nodes: AnyNode[], dates: DateWriter, { separates = false } = {}): PostText {
  const builder = new LineBuilder();
  const reader: Reader = {
    builder,
    dates,
    poll: undefined,
    columns: [],
    contents: [],
    leftOut: builder.leftOut,
    written: new Set(),
  };
  for (const group of separates ? nodes.map((node) => [node]) : [nodes]) {
    readChildren(group, reader, OUTSIDE_LISTS);
    builder.endLine(true);
  }
  const { poll, contents, leftOut } = reader;
  return { lines: builder.lines, poll, contents, leftOut };
}
