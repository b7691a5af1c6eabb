import { MEMORY_MB } from '../../lambdas/domain/settings/constants.ts';
import type { BenchHarness } from './harness.ts';
import { sum } from './measurement.ts';
import { COLD_START_MS, LATENCY_MS, MB_FOR_A_CORE, PLATFORM_LOG_BYTES, PRICE } from './prices.ts';

export const GB = 2 ** 30;

/** Dollars by service. */
export type Bill = Record<string, number>;

export interface Invocation {
  /** The kind of the queue's message, or `poll`. */
  kind: string;
  bill: Bill;
}

/** Adds up the bills, and multiplies the result by `factor`. */
export function addBills(bills: Bill[], factor = 1): Bill {
  const names = new Set(bills.flatMap((bill) => Object.keys(bill)));
  return Object.fromEntries([...names].map((name) => [name, factor * sum(bills.map((bill) => bill[name] ?? 0))]));
}

export const totalOf = (bill: Bill) => sum(Object.values(bill));

/** The sizes at which a function's items are priced. `indexWrites` is the number of write units that the indexes add. */
export interface ItemSize {
  bytes: number;
  indexWrites: number;
}

function price(name: 'Poller' | 'Publisher', calls, { ms, cpuMs }, log: string, item: ItemSize, forumMs: number): Bill {
  const memory = MEMORY_MB[name.toLowerCase()];
  const count = (pattern: RegExp) => calls.filter(({ action }) => pattern.test(action)).length;
  const forumRequests = log.match(/"callee":"(?:discourse|uploads)"/g)?.length ?? 0;
  const slowness = Math.max(0, MB_FOR_A_CORE / memory - 1);
  const waits = forumRequests * forumMs + calls.length * LATENCY_MS.aws;
  const billedMs = ms + slowness * cpuMs + waits + (name === 'Publisher' ? COLD_START_MS : 0);
  const writeUnits = count(/PutItem/) * (Math.ceil(item.bytes / 1024) + item.indexWrites);
  const readUnits = count(/GetItem|Query/) * Math.ceil(item.bytes / 4096);
  // The count of changes is a plain parameter, which KMS does not decrypt.
  const secretCalls = calls.filter(({ action, arn }) => action.startsWith('ssm:') && !arn.includes('/changes/'));
  return {
    Lambda: (billedMs / 1000) * (memory / 1024) * PRICE.lambdaGbSecond + PRICE.lambdaRequest,
    DynamoDB: writeUnits * PRICE.writeUnit + readUnits * PRICE.readUnit,
    // Lambda receives and deletes the publisher's message.
    SQS: (count(/^sqs:/) + (name === 'Publisher' ? 2 : 0)) * PRICE.sqsRequest,
    S3: count(/PutObject/) * PRICE.s3Put + count(/GetObject/) * PRICE.s3Get,
    KMS: secretCalls.length * PRICE.kmsRequest,
    logs: ((Buffer.byteLength(log) + PLATFORM_LOG_BYTES) / GB) * PRICE.logGb,
  };
}

/** Records every invocation. The returned function prices those since its last call. */
export function startMeter({ stack }: BenchHarness): (item: ItemSize, assumed?: { forumMs: number }) => Invocation[] {
  const recorded = [];
  for (const name of ['Poller', 'Publisher'] as const) {
    const lambda = stack.process(name);
    const invoke = lambda.invoke.bind(lambda);
    lambda.invoke = async (event, skew) => {
      const [callsBefore, logBefore] = [stack.calls.length, lambda.output.length];
      const result = await invoke(event, skew);
      // The last lines of the log can arrive after the result.
      await new Promise(setImmediate);
      const kind = name === 'Poller' ? 'poll' : JSON.parse(event.Records[0].body).kind;
      const [calls, report, log] = [
        stack.calls.slice(callsBefore),
        lambda.reports.at(-1),
        lambda.output.slice(logBefore),
      ];
      recorded.push((item: ItemSize, forumMs: number) => ({
        kind,
        bill: price(name, calls, report, log, item, forumMs),
      }));
      return result;
    };
  }
  return (item, { forumMs } = { forumMs: LATENCY_MS.forum }) =>
    recorded.splice(0).map((priceAt) => priceAt(item, forumMs));
}
