import { hashOf } from '../hash.ts';

/** Spacing and the marks for the direction of text do not count, because Instagram may not keep them. */
export const hashCaption = (caption: string): string =>
  hashOf(
    caption
      .normalize('NFC')
      .replace(/[\u200e\u200f]/g, '')
      .replace(/\s+/g, ' ')
      .trim(),
  );

/** Instagram can list a caption without its `@` signs. */
export const hashBareCaption = (caption: string): string => hashCaption(caption.replaceAll('@', ''));

export const isSameCaption = (a: string, b: string): boolean => hashBareCaption(a) === hashBareCaption(b);
