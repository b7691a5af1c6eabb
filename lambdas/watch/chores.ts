import type { Bridge, Workshop } from '../bridge/bridge.ts';
import { record } from '../bridge/record.ts';
import { clamp, DAY, HOUR, MINUTE, SECOND } from '../job/clock.ts';
import { isIn, type Job, jobId } from '../job/job.ts';
import { tend } from '../job/transitions.ts';
import type { Account } from '../settings/schema.ts';
import { sendJob } from '../store/queue.ts';
import { readAudience } from './audience.ts';
import { runFollowUps } from './follow-ups.ts';
import { checkForum, SECOND_LOOK } from './removal.ts';
import { takeDown } from './take-down.ts';
import { type Live, Tending } from './tending.ts';

/** After this a post is checked only when a webhook names it. */
const WATCH_FOR = 30 * DAY;

/** Each wait is as long as the post's age, up to three days: 18 checks in all, unless something is amiss. */
function nextCheck({ status }: Live, now: number): number | undefined {
  const { publication, removal, missingSince } = status;
  if (removal) return now + clamp(now - removal.since, 5 * MINUTE, DAY);
  if (missingSince !== undefined)
    return Math.max(missingSince + SECOND_LOOK + 2 * SECOND, now + clamp((now - missingSince) / 2, MINUTE, DAY));
  const next = now + clamp(now - publication.at, 16 * MINUTE, 3 * DAY);
  return next < publication.at + WATCH_FOR ? next : undefined;
}

/** Does what is due for a published job: its follow-ups, and its checks on the forum and on Instagram. */
export async function tendPublished(workshop: Workshop, account: Account, published: Live): Promise<Job> {
  const tending = new Tending(workshop, account, published);
  await runFollowUps(tending);

  let job: Job = tending.job;
  let { checkAt } = published.status;
  if (checkAt !== undefined && checkAt <= tending.now + SECOND) {
    const isChecked = await tending.attempt('checkForum', () => checkForum(tending).then(() => true));
    if (!tending.job.status.removal) await readAudience(tending);
    job = (await tending.attempt('takeDown', () => takeDown(tending))) ?? tending.job;
    checkAt = nextCheck(tending.job, tending.now);
    // A check that a webhook asked for may be an old post's only one.
    if (!isChecked && checkAt === undefined && tending.now < (published.status.hurriedAt ?? 0) + DAY)
      checkAt = tending.now + HOUR;
  }

  if (isIn(job, 'published')) {
    const { followUps, publication } = job.status;
    const retryAt = tending.now + clamp(tending.now - publication.at, 10 * SECOND, 6 * HOUR);
    job = tend(job, { checkAt, dueAt: followUps.length > 0 ? Math.min(retryAt, checkAt ?? retryAt) : checkAt });
  }
  return job.reason === published.reason ? workshop.ledger.jobs.save(job) : record(workshop, job);
}

/** The forum says that a post has changed, so its jobs need not wait for their next look at it. */
export async function hurry({ ledger, queue, clock, settings }: Bridge, postId: number): Promise<void> {
  const now = clock.now();
  for (const account of settings.accounts) {
    const stored = await ledger.jobs.get(jobId(account.id, postId));
    if (!stored || !isIn(stored, 'published', 'review')) continue;
    const hurried = await ledger.jobs.change(stored, (job) => {
      if (isIn(job, 'published')) return tend(job, { checkAt: now, dueAt: now, hurriedAt: now });
      return isIn(job, 'review') && !job.leasedUntil ? { ...job, status: { ...job.status, dueAt: now } } : job;
    });
    await sendJob(queue, account.id, hurried);
  }
}
