import { DateTime } from 'luxon';
import { freeTimeSlots } from '../../domain/account/time-slots.ts';
import type { Job } from '../../domain/job/job.ts';
import { scheduleOf } from '../../domain/job/queue-position.ts';
import { describeRule } from '../../domain/rules/describe-rule.ts';
import { pickLead } from '../../domain/rules/likes.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { expectedTimeOf, type JobView, presentJobs, toView } from './job-view.ts';

const MAX_READ = 500;

/** A time slot that no post is expected in. */
export interface FreeTimeSlot {
  at: DateTime;
  /** The categories and tags of its rule. */
  rule: string;
  /** With `likes.top`: when its post will be picked, if that is still to come. */
  pickAt: DateTime | undefined;
}

interface DatedPost {
  at: DateTime;
  view: JobView;
}

export interface Calendar {
  /** `unapproved` are the posts in review for which a person has chosen a time. */
  days: { start: DateTime; posts: DatedPost[]; unapproved: DatedPost[]; freeTimeSlots: FreeTimeSlot[] }[];
  /** Waiting posts whose time depends on a person, or on the fix of an error. */
  undated: JobView[];
  /** How many posts are expected after these days. */
  later: number;
  /** False if more posts are waiting than were read. */
  isComplete: boolean;
}

async function findFreeTimeSlots(
  { ledger, clock }: Deps,
  account: Account,
  expected: { at: DateTime; job: Job | undefined }[],
  first: DateTime,
): Promise<FreeTimeSlot[]> {
  const [state, now] = [await ledger.account(account.id), clock.now()];
  const inZone = (time: number) => DateTime.fromMillis(time, { zone: first.zone });
  const end = first.plus({ weeks: 1 }).toMillis();
  const free: FreeTimeSlot[] = [];
  for (const rule of account.rules) {
    const { schedule } = rule;
    if (!schedule) continue;
    const taken = expected
      .filter(({ job }) => job && scheduleOf(job)?.id === schedule.id)
      .map(({ at }) => at.toMillis());
    for (const { at, closesAt } of freeTimeSlots(schedule, state, now, Math.max(now, first.toMillis()))) {
      if (at >= end) break;
      if (taken.some((time) => time >= at && time < closesAt)) continue;
      const pickAt = rule.likes?.top && at - pickLead(rule) > now ? inZone(at - pickLead(rule)) : undefined;
      free.push({ at: inZone(at), rule: describeRule(rule), pickAt });
    }
  }
  return free;
}

/** The newest changes are read first, and choosing a time is a change. */
async function findUnapproved(deps: Deps, account: Account, zone: string): Promise<DatedPost[]> {
  const { ledger, clock } = deps;
  const entries = await ledger.list(statePartition(account.id, 'review'), { limit: MAX_READ, descending: true });
  const jobs = await Promise.all(entries.map(({ id }) => ledger.jobs.get(id)));
  return jobs.flatMap((job) => {
    const at = job?.status.state === 'review' && job.edits?.at;
    return at && at >= clock.now()
      ? [{ at: DateTime.fromMillis(at, { zone }), view: toView(deps, job, undefined) }]
      : [];
  });
}

/** Seven days of expected posts and free time slots, in the account's time zone. Week 0 starts today. */
export async function readCalendar(deps: Deps, account: Account, week = 0): Promise<Calendar> {
  const zone = timeZoneOf(deps.settings, account);
  const entries = await deps.ledger.list(statePartition(account.id, 'waiting'), { limit: MAX_READ + 1 });
  const stored = await Promise.all(entries.slice(0, MAX_READ).map(({ id }) => deps.ledger.jobs.get(id)));
  const views = await presentJobs(
    deps,
    stored.flatMap((job) => (job?.status.state === 'waiting' ? [job] : [])),
  );
  const dated = views
    .flatMap((view) => {
      const iso = expectedTimeOf(view);
      return iso ? [{ at: DateTime.fromISO(iso, { zone }), view, job: stored.find((job) => job?.id === view.id) }] : [];
    })
    .sort((a, b) => a.at.toMillis() - b.at.toMillis());
  const first = DateTime.fromMillis(deps.clock.now(), { zone }).startOf('day').plus({ weeks: week });
  const free = await findFreeTimeSlots(deps, account, dated, first);
  const unapproved = await findUnapproved(deps, account, zone);
  return {
    days: Array.from({ length: 7 }, (_, days) => {
      const start = first.plus({ days });
      const isThatDay = ({ at }: { at: DateTime }) => at.hasSame(start, 'day');
      return {
        start,
        posts: dated.filter(isThatDay),
        unapproved: unapproved.filter(isThatDay),
        freeTimeSlots: free.filter(isThatDay),
      };
    }),
    undated: views.filter((view) => !expectedTimeOf(view)),
    later: [...dated, ...unapproved].filter(({ at }) => at >= first.plus({ weeks: 1 })).length,
    isComplete: entries.length <= MAX_READ,
  };
}
