import pLimit, { type LimitFunction } from 'p-limit';
import { MEMORY_MB } from '../../settings/constants.ts';

/** What fits in the publisher's memory. All posts of one renderer share these limits. */
export interface PictureLimits {
  /** Whether `publisherMemory` is below its default, and so may be why a picture is refused. */
  isReduced: boolean;
  fileBytes: number;
  megapixels: number;
  /** An AVIF takes some 20 bytes of memory for each pixel, and some 30 if it has 10 or 12 bits. */
  avifMegapixels: number;
  deepAvifMegapixels: number;
  downloadsAtOnce: number;
  limitDecodes: LimitFunction;
  /** For large pictures that are decoded whole. */
  limitLargeDecodes: LimitFunction;
}

/** The limits at the default memory. Discourse's own defaults are 10 MB and 40 megapixels. */
const AT_DEFAULT = { fileMb: 25, megapixels: 52, deepAvifMegapixels: 25 };
const MIN_FILE_MB = 10;
/** The code and a post's downloaded files need this much before any picture is decoded. */
const RESERVED_MB = 320;
const MB_FOR_EACH_DECODE = 1024;
/** Node has four threads for such work. */
const MAX_DECODES = 4;

export function createPictureLimits(memoryMb: number): PictureLimits {
  const share = memoryMb / MEMORY_MB.publisher;
  const decodingShare = Math.min(share, (memoryMb - RESERVED_MB) / (MEMORY_MB.publisher - RESERVED_MB));
  const isReduced = share < 1;
  return {
    isReduced,
    fileBytes: Math.max(MIN_FILE_MB, Math.floor(AT_DEFAULT.fileMb * Math.min(1, share))) * 2 ** 20,
    megapixels: Math.floor(AT_DEFAULT.megapixels * share),
    avifMegapixels: Math.floor(AT_DEFAULT.megapixels * decodingShare),
    deepAvifMegapixels: Math.floor(AT_DEFAULT.deepAvifMegapixels * decodingShare),
    downloadsAtOnce: Math.floor(10 * Math.min(1, share)),
    limitDecodes: pLimit(Math.min(MAX_DECODES, Math.floor(memoryMb / MB_FOR_EACH_DECODE) || 1)),
    limitLargeDecodes: pLimit(1),
  };
}
