import { timeOfDay } from '../lambdas/domain/language/format-time.ts';
import { type Fields, type Level, type Sink, Telemetry } from '../lambdas/services/telemetry/telemetry.ts';
import { printStderr } from './terminal.ts';

function formatForPeople(level: Level, event: string, fields: Fields, timeZone: string): string | undefined {
  const time = timeOfDay(Date.now(), timeZone);
  if (event === 'job') return `${time}  P${fields.postId} on ${fields.account}: ${fields.state}. ${fields.reason}`;
  return level === 'info' || event === 'call' ? undefined : `${time}  ${level}: ${fields.reason ?? fields.error}`;
}

/**
 * `json` prints every event, as in CloudWatch. `words` prints job changes and problems as sentences. `silent` prints
 * nothing.
 */
export const terminalSink = (style: 'json' | 'words' | 'silent', timeZone = 'UTC'): Sink => ({
  log(level, event, fields) {
    if (style === 'json')
      printStderr(JSON.stringify({ timestamp: new Date(), level: level.toUpperCase(), message: event, ...fields }));
    const line = style === 'words' && formatForPeople(level, event, fields, timeZone);
    if (line) printStderr(line);
  },
  metric() {},
});

export const telemetryFor = ({ verbose }: { verbose?: boolean }): Telemetry =>
  new Telemetry(terminalSink(verbose ? 'json' : 'silent'));
