import { BridgeError } from '../../errors.ts';
import { describeReason, type Reason } from '../../language/reason.ts';

/** The number of leading bytes needed to detect a format. */
export const HEAD_BYTES = 256;

/** The first match wins. AVIF, HEIC and MP4 share a container, and differ in the brands that it lists. */
const SIGNATURES = [
  ['JPEG', /^\xff\xd8\xff/],
  ['PNG', /^\x89PNG/],
  ['GIF', /^GIF8[79]a/],
  ['WebP', /^RIFF.{4}WEBP/s],
  ['AVIF', /^.{4}ftyp(?:.{4}){0,8}avi[fs]/s],
  ['HEIC', /^.{4}ftyp(?:hei.|hev.|mif1|msf1)/s],
  ['MOV', /^.{4}(?:ftypqt|moov|mdat|wide)/s],
  ['MP4', /^.{4}ftyp/s],
  ['WebM', /^.E\xdf\xa3/s],
  ['HTML', /^(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)/i],
  ['SVG', /^(?:\xef\xbb\xbf)?\s*<(?:svg|!doctype svg|\?xml.*<(?:svg|!))/is],
] as const;

export type Format = (typeof SIGNATURES)[number][0];

/** Detects the format from the first bytes. A file's name and content type can be wrong. */
export function detectFormat(bytes: Buffer): Format | undefined {
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0];
}

/** For a file whose format cannot go out. `rule` is the sentence that lists the formats that can. */
export function createFormatError(bytes: Buffer, file: Reason, rule: string): BridgeError {
  const format = detectFormat(bytes);
  const reason: Reason =
    format && format !== 'HTML' ? { code: 'fileFormat', file, format } : { code: 'fileDamaged', file };
  return new BridgeError('permanent', `${describeReason(file)} ${describeFormat(bytes)}. ${rule}`, { reason });
}

/** The result follows the file's name in a sentence. */
function describeFormat(bytes: Buffer): string {
  const format = detectFormat(bytes);
  if (bytes.length === 0) return 'is empty';
  if (format === 'HTML') return 'is a web page, perhaps a login or an error page';
  return format ? `is in the ${format} format` : 'is in an unknown format';
}
