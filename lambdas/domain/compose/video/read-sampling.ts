/** Reads how a picture is sampled from its decoder settings. mediabunny does not give this. */

export interface Sampling {
  /** Such as 4:2:0. */
  chroma: string;
  isInterlaced: boolean;
}

const USUAL: Sampling = { chroma: '4:2:0', isInterlaced: false };
const CHROMA_FORMATS = ['4:0:0', '4:2:0', '4:2:2', '4:4:4'];
/** The H.264 profiles Baseline, Main and Extended are always 4:2:0, and do not say so. */
const SIMPLE_PROFILES = [66, 77, 88];

class BitReader {
  #position = 0;

  constructor(private readonly bytes: Buffer) {}

  bits(count: number): number {
    let value = 0;
    for (const end = this.#position + count; this.#position < end; this.#position++)
      value = 2 * value + ((this.bytes.readUInt8(this.#position >> 3) >> (7 - (this.#position & 7))) & 1);
    return value;
  }

  /** Reads an Exp-Golomb number. */
  unsigned(): number {
    let zeros = 0;
    while (this.bits(1) === 0) zeros++;
    return 2 ** zeros - 1 + this.bits(zeros);
  }

  signed(): number {
    const value = this.unsigned();
    return value % 2 === 1 ? (value + 1) / 2 : -value / 2;
  }

  skipNumbers(count: number): void {
    for (let index = 0; index < count; index++) this.unsigned();
  }
}

function skipScalingLists(reader: BitReader, count: number): void {
  for (let list = 0; list < count; list++) {
    if (reader.bits(1) === 0) continue;
    for (let index = 0, scale = 8; index < (list < 6 ? 16 : 64) && scale !== 0; index++)
      scale = (scale + reader.signed() + 256) % 256;
  }
}

/** Follows the sequence parameter set of H.264, section 7.3.2.1.1, as far as `frame_mbs_only_flag`. */
function readAvc(settings: Buffer): Sampling {
  const escaped = settings.toString('latin1', 9, 8 + settings.readUInt16BE(6));
  const reader = new BitReader(Buffer.from(escaped.replaceAll('\0\0\x03', '\0\0'), 'latin1'));
  const profile = reader.bits(24) >> 16;
  reader.skipNumbers(1);
  let format = 1;
  if (!SIMPLE_PROFILES.includes(profile)) {
    format = reader.unsigned();
    if (format === 3) reader.bits(1);
    reader.skipNumbers(2);
    reader.bits(1);
    if (reader.bits(1)) skipScalingLists(reader, format === 3 ? 12 : 8);
  }
  reader.skipNumbers(1);
  const orderType = reader.unsigned();
  if (orderType === 0) reader.skipNumbers(1);
  if (orderType === 1) {
    reader.bits(1);
    reader.skipNumbers(2);
    reader.skipNumbers(reader.unsigned());
  }
  reader.skipNumbers(1);
  reader.bits(1);
  reader.skipNumbers(2);
  return { chroma: CHROMA_FORMATS[format] ?? USUAL.chroma, isInterlaced: reader.bits(1) === 0 };
}

const readHevc = (settings: Buffer): Sampling => ({
  chroma: CHROMA_FORMATS[settings.readUInt8(16) & 3] ?? USUAL.chroma,
  isInterlaced: settings.readUInt8(6) >> 6 === 1,
});

/** The result only leads to a note, so settings that end too early count as the usual ones. */
export function readSampling(codec: string, settings: Uint8Array): Sampling {
  try {
    if (codec === 'avc') return readAvc(Buffer.from(settings));
    return codec === 'hevc' ? readHevc(Buffer.from(settings)) : USUAL;
  } catch (error) {
    if (error instanceof RangeError) return USUAL;
    throw error;
  }
}
