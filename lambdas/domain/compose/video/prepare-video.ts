import { BridgeError, messageOf } from '../../errors.ts';
import { describeReason, type Reason } from '../../language/reason.ts';
import { createFormatError, detectFormat, HEAD_BYTES } from '../pictures/detect-format.ts';
import type { MediaFile } from '../renderer.ts';
import { isTruncated } from './boxes.ts';
import { TempFile } from './temp-file.ts';
import { describeRisks, findRefusal, MAX_VIDEO_BYTES, type VideoFacts, type VideoRefusal } from './video-limits.ts';

export interface Video extends MediaFile {
  facts: VideoFacts;
  close(): Promise<void>;
}

/** The message follows the video's name in a sentence. */
class UnusableVideoError extends Error {
  constructor(
    readonly why: VideoRefusal[0],
    message: string,
  ) {
    super(message);
  }
}

async function checkFormat(file: TempFile, label: Reason): Promise<void> {
  const head = await file.read(0, HEAD_BYTES);
  const format = detectFormat(head);
  if (format !== 'MP4' && format !== 'MOV') throw createFormatError(head, label, 'A video must be MP4, M4V or MOV.');
}

async function save(chunks: AsyncIterable<Uint8Array>, file: TempFile, label: Reason): Promise<void> {
  for await (const chunk of chunks) {
    const hadHead = file.size >= HEAD_BYTES;
    await file.write(chunk);
    if (!hadHead && file.size >= HEAD_BYTES) await checkFormat(file, label);
  }
  await checkFormat(file, label);
  if (await isTruncated(file))
    throw new UnusableVideoError({ code: 'fileDamaged' }, 'is incomplete. Upload the file again.');
}

/** An error of the disk, such as a full one, says nothing about the video. */
function blameVideo(error: unknown): never {
  if (error instanceof Error && 'syscall' in error) throw error;
  throw new UnusableVideoError(
    { code: 'fileDamaged' },
    `is damaged (${messageOf(error).split('\n')[0]}). Export it again as an MP4.`,
  );
}

async function checkAndRepack(original: TempFile, label: Reason): Promise<Video> {
  // These modules load mediabunny, which a post without a video does not need.
  const [{ openInput, readVideo }, { repackVideo }] = await Promise.all([
    import('./read-video.ts'),
    import('./repack-video.ts'),
  ]);
  const input = openInput(original);
  try {
    const video = await readVideo(input, original).catch(blameVideo);
    if (!video) throw new UnusableVideoError({ code: 'fileDamaged' }, 'has no picture.');
    const refusal = findRefusal(video.facts);
    if (refusal) throw new UnusableVideoError(...refusal);

    const file = await TempFile.create((target) => repackVideo(video, target).catch(blameVideo));
    if (file.size > MAX_VIDEO_BYTES) {
      await file.close();
      throw new UnusableVideoError({ code: 'fileTooLarge' }, 'is larger than the 300 MB that Instagram takes.');
    }
    const notes = describeRisks(video.facts, label);
    return {
      type: 'video/mp4',
      size: file.size,
      facts: video.facts,
      notes,
      open: () => file.stream(),
      close: () => file.close(),
    };
  } finally {
    input.dispose();
  }
}

/** Checks a video, and repacks it for Instagram. Both copies are on disk, and the original is freed afterwards. */
export async function prepareVideo(chunks: AsyncIterable<Uint8Array>, label: Reason, slide: number): Promise<Video> {
  try {
    const original = await TempFile.create((file) => save(chunks, file, label));
    return await checkAndRepack(original, label).finally(() => original.close());
  } catch (error) {
    if (error instanceof UnusableVideoError)
      throw new BridgeError('permanent', `${describeReason(label)} ${error.message}`, {
        slide,
        reason: { ...error.why, file: label },
      });
    if (error instanceof BridgeError) error.detail.slide = slide;
    throw error;
  }
}
