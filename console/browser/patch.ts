import { Idiomorph } from 'idiomorph';

/** What the server last sent for an element. The element itself may differ, after a person has used it. */
const sent = new WeakMap<Element, string>();

/** Call this once at the start, so that the first patch leaves the unchanged elements alone too. */
export function remember(root: ParentNode): void {
  for (const element of root.querySelectorAll('[id]')) sent.set(element, element.outerHTML);
}

/** The server has escaped all that it sends. */
export const parsePage = (text: string): Document => new DOMParser().parseFromString(text, 'text/html');

export interface PatchOptions {
  /** A selector for elements that stay as they are. */
  keeps: string;
  /** Patches the target even if the server sent the same before. */
  isForced?: boolean;
  onAdded?(element: Element): void;
}

/**
 * Gives `target` the content of `fresh`. An element that the server sends unchanged is left alone, so a carousel keeps
 * its slide and a video plays on. Returns false if nothing has changed.
 */
export function patch(target: Element, fresh: Element, { keeps, isForced, onAdded }: PatchOptions): boolean {
  if (!isForced && sent.get(target) === fresh.outerHTML) return false;
  sent.set(target, fresh.outerHTML);
  const isKept = (node: Node) => node instanceof Element && node.matches(keeps);
  Idiomorph.morph(target, [...fresh.cloneNode(true).childNodes], {
    morphStyle: 'innerHTML',
    callbacks: {
      beforeNodeRemoved: (node) => !isKept(node),
      beforeNodeMorphed(node, next) {
        if (isKept(node)) return false;
        if (!(next instanceof Element && next.id)) return true;
        const isChanged = sent.get(node) !== next.outerHTML;
        sent.set(node, next.outerHTML);
        return isChanged;
      },
      beforeAttributeUpdated: (name, element) => name !== 'open' || !element.id,
      afterNodeAdded(node) {
        if (!(node instanceof Element)) return;
        sent.set(node, node.outerHTML);
        remember(node);
        onAdded?.(node);
      },
    },
  });
  return true;
}
