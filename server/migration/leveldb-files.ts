import { ByteReader, checksumOf, uncompressSnappy } from './bytes.ts';

/** One write. Of the writes to a key, the one with the highest `sequence` counts. A deletion has no value. */
export interface Write {
  key: Buffer;
  sequence: bigint;
  value: Buffer | undefined;
}

const LOG_BLOCK_BYTES = 32_768;
const LOG_HEADER_BYTES = 7;
const FRAGMENT = { whole: 1, first: 2, last: 4 };

/**
 * Yields the records of a log or a manifest. As LevelDB does, it ignores a last record that a kill cut short, and skips
 * the rest of a block after a wrong checksum.
 */
export function* readRecords(file: Buffer, onDamage: () => void): Generator<Buffer> {
  let fragments: Buffer[] | undefined;
  for (let start = 0; start < file.length; start += LOG_BLOCK_BYTES) {
    let rest = file.subarray(start, start + LOG_BLOCK_BYTES);
    while (rest.length >= LOG_HEADER_BYTES) {
      const end = LOG_HEADER_BYTES + rest.readUInt16LE(4);
      if (end > rest.length && start + LOG_BLOCK_BYTES > file.length) return;
      if (checksumOf(rest.subarray(6, end)) !== rest.readUInt32LE(0)) {
        onDamage();
        fragments = undefined;
        break;
      }
      const type = rest[6];
      if (type === FRAGMENT.whole || type === FRAGMENT.first) fragments = [];
      fragments?.push(rest.subarray(LOG_HEADER_BYTES, end));
      if (fragments && (type === FRAGMENT.whole || type === FRAGMENT.last)) {
        yield Buffer.concat(fragments);
        fragments = undefined;
      }
      rest = rest.subarray(end);
    }
  }
}

/** Reads a `.log` file, which has the newest writes. */
export function* readLog(file: Buffer, onDamage: () => void): Generator<Write> {
  for (const record of readRecords(file, onDamage)) {
    const batch = new ByteReader(record);
    let sequence = batch.take(8).readBigUInt64LE();
    for (let left = batch.integer(4); left > 0; left--) {
      const hasValue = batch.integer(1) === 1;
      yield { key: batch.sized(), sequence: sequence++, value: hasValue ? batch.sized() : undefined };
    }
  }
}

const TABLE_FOOTER_BYTES = 48;

/** Yields the keys and values of the block whose offset and size `handle` reads next. */
function* readBlock(file: Buffer, handle: ByteReader): Generator<[Buffer, Buffer]> {
  const start = handle.varint();
  const end = start + handle.varint();
  if (checksumOf(file.subarray(start, end + 1)) !== file.readUInt32LE(end + 1)) throw new Error('a checksum is wrong');
  const block = file[end] === 1 ? uncompressSnappy(file.subarray(start, end)) : file.subarray(start, end);
  // The block ends with a list of offsets for seeking, and that list's length.
  const entries = new ByteReader(block.subarray(0, -4 * (block.readUInt32LE(block.length - 4) + 1)));
  for (let key = Buffer.alloc(0); !entries.isAtEnd; ) {
    const [sharedBytes, ownBytes, valueBytes] = [entries.varint(), entries.varint(), entries.varint()];
    key = Buffer.concat([key.subarray(0, sharedBytes), entries.take(ownBytes)]);
    yield [key, entries.take(valueBytes)];
  }
}

/** Reads an `.ldb` file, which has older writes. */
export function* readSortedTable(file: Buffer): Generator<Write> {
  const footer = new ByteReader(file.subarray(-TABLE_FOOTER_BYTES));
  // The first offset and size are those of the filters, which only speed up a search.
  footer.varint();
  footer.varint();
  for (const [, handle] of readBlock(file, footer)) {
    for (const [key, value] of readBlock(file, new ByteReader(handle))) {
      const suffix = key.readBigUInt64LE(key.length - 8);
      yield { key: key.subarray(0, -8), sequence: suffix >> 8n, value: (suffix & 255n) === 1n ? value : undefined };
    }
  }
}
