import type { Download, MediaFile, Renderer } from '../../lambdas/domain/compose/renderer.ts';
import { BridgeError } from '../../lambdas/domain/errors.ts';
import { hashOf } from '../../lambdas/domain/hash.ts';
import type { Slide } from '../../lambdas/domain/job/content.ts';
import type { Inspect, InspectVideo, InstagramPost } from '../../sandbox/instagram/model.ts';

/**
 * Each upload's bytes contain this label. A moderator's copy of a post has the same uploads, and so the same
 * `contentId`.
 */
export interface UploadLabel {
  contentId: number;
  version: number;
}

export const photoBytes = ({ contentId, version }: UploadLabel, index: number, isRefused: boolean): Buffer =>
  Buffer.from(`photo ${contentId} ${version} ${index}${isRefused ? ' refused' : ''}`);

/** Instagram accepts a file with an MP4 header, and refuses any other file after processing it. */
export const videoBytes = ({ contentId, version }: UploadLabel, index: number, isRefused: boolean): Buffer =>
  Buffer.from(`0000ftyp${isRefused ? 'none' : 'isom'} video ${contentId} ${version} ${index}`);

/** An upload's place in its forum post, from 0. */
export const positionIn = (bytes: Buffer): number =>
  Number(/(?:photo|video) \d+ \d+ (\d+)/.exec(String(bytes))?.[1] ?? 0);

export function labelIn(bytes: Buffer | undefined): UploadLabel | undefined {
  const match = /(?:photo|video) (\d+) (\d+)/.exec(bytes?.toString() ?? '');
  return match ? { contentId: Number(match[1]), version: Number(match[2]) } : undefined;
}

/** The label of each upload that an Instagram post shows. */
export const labelsOf = ({ slides }: Pick<InstagramPost, 'slides'>): UploadLabel[] =>
  slides.flatMap(({ bytes }) => labelIn(bytes) ?? []);

export const inspect: Inspect = async (bytes) => ({
  format: 'jpeg',
  width: 1080,
  height: bytes.includes('refused') ? 4000 : 1350,
  progressive: false,
});

export const inspectVideo: InspectVideo = async (bytes) => ({
  isIndexFirst: true,
  hasEditList: false,
  seconds: 10,
  picture: {
    codec: bytes.includes('ftypisom') ? 'avc' : 'vp9',
    width: 1080,
    height: 1920,
    frameRate: 30,
    bitrate: 1e6,
  },
  sound: undefined,
});

async function readSlide(slide: Slide | undefined, download: Download): Promise<Buffer> {
  if (!slide || !('source' in slide)) return Buffer.from('card');
  const chunks: Uint8Array[] = [];
  for await (const chunk of download(slide.source, 2 ** 20)) chunks.push(chunk);
  const bytes = Buffer.concat(chunks);
  if (!labelIn(bytes)) throw new BridgeError('permanent', 'The upload cannot be read.');
  return bytes;
}

const toFile = (bytes: Buffer, type: MediaFile['type'] = 'image/jpeg'): MediaFile => ({
  type,
  size: bytes.length,
  open: () => bytes,
});

/** Returns the downloaded bytes without drawing anything. A story is the first slide, after the word "story". */
export const passThroughRenderer: Renderer = {
  hashDrawing: ({ style }) => hashOf(style),
  open: async ({ slides }, download) => ({
    render: async (index) =>
      toFile(await readSlide(slides[index], download), slides[index]?.kind === 'video' ? 'video/mp4' : 'image/jpeg'),
    renderCover: async () => toFile(Buffer.from('cover')),
    renderStory: async () => toFile(Buffer.from(`story ${await readSlide(slides[0], download)}`)),
    close: async () => {},
  }),
};
