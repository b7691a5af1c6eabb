import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';

const CHUNK_BYTES = 2 ** 20;

/** A file without a name. Lambda keeps /tmp after a timeout, but such a file is freed when the process ends. */
export class TempFile {
  size = 0;

  private constructor(private readonly handle: FileHandle) {}

  /** Creates a file and lets `fill` write it. If that fails, the file is freed. */
  static async create(fill: (file: TempFile) => Promise<void>): Promise<TempFile> {
    const path = join(tmpdir(), `ig-bridge-${randomUUID()}`);
    const file = new TempFile(await open(path, 'wx+', 0o600));
    try {
      await unlink(path);
      await fill(file);
      return file;
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  async write(bytes: Uint8Array, position = this.size): Promise<void> {
    for (let done = 0; done < bytes.length; )
      done += (await this.handle.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
    this.size = Math.max(this.size, position + bytes.length);
  }

  async read(position: number, length: number): Promise<Buffer> {
    const { buffer, bytesRead } = await this.handle.read(Buffer.alloc(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  }

  /** Each call reads the file from its start. */
  stream(): Readable {
    return Readable.from(this.#chunks(), { objectMode: false });
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    for (let position = 0; position < this.size; position += CHUNK_BYTES) yield await this.read(position, CHUNK_BYTES);
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
