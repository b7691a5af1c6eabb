import { BatchWriteCommand, DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import pMap from 'p-map';
import { readCursor } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { type BenchHarness, createBenchHarness } from './harness.ts';
import { type Measurement, median } from './measurement.ts';
import { sampleJobItem } from './sample-jobs.ts';

const JOBS = 100_000;
const MINUTES = 45;

async function fill({ dynamodb, aws, now }: BenchHarness): Promise<void> {
  const client = DynamoDBDocumentClient.from(dynamodb, { marshallOptions: { removeUndefinedValues: true } });
  const put = (postId: number) => ({ PutRequest: { Item: sampleJobItem(postId, now()) } });
  const batches = Array.from({ length: JOBS / 25 }, (_, batch) => batch * 25);
  const write = (from: number) => {
    const items = Array.from({ length: 25 }, (_, index) => put(1e6 + from + index));
    return client.send(new BatchWriteCommand({ RequestItems: { [aws.table]: items } }));
  };
  await pMap(batches, write, { concurrency: 4 });
}

async function quietMinutes(harness: BenchHarness, label: string): Promise<Measurement[]> {
  const { forum, stack } = harness;
  const minutes = [];
  const secretReads = [];
  for (let minute = 0; minute < MINUTES; minute++) {
    const before = await readCursor(harness.ledger);
    stack.calls.length = forum.requests.length = 0;
    await harness.run();
    const count = (pattern: RegExp) => stack.calls.filter(({ action }) => pattern.test(action)).length;
    if (count(/^ssm:/) > 0) secretReads.push(minute);
    if ((await readCursor(harness.ledger))?.sweeps.roundStartedAt !== before?.sweeps.roundStartedAt) continue;
    const { ms } = stack.process('Poller').reports.at(-1);
    const writes = count(/^dynamodb:(?:Put|Update|Delete|BatchWrite)/);
    const reads = count(/^dynamodb:/) - writes;
    minutes.push({ requests: forum.requests.length, reads, writes, ms });
  }
  const [requests, writes, reads] = ['requests', 'writes', 'reads'].map((name) =>
    Math.max(...minutes.map((each) => each[name])),
  );
  const gap = Math.min(...secretReads.slice(1).map((minute, index) => minute - secretReads[index]));
  const allowed = 1 + 3 * Object.keys(harness.settings.accounts).length;
  const duration = median(minutes.map(({ ms }) => ms)).toFixed(0);
  return [
    {
      label: `A quiet minute, ${label}, most in ${minutes.length}`,
      result: `${requests} forum request, ${writes} write, ${reads} reads; median ${duration} ms`,
      target: `1, 1 and ${allowed}`,
      meetsTarget: requests === 1 && writes <= 1 && reads <= allowed,
    },
    {
      label: `Minutes between reads of the secrets, ${label}`,
      result: `${gap}`,
      target: '15',
      meetsTarget: gap === 15,
    },
  ];
}

async function openQuiet(options = {}) {
  const harness = await createBenchHarness(options, (forum) => {
    for (let count = 0; count < 60; count++)
      forum.createTopic({ title: 'Chat', category: 'general', cooked: '<p>Hi</p>' });
  });
  for (let minute = 0; minute < 5; minute++) await harness.run();
  return harness;
}

export async function* measure(): AsyncGenerator<Measurement> {
  const harness = await openQuiet();
  yield* await quietMinutes(harness, 'no jobs');
  await fill(harness);
  yield* await quietMinutes(harness, '100,000 jobs');
  await harness.close();

  const twoAccounts = await openQuiet({ names: ['main', 'other'] });
  yield* await quietMinutes(twoAccounts, 'two accounts');
  await twoAccounts.close();
}
