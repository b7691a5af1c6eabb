import type { TempFile } from './temp-file.ts';

/** An MP4 or MOV file is a sequence of boxes. This module reads the two facts about them that mediabunny does not give. */

/** A normal file has only a few boxes. A fragmented one has many, and is read only this far. */
const MAX_BOXES = 64;

interface Box {
  type: string;
  /** Where the box's contents begin. */
  start: number;
  end: number;
}

async function listBoxes(file: TempFile, start = 0, end = file.size): Promise<Box[]> {
  const boxes: Box[] = [];
  for (let position = start; position + 16 <= Math.min(end, file.size) && boxes.length < MAX_BOXES; ) {
    const head = await file.read(position, 16);
    const isLong = head.readUInt32BE() === 1;
    const length = isLong ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE();
    if (length < 8) break;
    boxes.push({ type: head.toString('latin1', 4, 8), start: position + (isLong ? 16 : 8), end: position + length });
    position += length;
  }
  return boxes;
}

export const isTruncated = async (file: TempFile): Promise<boolean> =>
  (await listBoxes(file)).some(({ type, end }) => end > file.size && ['mdat', 'moov', 'moof'].includes(type));

/** The seconds that a player shows. A trimmed file can hold more frames after them. Undefined if the file does not say. */
export async function readShownLength(file: TempFile): Promise<number | undefined> {
  const index = (await listBoxes(file)).find(({ type }) => type === 'moov');
  const boxes = index ? await listBoxes(file, index.start, index.end) : [];
  const header = boxes.find(({ type }) => type === 'mvhd');
  // The header of a fragmented file does not count the fragments.
  if (!header || boxes.some(({ type }) => type === 'mvex')) return undefined;
  const fields = await file.read(header.start, 32);
  const seconds =
    fields[0] === 1
      ? Number(fields.readBigUInt64BE(24)) / fields.readUInt32BE(20)
      : fields.readUInt32BE(16) / fields.readUInt32BE(12);
  return seconds || undefined;
}
