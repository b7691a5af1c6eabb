import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { network } from '../http/network.ts';
import { ENVIRONMENT } from '../settings/names.ts';
import { AWS_CLIENT, logCalls } from '../store/aws.ts';
import { dynamoTable } from '../store/dynamo-table.ts';
import { Ledger } from '../store/ledger.ts';
import type { Bridge } from './bridge.ts';
import { deployedBasics, deployedQueue, deployedSettings, variable } from './function.ts';

/** The whole bridge, for the poller and the publisher. */
export function deployedBridge(): Bridge {
  const settings = deployedSettings();
  const basics = deployedBasics(settings.name);
  const dynamo = logCalls(new DynamoDBClient(AWS_CLIENT), 'dynamodb', basics.telemetry);
  const ledger = new Ledger(dynamoTable(dynamo, variable(ENVIRONMENT.table)));
  return { ...basics, settings, http: network(), memory: {}, ledger, queue: deployedQueue(basics.telemetry) };
}
