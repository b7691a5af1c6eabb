import { Duration } from 'aws-cdk-lib';
import {
  Alarm,
  type AlarmProps,
  ComparisonOperator,
  type IAlarm,
  Stats,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { MetricName } from '../lambdas/domain/settings/constants.ts';
import type { JobQueue } from './job-queue.ts';
import { bridgeMetric } from './metrics.ts';

export interface BridgeAlarmsProps {
  /** The bridge's name, with which each alarm's name starts. */
  readonly bridgeName: string;
  /** The queue whose age and dead letters are watched. */
  readonly jobs: JobQueue;
  /** Notified when an alarm starts, but not when it ends. */
  readonly topic: ITopic;
}

/** By default, an alarm starts at a value of 1 or more in one period of five minutes. */
type AlarmDefinition = Pick<AlarmProps, 'metric'> & Partial<AlarmProps> & { description: string };

const RUNBOOK = 'docs/runbook.md';

/** Each key is the alarm's name and its heading in the runbook. */
function defineAlarms({ bridgeName, jobs }: BridgeAlarmsProps): Record<string, AlarmDefinition> {
  /** The problem must last for half an hour. One good run in that time prevents the alarm. */
  const sustained = (name: MetricName) => ({
    metric: bridgeMetric(bridgeName, name, Stats.MINIMUM),
    evaluationPeriods: 6,
  });
  /** Jobs are counted about every five minutes, so a period of five could miss the count. */
  const counted = (name: MetricName) => bridgeMetric(bridgeName, name).with({ period: Duration.minutes(10) });

  return {
    PollerNotRunning: {
      description: 'The poller has not finished a run for 15 minutes, so nothing is found or published.',
      metric: bridgeMetric(bridgeName, 'PollerRuns', Stats.SUM),
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      evaluationPeriods: 3,
      treatMissingData: TreatMissingData.BREACHING,
    },
    ForumUnreadable: {
      description: 'For 30 minutes the forum could not be read as the rules need. `ig-bridge status` says why.',
      ...sustained('ForumUnreadable'),
    },
    AccountStopped: {
      description: 'An Instagram account is stopped, or its token will expire. `ig-bridge status` says why.',
      ...sustained('AccountsStopped'),
    },
    JobHeldOrFailed: {
      description: 'A post did not go out, or the bridge cannot tell whether it did. `ig-bridge console` shows which.',
      metric: counted('HeldOrFailed'),
    },
    StillOnInstagram: {
      description: 'A post that should be off Instagram is still there. `ig-bridge console` shows which.',
      metric: counted('StillOnInstagram'),
      evaluationPeriods: 2,
    },
    PublisherStalled: {
      description: 'A message has been in the queue for an hour, so the publisher is not working through it.',
      metric: jobs.queue.metricApproximateAgeOfOldestMessage(),
      threshold: Duration.hours(1).toSeconds(),
      // SQS stops reporting on a queue that is empty and idle.
      treatMissingData: TreatMissingData.NOT_BREACHING,
    },
    DeadLetters: {
      description: 'The publisher crashed again and again on one message. Its job is still in the ledger.',
      metric: jobs.deadLetters.metricApproximateNumberOfMessagesVisible(),
      treatMissingData: TreatMissingData.NOT_BREACHING,
    },
  };
}

/** Alarms only for problems that need a person. A post that waits for a gate or for quota raises no alarm. */
export class BridgeAlarms extends Construct {
  /** Referenced by name, so that the dashboard does not depend on the alarms' creation. */
  readonly alarms: IAlarm[];

  constructor(scope: Construct, id: string, props: BridgeAlarmsProps) {
    super(scope, id);

    this.alarms = Object.entries(defineAlarms(props)).map(([name, { description, ...condition }]) => {
      const section = `${RUNBOOK}#${name.toLowerCase()}`;
      const alarmName = `${props.bridgeName}-${name}`;
      const alarm = new Alarm(this, name, {
        alarmName,
        alarmDescription: `${description} What to do: ${section} in discourse-instagram-bridge.`,
        threshold: 1,
        evaluationPeriods: 1,
        // A stopped poller has its own alarm. Its missing data must not start or end the other alarms.
        treatMissingData: TreatMissingData.IGNORE,
        ...condition,
      });
      alarm.addAlarmAction(new SnsAction(props.topic));
      return Alarm.fromAlarmName(alarm, 'ByName', alarmName);
    });
  }
}
