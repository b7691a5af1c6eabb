import { Readable } from 'node:stream';
import { DeleteObjectCommand, GetObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { DOWNLOAD_SECONDS, type MediaHost, randomKey } from '../media-host.ts';

export const presignDownload = (client: S3Client, Bucket: string, Key: string): Promise<string> =>
  getSignedUrl(client, new GetObjectCommand({ Bucket, Key }), { expiresIn: DOWNLOAD_SECONDS });

/** Hosts media in S3. If the bucket is served at `mediaUrl`, its URLs are not presigned. */
export function s3Bucket(client: S3Client, Bucket: string, mediaUrl?: string): MediaHost {
  return {
    async put({ type, open }) {
      const Key = randomKey(type);
      const Body = Readable.from(open(), { objectMode: false });
      await new Upload({ client, params: { Bucket, Key, Body, ContentType: type } }).done();
      if (mediaUrl) return { key: Key, url: `${mediaUrl}/${Key}` };
      return { key: Key, url: await presignDownload(client, Bucket, Key) };
    },

    async remove(Key) {
      await client.send(new DeleteObjectCommand({ Bucket, Key }));
    },
  };
}
