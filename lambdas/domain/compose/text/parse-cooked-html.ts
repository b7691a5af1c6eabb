import { compile } from 'css-select';
import { type AnyNode, DomHandler, type Element } from 'domhandler';
import { Parser } from 'htmlparser2';
import type { Reason } from '../../language/reason.ts';

/** Real posts are far less deep. Deeper HTML makes the parser very slow, and could overflow the stack. */
const MAX_DEPTH = 200;

export const compileSelectors = (...selectors: string[]): ((element: Element) => boolean) =>
  compile<AnyNode, Element>(selectors.join(','));

/** Quotes, previews, hidden text, code and similar elements. Their text and pictures are never published. */
export const isExcluded = compileSelectors(
  'aside, blockquote, .chat-transcript, .onebox:not(a, .video-onebox), .lazy-video-container, .lazyYT, iframe',
  'details, .spoiler, .spoiled, [hidden], .hidden, s, del, strike, .bbcode-s',
  'pre, .poll, [data-theme-toc], .footnotes, .footnotes-list, .footnote-ref',
  'script, style, noscript, template, svg',
);

class DepthLimitedHandler extends DomHandler {
  onTooDeep = () => {};

  override onopentag(name: string, attributes: Record<string, string>): void {
    super.onopentag(name, attributes);
    if (this.tagStack.length > MAX_DEPTH) this.onTooDeep();
  }
}

export function parseCooked(html: string): { nodes: AnyNode[]; notes: Reason[] } {
  const notes: Reason[] = [];
  const handler = new DepthLimitedHandler();
  const parser = new Parser(handler);
  handler.onTooDeep = () => {
    parser.pause();
    notes.push({ code: 'tooDeep', depth: MAX_DEPTH });
  };
  parser.end(html);
  return { nodes: handler.root.children, notes };
}
