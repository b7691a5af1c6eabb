import { presentJobs } from '../../../lambdas/features/operate/job-view.ts';

/** For tests that run through days. The harness starts on Monday 1 June 2026 at 12:00 UTC, and times are such as `07T18:00`. */

export const june = (time: string): number => Date.parse(`2026-06-${time}:07Z`);

/** Makes one run at each time, with none between them. */
export async function runAt(harness, ...times: string[]): Promise<void> {
  for (const time of times) await harness.after(june(time) - harness.clock.now());
}

export const viewsOf = async (harness, posts) =>
  presentJobs(harness.deps, await Promise.all(posts.map((post) => harness.job(post))));

export const expectedTimes = async (harness, posts) =>
  (await viewsOf(harness, posts)).map(({ expectedAt }) => expectedAt?.slice(8, 16));
