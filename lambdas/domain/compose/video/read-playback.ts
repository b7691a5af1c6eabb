import { type Box, findBox, listBoxes } from './boxes.ts';
import type { TempFile } from './temp-file.ts';

/**
 * An editor can cut, mute or crop a video without encoding it again. The file then keeps everything, and tells the
 * player what to leave out. mediabunny ignores most of those instructions, so this module reads them.
 */

/** How a player treats one track. The times are seconds on the movie's timeline. */
export interface Playback {
  start: number;
  /** Infinite if the file does not say. */
  end: number;
  /** False if the track is disabled or muted, or if no part of it is played. */
  isPlayed: boolean;
  /** The track is played in several pieces, at another speed or cropped. A copy cannot do the same. */
  needsEncoding: boolean;
}

interface Edit {
  seconds: number;
  /** An empty edit is a pause, in which the track shows nothing. */
  isEmpty: boolean;
  rate: number;
}

const MAX_EDITS = 64;
/** Cameras and encoders hide a few rows at the edge, such as 8 of 1088. That is not an author's crop. */
const MAX_EDGE_SHARE = 0.025;
/** The length of the fixed fields of a picture's description. Boxes follow them. */
const PICTURE_FIELDS_BYTES = 78;

async function readEdits(file: TempFile, track: Box, timescale: number): Promise<Edit[]> {
  const list = await findBox(file, track, 'edts', 'elst');
  if (!list) return [];
  const head = await file.read(list.start, 8);
  const [width, count] = [head[0] === 1 ? 8 : 4, head.readUInt32BE(4)];
  const size = 2 * width + 4;
  const entries = await file.read(list.start + 8, Math.min(count, MAX_EDITS) * size);
  const read = (at: number) => (width === 8 ? Number(entries.readBigInt64BE(at)) : entries.readUInt32BE(at));
  return Array.from({ length: Math.min(count, MAX_EDITS) }, (_, index) => ({
    seconds: read(index * size) / timescale,
    isEmpty: entries.readInt32BE(index * size + width) === -1,
    rate: entries.readInt32BE(index * size + 2 * width) / 2 ** 16,
  }));
}

async function isCropped(file: TempFile, track: Box): Promise<boolean> {
  const descriptions = await findBox(file, track, 'mdia', 'minf', 'stbl', 'stsd');
  for (const entry of descriptions ? await listBoxes(file, descriptions.start + 8, descriptions.end) : []) {
    const crop = await findBox(file, { ...entry, start: entry.start + PICTURE_FIELDS_BYTES }, 'clap');
    if (!crop) continue;
    const [whole, shown] = [await file.read(entry.start + 24, 4), await file.read(crop.start, 16)];
    const shownShare = (side: number) =>
      shown.readUInt32BE(8 * side) / shown.readUInt32BE(8 * side + 4) / whole.readUInt16BE(2 * side);
    if ([0, 1].some((side) => shownShare(side) < 1 - MAX_EDGE_SHARE)) return true;
  }
  return false;
}

async function readMovieHeader(file: TempFile, index: Box): Promise<{ timescale: number; end: number }> {
  const header = await findBox(file, index, 'mvhd');
  if (!header) throw new Error('it has no header');
  const fields = await file.read(header.start, 32);
  const timescale = fields.readUInt32BE(fields[0] === 1 ? 20 : 12);
  const length = fields[0] === 1 ? Number(fields.readBigUInt64BE(24)) : fields.readUInt32BE(16);
  // The header of a fragmented file does not count the fragments.
  const isFragmented = (await findBox(file, index, 'mvex')) !== undefined;
  return { timescale, end: (!isFragmented && length / timescale) || Number.POSITIVE_INFINITY };
}

async function findTrack(file: TempFile, index: Box, id: number) {
  for (const track of await listBoxes(file, index.start, index.end)) {
    const header = track.type === 'trak' && (await findBox(file, track, 'tkhd'));
    if (!header) continue;
    const fields = await file.read(header.start, 50);
    const [idAt, volumeAt] = fields[0] === 1 ? [20, 48] : [12, 36];
    if (fields.readUInt32BE(idAt) === id)
      return { track, isEnabled: (fields.readUInt8(3) & 1) === 1, volume: fields.readInt16BE(volumeAt) };
  }
  throw new Error('a track has no header');
}

export async function readPlayback(file: TempFile, { id, type }: { id: number; type: string }): Promise<Playback> {
  const index = await findBox(file, undefined, 'moov');
  if (!index) throw new Error('it has no index');
  const movie = await readMovieHeader(file, index);
  const { track, isEnabled, volume } = await findTrack(file, index, id);
  const edits = await readEdits(file, track, movie.timescale);
  const pieces = edits.filter(({ isEmpty }) => !isEmpty);
  const [piece] = pieces;
  const start = edits.slice(0, piece ? edits.indexOf(piece) : 0).reduce((sum, { seconds }) => sum + seconds, 0);
  return {
    start,
    // An edit with a length of 0 lasts to the end of the track.
    end: Math.min(movie.end, start + (piece?.seconds || Number.POSITIVE_INFINITY)),
    isPlayed: isEnabled && (type !== 'audio' || volume > 0) && (edits.length === 0 || piece !== undefined),
    needsEncoding:
      pieces.length > 1 ||
      edits.length === MAX_EDITS ||
      pieces.some(({ rate }) => rate !== 1) ||
      (type === 'video' && (await isCropped(file, track))),
  };
}
