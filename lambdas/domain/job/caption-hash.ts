import { hashOf } from '../hash.ts';

export const hashCaption = (caption: string): string => hashOf(caption.normalize('NFC').replace(/\s+/g, ' ').trim());

/** Instagram can list a caption without its `@` signs. */
export const hashBareCaption = (caption: string): string => hashCaption(caption.replaceAll('@', ''));

export const isSameCaption = (a: string, b: string): boolean => hashBareCaption(a) === hashBareCaption(b);
