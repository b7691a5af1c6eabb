import { createWriteStream } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { MEDIA_PREFIX } from '../lambdas/domain/settings/constants.ts';
import { SECOND } from '../lambdas/domain/time.ts';
import { DOWNLOAD_SECONDS, KEY_PATTERN, type MediaHost, randomKey } from '../lambdas/services/media-host.ts';
import { toStorageError } from './storage-error.ts';

const PARTIAL = '.partial';

/** A file is also expired if its time is far in the future, because a wrong clock must not keep it public. */
async function isCurrent(path: string): Promise<boolean> {
  const file = await stat(path).catch(() => undefined);
  return file !== undefined && Math.abs(Date.now() - file.mtimeMs) < DOWNLOAD_SECONDS * SECOND;
}

/** The files that wait for Meta's crawler, in `media` under a data folder. A file's random key is its only secret. */
export class MediaFolder {
  readonly #path: string;

  constructor(private readonly dataFolder: string) {
    this.#path = join(dataFolder, MEDIA_PREFIX);
  }

  /** The file is served only once it is complete. */
  async write(key: string, body: Iterable<Uint8Array> | AsyncIterable<Uint8Array | string>): Promise<void> {
    const path = join(this.dataFolder, key);
    try {
      await mkdir(this.#path, { recursive: true, mode: 0o700 });
      await pipeline(body, createWriteStream(path + PARTIAL, { mode: 0o600 }));
      // A network disk has a clock of its own, and the expiry is judged by this machine's.
      await utimes(path + PARTIAL, Date.now() / SECOND, Date.now() / SECOND);
      await rename(path + PARTIAL, path);
    } catch (error) {
      // The cleanup deletes the part later if this fails too.
      await rm(path + PARTIAL, { force: true }).catch(() => {});
      throw toStorageError(this.#path, error);
    }
  }

  /** Returns the file's path, unless the key is malformed, unknown or expired. */
  async find(key: string): Promise<string | undefined> {
    const path = join(this.dataFolder, key);
    return KEY_PATTERN.test(key) && (await isCurrent(path)) ? path : undefined;
  }

  async remove(key: string): Promise<void> {
    await rm(join(this.dataFolder, key), { force: true });
  }

  /** Leaves alone any file that the bridge did not write. */
  async deleteExpired(): Promise<void> {
    for (const name of await readdir(this.#path).catch(() => [])) {
      const key = MEDIA_PREFIX + name;
      if (KEY_PATTERN.test(key.replace(PARTIAL, '')) && !(await isCurrent(join(this.dataFolder, key))))
        await this.remove(key);
    }
  }

  /** `baseUrl` is the address of a listener that serves this folder. */
  hostedAt(baseUrl: string): MediaHost {
    return {
      put: async ({ type, open }) => {
        const [key, body] = [randomKey(type), open()];
        await this.write(key, Buffer.isBuffer(body) ? [body] : body);
        return { key, url: `${baseUrl}/${key}` };
      },
      remove: (key) => this.remove(key),
    };
  }
}
