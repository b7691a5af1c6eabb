import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { METRIC_DIMENSION, METRIC_NAMESPACE, METRICS } from '../../domain/settings/constants.ts';
import type { Sink } from './telemetry.ts';

/** Writes JSON lines to standard output. CloudWatch reads both the logs and the metrics from those lines. */
export function cloudWatchSink(bridgeName: string): Sink {
  const logger = new Logger({ serviceName: bridgeName });
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE, singleMetric: true });
  // Powertools adds a `service` dimension of its own.
  metrics.clearDefaultDimensions();
  metrics.setDefaultDimensions({ [METRIC_DIMENSION]: bridgeName });
  return {
    // Powertools reserves the field `service` for the bridge's name, so the called service is logged as `callee`.
    log: (level, event, { service, ...fields }) => logger[level](event, { callee: service, ...fields }),
    metric: (name, value) => void metrics.addMetric(name, METRICS[name], value),
  };
}
