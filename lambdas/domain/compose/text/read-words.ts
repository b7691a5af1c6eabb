import { type AnyNode, type Element, isTag } from 'domhandler';
import type { Post } from '../../forum.ts';
import type { PlainCode, Reason } from '../../language/reason.ts';
import { takeHashtags } from './author-hashtags.ts';
import type { DateWriter } from './dates.ts';
import { extractExcerpt } from './excerpt.ts';
import { readFields } from './fields.ts';
import { skipIntroduction, skipLikelyGreeting } from './greeting.ts';
import { removeEmptySections, skipFirstHeading } from './headings.ts';
import { htmlToLines, type Poll } from './html-to-text.ts';
import { joinLines, type Line } from './line-builder.ts';
import { joinWrappedLines } from './mail-lines.ts';
import { compileSelectors, isExcluded } from './parse-cooked-html.ts';
import { type EventText, readEvent } from './read-event.ts';
import { removePointers } from './remove-pointers.ts';
import { ADDRESS_GAP, GAP, writeAddress } from './sanitize.ts';
import { isLeadIn } from './sentences.ts';
import { shortenText } from './shorten.ts';
import { removeSignature } from './signature.ts';

/** What a post says, as it may be published. */
export interface Words {
  text: string;
  excerpt: string;
  /** Whether the excerpt stops before the end of the text. */
  isExcerptCut: boolean;
  /** The lines for cards, without the greeting and the event's details. */
  lines: Line[];
  fields: Record<string, string>;
  hashtags: string[];
  event: EventText | undefined;
  poll: Poll | undefined;
  notes: Reason[];
}

const MAX_QUOTED = 3;
const MAX_QUOTE_LENGTH = 120;

const isOwnWords = compileSelectors('.d-wrap[data-wrap="instagram" i]');
const isEvent = compileSelectors('.discourse-post-event');

function findOutermost(nodes: AnyNode[], matches: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const node of nodes) {
    if (!isTag(node) || isExcluded(node)) continue;
    if (matches(node)) found.push(node);
    else findOutermost(node.children, matches, found);
  }
  return found;
}

const quote = (text: string) =>
  `“${shortenText(text.replaceAll(GAP, '…').replaceAll(ADDRESS_GAP, '…'), MAX_QUOTE_LENGTH)}”`;

function describeRemoved(leftOut: Set<PlainCode>, signature: Line[], pointers: string[]): Reason[] {
  const notes: Reason[] = [];
  if (leftOut.size > 0) notes.push({ code: 'leftOutOfText', parts: [...leftOut].map((code) => ({ code })) });
  if (signature[0]) notes.push({ code: 'signatureLeftOut', start: quote(signature[0].text) });
  const quotes = pointers.slice(0, MAX_QUOTED).map(quote);
  if (quotes.length > 0)
    notes.push({ code: 'pointersLeftOut', quotes: quotes.join(', '), more: pointers.length - quotes.length });
  return notes;
}

function describeEvent({ name, when, where }: EventText, title: string): string {
  const isNamed = title.toLowerCase().includes(name.toLowerCase());
  return [!isNamed && name, `📅 ${when}`, where && `📍 ${where}`].filter(Boolean).join('\n');
}

/** A line such as "Join: meet.example/abc" only repeats the event's link, which is not published. */
function hideEventLink(lines: Line[], address: string | undefined): Line[] {
  if (!address) return lines;
  const link = writeAddress(address);
  return lines.map((line) => {
    const label = line.text.slice(0, -link.length).trimEnd();
    const isLink = line.text.endsWith(link) && (!label || (isLeadIn(label) && !/\p{N}/u.test(label)));
    return isLink ? { ...line, text: `${label} ${GAP}` } : line;
  });
}

const joinParagraphs = (...paragraphs: string[]) => paragraphs.filter(Boolean).join('\n\n');

export function readWords(nodes: AnyNode[], post: Post, title: string, dates: DateWriter): Words {
  const [element] = findOutermost(nodes, isEvent);
  const event = element && readEvent(element, post.event, dates);
  const eventNotes: Reason[] = event?.notes ?? (element ? [{ code: 'eventUnreadable' }] : []);

  const whole = htmlToLines(nodes, dates);
  const { lines: untagged, hashtags } = takeHashtags(whole.lines);
  const unsigned = removeSignature(untagged, post);
  const unwrapped = post.isFromEmail ? joinWrappedLines(unsigned.lines) : unsigned.lines;
  const { lines: sections, removed } = removePointers(hideEventLink(unwrapped, element?.attribs['data-url']));
  const lines = removeEmptySections(sections);
  const fields = readFields(lines);

  const own = htmlToLines(findOutermost(nodes, isOwnWords), dates, { separates: true });
  if (own.lines.length > 0) {
    const { lines, removed } = removePointers(takeHashtags(own.lines).lines);
    const text = joinLines(lines);
    const notes = [...eventNotes, ...describeRemoved(own.leftOut, [], removed)];
    return { text, excerpt: text, isExcerptCut: false, lines, fields, hashtags, event, poll: own.poll, notes };
  }

  const introduced = skipIntroduction(lines, [title, event?.name ?? '', ...whole.contents.slice(0, 1)]);
  const body = skipFirstHeading(introduced, sections);
  if (lines.length < sections.length || (body[0] !== introduced[0] && body[0] === introduced[1]))
    whole.leftOut.add('sectionHeading');
  const excerpt = extractExcerpt(body);
  const details = event ? describeEvent(event, title) : '';
  return {
    text: joinParagraphs(details, joinLines(lines)),
    excerpt: joinParagraphs(details, excerpt),
    isExcerptCut: excerpt !== joinLines(body),
    lines: skipLikelyGreeting(body),
    fields,
    hashtags,
    event,
    poll: whole.poll,
    notes: [...eventNotes, ...describeRemoved(whole.leftOut, unsigned.signature, removed)],
  };
}
