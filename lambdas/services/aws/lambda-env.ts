import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SQSClient } from '@aws-sdk/client-sqs';
import { SSMClient } from '@aws-sdk/client-ssm';
import { ENVIRONMENT, SETTINGS_FILE } from '../../domain/settings/constants.ts';
import { type Settings, settingsSchema } from '../../domain/settings/schema.ts';
import type { Clock } from '../../domain/time.ts';
import { systemClock } from '../../domain/time.ts';
import type { ClientDeps } from '../deps.ts';
import type { Queue } from '../queue.ts';
import { Secrets } from '../secrets.ts';
import { cloudWatchSink } from '../telemetry/cloudwatch.ts';
import { Telemetry } from '../telemetry/telemetry.ts';
import { type AwsClientOptions, logCalls } from './clients.ts';
import { sqsQueue } from './sqs-queue.ts';
import { ssmSecretStore } from './ssm.ts';

/** Reads a function's environment. The parts are separate, so that each bundle holds only what it uses. */

export function requireEnv(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`The function has no ${name}. Deploy it again.`);
  return value;
}

export const readDeployedSettings = (): Settings =>
  settingsSchema.parse(JSON.parse(readFileSync(join(requireEnv('LAMBDA_TASK_ROOT'), SETTINGS_FILE), 'utf8')));

export function createBaseDeps(
  bridgeName: string,
  aws: AwsClientOptions,
): Pick<ClientDeps, 'telemetry' | 'secrets'> & { clock: Clock; ssm: SSMClient } {
  const telemetry = new Telemetry(cloudWatchSink(bridgeName));
  const ssm = logCalls(new SSMClient(aws), 'ssm', telemetry);
  const secretStore = ssmSecretStore(ssm, bridgeName);
  return { ssm, clock: systemClock, telemetry, secrets: new Secrets(secretStore, systemClock, telemetry.redactor) };
}

export function createDeployedQueue(telemetry: Telemetry, aws: AwsClientOptions): Queue {
  const sqs = new SQSClient({ ...aws, useQueueUrlAsEndpoint: false });
  return sqsQueue(logCalls(sqs, 'sqs', telemetry), requireEnv(ENVIRONMENT.queueUrl));
}
