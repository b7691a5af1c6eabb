/** How an HDR picture encodes light and colour. */
export interface HdrEncoding {
  transfer: 'PQ' | 'HLG';
  /** The code of the colour primaries in ITU-T H.273. */
  primaries: number;
}

const TRANSFERS: Record<number, HdrEncoding['transfer']> = { 16: 'PQ', 18: 'HLG' };
const MAX_BOXES = 1000;

function listBoxes(bytes: Buffer): { type: string; body: Buffer }[] {
  const boxes = [];
  for (let position = 0; position + 8 <= bytes.length && boxes.length < MAX_BOXES; ) {
    const length = bytes.readUInt32BE(position);
    if (length < 8) break;
    const type = bytes.toString('latin1', position + 4, position + 8);
    boxes.push({ type, body: bytes.subarray(position + 8, position + length) });
    position += length;
  }
  return boxes;
}

const findBox = (bytes: Buffer, wanted: string): Buffer =>
  listBoxes(bytes).find(({ type }) => type === wanted)?.body ?? Buffer.of();

/** The positions of an item's properties, counted from 1. `associations` is the body of the `ipma` box. */
function listPropertyPositions(associations: Buffer, itemId: number): number[] {
  const idBytes = associations.readUInt8(0) === 0 ? 2 : 4;
  const [entryBytes, mask] = associations.readUInt8(3) & 1 ? [2, 0x7fff] : [1, 0x7f];
  for (let position = 8; position < associations.length; ) {
    const length = associations.readUInt8(position + idBytes);
    const start = position + idBytes + 1;
    if (associations.readUIntBE(position, idBytes) === itemId)
      return Array.from(
        { length },
        (_, index) => associations.readUIntBE(start + index * entryBytes, entryBytes) & mask,
      );
    position = start + length * entryBytes;
  }
  return [];
}

/**
 * Returns undefined for an ordinary AVIF. Only the main picture's properties count, because an ordinary picture with a
 * gain map also describes an HDR version. Throws a `RangeError` if the file's index is damaged.
 */
export function readAvifHdr(bytes: Buffer): HdrEncoding | undefined {
  const meta = findBox(bytes, 'meta').subarray(4);
  const primary = findBox(meta, 'pitm');
  if (primary.length === 0) return undefined;
  const itemId = primary.readUIntBE(4, primary[0] === 0 ? 2 : 4);
  const itemProperties = findBox(meta, 'iprp');
  const properties = listBoxes(findBox(itemProperties, 'ipco'));
  const colour = listPropertyPositions(findBox(itemProperties, 'ipma'), itemId)
    .map((position) => properties[position - 1])
    .find((box) => box?.type === 'colr' && box.body.toString('latin1', 0, 4) === 'nclx')?.body;
  const transfer = colour && TRANSFERS[colour.readUInt16BE(6)];
  return transfer && { transfer, primaries: colour.readUInt16BE(4) };
}
