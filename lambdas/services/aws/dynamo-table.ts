import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import {
  DynamoDBDocumentClient,
  GetCommand,
  PutCommand,
  paginateQuery,
  paginateScan,
  QueryCommand,
} from '@aws-sdk/lib-dynamodb';
import * as z from 'zod';
import { TABLE } from '../../domain/settings/constants.ts';
import { isInStates, type Range, type Table } from '../ledger/table.ts';

const entry = z.object({ pk: z.string(), version: z.number(), order: z.number() });

const isAbsent = { ConditionExpression: 'attribute_not_exists(pk)' };
const hasVersion = (version: number) => ({
  ConditionExpression: 'version = :version',
  ExpressionAttributeValues: { ':version': version },
});

export function dynamoTable(dynamo: DynamoDBClient, TableName: string): Table {
  const client = DynamoDBDocumentClient.from(dynamo, { marshallOptions: { removeUndefinedValues: true } });

  const within = ({ index, partition, from = 0, to = Number.MAX_SAFE_INTEGER }: Range) => ({
    TableName,
    IndexName: index,
    KeyConditionExpression: '#partition = :partition AND #sort BETWEEN :from AND :to',
    ExpressionAttributeNames: { '#partition': TABLE.indexes[index].partition, '#sort': TABLE.indexes[index].sort },
    ExpressionAttributeValues: { ':partition': partition, ':from': from, ':to': to },
  });

  return {
    get: async (pk) => (await client.send(new GetCommand({ TableName, Key: { pk }, ConsistentRead: true }))).Item,

    async put(Item) {
      try {
        await client.send(
          new PutCommand({ TableName, Item, ...(Item.version === 1 ? isAbsent : hasVersion(Item.version - 1)) }),
        );
        return true;
      } catch (error) {
        if (error instanceof Error && error.name === 'ConditionalCheckFailedException') return false;
        throw error;
      }
    },

    async query(range, { limit, descending, after }) {
      const { partition, sort } = TABLE.indexes[range.index];
      const { Items = [] } = await client.send(
        new QueryCommand({
          ...within(range),
          Limit: limit,
          ScanIndexForward: !descending,
          ExclusiveStartKey: after && { pk: after.pk, [partition]: range.partition, [sort]: after.order },
        }),
      );
      return Items.map((item) => entry.parse({ ...item, order: item[sort] }));
    },

    async count(range) {
      let total = 0;
      for await (const page of paginateQuery({ client }, { ...within(range), Select: 'COUNT' }))
        total += page.Count ?? 0;
      return total;
    },

    async *scan(prefix, states) {
      const input = {
        TableName,
        ConsistentRead: true,
        FilterExpression: 'begins_with(pk, :prefix)',
        ExpressionAttributeValues: { ':prefix': prefix },
      };
      for await (const page of paginateScan({ client }, input))
        yield* (page.Items ?? []).filter((item) => isInStates(item, states));
    },
  };
}
