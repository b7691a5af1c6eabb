import { randomBytes } from 'node:crypto';
import { EXTENSIONS, type MediaFile } from '../domain/compose/renderer.ts';
import { MEDIA_PREFIX } from '../domain/settings/constants.ts';

/** Long enough for Meta to fetch a video, which it may do some time after the request. */
export const DOWNLOAD_SECONDS = 3600;
export const UPLOAD_SECONDS = 300;

export const randomKey = (type: MediaFile['type']): string =>
  `${MEDIA_PREFIX}${randomBytes(20).toString('hex')}.${EXTENSIONS[type]}`;

/** Matches every key from `randomKey`, and no path outside the media. */
export const KEY_PATTERN = new RegExp(`^${MEDIA_PREFIX}[\\da-f]{40}\\.\\w{3}$`);

/** Hosts a file until Meta's crawler has fetched it. */
export interface MediaHost {
  /** Stores a file under a random key. The URL grants access to the file, so never store or log it. */
  put(file: MediaFile): Promise<{ key: string; url: string }>;
  remove(key: string): Promise<void>;
}

/** The relay's bucket. The bridge uploads to it directly, with a presigned URL. */
export interface UploadHost extends Pick<MediaHost, 'remove'> {
  presignUpload(file: Pick<MediaFile, 'type' | 'size'>): Promise<{ key: string; uploadUrl: string; url: string }>;
}
