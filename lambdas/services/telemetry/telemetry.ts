import { AsyncLocalStorage } from 'node:async_hooks';
import { toBridgeError } from '../../domain/errors.ts';
import type { MetricName } from '../../domain/settings/constants.ts';
import { Redactor } from './redact.ts';

export type Level = 'info' | 'warn' | 'error';
export type Fields = Record<string, string | number | boolean | undefined>;

/** Where logs and metrics go. */
export interface Sink {
  log(level: Level, event: string, fields: Fields): void;
  metric(name: MetricName, value: number): void;
}

/** The only fields that can hold text from other services, and so a secret. */
const REDACTED_FIELDS = ['reason', 'error', 'stack'];

const context = new AsyncLocalStorage<Fields>();

export class Telemetry {
  readonly redactor = new Redactor();

  constructor(private readonly sink: Sink) {}

  /** Adds fields, such as the job and its attempt, to everything that is logged while `work` runs. */
  withContext<T>(fields: Fields, work: () => T): T {
    return context.run(fields, work);
  }

  log(level: Level, event: string, fields: Fields = {}): void {
    const all = { ...context.getStore(), ...fields };
    for (const name of REDACTED_FIELDS) {
      const value = all[name];
      if (typeof value === 'string') all[name] = this.redactor.clean(value);
    }
    this.sink.log(level, event, all);
  }

  /**
   * Logs a failure as the `failure` event, which the dashboard counts by `class`.
   * A programming error is logged at level `error`, with its stack.
   */
  logError(error: unknown, fields: Fields = {}): void {
    const bridgeError = toBridgeError(error);
    const { kind, message, cause } = bridgeError;
    const all = { class: kind, reason: message, ...fields };
    if (kind === 'internal') {
      this.log('error', 'failure', { ...all, stack: (cause instanceof Error ? cause : bridgeError).stack });
    } else {
      this.log(kind === 'quota' ? 'info' : 'warn', 'failure', all);
    }
  }

  metric(name: MetricName, value: number): void {
    this.sink.metric(name, value);
  }
}
