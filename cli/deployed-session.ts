import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { SSMClient } from '@aws-sdk/client-ssm';
import * as z from 'zod';
import { messageOf } from '../lambdas/domain/errors.ts';
import { type Deployment, parameterName } from '../lambdas/domain/settings/constants.ts';
import type { Settings } from '../lambdas/domain/settings/schema.ts';
import { dynamoTable } from '../lambdas/services/aws/dynamo-table.ts';
import { sqsQueue } from '../lambdas/services/aws/sqs-queue.ts';
import { readParameter, ssmChangeCounts, ssmSecretStore } from '../lambdas/services/aws/ssm.ts';
import { createClientDeps } from '../lambdas/services/client-deps.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import { Ledger } from '../lambdas/services/ledger/ledger.ts';
import type { Telemetry } from '../lambdas/services/telemetry/telemetry.ts';
import { commandClientOptions } from './aws-options.ts';
import { printStderr } from './terminal.ts';

const deploymentSchema = z.object({
  table: z.string(),
  queueUrl: z.string(),
  bucket: z.string(),
  alarmTopic: z.string().optional(),
});

export class AwsUnreachableError extends Error {}
export class NotDeployedError extends Error {}

export function cannotReachAws(error: unknown): never {
  const fix = 'Sign in and set a region (AWS_PROFILE, AWS_REGION), or use --data DIR for a local ledger.';
  throw new AwsUnreachableError(`AWS could not be reached: ${messageOf(error)}. ${fix}`, { cause: error });
}

export async function openDeployed(
  settings: Settings,
  telemetry: Telemetry,
): Promise<{ deps: Deps; deployment: Deployment }> {
  const ssm = new SSMClient(commandClientOptions());
  const stored = await readParameter(ssm, parameterName(settings.name, 'deployment')).catch(cannotReachAws);
  const region = await ssm.config.region();
  if (!stored) {
    const fix = 'Run `npx cdk deploy`, check AWS_PROFILE and AWS_REGION, or use --data DIR for a local ledger.';
    throw new NotDeployedError(`No bridge called "${settings.name}" is deployed in ${region}. ${fix}`);
  }
  const deployment: Deployment = deploymentSchema.parse(JSON.parse(stored));
  printStderr(`Stack ${settings.name}, AWS account ${new URL(deployment.queueUrl).pathname.split('/')[1]}, ${region}`);
  const deps = {
    ...createClientDeps(settings, ssmSecretStore(ssm, settings.name), telemetry),
    ledger: new Ledger(dynamoTable(new DynamoDBClient(commandClientOptions()), deployment.table)),
    changeCounts: ssmChangeCounts(ssm, settings.name),
    queue: sqsQueue(new SQSClient({ ...commandClientOptions(), useQueueUrlAsEndpoint: false }), deployment.queueUrl),
  };
  return { deps, deployment };
}
