import { S3Client } from '@aws-sdk/client-s3';
import type { SQSEvent } from 'aws-lambda';
import { createSharpRenderer } from './domain/compose/sharp-renderer.ts';
import { ENVIRONMENT } from './domain/settings/constants.ts';
import { handleMessage } from './handle-message.ts';
import { s3Bucket } from './services/aws/bucket.ts';
import { functionClientOptions, logCalls, S3_OPTIONS } from './services/aws/clients.ts';
import { createLambdaDeps } from './services/aws/lambda-deps.ts';
import { requireEnv } from './services/aws/lambda-env.ts';
import { parseMessage } from './services/queue.ts';

const aws = functionClientOptions('publisher');
const lambdaDeps = createLambdaDeps(aws);
const s3 = logCalls(new S3Client({ ...aws, ...S3_OPTIONS }), 's3', lambdaDeps.telemetry);
const renderer = createSharpRenderer({ ...lambdaDeps.settings, folder: requireEnv('LAMBDA_TASK_ROOT') });
const bucket = s3Bucket(s3, requireEnv(ENVIRONMENT.bucket), process.env[ENVIRONMENT.mediaUrl]);
const deps = { ...lambdaDeps, bucket, renderer };

export async function handler({ Records }: SQSEvent): Promise<void> {
  for (const { body } of Records) await handleMessage(deps, parseMessage(JSON.parse(body)));
}
