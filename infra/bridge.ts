import { Stack, Token } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { Construct } from 'constructs';
import { checkMessages } from '../lambdas/domain/language/check-messages.ts';
import { resolveBrandFiles } from '../lambdas/domain/settings/brand-files.ts';
import {
  type Deployment,
  ENVIRONMENT,
  MEMORY_MB,
  parameterName,
  type SecretName,
  tokenName,
} from '../lambdas/domain/settings/constants.ts';
import type { Webhook } from '../lambdas/domain/settings/file-schema.ts';
import { checkSettings, SettingsError } from '../lambdas/domain/settings/load.ts';
import { inlineMessages } from '../lambdas/domain/settings/messages-file.ts';
import { AlarmTopic } from './alarm-topic.ts';
import { BridgeAlarms } from './alarms.ts';
import { architectureOf, BridgeFunction } from './bridge-function.ts';
import { BridgeDashboard } from './dashboard.ts';
import type { ArchitectureName } from './dist.ts';
import { JobQueue } from './job-queue.ts';
import { LedgerTable } from './ledger-table.ts';
import { MediaBucket } from './media-bucket.ts';
import { MediaDistribution } from './media-distribution.ts';
import { MinuteSchedule } from './minute-schedule.ts';
import { PublicUrl } from './public-url.ts';
import type { SettingsProps } from './settings-props.ts';

/** The settings of bridge.yaml, in the same shape. A new `name` makes a new bridge, with an empty ledger. */
export interface DiscourseInstagramBridgeProps extends SettingsProps {
  /**
   * The functions' processor.
   *
   * @default - the context value `architecture`, or else arm64, which costs less
   */
  readonly architecture?: ArchitectureName;
  /**
   * What `brand.logo`, `brand.fonts` and `messages` are relative to.
   *
   * @default - the working directory
   */
  readonly folder?: string;
}

const FORUM_KEYS: SecretName[] = ['DISCOURSE_API_KEY', 'DISCOURSE_USER_API_KEY'];

const WEBHOOK_SECRETS: Record<Webhook, SecretName[]> = {
  discourse: ['DISCOURSE_WEBHOOK_SECRET'],
  meta: ['META_APP_SECRET', 'META_VERIFY_TOKEN'],
};

/** Publishes a Discourse forum's chosen posts to Instagram. */
export class DiscourseInstagramBridge extends Construct {
  /** The ledger. It is kept when the stack is deleted. */
  readonly table: ITable;
  /** The queue of jobs that are due. A message holds only a job's id. */
  readonly queue: IQueue;
  /** Messages on which the publisher kept crashing. Their jobs are still in the ledger. */
  readonly deadLetterQueue: IQueue;
  /** Holds pictures and videos until Instagram has fetched them. */
  readonly bucket: IBucket;
  /** Reads the forum each minute. */
  readonly poller: IFunction;
  /** Publishes each job to Instagram. */
  readonly publisher: IFunction;
  /** Gets every alarm. `alerts.email` subscribes to it, and so can a chat or a pager. */
  readonly alarmTopic: ITopic;
  /** The base URL of the webhook routes, ending in a slash. Set only if `webhooks` is not empty. */
  readonly webhookUrl?: string;

  constructor(scope: Construct, id: string, props: DiscourseInstagramBridgeProps) {
    super(scope, id);
    const { architecture, folder = '.', ...written } = props;
    if (Token.isUnresolved(JSON.stringify(written))) {
      throw new SettingsError('Settings are copied into the functions at synth, so none can be a deploy-time value.');
    }
    const input = inlineMessages(written, folder);
    const settings = checkSettings(input);
    checkMessages(settings.messages);
    const { name: bridgeName, accounts, brand, alerts, mediaDelivery, webhooks, selfHost } = settings;
    if (selfHost) {
      // Two bridges with separate ledgers would each publish every post.
      throw new SettingsError('`selfHost` is for `ig-bridge run` on your own server. Remove it to deploy to AWS.');
    }
    const tokens = accounts.map(({ name }) => tokenName(name));

    const ledger = new LedgerTable(this, 'Ledger', { bridgeName });
    const jobs = new JobQueue(this, 'Jobs', { bridgeName });
    const media = new MediaBucket(this, 'Media');

    const sharedProps = {
      bridgeName,
      input,
      brand: resolveBrandFiles(brand, folder),
      architecture: architectureOf(this, architecture),
      environment: {
        [ENVIRONMENT.table]: ledger.table.tableName,
        [ENVIRONMENT.queueUrl]: jobs.queue.queueUrl,
        [ENVIRONMENT.bucket]: media.bucket.bucketName,
      },
    };
    const poller = new BridgeFunction(this, 'Poller', { ...sharedProps, bundle: 'poller', secrets: FORUM_KEYS });
    const publisher = new BridgeFunction(this, 'Publisher', {
      ...sharedProps,
      bundle: 'publisher',
      memoryMb: settings.publisherMemory,
      secrets: [
        ...FORUM_KEYS,
        'META_APP_SECRET',
        ...tokens,
        ...(accounts.some(({ relayUrl }) => relayUrl) ? (['RELAY_SECRET'] as const) : []),
      ],
    });
    // By default glibc keeps the memory of each thread's last picture. With this, it returns blocks of 1 MB or more.
    if (settings.publisherMemory < MEMORY_MB.publisher)
      publisher.lambda.addEnvironment('MALLOC_MMAP_THRESHOLD_', String(2 ** 20));
    const functions = [poller, publisher];

    for (const { lambda } of functions) {
      ledger.grantUse(lambda);
      jobs.grantSend(lambda);
    }
    const accountIds = accounts.map(({ id }) => id);
    for (const each of functions) each.grantChangeCounts('ssm:GetParameter', accountIds);
    publisher.grantChangeCounts('ssm:PutParameter', accountIds);
    publisher.grantReplace(tokens);
    media.grantHosting(publisher.role);
    if (mediaDelivery === 'cloudfront') {
      const { url } = new MediaDistribution(this, 'Delivery', { bridgeName, bucket: media.bucket });
      publisher.lambda.addEnvironment(ENVIRONMENT.mediaUrl, url);
    }

    if (webhooks.length > 0) {
      const webhook = new BridgeFunction(this, 'Webhook', {
        ...sharedProps,
        bundle: 'webhook',
        environment: { [ENVIRONMENT.queueUrl]: jobs.queue.queueUrl },
        secrets: webhooks.flatMap((name) => WEBHOOK_SECRETS[name]),
      });
      jobs.grantSend(webhook.lambda);
      functions.push(webhook);
      const paths = Object.fromEntries(webhooks.map((name) => [`${name}Hook`, `hooks/${name}`]));
      this.webhookUrl = new PublicUrl(this, 'Public', { lambda: webhook.lambda, paths }).url;
    }

    new MinuteSchedule(this, 'EachMinute', { target: poller.lambda });
    jobs.deliverTo(publisher.lambda);

    const { topic } = new AlarmTopic(this, 'Alerts', { bridgeName, email: alerts.email });
    const { alarms } = new BridgeAlarms(this, 'Alarms', { bridgeName, jobs, topic });
    new BridgeDashboard(this, 'Dashboard', { bridgeName, functions, jobs, alarms });

    const deployment: Deployment = {
      table: ledger.table.tableName,
      queueUrl: jobs.queue.queueUrl,
      bucket: media.bucket.bucketName,
      alarmTopic: topic.topicArn,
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
    this.alarmTopic = topic;
  }
}
