import { Duration, Stack } from 'aws-cdk-lib';
import { Dashboard, GraphWidget, type IMetric, LogQueryWidget, Metric, Stats } from 'aws-cdk-lib/aws-cloudwatch';
import { Construct } from 'constructs';
import { METRIC_DIMENSION, METRIC_NAMESPACE, type MetricName } from '../lambdas/settings/names.ts';
import type { BridgeFunction } from './bridge-function.ts';
import type { JobQueue } from './job-queue.ts';

export interface BridgeDashboardProps {
  /** The bridge's name, which is its metrics' dimension. */
  readonly bridgeName: string;
  /** The functions whose errors and logs are shown. */
  readonly functions: BridgeFunction[];
  /** The queue whose dead letters are shown. */
  readonly jobs: JobQueue;
}

const graph = (title: string, unit: string, ...left: IMetric[]) =>
  new GraphWidget({ title, left, width: 8, leftYAxis: { min: 0, label: unit, showUnits: false } });

/** From the top: are posts going out, is anything in their way, and why. */
export class BridgeDashboard extends Construct {
  constructor(scope: Construct, id: string, { bridgeName, functions, jobs }: BridgeDashboardProps) {
    super(scope, id);

    const metric = (metricName: MetricName, label: string, statistic: string = Stats.MAXIMUM) =>
      new Metric({
        namespace: METRIC_NAMESPACE,
        dimensionsMap: { [METRIC_DIMENSION]: bridgeName },
        metricName,
        label,
        statistic,
      });

    const logGroupNames = functions.map(({ logs }) => logs.logGroupName);
    const query = (title: string, ...queryLines: string[]) =>
      new LogQueryWidget({ title, logGroupNames, queryLines, width: 24 });

    const published = metric('TimeToPublish', 'Published', Stats.SAMPLE_COUNT).with({ period: Duration.hours(1) });

    new Dashboard(this, 'Dashboard', {
      // Dashboards' names are shared by all of an account's regions.
      dashboardName: `${bridgeName}-${Stack.of(this).region}`,
      defaultInterval: Duration.days(1),
      widgets: [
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
            'Longest run',
            'Milliseconds',
            ...functions.map(({ lambda, node }) => lambda.metricDuration({ label: node.id, statistic: Stats.MAXIMUM })),
          ),
        ],
        [
          query(
            'Latest changes to jobs',
            'filter message = "job"',
            'sort @timestamp desc',
            'limit 50',
            'display @timestamp, account, postId, state, reason, job',
          ),
        ],
        [
          query(
            'Latest warnings and errors',
            'filter level in ["WARN", "ERROR"]',
            'sort @timestamp desc',
            'limit 50',
            'display @timestamp, message, job, class, reason, endpoint, status, code, subcode, traceId',
          ),
        ],
        [
          query(
            'Calls to the forum and Instagram',
            'filter message = "call"',
            'stats count(*) as calls, pct(durationMs, 95) as p95Ms by service, endpoint, status, code',
            'sort calls desc',
          ),
        ],
      ],
    });
  }
}
