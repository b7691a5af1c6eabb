import type { TempFile } from './temp-file.ts';

/** An MP4 or MOV file is a sequence of boxes. This module finds them, for the facts that mediabunny does not give. */

/** A normal file has only a few boxes. A fragmented one has many, and is read only this far. */
const MAX_BOXES = 1024;

export interface Box {
  type: string;
  /** Where the box's contents begin. */
  start: number;
  end: number;
}

export async function listBoxes(file: TempFile, start = 0, end = file.size): Promise<Box[]> {
  const boxes: Box[] = [];
  for (let position = start; position + 16 <= Math.min(end, file.size) && boxes.length < MAX_BOXES; ) {
    const head = await file.read(position, 16);
    const isLong = head.readUInt32BE() === 1;
    // A length of 0 means that the box takes all the room that is left.
    const length = isLong ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE() || end - position;
    if (length < 8) break;
    boxes.push({ type: head.toString('latin1', 4, 8), start: position + (isLong ? 16 : 8), end: position + length });
    position += length;
  }
  return boxes;
}

export const isTruncated = async (file: TempFile): Promise<boolean> =>
  (await listBoxes(file)).some(({ type, end }) => end > file.size && ['mdat', 'moov', 'moof'].includes(type));

/** The first box at this path of types, inside `parent` or else from the top of the file. */
export async function findBox(file: TempFile, parent: Box | undefined, ...path: string[]): Promise<Box | undefined> {
  let box = parent;
  for (const wanted of path) {
    box = (await listBoxes(file, box?.start, box?.end)).find(({ type }) => type === wanted);
    if (!box) break;
  }
  return box;
}
