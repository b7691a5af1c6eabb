import { paginateListSubscriptionsByTopic, SNSClient } from '@aws-sdk/client-sns';
import type { EmailSubscription } from '../lambdas/features/operate/doctor/alarm-mail.ts';
import { commandClientOptions } from './aws-options.ts';

export async function listEmailSubscriptions(TopicArn: string): Promise<EmailSubscription[]> {
  const client = new SNSClient(commandClientOptions());
  const found: EmailSubscription[] = [];
  for await (const { Subscriptions = [] } of paginateListSubscriptionsByTopic({ client }, { TopicArn })) {
    for (const { Protocol, Endpoint = '', SubscriptionArn = '' } of Subscriptions) {
      // In place of an ARN, SNS gives "PendingConfirmation", or "Deleted" after the reader has unsubscribed.
      if (Protocol === 'email') found.push({ address: Endpoint, isConfirmed: SubscriptionArn.startsWith('arn:') });
    }
  }
  return found;
}
