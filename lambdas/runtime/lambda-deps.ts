import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { network } from '../http/network.ts';
import { ENVIRONMENT } from '../settings/constants.ts';
import { type AwsClientOptions, logCalls } from '../store/aws.ts';
import { dynamoTable } from '../store/dynamo-table.ts';
import { Ledger } from '../store/ledger.ts';
import { ssmChangeCounts } from '../store/ssm.ts';
import { systemClock } from '../time/clock.ts';
import { MetaCheckedClock } from './checked-clock.ts';
import type { Deps } from './deps.ts';
import { createBaseDeps, createDeployedQueue, readDeployedSettings, requireEnv } from './lambda-env.ts';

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
