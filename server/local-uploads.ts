import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { SECOND } from '../lambdas/domain/time.ts';
import { createPublicApp } from '../lambdas/features/inbound/public-app.ts';
import { randomKey, UPLOAD_SECONDS, type UploadHost } from '../lambdas/services/media-host.ts';
import type { MediaFolder } from './media-folder.ts';

const MAX_PENDING = 10_000;

/** Does the work of S3's presigned uploads for a local relay. Each URL accepts one file of one type and size. */
export function createLocalUploads(media: MediaFolder, baseUrl: string) {
  const pending = new LRUCache<string, { key: string; type: string; size: number }>({
    max: MAX_PENDING,
    ttl: UPLOAD_SECONDS * SECOND,
  });

  const bucket: UploadHost = {
    async presignUpload({ type, size }) {
      const [key, token] = [randomKey(type), randomUUID()];
      pending.set(token, { key, type, size });
      return { key, uploadUrl: `${baseUrl}/uploads/${token}`, url: `${baseUrl}/${key}` };
    },
    remove: (key) => media.remove(key),
  };

  const app = createPublicApp().put('/uploads/:token', async (context) => {
    const { req: request } = context;
    const file = pending.get(request.param('token'));
    const isExpected =
      file && request.header('content-type') === file.type && request.header('content-length') === String(file.size);
    if (!isExpected || !request.raw.body) return context.text('This URL has expired, or is for another file.', 403);
    pending.delete(request.param('token'));
    await media.write(file.key, request.raw.body);
    return context.body(null);
  });
  return { bucket, app };
}
