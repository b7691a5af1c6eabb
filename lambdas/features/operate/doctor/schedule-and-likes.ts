import { DateTime } from 'luxon';
import { describeRule } from '../../../domain/rules/describe-rule.ts';
import { type Schedule, scheduledTimes } from '../../../domain/settings/schedule.ts';
import type { Account, Rule } from '../../../domain/settings/schema.ts';
import { DAY, HOUR } from '../../../domain/time.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { type CheckResult, type Finding, ok, runCheck, warning } from './finding.ts';

/** The times of the next eight days, so that the step from one week to the next is among them. */
function comingTimes(schedule: Schedule, now: number): number[] {
  const times: number[] = [];
  for (const time of scheduledTimes(schedule, now)) {
    if (time > now + 8 * DAY) break;
    times.push(time);
  }
  return times;
}

function checkSchedule(account: Account, rule: Rule, schedule: Schedule, now: number): CheckResult {
  const own = comingTimes(schedule, now);
  const all = account.rules.flatMap((each) => (each.schedule ? comingTimes(each.schedule, now) : []));
  const next = DateTime.fromMillis(scheduledTimes(schedule, now).next().value, {
    zone: schedule.timeZone,
    locale: 'en-GB',
  });
  const summary = `The next time slot is on ${next.toFormat("cccc d LLLL 'at' HH:mm")} (${schedule.timeZone}).`;
  // A day with a change of the clocks has 23 hours.
  const busiestDay = Math.max(...all.map((from) => all.filter((at) => at >= from && at < from + DAY - HOUR).length));
  if (own.some((at, index) => (own[index + 1] ?? Number.POSITIVE_INFINITY) - at < account.minGap))
    return warning(
      `${summary} Two time slots are closer than minGap, so a post will be late or miss its time slot. Lower minGap, or move the times apart.`,
    );
  if (busiestDay > account.dailyLimit)
    return warning(
      `${summary} The account has ${busiestDay} time slots in a day, and dailyLimit is ${account.dailyLimit}, so some stay empty. Raise dailyLimit, or remove some times.`,
    );
  const step = Math.max(0, ...own.slice(1).map((at, index) => at - (own[index] ?? at)), own.length === 1 ? 7 * DAY : 0);
  if (rule.likes?.top && rule.likes.within < step - HOUR)
    return warning(
      `${summary} likes.within is shorter than the time between two time slots, so some posts can never be picked. Raise likes.within.`,
    );
  return ok(summary);
}

/** Whether `other` selects each post of the rule as soon as it is written, before the post can gain a like. */
function takesEveryPost(other: Rule, rule: Rule): boolean {
  const covers = (theirs: string[], own: string[]) =>
    theirs.length === 0 || (own.length > 0 && own.every((name) => theirs.includes(name)));
  const isAsOpen =
    (other.minTrustLevel ?? 1) <= (rule.minTrustLevel ?? 1) && (other.allowPrivate || !rule.allowPrivate);
  return !other.likes && isAsOpen && covers(other.categories, rule.categories) && covers(other.tags, rule.tags);
}

async function checkLikes(forum: Forum, account: Account, rule: Rule): Promise<CheckResult> {
  const other = account.rules.find((each) => takesEveryPost(each, rule));
  if (other)
    return warning(
      `The rule for ${describeRule(other)} selects the same posts before they have any likes. Remove or narrow that rule.`,
    );
  return (await forum.filterTopics('order:likes-op', 0)) instanceof NotAccessible
    ? warning(
        'The forum has no filter page, so only its newest 180 topics are searched for likes. On a busy forum, upgrade Discourse.',
      )
    : ok('The forum lists topics by the likes of their first posts.');
}

export async function* runScheduleAndLikesChecks(forum: Forum): AsyncGenerator<Finding> {
  const { settings, clock } = forum.deps;
  for (const account of settings.accounts) {
    for (const rule of account.rules) {
      const subject = describeRule(rule);
      if (rule.schedule)
        yield { check: 'schedule', subject, ...checkSchedule(account, rule, rule.schedule, clock.now()) };
      if (rule.likes) yield runCheck('likes', subject, () => checkLikes(forum, account, rule));
    }
  }
}
