import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { S3Client } from '@aws-sdk/client-s3';
import { handle } from 'hono/aws-lambda';
import { ENVIRONMENT } from './domain/settings/constants.ts';
import { createRelayApp } from './features/inbound/relay.ts';
import { functionClientOptions, logCalls, S3_OPTIONS } from './services/aws/clients.ts';
import { dynamoTable } from './services/aws/dynamo-table.ts';
import { createBaseDeps, requireEnv } from './services/aws/lambda-env.ts';
import { uploadBucket } from './services/aws/upload-bucket.ts';
import { network } from './services/http/network.ts';
import { directTransport } from './services/instagram/transport.ts';

const aws = functionClientOptions('relay');
const baseDeps = createBaseDeps(requireEnv(ENVIRONMENT.name), aws);
const dynamo = logCalls(new DynamoDBClient(aws), 'dynamodb', baseDeps.telemetry);
const s3 = logCalls(new S3Client({ ...aws, ...S3_OPTIONS }), 's3', baseDeps.telemetry);

export const handler = handle(
  createRelayApp({
    ...baseDeps,
    graphUrls: requireEnv(ENVIRONMENT.graphUrls).split(' '),
    nonces: dynamoTable(dynamo, requireEnv(ENVIRONMENT.table)),
    bucket: uploadBucket(s3, requireEnv(ENVIRONMENT.bucket)),
    transport: directTransport(network()),
  }),
);
