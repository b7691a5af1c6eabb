import { type AnyNode, type Element, isTag, isText } from 'domhandler';
import { textContent } from 'domutils';

const isBlank = (node: AnyNode) => (isText(node) ? !node.data.trim() : !isTag(node));
const contentOf = ({ children }: Element) => children.filter((child) => !isBlank(child));
const isNamed = (node: AnyNode | null | undefined, name: string): node is Element =>
  Boolean(node && isTag(node) && node.name === name);

function siblingOf(node: AnyNode, side: 'prev' | 'next'): AnyNode | null {
  let sibling: AnyNode | null = node[side];
  while (sibling && isBlank(sibling)) sibling = sibling[side];
  return sibling;
}

const isTopLevel = ({ parent }: AnyNode) => !parent || !isTag(parent);

/**
 * The small print with a link that Discourse or a blog's plugin adds to an embedded article: before its first words,
 * or under a rule at its end. Its wording is translated, so only the markup identifies it.
 */
export function isEmbedNotice(element: Element): boolean {
  if (element.name !== 'small' || siblingOf(element, 'prev')?.type === 'text') return false;
  if (!isNamed(contentOf(element).at(-1), 'a')) return false;
  const block = isNamed(element.parent, 'p') && !siblingOf(element, 'prev') ? element.parent : element;
  const before = siblingOf(block, 'prev');
  return isTopLevel(block) && (!before || (isNamed(before, 'hr') && !siblingOf(block, 'next')));
}

/** The first paragraph of a linked topic: "Continuing the discussion from", a link to a post, and a colon. */
export function isLinkedTopicNotice(element: Element): boolean {
  if (element.name !== 'p' || !isTopLevel(element) || siblingOf(element, 'prev')) return false;
  const [words, link, colon, more] = contentOf(element);
  if (!words || !isText(words) || !isNamed(link, 'a') || !colon || more) return false;
  return (
    words.data.length < 50 &&
    /\/t\/[^/]+\/\d+/.test(link.attribs.href ?? '') &&
    /^\s?[:：]\s*$/.test(textContent(colon))
  );
}

/** A paragraph such as "cc @anna @staff", which only notifies members. */
export function isNotification(element: Element): boolean {
  if (element.name !== 'p') return false;
  const content = contentOf(element);
  const rest = content.filter((node) => !isTag(node) || !/^mention\b/.test(node.attribs.class ?? ''));
  return (
    rest.length < content.length &&
    rest.every((node) => isText(node) && /^[\s,:/]*(?:(?:cc|fyi)[\s:]*)?$/i.test(node.data)) &&
    /^\W{0,3}(?:cc|fyi)\b/i.test(textContent(element))
  );
}

/** The entries of a list that holds only links, at least half of them to anchors in the post. Otherwise undefined. */
export function readTableOfContents(element: Element): string[] | undefined {
  const links: Element[] = [];
  const holdsOnlyLinks = (node: AnyNode): boolean => {
    if (!isTag(node)) return isBlank(node);
    return node.name === 'a' ? links.push(node) > 0 : node.children.every(holdsOnlyLinks);
  };
  if (!/^[ou]l$/.test(element.name) || !holdsOnlyLinks(element)) return undefined;
  const anchors = links.filter(({ attribs }) => attribs.href?.startsWith('#'));
  return anchors.length > 0 && 2 * anchors.length >= links.length
    ? links.map((link) => textContent(link).trim())
    : undefined;
}
