import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { network } from '../http/network.ts';
import { ENVIRONMENT } from '../settings/constants.ts';
import { type AwsClientOptions, logCalls } from '../store/aws.ts';
import { dynamoTable } from '../store/dynamo-table.ts';
import { Ledger } from '../store/ledger.ts';
import type { Deps } from './deps.ts';
import { createBaseDeps, createDeployedQueue, readDeployedSettings, requireEnv } from './lambda-env.ts';

/** The dependencies of the deployed poller and publisher. */
export function createLambdaDeps(aws: AwsClientOptions): Deps {
  const settings = readDeployedSettings();
  const baseDeps = createBaseDeps(settings.name, aws);
  const dynamo = logCalls(new DynamoDBClient(aws), 'dynamodb', baseDeps.telemetry);
  const ledger = new Ledger(dynamoTable(dynamo, requireEnv(ENVIRONMENT.table)));
  const queue = createDeployedQueue(baseDeps.telemetry, aws);
  return { ...baseDeps, settings, http: network(), forumCache: {}, ledger, queue };
}
