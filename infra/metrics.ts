import { Metric, Stats } from 'aws-cdk-lib/aws-cloudwatch';
import { METRIC_DIMENSION, METRIC_NAMESPACE, type MetricName } from '../lambdas/domain/settings/constants.ts';

/** One of the metrics that the functions emit, by default as its highest value in five minutes. */
export const bridgeMetric = (bridgeName: string, metricName: MetricName, statistic: string = Stats.MAXIMUM): Metric =>
  new Metric({ namespace: METRIC_NAMESPACE, dimensionsMap: { [METRIC_DIMENSION]: bridgeName }, metricName, statistic });
