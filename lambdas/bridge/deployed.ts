import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SQSClient } from '@aws-sdk/client-sqs';
import { SSMClient } from '@aws-sdk/client-ssm';
import { ENVIRONMENT, SETTINGS_FILE } from '../settings/names.ts';
import { settingsSchema } from '../settings/schema.ts';
import { AWS_CLIENT, logCalls } from '../store/aws.ts';
import { dynamoTable } from '../store/dynamo-table.ts';
import { Ledger } from '../store/ledger.ts';
import { sqsQueue } from '../store/queue.ts';
import { ssmVault } from '../store/ssm-vault.ts';
import { cloudWatchSink } from '../telemetry/cloudwatch.ts';
import { Telemetry } from '../telemetry/telemetry.ts';
import type { Bridge } from './bridge.ts';
import { reachOf } from './reach.ts';

export function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`The function has no ${name}. Deploy it again.`);
  return value;
}

/** The bridge as the stack has set it up for a function. */
export function deployedBridge(): Bridge {
  const file = join(variable('LAMBDA_TASK_ROOT'), SETTINGS_FILE);
  const settings = settingsSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  const telemetry = new Telemetry(cloudWatchSink(settings.name));
  const dynamo = logCalls(new DynamoDBClient(AWS_CLIENT), 'dynamodb', telemetry);
  const sqs = logCalls(new SQSClient({ ...AWS_CLIENT, useQueueUrlAsEndpoint: false }), 'sqs', telemetry);
  const ssm = logCalls(new SSMClient(AWS_CLIENT), 'ssm', telemetry);
  return {
    ...reachOf(settings, ssmVault(ssm, settings.name), telemetry),
    ledger: new Ledger(dynamoTable(dynamo, variable(ENVIRONMENT.table))),
    queue: sqsQueue(sqs, variable(ENVIRONMENT.queueUrl)),
  };
}
