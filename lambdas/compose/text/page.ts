import { plainLine } from './plain.ts';

export interface Line {
  text: string;
  opensParagraph: boolean;
  /** A heading, or bold from end to end. */
  isHeading: boolean;
}

export interface Within {
  isHeading: boolean;
  /** In a link to a place in the same post. */
  isJump: boolean;
  isItem: boolean;
}

const CONTENTS = /^(?:table of contents|contents|toc):?$/i;

/** Gathers text into lines. A line with nothing to say is dropped, with its bullet. */
export class Page {
  readonly lines: Line[] = [];
  bullet = '';
  #text = '';
  #hasBodyText = false;
  #hasOwnText = false;
  #hasJump = false;
  #hasWords = false;
  #opensCell = false;
  #opensParagraph = true;

  startCell(): void {
    this.#opensCell = this.#hasWords;
  }

  write(text: string, { isHeading, isJump }: Within): void {
    const hasWords = /\S/.test(text);
    this.#text += hasWords && this.#opensCell ? ` · ${text}` : text;
    if (!hasWords) return;
    this.#hasWords = true;
    this.#opensCell = false;
    if (!isHeading && /[^\s:]/.test(text)) this.#hasBodyText = true;
    if (!isJump && /[^\s|·•\d.-]/.test(text)) this.#hasOwnText = true;
    if (isJump) this.#hasJump = true;
  }

  endLine(endsParagraph: boolean): void {
    const text = this.#text && plainLine(this.#text);
    // A line of nothing but links into the post itself belongs to a table of contents.
    const isContents = (this.#hasJump && !this.#hasOwnText) || CONTENTS.test(text);
    if (/[^… ]/.test(text) && !isContents) {
      this.lines.push({
        text: this.bullet + text,
        opensParagraph: this.#opensParagraph,
        isHeading: !this.#hasBodyText,
      });
      this.bullet = '';
      this.#opensParagraph = false;
    }
    this.#text = '';
    this.#hasBodyText = this.#hasOwnText = this.#hasJump = this.#hasWords = this.#opensCell = false;
    this.#opensParagraph ||= endsParagraph;
  }
}

export const joinLines = (lines: Line[]): string =>
  lines.map(({ text, opensParagraph }, index) => (index === 0 ? '' : opensParagraph ? '\n\n' : '\n') + text).join('');
