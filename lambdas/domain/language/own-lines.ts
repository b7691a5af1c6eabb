/** A line of the writer's own words, outside quotes, code blocks and hidden text. */
export interface OwnLine {
  /** The line's position in `splitLines(raw)`. */
  index: number;
  /** Lines with no blank line between them have the same number. */
  paragraph: number;
  /** The line as typed, with a placeholder for each part that is quoted, hidden or struck out. */
  text: string;
}

const PLACEHOLDER = '\ufffc';
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)]) )?(`{3,}(?=[^`]*$)|~{3,})/;
const QUOTE_MARK = /^\s*(?:(?:[-*+]|\d+[.)])\s+){0,9}>/;
const INDENT = /^(?: {4}| {0,3}\t)/;
const MARKUP =
  /<!--|-->|~~|\[\/?(?:quote|details|code|spoiler|s)(?=[\]=\s])(?:[^[\]]{0,300}\])?|<\/?(?:blockquote|aside|details|pre|code|del|strike|s)(?=[>\s]|$)(?:[^<>]{0,300}>)?|`+/gi;

export const splitLines = (raw: string): string[] => raw.split(/\r\n|[\n\r\u2028\u2029]/);

/** Removes the signature and the quoted mail, which Discourse appends to a reply that came by e-mail. */
export function withoutTrimmedMail(raw: string): string {
  const start = raw.search(/^<details class=['"]elided['"]>/m);
  const end = raw.lastIndexOf('</details>');
  return start >= 0 && end > start ? raw.slice(0, start) + raw.slice(end + '</details>'.length) : raw;
}

/** Whether the post has quoted, hidden or struck-out lines beside `lines`, which are its own. */
export const hasOtherLines = (raw: string, lines: OwnLine[]): boolean =>
  splitLines(raw).filter((line) => line.trim() !== '').length > lines.length;

/** Reads the lines of a Markdown post that can hold a command. Markup that is never closed hides what follows it. */
export function readOwnLines(raw: string): OwnLine[] {
  const markup = new OpenMarkup();
  let lines: OwnLine[] = [];
  let paragraph = 0;
  let fence: string | undefined;
  let inQuote = false;

  for (const [index, line] of splitLines(raw).entries()) {
    const marker = FENCE.exec(line)?.[1];
    if (fence) {
      if (marker?.startsWith(fence) && line.trim() === marker && !INDENT.test(line)) fence = undefined;
    } else if (/^[ \t]*$/.test(line)) {
      inQuote = false;
      markup.endParagraph();
      if (!markup.hidesText()) paragraph++;
    } else if (INDENT.test(line) && lines.at(-1)?.paragraph !== paragraph && !markup.inComment) {
      // An indented line is code, unless it continues a paragraph.
    } else if (marker && !markup.inComment) {
      fence = marker;
      inQuote = false;
    } else if (QUOTE_MARK.test(line) && !markup.inComment) {
      inQuote = true;
    } else {
      const { text, hasStrayEnd } = markup.readLine(line);
      // An end tag with no start means that quoted text closed its own quote early.
      if (hasStrayEnd) lines = [];
      else if (!inQuote && text.replaceAll(PLACEHOLDER, '').trim()) lines.push({ index, paragraph, text });
      if (/^\[\/quote\]\s*$/i.test(line)) inQuote = false;
    }
  }
  return lines;
}

/** Tracks the tags, comments, strikethrough and inline code that are open between lines. */
class OpenMarkup {
  inComment = false;
  private readonly tags: string[] = [];
  private isStruckOut = false;
  private openBackticks: string | undefined;

  hidesText(): boolean {
    return this.inComment || this.isStruckOut || this.openBackticks !== undefined || this.tags.length > 0;
  }

  endParagraph(): void {
    this.isStruckOut = false;
    this.openBackticks = undefined;
  }

  readLine(line: string): { text: string; hasStrayEnd: boolean } {
    const tokens = [...line.matchAll(MARKUP)];
    const lastPositions = new Map(tokens.map((match) => [match[0], match.index]));
    let text = '';
    let position = 0;
    let hasStrayEnd = false;
    let inlineCode: string | undefined;

    for (const { 0: token, index } of tokens) {
      // Code that ends on its own line stays, because people copy a command together with its backticks.
      if (inlineCode) {
        if (token === inlineCode) inlineCode = undefined;
        continue;
      }
      const isPaired = token.startsWith('`') && lastPositions.get(token) !== index;
      if (isPaired && !this.inComment && token !== this.openBackticks) {
        inlineCode = token;
        continue;
      }
      if (token === '-->' && !this.inComment) continue;
      const isApostrophe = /^\p{L}`\p{L}$/u.test(line.slice(index - 1, index + 2));
      if (isApostrophe && !this.openBackticks) continue;
      if (!this.hidesText()) text += line.slice(position, index) + PLACEHOLDER;
      else if (position === 0) text += PLACEHOLDER;
      position = index + token.length;
      if (!this.apply(token)) hasStrayEnd = true;
    }
    return { text: this.hidesText() ? text : text + line.slice(position), hasStrayEnd };
  }

  /** Returns false for the end of a quote or of details that has no start. */
  private apply(token: string): boolean {
    if (this.inComment) this.inComment = token !== '-->';
    else if (token === '<!--') this.inComment = true;
    else if (token === '~~') this.isStruckOut = !this.isStruckOut;
    else if (token === this.openBackticks) this.openBackticks = undefined;
    else if (token.startsWith('`')) this.openBackticks ??= token;
    else return this.applyTag(token);
    return true;
  }

  private applyTag(token: string): boolean {
    const tag = `${token[0]}${/[a-z]+/.exec(token.toLowerCase())?.[0]}`;
    if (token[1] !== '/') {
      this.tags.push(tag);
      return true;
    }
    if (this.tags.length === 0) return !/quote|details|aside/.test(tag);
    if (this.tags.at(-1) === tag) this.tags.pop();
    if (this.tags.length === 0) this.endParagraph();
    return true;
  }
}
