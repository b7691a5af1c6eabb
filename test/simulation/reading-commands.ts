import { DateTime } from 'luxon';
import { readStatus } from '../../lambdas/features/operate/status.ts';
import { previewPost } from '../../lambdas/features/preview/preview-post.ts';
import { readReport } from '../../lambdas/features/report/read-report.ts';
import { START } from './local-time.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** The commands that only read: `status`, `report` and `preview`. */

/** What `status` and `report` said about one account after the run. */
export interface FinalReading {
  accountId: string;
  jobCount: number;
  reportedPostIds: number[];
}

/** At any moment of a run, none of them may throw a programming error or show a secret. */
export function runReadingCommand(world: World, workers: Workers): void {
  const { random, histories, recording } = world;
  const kind = random.pick('status', 'report', 'preview');
  const postId = random.among(histories)?.post.id ?? 1;
  world.trace?.(`OPERATOR ${kind}`);
  workers.command(async (deps) => {
    const account = world.anyAccount(deps.settings);
    const output = await {
      status: () => readStatus(deps),
      report: () => readReport(deps, account),
      preview: async () => (await previewPost(deps, account, postId, async ({ size }) => size)).reason,
    }[kind]();
    recording.logs.push(JSON.stringify(output ?? ''));
  });
}

export async function recordFinalReadings(world: World, workers: Workers): Promise<void> {
  const deps = workers.createReaderDeps();
  const months: string[] = [];
  const first = DateTime.fromMillis(START, { zone: deps.settings.timeZone }).startOf('month');
  for (let month = first; month.toMillis() <= world.now(); month = month.plus({ months: 1 }))
    months.push(month.toFormat('yyyy-MM'));
  const status = await readStatus(deps);
  for (const [index, account] of deps.settings.accounts.entries()) {
    const reports = await Promise.all(months.map((month) => readReport(deps, account, month)));
    world.recording.finalReadings.push({
      accountId: account.id,
      jobCount: Object.values(status.accounts[index]?.jobs ?? {}).reduce((sum, count) => sum + count, 0),
      reportedPostIds: reports.flatMap(({ posts }) => posts.map(({ postId }) => postId)),
    });
  }
}
