import { buffer } from 'node:stream/consumers';
import type { Content } from '../job/content.ts';
import type { Reason } from '../language/reason.ts';

export const EXTENSIONS = { 'image/jpeg': 'jpg', 'video/mp4': 'mp4', 'video/quicktime': 'mov' } as const;

export interface MediaFile {
  type: keyof typeof EXTENSIONS;
  size: number;
  /** Each call reads the file from its start. */
  open(): Buffer | NodeJS.ReadableStream;
  /** What a person should know about the file, such as an unusual frame rate. */
  notes?: Reason[];
  /** Frees a video's space on disk before its session is closed. */
  close?(): Promise<void>;
}

export async function readWholeFile(file: MediaFile): Promise<Buffer> {
  const opened = file.open();
  return Buffer.isBuffer(opened) ? opened : buffer(opened);
}

/** Downloads an upload. Fails if the host is not allowed or the file is larger than `maxBytes`. */
export type Download = (source: string, maxBytes: number) => AsyncIterable<Uint8Array>;

/** One post's slides, ready to be drawn. */
export interface RenderSession {
  /** `width` makes a small copy of a photo or a card, in pixels. */
  render(slide: number, width?: number): Promise<MediaFile>;
  /** Draws `content.cover` at 9:16, as a reel's cover. The content must have a cover. */
  renderCover(): Promise<MediaFile>;
  /** Draws the first slide at 9:16, with the title and credit of `content.story`. The content must have a story. */
  renderStory(): Promise<MediaFile>;
  /** Frees whatever was downloaded. A video cannot be opened after this. */
  close(): Promise<void>;
}

/** Turns content into files that Instagram accepts. Throws a permanent `BridgeError` if a retry cannot help. */
export interface Renderer {
  open(content: Content, download: Download): Promise<RenderSession>;
  /** Changes when the same content would be drawn differently. */
  hashDrawing(content: Content): string;
}
