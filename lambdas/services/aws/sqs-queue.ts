import { SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import type { Queue } from '../queue.ts';

export function sqsQueue(client: SQSClient, QueueUrl: string): Queue {
  return {
    async send(message, MessageGroupId, MessageDeduplicationId) {
      const MessageBody = JSON.stringify(message);
      await client.send(new SendMessageCommand({ QueueUrl, MessageBody, MessageGroupId, MessageDeduplicationId }));
    },
  };
}
