import { type AnyNode, type Element, isTag, isText } from 'domhandler';
import { textContent } from 'domutils';
import { isWithheld, matcher } from './cooked.ts';
import { expandEmoji } from './emoji.ts';
import { type Line, Page, type Within } from './page.ts';
import { hostOf } from './plain.ts';

const isWordless = matcher(
  'a.lightbox, .meta, a.anchor, a.attachment, video, audio, button, .math',
  '.broken-image, .large-image-placeholder, .blocked-hotlinked-placeholder, .video-placeholder-container',
);
/** Within a sentence, which would read wrongly without a mark in their place. */
const leavesGap = matcher('span.spoiler, span.spoiled, span.math');
const isEmoji = matcher('img.emoji:not(.emoji-custom)');
const isDate = matcher('.discourse-local-date[data-date]');
const isBox = matcher('.chcklst-box');
const isTicked = matcher('.checked');

const PARAGRAPH = /^(?:p|div|h[1-6]|ul|ol|dl|table|hr|section|figure|aside|blockquote|pre|details)$/;
const ROW = /^(?:li|tr|dt|dd|br|figcaption)$/;
const HEADING = /^(?:h[1-6]|strong|b)$/;
const FILE_SIZE = /^\s?\([\d.,]+ \p{L}{1,6}\)/u;

/** Discourse also links addresses that were typed without a scheme. */
function bareAddress({ name, attribs: { href = '' }, children: [only, more] }: Element): string | undefined {
  const label = name === 'a' && only && !more && isText(only) ? only.data.trim() : '';
  const isBare = /^https?:\/\/\S+$/.test(label) || (label !== '' && href.replace(/^https?:\/\//, '') === label);
  return isBare && href.startsWith('http') ? hostOf(label) : undefined;
}

/** Flattened, 10³ would read as 103. */
const raised = (text: string) =>
  /^\d+$/.test(text) ? text.replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'.charAt(Number(digit))) : undefined;

/** The words for an element whose own content would not do. */
function standIn(element: Element): string | undefined {
  const { attribs } = element;
  if (isEmoji(element)) return expandEmoji(attribs.alt ?? attribs.title ?? '', '');
  if (element.name === 'sup') return raised(textContent(element));
  if (isBox(element)) return isTicked(element) ? '☑ ' : '☐ ';
  if (!isDate(element)) return bareAddress(element);
  const time = attribs['data-time']?.slice(0, 5);
  const zone = attribs['data-timezone']?.replaceAll('_', ' ');
  return [attribs['data-date'], time, time && zone && `(${zone})`].filter(Boolean).join(' ');
}

function readChildren(nodes: AnyNode[], page: Page, within: Within, firstNumber?: number): void {
  let number = firstNumber;
  for (const node of nodes) {
    if (isText(node)) {
      const followsFile = node.prev && isTag(node.prev) && node.prev.name === 'a' && isWordless(node.prev);
      page.write(followsFile ? node.data.replace(FILE_SIZE, '') : node.data, within);
    } else if (isTag(node)) {
      if (node.name === 'td' || node.name === 'th') page.startCell();
      const bullet = node.name !== 'li' ? undefined : number === undefined ? '• ' : `${number++}. `;
      readElement(node, page, within, bullet);
    }
  }
}

function readElement(element: Element, page: Page, within: Within, bullet: string | undefined): void {
  const { name, attribs, children } = element;
  const isParagraph = PARAGRAPH.test(name);
  const breaks = isParagraph || ROW.test(name);
  const endsParagraph = isParagraph && !within.isItem;
  if (breaks) page.endLine(endsParagraph);
  if (leavesGap(element)) page.write('…', within);
  if (isWithheld(element) || isWordless(element)) return;

  const words = standIn(element);
  if (bullet) page.bullet = bullet;
  if (words !== undefined) page.write(words, within);
  else {
    const inside = {
      isHeading: within.isHeading || HEADING.test(name),
      isJump: within.isJump || (name === 'a' && Boolean(attribs.href?.startsWith('#'))),
      isItem: within.isItem || name === 'li',
    };
    readChildren(children, page, inside, name === 'ol' ? Number.parseInt(attribs.start ?? '', 10) || 1 : undefined);
  }
  if (breaks) page.endLine(endsParagraph);
  if (bullet) page.bullet = '';
}

/** The author's own words, as they would read them aloud. */
export function readLines(nodes: AnyNode[]): Line[] {
  const page = new Page();
  readChildren(nodes, page, { isHeading: false, isJump: false, isItem: false });
  page.endLine(true);
  return page.lines;
}
