import { buffer } from 'node:stream/consumers';
import type { MediaFile } from '../../lambdas/compose/studio.ts';
import { HOUR } from '../../lambdas/job/clock.ts';
import { MEDIA_PREFIX } from '../../lambdas/settings/names.ts';
import type { MediaHost } from '../../lambdas/store/media.ts';
import type { Download } from '../../local/instagram/model.ts';

export class MemoryBucket implements MediaHost {
  readonly #objects = new Map<string, { url: string; type: string; bytes: Buffer; expiresAt: number }>();
  #count = 0;

  constructor(
    private readonly now: () => number,
    private readonly signature = 'signed',
  ) {}

  async put({ type, open }: MediaFile) {
    const key = `${MEDIA_PREFIX}${++this.#count}`;
    const url = `https://bucket.test/${key}?X-Amz-Signature=${this.signature}`;
    const body = open();
    const bytes = Buffer.isBuffer(body) ? body : await buffer(body);
    this.#objects.set(key, { url, type, bytes, expiresAt: this.now() + HOUR });
    return { key, url };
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

  /** What a crawler gets from an address. */
  readonly download: Download = async (url) => {
    const object = this.#at(url);
    if (object?.url === url && this.now() < object.expiresAt) {
      return { status: 200, contentType: object.type, bytes: object.bytes };
    }
    return { status: object ? 403 : 404, contentType: 'application/xml', bytes: Buffer.alloc(0) };
  };
}
