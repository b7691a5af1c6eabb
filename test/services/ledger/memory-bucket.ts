import { buffer } from 'node:stream/consumers';
import { EXTENSIONS, type MediaFile } from '../../../lambdas/domain/compose/renderer.ts';
import { MEDIA_PREFIX } from '../../../lambdas/domain/settings/constants.ts';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import type { MediaHost, UploadHost } from '../../../lambdas/services/media-host.ts';
import type { CrawlerDownload } from '../../../sandbox/instagram/model.ts';

export class MemoryBucket implements MediaHost, UploadHost {
  readonly #objects = new Map<string, { url: string; type: string; bytes: Buffer; expiresAt: number }>();
  readonly #expected = new Map<string, { key: string; url: string; type: string; size: number; at: number }>();
  #count = 0;

  constructor(
    private readonly now: () => number,
    private readonly signature = 'signed',
  ) {}

  async put({ type, open }: MediaFile) {
    const { key, url } = this.#newAddress(type);
    const body = open();
    const bytes = Buffer.isBuffer(body) ? body : await buffer(body);
    this.#objects.set(key, { url, type, bytes, expiresAt: this.now() + HOUR });
    return { key, url };
  }

  async presignUpload({ type, size }: Pick<MediaFile, 'type' | 'size'>) {
    const { key, url } = this.#newAddress(type);
    const uploadUrl = `${url}&x-id=PutObject`;
    this.#expected.set(uploadUrl, { key, url, type, size, at: this.now() });
    return { key, uploadUrl, url };
  }

  /** Handles a `PUT`, and returns the response's status. */
  upload(uploadUrl: string, type: string, bytes: Buffer): number {
    const file = this.#expected.get(uploadUrl);
    if (file?.type !== type || file.size !== bytes.length || this.now() >= file.at + 5 * MINUTE) return 403;
    this.#objects.set(file.key, { url: file.url, type, bytes, expiresAt: file.at + HOUR });
    return 200;
  }

  #newAddress(type: MediaFile['type']) {
    const key = `${MEDIA_PREFIX}${String(++this.#count).padStart(40, '0')}.${EXTENSIONS[type]}`;
    return { key, url: `https://bucket.test/${key}?X-Amz-Signature=${this.signature}` };
  }

  async remove(key: string): Promise<void> {
    this.#objects.delete(key);
  }

  peek(url: string): Buffer | undefined {
    return this.#at(url)?.bytes;
  }

  #at(url: string) {
    return this.#objects.get(new URL(url).pathname.slice(1));
  }

  /** Returns what a crawler would get from a URL. */
  readonly download: CrawlerDownload = async (url) => {
    const object = this.#at(url);
    if (object?.url === url && this.now() < object.expiresAt) {
      return { status: 200, contentType: object.type, bytes: object.bytes };
    }
    return { status: object ? 403 : 404, contentType: 'application/xml', bytes: Buffer.alloc(0) };
  };
}
