import { Duration, Stack } from 'aws-cdk-lib';
import {
  AlarmStatusWidget,
  Dashboard,
  GraphWidget,
  type IAlarm,
  type IMetric,
  LogQueryWidget,
  Stats,
} from 'aws-cdk-lib/aws-cloudwatch';
import { Construct } from 'constructs';
import type { MetricName } from '../lambdas/domain/settings/constants.ts';
import type { BridgeFunction } from './bridge-function.ts';
import type { JobQueue } from './job-queue.ts';
import { COUNT_QUERIES, LIST_QUERIES } from './log-queries.ts';
import { bridgeMetric } from './metrics.ts';

export interface BridgeDashboardProps {
  /** The bridge's name, which is its metrics' dimension. */
  readonly bridgeName: string;
  /** The functions whose errors and logs are shown. */
  readonly functions: BridgeFunction[];
  /** The queue whose age and dead letters are shown. */
  readonly jobs: JobQueue;
  /** The alarms, which are shown at the top. */
  readonly alarms: IAlarm[];
}

const graph = (title: string, unit: string, ...left: IMetric[]) =>
  new GraphWidget({ title, left, width: 8, leftYAxis: { min: 0, label: unit, showUnits: false } });

/** From top to bottom, the dashboard shows alarms, published posts, waiting jobs, polling, and the logs. */
export class BridgeDashboard extends Construct {
  constructor(scope: Construct, id: string, { bridgeName, functions, jobs, alarms }: BridgeDashboardProps) {
    super(scope, id);

    const metric = (name: MetricName, label: string, statistic?: string) =>
      bridgeMetric(bridgeName, name, statistic).with({ label });

    const logGroupNames = functions.map(({ logs }) => logs.logGroupName);
    const tables = (queries: Record<string, string[]>, width: number) =>
      Object.entries(queries).map(
        ([title, queryLines]) => new LogQueryWidget({ title, logGroupNames, queryLines, width }),
      );

    const published = metric('TimeToPublish', 'Published', Stats.SAMPLE_COUNT).with({ period: Duration.hours(1) });

    new Dashboard(this, 'Dashboard', {
      // A dashboard's name must be unique across all regions of the account.
      dashboardName: `${bridgeName}-${Stack.of(this).region}`,
      defaultInterval: Duration.days(1),
      widgets: [
        [new AlarmStatusWidget({ title: 'Alarms', alarms, width: 24, height: 3 })],
        [
          graph('Posts published', 'Posts an hour', published),
          graph(
            'From selection to Instagram',
            'Seconds',
            metric('TimeToPublish', 'Median', Stats.p(50)),
            metric('TimeToPublish', 'Slowest'),
          ),
          graph("Instagram's publishing quota", 'Percent', metric('QuotaUsed', 'Used by the fullest account')),
        ],
        [
          graph('Waiting', 'Jobs', metric('Backlog', 'Waiting')),
          graph(
            'Needs a person',
            'Count',
            metric('HeldOrFailed', 'Held or failed'),
            metric('InReview', 'In review'),
            metric('StillOnInstagram', 'Should be off Instagram'),
            metric('AccountsStopped', 'Accounts stopped'),
          ),
          graph(
            'Crashes',
            'Count',
            ...functions.map(({ lambda, node }) => lambda.metricErrors({ label: `${node.id} errors` })),
            jobs.deadLetters.metricApproximateNumberOfMessagesVisible({ label: 'Dead letters' }),
          ),
        ],
        [
          graph(
            'Polling',
            'Runs in five minutes',
            metric('PollerRuns', 'Finished', Stats.SUM),
            metric('ForumUnreadable', 'Could not read the forum', Stats.SUM),
          ),
          graph('Behind the forum', 'Seconds', metric('CursorLag', 'Since the newest post was read')),
          graph(
            'Waiting for the publisher',
            'Seconds',
            jobs.queue.metricApproximateAgeOfOldestMessage({ label: 'Oldest message' }),
          ),
        ],
        [
          ...tables(COUNT_QUERIES, 8),
          graph(
            'Longest run',
            'Milliseconds',
            ...functions.map(({ lambda, node }) => lambda.metricDuration({ label: node.id, statistic: Stats.MAXIMUM })),
          ),
        ],
        ...tables(LIST_QUERIES, 24).map((table) => [table]),
      ],
    });
  }
}
