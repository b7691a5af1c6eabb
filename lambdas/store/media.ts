import type { MediaFile } from '../compose/studio.ts';

/** Where a file waits for Meta's crawler. */
export interface MediaHost {
  /** Stores a file under a random key. Its address is fresh, and must be neither kept nor logged. */
  put(file: MediaFile): Promise<{ key: string; url: string }>;
  remove(key: string): Promise<void>;
}
