import { nameToEmoji } from 'gemoji';
import MarkdownIt, { type StateBlock, type StateInline } from 'markdown-it';
import { type Attributes, dataAttributes, readAttributes } from './bbcode-attributes.ts';
import { cookDateTag } from './local-dates.ts';
import { escapeHtml } from './markup.ts';

/** The HTML around the content of each BBCode block, given the value after its `=`, or its attributes. */
const BLOCKS: Record<string, (value: string, attributes: Attributes) => [open: string, close: string] | undefined> = {
  grid: () => ['<div class="d-image-grid">', '</div>'],
  wrap: (name) => [`<div class="d-wrap" data-wrap="${name}">`, '</div>'],
  spoiler: () => ['<div class="spoiler">', '</div>'],
  poll: () => ['<div class="poll" data-poll-name="poll">', '</div>'],
  event: (_, attributes) =>
    attributes.start ? [`<div class="discourse-post-event"${dataAttributes(attributes)}>`, '</div>'] : undefined,
  details: (summary) => [`<details><summary>${summary}</summary>`, '</details>'],
  quote: (source) => {
    const [username] = source.split(',');
    const opening = username ? ` data-username="${username}"><div class="title">${username}:</div>` : '>';
    return [`<aside class="quote no-group"${opening}<blockquote>`, '</blockquote></aside>'];
  },
};
/** A poll's options, such as `type=regular`, are skipped. */
const OPENING_TAG = new RegExp(
  `^\\[(${Object.keys(BLOCKS).join('|')})(?:=["“]?([^\\]]*?)["”]?|(?<=poll|event)( (?:"[^"]*"|[^\\]"])*))?\\](.*)$`,
  'i',
);
const INLINE_TAG = /^\[(spoiler|[bius])\](.*?)\[\/\1\]/is;
const EMOJI_CODE = /^:([\w+-]+):/;

function lineAt(state: StateBlock, line: number): string {
  return state.getLines(line, line + 1, state.blkIndent, false).trim();
}

function findClosingLine(state: StateBlock, tag: string, start: number, end: number): number | undefined {
  let depth = 0;
  for (let line = start; line < end; line++) {
    const text = lineAt(state, line).toLowerCase();
    const opening = OPENING_TAG.exec(text);
    if (opening?.[1] === tag && !opening[4]) depth++;
    if (text === `[/${tag}]` && --depth === 0) return line;
  }
  return undefined;
}

function markPollParts(inner: string): string {
  let options = 0;
  return inner
    .replace(/^<h1>(.*)<\/h1>/, '<div class="poll-title">$1</div>')
    .replaceAll('<li>', () => `<li data-poll-option-id="${++options}">`);
}

/** A block's tags are on lines of their own, or the whole block is on one line. */
function parseBlock(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const [, name = '', value = '', attributes = '', rest = ''] = OPENING_TAG.exec(lineAt(state, start)) ?? [];
  const tag = name.toLowerCase();
  const [open, close] = BLOCKS[tag]?.(escapeHtml(value), readAttributes(attributes)) ?? [];
  if (!open || !close) return false;
  const closingTag = `[/${tag}]`;
  // A spoiler within one line is inline.
  if (rest && (tag === 'spoiler' || !rest.toLowerCase().endsWith(closingTag))) return false;
  const last = rest ? start : findClosingLine(state, tag, start, end);
  if (last === undefined) return false;
  if (silent) return true;
  const content = rest ? rest.slice(0, -closingTag.length) : state.getLines(start + 1, last, state.blkIndent, false);
  const inner = renderMarkdown(content);
  state.push('html_block', '', 0).content = `${open}\n${tag === 'poll' ? markPollParts(inner) : inner}${close}\n`;
  state.line = last + 1;
  return true;
}

function parseInlineTag(state: StateInline, silent: boolean): boolean {
  const [whole, name = '', content = ''] = INLINE_TAG.exec(state.src.slice(state.pos, state.posMax)) ?? [];
  // A link's label is scanned silently, and must not seem to hold another link.
  if (!whole || silent) return false;
  const tag = name.toLowerCase();
  const style = tag === 'spoiler' ? tag : `bbcode-${tag}`;
  state.push('html_inline', '', 0).content = `<span class="${style}">${state.md.renderInline(content)}</span>`;
  state.pos += whole.length;
  return true;
}

function parseDate(state: StateInline, silent: boolean): boolean {
  const date = silent ? undefined : cookDateTag(state.src.slice(state.pos, state.posMax));
  if (!date) return false;
  state.push('html_inline', '', 0).content = date.html;
  state.pos += date.length;
  return true;
}

/** An emoji code directly after a letter or a digit stays text. */
function parseEmoji(state: StateInline, silent: boolean): boolean {
  const [code, name = ''] = EMOJI_CODE.exec(state.src.slice(state.pos, state.posMax)) ?? [];
  if (!code || !Object.hasOwn(nameToEmoji, name) || /[\p{L}\p{N}]/u.test(state.src.charAt(state.pos - 1))) return false;
  if (!silent)
    state.push('html_inline', '', 0).content =
      `<img src="/images/emoji/twitter/${name}.png?v=12" title="${code}" class="emoji" alt="${code}" width="20" height="20">`;
  state.pos += code.length;
  return true;
}

const markdown = new MarkdownIt({ html: true, breaks: true, linkify: true, typographer: true });
markdown.block.ruler.after('fence', 'bbcode', parseBlock, { alt: ['paragraph', 'reference', 'blockquote', 'list'] });
markdown.inline.ruler.before('link', 'bbcode', parseInlineTag);
markdown.inline.ruler.before('link', 'date', parseDate);
markdown.inline.ruler.push('emoji', parseEmoji);
markdown.renderer.rules.fence = (tokens, index) => {
  const { info = '', content = '' } = tokens[index] ?? {};
  const language = escapeHtml(info.trim().split(/\s/)[0] ?? '');
  const wrap = language && ` data-code-wrap="${language}"`;
  return `<pre${wrap}><code class="lang-${language || 'auto'}">${escapeHtml(content)}</code></pre>\n`;
};

/** CommonMark with Discourse's line breaks, fences, emoji codes and BBCode. The HTML is not sanitised yet. */
export function renderMarkdown(raw: string): string {
  return markdown.render(raw);
}
