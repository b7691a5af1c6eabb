import type { PlainCode } from '../../language/reason.ts';
import { ADDRESS_GAP, GAP, sanitizeWithGaps } from './sanitize.ts';

export interface Line {
  /** Until `removePointers` has run, a `GAP` stands where a file or an e-mail address was. */
  text: string;
  opensParagraph: boolean;
  /** Whether the line is a heading or is entirely bold. */
  isHeading: boolean;
  /** From 1 to 6 for a real heading. */
  level?: number | undefined;
  /** What stands between this line and the next in the post, if it is not text. */
  precedes?: Removed | undefined;
}

/** A block that is not part of the text. `media` still goes out, as a slide. */
export interface Removed {
  kind: 'media' | 'contents' | 'other';
  /** For a link preview: the link's address, if it is short. */
  address?: string | undefined;
  /** For code, or a quotation that names no post. An author may write either as the end of a sentence. */
  inset?: 'code' | 'quotation' | undefined;
}

export interface LineContext {
  level?: number | undefined;
  isHeading: boolean;
  /** Whether the text is inside a link to an anchor in the same post. */
  isAnchorLink: boolean;
  isListItem: boolean;
}

const HAS_WORDS = new RegExp(`[^… ${GAP}${ADDRESS_GAP}]`);
/** What the composer writes until an upload has finished, in any language: "Uploading: image.png…". */
const UPLOAD_PLACEHOLDER =
  /^\[?[^:：.]{1,30}[:：] ?[^:：]{1,150}\.(?:jpe?g|png|gif|webp|avif|hei[cf]|mp4|mov|webm|pdf) ?(?:…|\.{3})(?:\]\(\))?$/i;

/** Collects text into lines. An empty line is dropped together with its bullet. */
export class LineBuilder {
  readonly lines: Line[] = [];
  readonly leftOut = new Set<PlainCode>();
  bullet = '';
  #level: number | undefined;
  #text = '';
  #hasBodyText = false;
  #hasTextOutsideAnchors = false;
  #hasAnchorLink = false;
  #hasWords = false;
  #opensCell = false;
  #opensParagraph = true;

  startCell(): void {
    this.#opensCell = this.#hasWords;
  }

  write(text: string, { isHeading, isAnchorLink, level }: LineContext): void {
    const hasWords = /\S/.test(text);
    this.#text += hasWords && this.#opensCell ? ` · ${text}` : text;
    if (!hasWords) return;
    this.#hasWords = true;
    this.#level = level;
    this.#opensCell = false;
    if (!isHeading && /[^\s:]/.test(text)) this.#hasBodyText = true;
    if (!isAnchorLink && /[^\s|·•\d.-]/.test(text)) this.#hasTextOutsideAnchors = true;
    if (isAnchorLink) this.#hasAnchorLink = true;
  }

  /** Records that a block was removed after the last finished line. Does nothing in the middle of a line. */
  markRemoved(removed: Removed): void {
    const last = this.lines.at(-1);
    if (last && !this.#hasWords) last.precedes ??= removed;
  }

  endLine(endsParagraph: boolean): void {
    const text = this.#text && sanitizeWithGaps(this.#text);
    // A line that holds only anchor links is part of a table of contents.
    const isContents = this.#hasAnchorLink && !this.#hasTextOutsideAnchors;
    this.#hasWords = false;
    if (text.includes(ADDRESS_GAP)) this.leftOut.add('longAddress');
    if (isContents) this.markRemoved({ kind: 'contents' });
    else if (UPLOAD_PLACEHOLDER.test(text)) {
      this.leftOut.add('unfinishedUpload');
      this.markRemoved({ kind: 'other' });
    } else if (HAS_WORDS.test(text)) {
      this.lines.push({
        text: this.bullet + text,
        opensParagraph: this.#opensParagraph,
        isHeading: !this.#hasBodyText,
        level: this.#level,
      });
      this.bullet = '';
      this.#opensParagraph = false;
    } else if (text) this.markRemoved({ kind: 'other' });
    this.#text = '';
    this.#hasBodyText = this.#hasTextOutsideAnchors = this.#hasAnchorLink = this.#opensCell = false;
    this.#opensParagraph ||= endsParagraph;
  }
}

export const joinLines = (lines: Line[]): string =>
  lines.map(({ text, opensParagraph }, index) => (index === 0 ? '' : opensParagraph ? '\n\n' : '\n') + text).join('');

/** Replaces each line's text, and drops the lines that become empty without joining two paragraphs. */
export function rewriteLines(lines: Line[], rewrite: (line: Line, index: number) => string): Line[] {
  let opensParagraph = false;
  return lines.flatMap((line, index) => {
    const rewritten = { ...line, text: rewrite(line, index), opensParagraph: opensParagraph || line.opensParagraph };
    opensParagraph = !rewritten.text && rewritten.opensParagraph;
    return rewritten.text ? rewritten : [];
  });
}
