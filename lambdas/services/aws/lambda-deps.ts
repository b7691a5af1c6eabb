import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { ENVIRONMENT } from '../../domain/settings/constants.ts';
import { systemClock } from '../../domain/time.ts';
import { MetaCheckedClock } from '../checked-clock.ts';
import type { Deps } from '../deps.ts';
import { network } from '../http/network.ts';
import { Ledger } from '../ledger/ledger.ts';
import { type AwsClientOptions, logCalls } from './clients.ts';
import { dynamoTable } from './dynamo-table.ts';
import { createBaseDeps, createDeployedQueue, readDeployedSettings, requireEnv } from './lambda-env.ts';
import { ssmChangeCounts } from './ssm.ts';

/** The dependencies of the deployed poller and publisher. */
export function createLambdaDeps(aws: AwsClientOptions): Deps {
  const settings = readDeployedSettings();
  const baseDeps = createBaseDeps(settings.name, aws);
  const dynamo = logCalls(new DynamoDBClient(aws), 'dynamodb', baseDeps.telemetry);
  const ledger = new Ledger(dynamoTable(dynamo, requireEnv(ENVIRONMENT.table)));
  const queue = createDeployedQueue(baseDeps.telemetry, aws);
  const changeCounts = ssmChangeCounts(baseDeps.ssm, settings.name);
  const http = network();
  const clock = new MetaCheckedClock(systemClock, { ...baseDeps, settings, http });
  return { ...baseDeps, settings, http, clock, forumCache: {}, ledger, changeCounts, queue };
}
