import { setTimeout as delay } from 'node:timers/promises';
import { CreateTableCommand, DescribeTableCommand, type DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { CreateQueueCommand, GetQueueAttributesCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { QUEUE, TABLE } from '../../lambdas/domain/settings/constants.ts';
import { type AwsAccess, clientsFor } from './access.ts';

async function untilActive(client: DynamoDBClient, name: string): Promise<void> {
  // The SDK's waiter sleeps for whole seconds; dynalite needs a millisecond or two.
  for (let attempt = 0; attempt < 500; attempt++) {
    const { Table } = await client.send(new DescribeTableCommand({ TableName: name }));
    if (Table?.TableStatus === 'ACTIVE') return;
    await delay(2);
  }
  throw new Error(`The table ${name} never became active.`);
}

/** Creates the ledger's table as the stack does. */
async function createTable(client: DynamoDBClient, name: string): Promise<void> {
  const indexes = Object.entries(TABLE.indexes);
  const command = new CreateTableCommand({
    TableName: name,
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: [{ AttributeName: TABLE.key, KeyType: 'HASH' }],
    AttributeDefinitions: [
      { AttributeName: TABLE.key, AttributeType: 'S' },
      ...indexes.flatMap(([, { partition, sort }]) => [
        { AttributeName: partition, AttributeType: 'S' as const },
        { AttributeName: sort, AttributeType: 'N' as const },
      ]),
    ],
    GlobalSecondaryIndexes: indexes.map(([IndexName, { partition, sort }]) => ({
      IndexName,
      KeySchema: [
        { AttributeName: partition, KeyType: 'HASH' },
        { AttributeName: sort, KeyType: 'RANGE' },
      ],
      Projection: { ProjectionType: 'INCLUDE', NonKeyAttributes: [TABLE.version] },
    })),
  });
  await client.send(command);
  await untilActive(client, name);
}

async function createFifo(client: SQSClient, name: string, attributes: Record<string, string> = {}): Promise<string> {
  const { QueueUrl } = await client.send(
    new CreateQueueCommand({ QueueName: `${name}.fifo`, Attributes: { FifoQueue: 'true', ...attributes } }),
  );
  if (!QueueUrl) throw new Error(`The queue ${name} was created without a URL.`);
  return QueueUrl;
}

async function createQueues(
  client: SQSClient,
  name: string,
): Promise<{ queueUrl: string; deadLetterQueueUrl: string }> {
  const deadLetterQueueUrl = await createFifo(client, `${name}-dead`);
  const { Attributes } = await client.send(
    new GetQueueAttributesCommand({ QueueUrl: deadLetterQueueUrl, AttributeNames: ['QueueArn'] }),
  );
  const queueUrl = await createFifo(client, name, {
    VisibilityTimeout: String(QUEUE.visibilitySeconds),
    RedrivePolicy: JSON.stringify({ deadLetterTargetArn: Attributes?.QueueArn, maxReceiveCount: QUEUE.maxReceives }),
  });
  return { queueUrl, deadLetterQueueUrl };
}

export async function createResources(access: AwsAccess, names: Record<'table' | 'queue' | 'bucket', string>) {
  const clients = clientsFor(access);
  try {
    await createTable(clients.dynamodb, names.table);
    await clients.s3.send(new CreateBucketCommand({ Bucket: names.bucket }));
    return { table: names.table, bucket: names.bucket, ...(await createQueues(clients.sqs, names.queue)) };
  } finally {
    for (const client of Object.values(clients)) client.destroy();
  }
}
