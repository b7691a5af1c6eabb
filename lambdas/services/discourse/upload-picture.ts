import * as z from 'zod';
import { type MediaFile, readWholeFile } from '../../domain/compose/renderer.ts';
import { BridgeError } from '../../domain/errors.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Forum } from './forum.ts';
import { readRefusal } from './refusal.ts';

const uploadResponse = z.object({
  short_url: z.string().regex(/^upload:\/\/[\w.]+$/),
  width: z.number(),
  height: z.number(),
});

export interface PictureOptions {
  fileName: string;
  alt: string;
  /** The width at which a post shows the picture. */
  shownWidth: number;
}

/**
 * Uploads a JPEG, and returns the Markdown that shows it.
 * Safe to repeat: Discourse keeps one copy of each file, and deletes a file that no post uses.
 */
export async function uploadPicture(
  forum: Forum,
  jpeg: MediaFile,
  { fileName, alt, shownWidth }: PictureOptions,
): Promise<string> {
  const form = new FormData();
  form.set('upload_type', 'composer');
  // Forums before 3.4 read this field.
  form.set('type', 'composer');
  form.set('file', new Blob([new Uint8Array(await readWholeFile(jpeg))], { type: 'image/jpeg' }), fileName);
  const encoded = new Response(form);
  const response = await forum.send('POST', '/uploads.json', {
    headers: { ...(await forum.credentials()), 'content-type': encoded.headers.get('content-type') ?? '' },
    body: Buffer.from(await encoded.arrayBuffer()),
    timeout: MINUTE,
  });
  const upload = response.status === 200 ? uploadResponse.safeParse(response.json).data : undefined;
  if (!upload) {
    const forumSays = await readRefusal(forum, '/uploads.json', response, [403, 413, 422]);
    throw new BridgeError('permanent', `The forum refused the preview picture. ${forumSays}`);
  }
  const shownHeight = Math.round((shownWidth * upload.height) / upload.width);
  return `![${alt}|${shownWidth}x${shownHeight}](${upload.short_url})`;
}
