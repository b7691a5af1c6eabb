import { S3Client } from '@aws-sdk/client-s3';
import type { SQSEvent } from 'aws-lambda';
import { createSharpRenderer } from './compose/sharp-renderer.ts';
import { handleMessage } from './handle-message.ts';
import { createLambdaDeps } from './runtime/lambda-deps.ts';
import { requireEnv } from './runtime/lambda-env.ts';
import { ENVIRONMENT } from './settings/constants.ts';
import { functionClientOptions, logCalls, S3_OPTIONS } from './store/aws.ts';
import { s3Bucket } from './store/bucket.ts';
import { parseMessage } from './store/queue.ts';

const aws = functionClientOptions('publisher');
const lambdaDeps = createLambdaDeps(aws);
const s3 = logCalls(new S3Client({ ...aws, ...S3_OPTIONS }), 's3', lambdaDeps.telemetry);
const renderer = createSharpRenderer({ ...lambdaDeps.settings, folder: requireEnv('LAMBDA_TASK_ROOT') });
const bucket = s3Bucket(s3, requireEnv(ENVIRONMENT.bucket), process.env[ENVIRONMENT.mediaUrl]);
const deps = { ...lambdaDeps, bucket, renderer };

export async function handler({ Records }: SQSEvent): Promise<void> {
  for (const { body } of Records) await handleMessage(deps, parseMessage(JSON.parse(body)));
}
