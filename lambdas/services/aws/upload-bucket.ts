import { PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { randomKey, UPLOAD_SECONDS, type UploadHost } from '../media-host.ts';
import { presignDownload, s3Bucket } from './bucket.ts';

export const uploadBucket = (client: S3Client, Bucket: string): UploadHost => ({
  async presignUpload({ type, size }) {
    const key = randomKey(type);
    const put = new PutObjectCommand({ Bucket, Key: key, ContentType: type, ContentLength: size });
    // These headers are signed, so the URL accepts no other type or size.
    const signableHeaders = new Set(['content-type', 'content-length']);
    const uploadUrl = await getSignedUrl(client, put, { expiresIn: UPLOAD_SECONDS, signableHeaders });
    return { key, uploadUrl, url: await presignDownload(client, Bucket, key) };
  },
  remove: s3Bucket(client, Bucket).remove,
});
