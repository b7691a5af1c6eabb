import { randomBytes } from 'node:crypto';
import type { Listening } from '../../server/listen.ts';
import { type AwsAccess, environmentFor } from './access.ts';
import type { AuthGuard, AwsCall } from './auth-guard.ts';
import { startDynamoDb } from './dynamodb.ts';
import { createResources } from './resources.ts';
import { startSqsAndS3 } from './sqs-and-s3.ts';
import { startSsm } from './ssm.ts';

export type { AwsCall } from './auth-guard.ts';

const REGION = 'us-east-1';
const NAMES = { table: 'bridge-ledger', queue: 'bridge-jobs', bucket: 'bridge-media' } as const;

export interface EmbeddedAws {
  access: AwsAccess;
  table: string;
  queueUrl: string;
  deadLetterQueueUrl: string;
  bucket: string;
  /** SSM's values by name. */
  parameters: Map<string, string>;
  /** The variables that point a child process here. */
  environment: Record<string, string>;
  /** Called for every authorised call, before the call takes effect. */
  onCall?: ((call: AwsCall) => void) | undefined;
  close(): Promise<void>;
}

/** Starts emulators of DynamoDB, SQS, S3 and SSM, all in memory. */
export async function startEmbeddedAws({ onCall }: Pick<EmbeddedAws, 'onCall'> = {}): Promise<EmbeddedAws> {
  const closers: (() => Promise<void>)[] = [];
  const opened = ({ url, close }: Listening) => {
    closers.unshift(close);
    return url;
  };
  let closed: Promise<void> | undefined;
  const close = () => {
    closed ??= closers.reduce((earlier, next) => earlier.finally(next), Promise.resolve());
    return closed;
  };

  let aws: EmbeddedAws | undefined;
  const credentials = {
    accessKeyId: `LOCAL${randomBytes(12).toString('hex').toUpperCase()}`,
    secretAccessKey: randomBytes(30).toString('base64url'),
  };
  const guard: AuthGuard = { credentials, record: (call) => aws?.onCall?.(call) };
  const parameters = new Map<string, string>();
  try {
    const dynamodb = opened(await startDynamoDb(guard));
    const sqs = opened(await startSqsAndS3(guard, REGION));
    const ssm = opened(await startSsm(guard, parameters));
    const access = { endpoints: { dynamodb, sqs, s3: sqs, ssm }, region: REGION, credentials };
    const resources = await createResources(access, NAMES);
    aws = { access, ...resources, parameters, environment: environmentFor(access), onCall, close };
    return aws;
  } catch (error) {
    await close();
    throw error;
  }
}
