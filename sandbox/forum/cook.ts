import { selectAll } from 'css-select';
import { type AnyNode, type Document, type Element, isTag, isText } from 'domhandler';
import { textContent } from 'domutils';
import { parseDocument } from 'htmlparser2';
import { LRUCache } from 'lru-cache';
import type { ForumState } from './forum-state.ts';
import { renderMarkdown } from './markdown.ts';
import { displaySize, escapeHtml } from './markup.ts';

const ALLOWED_TAGS = new Set(
  `a abbr aside b big blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre
  s small span strike strong sub summary sup table tbody td th thead tr ul`.split(/\s+/),
);
const EMPTY_TAGS = new Set(['br', 'hr', 'img']);
const TAGS_WITHOUT_MENTIONS = new Set(['a', 'code', 'pre']);
const ALLOWED_ATTRIBUTE = /^(?:alt|class|dir|title|width|height|start|data-[\w-]+)$/;
const ALLOWED_ADDRESS = /^(?:https?:|mailto:|[/#])/i;
/** A mention has white space, punctuation or the end of the text on each side. */
const MENTION = /(?<![^\s\p{P}\p{S}])@(\w[\w.-]{0,58}[^\W_]|\w)(?![^\s\p{P}\p{S}])/u;

/**
 * Turns Markdown into a post's HTML, as it is before post-processing. Comments and unknown tags are dropped.
 * Hashtags, link previews and the BBCode of links are not supported.
 */
export function cook(site: ForumState, raw: string): string {
  return serialise(
    site,
    parseDocument(renderMarkdown(site.pollsEnabled ? raw : raw.replace(/\[(?=\/?poll\b)/g, '\\['))).children,
    true,
  ).trim();
}

/** The same posts are read again and again. */
const documents = new LRUCache<string, Document>({ max: 500, memoMethod: (cooked) => parseDocument(cooked) });

export function selectFrom(cooked: string, selector: string): Element[] {
  return selectAll<AnyNode, Element>(selector, documents.memo(cooked));
}

/** The names that a post mentions, in lower case. A mention in a `[quote]` does not count, but one after `>` does. */
export function findMentions(cooked: string): string[] {
  if (!cooked.includes('class="mention')) return [];
  const mentions = selectFrom(cooked, ':is(.mention, .mention-group):not(aside.quote *, pre *)');
  return [...new Set(mentions.map((element) => textContent(element).slice(1).toLowerCase()))];
}

function serialise(site: ForumState, nodes: AnyNode[], withMentions: boolean): string {
  const serialiseNode = (node: AnyNode) => {
    if (isText(node)) return withMentions ? linkMentions(site, node.data) : escapeText(node.data);
    if (!isTag(node) || node.name === 'script' || node.name === 'style') return '';
    const { name, attribs } = node;
    if (name === 'img' && attribs.alt?.endsWith('|video') && ALLOWED_ADDRESS.test(attribs.src ?? ''))
      return `<div class="video-placeholder-container" data-video-src="${escapeHtml(attribs.src ?? '')}"></div>`;
    const content = serialise(site, node.children, withMentions && !TAGS_WITHOUT_MENTIONS.has(name));
    if (!ALLOWED_TAGS.has(name)) return content;
    const attributes = Object.entries(name === 'img' ? imageAttributes(site, node) : node.attribs)
      .filter(([key, value]) =>
        key === 'href' || key === 'src' ? ALLOWED_ADDRESS.test(value) : ALLOWED_ATTRIBUTE.test(key),
      )
      .map(([key, value]) => ` ${key}="${escapeHtml(value)}"`);
    return `<${name}${attributes.join('')}>${EMPTY_TAGS.has(name) ? '' : `${content}</${name}>`}`;
  };
  return nodes.map(serialiseNode).join('');
}

const escapeText = (text: string) => text.replace(/[&<>]/g, escapeHtml);

function linkMentions(site: ForumState, text: string): string {
  // Splitting on a pattern with one group puts each name at an odd index.
  return text
    .split(MENTION)
    .map((part, index) => (index % 2 ? mentionHtml(site, part) : escapeText(part)))
    .join('');
}

function mentionHtml({ users, groups, basePath }: ForumState, name: string): string {
  const key = name.toLowerCase();
  if (users.has(key)) return `<a class="mention" href="${basePath}/u/${key}">@${name}</a>`;
  if (groups.has(key)) return `<a class="mention-group" href="${basePath}/groups/${key}">@${name}</a>`;
  return `<span class="mention">@${name}</span>`;
}

/** Resolves an `upload://` address, and takes the size from the end of the alternative text, as in `name|540x675`. */
function imageAttributes(site: ForumState, { attribs }: Element): Record<string, string> {
  const { src = '', alt: label = '' } = attribs;
  const [, alt = label, width, height] = /^(.*)\|(\d+)x(\d+)(?:, *\d+%)?$/s.exec(label) ?? [];
  const attributes = { ...attribs, alt, ...(width && height && { width, height }) };
  const base62 = /^upload:\/\/(\w+)/.exec(src)?.[1];
  if (!base62) return attributes;
  const upload = [...site.uploads.values()].find((candidate) => candidate.base62 === base62);
  if (!upload) return { ...attributes, src: `${site.basePath}/images/transparent.png`, 'data-orig-src': src };
  const shown = displaySize(upload);
  return {
    src: upload.url,
    alt,
    'data-base62-sha1': base62,
    width: width ?? String(shown.width),
    height: height ?? String(shown.height),
  };
}
