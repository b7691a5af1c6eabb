/** The encodings that LevelDB's files share. */

export class ByteReader {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  get isAtEnd(): boolean {
    return this.#at >= this.bytes.length;
  }

  take(length: number): Buffer {
    if (this.#at + length > this.bytes.length) throw new Error('a record ends too early');
    this.#at += length;
    return this.bytes.subarray(this.#at - length, this.#at);
  }

  /** Little-endian, of up to six bytes. */
  integer(length: number): number {
    return this.take(length).readUIntLE(0, length);
  }

  varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.integer(1);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes that follow their length. */
  sized(): Buffer {
    return this.take(this.varint());
  }
}

const CRC32C = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ 0x82f63b78 : crc >>> 1;
  return crc;
});

/** CRC-32C, rotated and offset as LevelDB stores it. */
export function checksumOf(bytes: Buffer): number {
  const crc = ~bytes.reduce((sum, byte) => (CRC32C[(sum ^ byte) & 255] ?? 0) ^ (sum >>> 8), ~0);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

/** Snappy's data is a series of literal bytes, and of copies from earlier output. */
export function uncompressSnappy(compressed: Buffer): Buffer {
  const input = new ByteReader(compressed);
  const output = Buffer.alloc(input.varint());
  for (let at = 0; at < output.length; ) {
    const tag = input.integer(1);
    const [kind, size] = [tag & 3, tag >> 2];
    if (kind === 0) {
      at += input.take((size < 60 ? size : input.integer(size - 59)) + 1).copy(output, at);
      continue;
    }
    const length = kind === 1 ? (size & 7) + 4 : size + 1;
    const distance = kind === 1 ? (size >> 3) * 256 + input.integer(1) : input.integer(kind === 2 ? 2 : 4);
    // A copy may overlap its own output, so it goes byte by byte.
    for (const end = at + length; at < end; at++) output[at] = output.readUInt8(at - distance);
  }
  return output;
}
