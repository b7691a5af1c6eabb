import * as z from 'zod';
import { BridgeError } from '../errors.ts';
import { describeReason, type Reason, reasonSchema, withDetails } from '../language/reason.ts';
import { reasonOfError } from '../refusals.ts';
import type { Content } from './content.ts';

/** A file that can never be published, such as an SVG. Its fingerprint names its bytes, so the finding stays true. */
export const unusableUploadSchema = z.object({ fingerprint: z.string(), note: reasonSchema });

export type UnusableUpload = z.infer<typeof unusableUploadSchema>;

/** None of the author's pictures and videos can go out. The job fails, and a moderator can choose a card. */
export class NoUsablePictureError extends BridgeError {
  override name = 'NoUsablePictureError';

  constructor(why: Reason, detail?: BridgeError['detail']) {
    const reason: Reason = { code: 'noUsablePicture', why };
    super('permanent', describeReason(reason), { ...detail, reason });
  }
}

/** Throws if the content's card would take the place of a picture, and nobody has chosen that. */
export function requirePictureOrChosenCard({ whyNoPicture }: Content): void {
  if (whyNoPicture) throw new NoUsablePictureError(whyNoPicture);
}

/**
 * Decides what an error in drawing means: returns the upload to leave out, or throws if the post cannot go on without it.
 * A file that could not be fetched is not unusable, because a retry or a setting may still bring it.
 */
export function leaveOutOrThrow({ slides }: Content, error: unknown): UnusableUpload {
  if (!(error instanceof BridgeError) || error.kind !== 'permanent' || error.detail.request) throw error;
  const uploads = slides.filter(({ kind }) => kind !== 'card');
  const upload = uploads.find((each) => each === slides[error.detail.slide ?? -1]);
  if (!upload) throw error;
  if (uploads.length === 1) throw new NoUsablePictureError(reasonOfError(error), error.detail);
  return { fingerprint: upload.fingerprint, note: withDetails({ code: 'uploadUnusable' }, reasonOfError(error)) };
}

/** The key stays the same, so that an approval holds whether the preview or the publisher finds the upload first. */
export function withoutUnusableUploads(content: Content, unusable: UnusableUpload[] = []): Content {
  const found = unusable.filter(({ fingerprint }) => content.slides.some((each) => each.fingerprint === fingerprint));
  const slides = content.slides.filter((each) => !found.some(({ fingerprint }) => fingerprint === each.fingerprint));
  if (found.length === 0 || slides.every(({ kind }) => kind === 'card')) return content;
  const indexes = slides.map((each) => content.slides.indexOf(each));
  return {
    ...content,
    slides,
    slideNumbers: indexes.map((index) => content.slideNumbers?.[index] ?? index + 1),
    notes: [...content.notes, ...found.map(({ note }) => note)],
  };
}

/** Calls `draw` again without each upload that proves unusable. */
export async function drawUsable<T>(
  whole: Content,
  draw: (content: Content) => Promise<T>,
): Promise<{ content: Content; unusable: UnusableUpload[]; drawn: T }> {
  const unusable: UnusableUpload[] = [];
  for (;;) {
    const content = withoutUnusableUploads(whole, unusable);
    try {
      return { content, unusable, drawn: await draw(content) };
    } catch (error) {
      unusable.push(leaveOutOrThrow(content, error));
    }
  }
}
