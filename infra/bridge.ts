import { Stack, Token } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { Construct } from 'constructs';
import { checkSettings, SettingsError } from '../lambdas/settings/load.ts';
import { type Deployment, ENVIRONMENT, parameterName, type SecretName, tokenName } from '../lambdas/settings/names.ts';
import type { SettingsInput } from '../lambdas/settings/schema.ts';
import { BridgeFunction } from './bridge-function.ts';
import { BridgeDashboard } from './dashboard.ts';
import { ARCHITECTURES, type ArchitectureName } from './dist.ts';
import { JobQueue } from './job-queue.ts';
import { LedgerTable } from './ledger-table.ts';
import { MediaBucket } from './media-bucket.ts';
import { MinuteSchedule } from './minute-schedule.ts';

/** The settings of bridge.yaml, in the same shape. A new `name` makes a new bridge, with an empty ledger. */
export interface DiscourseInstagramBridgeProps extends SettingsInput {
  /**
   * The functions' processor.
   *
   * @default - the context value `architecture`, or else arm64, which costs less
   */
  readonly architecture?: ArchitectureName;
}

const FORUM_KEYS: SecretName[] = ['DISCOURSE_API_KEY', 'DISCOURSE_USER_API_KEY'];

function checkArchitecture(wanted: unknown): ArchitectureName {
  const architecture = ARCHITECTURES.find((name) => name === wanted);
  if (!architecture) throw new SettingsError(`architecture must be one of: ${ARCHITECTURES.join(', ')}`);
  return architecture;
}

/** Publishes a Discourse forum's chosen posts to Instagram. */
export class DiscourseInstagramBridge extends Construct {
  /** The ledger. It is kept when the stack is deleted. */
  readonly table: ITable;
  /** Pointers to the jobs that are due. */
  readonly queue: IQueue;
  /** Pointers on which the publisher kept crashing. Their jobs are still in the ledger. */
  readonly deadLetterQueue: IQueue;
  /** Images on their way to Instagram. */
  readonly bucket: IBucket;
  /** Reads the forum each minute. */
  readonly poller: IFunction;
  /** Takes each job to Instagram. */
  readonly publisher: IFunction;

  constructor(scope: Construct, id: string, props: DiscourseInstagramBridgeProps) {
    super(scope, id);
    const { architecture = this.node.tryGetContext('architecture') ?? 'arm64', ...input } = props;
    if (Token.isUnresolved(JSON.stringify(input))) {
      throw new SettingsError('Settings are copied into the functions at synth, so none can be a deploy-time value.');
    }
    const { name: bridgeName, accounts } = checkSettings(input);

    const ledger = new LedgerTable(this, 'Ledger', { bridgeName });
    const jobs = new JobQueue(this, 'Jobs', { bridgeName });
    const media = new MediaBucket(this, 'Media');

    const everyFunction = {
      bridgeName,
      input,
      architecture: checkArchitecture(architecture),
      environment: {
        [ENVIRONMENT.table]: ledger.table.tableName,
        [ENVIRONMENT.queueUrl]: jobs.queue.queueUrl,
        [ENVIRONMENT.bucket]: media.bucket.bucketName,
      },
    };
    const poller = new BridgeFunction(this, 'Poller', { ...everyFunction, bundle: 'poller', secrets: FORUM_KEYS });
    const publisher = new BridgeFunction(this, 'Publisher', {
      ...everyFunction,
      bundle: 'publisher',
      secrets: [...FORUM_KEYS, 'META_APP_SECRET', ...accounts.map(({ name }) => tokenName(name))],
    });
    const functions = [poller, publisher];

    for (const { lambda } of functions) {
      ledger.grantUse(lambda);
      jobs.grantSend(lambda);
    }
    media.grantHosting(publisher.role);

    new MinuteSchedule(this, 'EachMinute', { target: poller.lambda });
    jobs.deliverTo(publisher.lambda);
    new BridgeDashboard(this, 'Dashboard', { bridgeName, functions, jobs });

    const deployment: Deployment = {
      table: ledger.table.tableName,
      queueUrl: jobs.queue.queueUrl,
      bucket: media.bucket.bucketName,
      publisher: publisher.lambda.functionName,
    };
    new StringParameter(this, 'Deployment', {
      parameterName: parameterName(bridgeName, 'deployment'),
      description: 'How ig-bridge finds this bridge',
      stringValue: Stack.of(this).toJsonString(deployment),
    });

    this.table = ledger.table;
    this.queue = jobs.queue;
    this.deadLetterQueue = jobs.deadLetters;
    this.bucket = media.bucket;
    this.poller = poller.lambda;
    this.publisher = publisher.lambda;
  }
}
