import * as z from 'zod';
import { BridgeError } from '../errors.ts';
import { reasonSchema, withDetails } from '../language/reason.ts';
import type { Content } from './content.ts';

/** A file that can never be published, such as an SVG. Its fingerprint names its bytes, so the finding stays true. */
export const unusableUploadSchema = z.object({ fingerprint: z.string(), note: reasonSchema });

export type UnusableUpload = z.infer<typeof unusableUploadSchema>;

/**
 * Returns the upload that an error blames, if the post has another one to show. A file that could not be fetched is not
 * unusable, because a retry or a setting may still bring it.
 */
export function findUnusableUpload({ slides }: Content, error: unknown): UnusableUpload | undefined {
  if (!(error instanceof BridgeError) || error.kind !== 'permanent' || error.detail.request) return undefined;
  const uploads = slides.filter(({ kind }) => kind !== 'card');
  const upload = uploads.find((each) => each === slides[error.detail.slide ?? -1]);
  if (!upload || uploads.length < 2) return undefined;
  return { fingerprint: upload.fingerprint, note: withDetails({ code: 'uploadUnusable' }, error.message) };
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
      const upload = findUnusableUpload(content, error);
      if (!upload) throw error;
      unusable.push(upload);
    }
  }
}
