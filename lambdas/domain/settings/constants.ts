/** Constants that the Lambda functions, the CDK stack and the command line share. */

export const ENVIRONMENT = {
  table: 'BRIDGE_TABLE',
  queueUrl: 'BRIDGE_QUEUE_URL',
  bucket: 'BRIDGE_BUCKET',
  /** The base URL that serves the bucket's objects. Set only with `mediaDelivery: cloudfront`. */
  mediaUrl: 'BRIDGE_MEDIA_URL',
  /** The relay has no settings file. It gets only the bridge's name and a space-separated list of Graph API URLs. */
  name: 'BRIDGE_NAME',
  graphUrls: 'BRIDGE_GRAPH_URLS',
} as const;

/** The JSON copy of the settings beside each bundle. Lambda's environment variables hold only 4 KB. */
export const SETTINGS_FILE = 'settings.json';

export const TABLE = {
  /** String. */
  key: 'pk',
  /** Epoch seconds. */
  expires: 'expires',
  /** Projected into both indexes, in addition to their keys. */
  version: 'version',
  /** Each has a string partition key and a number sort key. */
  indexes: {
    due: { partition: 'lane', sort: 'laneOrder' },
    state: { partition: 'shelf', sort: 'shelfOrder' },
  },
} as const;

export const TIMEOUT_SECONDS = { poller: 55, publisher: 300, webhook: 15, relay: 70 } as const;
/** The publisher's value is the default of the setting `publisherMemory`. */
export const MEMORY_MB = { poller: 256, publisher: 2048, webhook: 256, relay: 256 } as const;
export const QUEUE = { visibilitySeconds: TIMEOUT_SECONDS.publisher + 30, maxReceives: 5 } as const;

/** The most entries that one contest command may ask for. */
export const MAX_CONTEST_WINNERS = 20;

/** Every object in the bucket is under this prefix. */
export const MEDIA_PREFIX = 'media/';

export const SECRETS = [
  'DISCOURSE_API_KEY',
  'DISCOURSE_USER_API_KEY',
  'DISCOURSE_WEBHOOK_SECRET',
  'META_APP_SECRET',
  'META_VERIFY_TOKEN',
  'RELAY_SECRET',
] as const;

export type SecretName = (typeof SECRETS)[number] | `INSTAGRAM_TOKEN_${string}`;

export const tokenName = (account: string): SecretName =>
  `INSTAGRAM_TOKEN_${account.toUpperCase().replaceAll('-', '_')}`;

export const parameterName = (bridgeName: string, name: SecretName | 'deployment' | `changes/${string}`): string =>
  `/${bridgeName}/${name}`;

/** The JSON in the `deployment` SSM parameter. Commands use it to find a deployed stack. */
export interface Deployment {
  table: string;
  queueUrl: string;
  bucket: string;
  /** The ARN of the alarms' topic. Release 0.1 did not store it. */
  alarmTopic?: string | undefined;
}

export const METRIC_NAMESPACE = 'DiscourseInstagramBridge';
/** The only dimension. Its value is the bridge's name. */
export const METRIC_DIMENSION = 'Bridge';

/** There are ten metrics, because CloudWatch's free tier covers ten. Use the logs for more detail. */
export const METRICS = {
  /** 1 for each finished run of the poller. */
  PollerRuns: 'Count',
  /** Each run: 1 while the forum cannot be read as the rules need, else 0. */
  ForumUnreadable: 'Count',
  /** Each run: time since the bridge had last read the forum up to its newest post. */
  CursorLag: 'Seconds',
  /** Each run: the number of stopped accounts. */
  AccountsStopped: 'Count',
  /** Each run: the highest share of Instagram's publishing quota that any account has used, as last read. */
  QuotaUsed: 'Percent',
  /** Every five minutes: waiting jobs. */
  Backlog: 'Count',
  /** Every five minutes: jobs in review. */
  InReview: 'Count',
  /** Every five minutes: held and failed jobs. */
  HeldOrFailed: 'Count',
  /** Every five minutes: posts that should be off Instagram and are not. */
  StillOnInstagram: 'Count',
  /** Each publication: the time from selecting the post to publishing it. The sample count is the number of posts. */
  TimeToPublish: 'Seconds',
} as const;

export type MetricName = keyof typeof METRICS;
