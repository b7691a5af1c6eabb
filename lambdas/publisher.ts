import { S3Client } from '@aws-sdk/client-s3';
import type { SQSEvent } from 'aws-lambda';
import { deployedBridge } from './bridge/deployed.ts';
import { variable } from './bridge/function.ts';
import { sharpStudio } from './compose/sharp-studio.ts';
import { receive } from './receive.ts';
import { ENVIRONMENT } from './settings/names.ts';
import { logCalls, S3_CLIENT } from './store/aws.ts';
import { s3Bucket } from './store/bucket.ts';
import { messageSchema } from './store/queue.ts';

const bridge = deployedBridge();
const s3 = logCalls(new S3Client(S3_CLIENT), 's3', bridge.telemetry);
const studio = sharpStudio({ brand: bridge.settings.brand, folder: variable('LAMBDA_TASK_ROOT') });
const bucket = s3Bucket(s3, variable(ENVIRONMENT.bucket), process.env[ENVIRONMENT.mediaUrl]);
const workshop = { ...bridge, bucket, studio };

export async function handler({ Records }: SQSEvent): Promise<void> {
  for (const { body } of Records) await receive(workshop, messageSchema.parse(JSON.parse(body)));
}
