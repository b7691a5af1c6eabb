import { Duration } from 'aws-cdk-lib';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { QUEUE } from '../lambdas/domain/settings/constants.ts';

export interface JobQueueProps {
  /** The bridge's name, with which both queues' names begin. */
  readonly bridgeName: string;
}

/** A FIFO queue of job ids. It delivers one message at a time for each account. */
export class JobQueue extends Construct {
  readonly queue: Queue;
  readonly deadLetters: Queue;

  constructor(scope: Construct, id: string, { bridgeName }: JobQueueProps) {
    super(scope, id);
    const sharedProps = { fifo: true, enforceSSL: true, encryption: QueueEncryption.SQS_MANAGED };

    this.deadLetters = new Queue(this, 'DeadLetters', {
      ...sharedProps,
      queueName: `${bridgeName}-dead-letters.fifo`,
      retentionPeriod: Duration.days(14),
    });

    this.queue = new Queue(this, 'Queue', {
      ...sharedProps,
      queueName: `${bridgeName}-jobs.fifo`,
      visibilityTimeout: Duration.seconds(QUEUE.visibilitySeconds),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount: QUEUE.maxReceives },
    });
  }

  grantSend(grantee: IGrantable): void {
    this.queue.grant(grantee, 'sqs:SendMessage');
  }

  deliverTo(consumer: IFunction): void {
    // No maximum concurrency: setting one stops Lambda from reducing its idle polling, which is billed.
    consumer.addEventSource(new SqsEventSource(this.queue, { batchSize: 1 }));
  }
}
