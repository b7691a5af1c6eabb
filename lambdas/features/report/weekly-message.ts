import type { DateTime } from 'luxon';
import { type Job, removalOf } from '../../domain/job/job.ts';
import type { PlainCode, Wording } from '../../domain/language/reason.ts';
import { WHOLE_FORUM } from '../../domain/rules/describe-rule.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { inlineText } from '../../services/discourse/markdown.ts';
import { type ListState, listStateOf, statePartition } from '../../services/ledger/index-keys.ts';
import { describeStandstill, findThreadUrl, NEEDS_A_PERSON } from '../conversations/mentions/queue-text.ts';
import { readCalendar } from '../operate/calendar.ts';
import {
  limitList,
  linkToPost,
  type MessageOptions,
  type PeriodicMessage,
  toBullets,
  toSection,
} from './message-parts.ts';
import { formatDate } from './report-words.ts';

/** Says what waits for a decision, what is coming in the next seven days, and which time slots will be empty. */

const MAX_LISTED = 15;
/** Six lists of this length keep the message under Discourse's limit of 32,000 characters. */
const MAX_LIST_LENGTH = 4800;

const DAY_FORMAT = { day: 'numeric', month: 'long', year: 'numeric' } as const;
const TIME_FORMAT = { weekday: 'short', day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' } as const;

interface List {
  heading: PlainCode;
  /** Can be more than there are lines. */
  total: number;
  writeLines(options: MessageOptions): string[];
}

/** When the job came into its state. An edit or a new preview since then does not count. */
function findWaitingSince(job: Job): number {
  const { history, status } = job;
  const entered = history[history.findLastIndex(({ state }) => state !== status.state) + 1];
  return removalOf(job)?.since ?? job.alert?.since ?? entered?.at ?? job.selectedAt;
}

async function listUndecided(
  deps: Deps,
  account: Account,
  [state, heading]: [ListState, PlainCode],
  wording: Wording,
  timeZone: string,
): Promise<List> {
  const { ledger } = deps;
  const range = statePartition(account.id, state);
  const entries = await ledger.list(range, { limit: MAX_LISTED });
  const stored = await Promise.all(entries.map(({ id }) => ledger.jobs.get(id)));
  const jobs = stored.flatMap((job) => (job && listStateOf(job) === state ? job : []));
  const items = await Promise.all(
    jobs.map(async (job) => ({ job, since: findWaitingSince(job), url: await findThreadUrl(deps, job) })),
  );
  items.sort((a, b) => a.since - b.since);
  return {
    heading,
    total: entries.length < MAX_LISTED ? jobs.length : await ledger.count(range),
    writeLines: (options) =>
      items.map(({ job, since, url }) =>
        [
          linkToPost(deps, job, wording, options),
          wording.say({ code: 'weekSince', date: formatDate(since, wording, { ...DAY_FORMAT, timeZone }) }),
          ...(url ? [wording.say({ code: 'queueOpenThread', url })] : []),
        ].join(' · '),
      ),
  };
}

/** Undefined if there is nothing to say. */
export async function prepareWeeklyMessage(
  deps: Deps,
  account: Account,
  wording: Wording,
  monday: DateTime,
): Promise<PeriodicMessage | undefined> {
  const { say } = wording;
  const timeZone = monday.zoneName ?? 'UTC';
  const formatTime = (time: DateTime) => formatDate(time.toMillis(), wording, { ...TIME_FORMAT, timeZone });
  const { days, isComplete } = await readCalendar(deps, account);
  const coming = days.flatMap(({ posts }) => posts);
  // A post that was not read may fill any time slot. A time slot with `likes.top` has no post until its pick.
  const empty = isComplete ? days.flatMap(({ freeTimeSlots }) => freeTimeSlots).filter(({ pickAt }) => !pickAt) : [];
  empty.sort((a, b) => a.at.toMillis() - b.at.toMillis());
  const namesRules = new Set(account.rules.flatMap(({ schedule }) => schedule?.id ?? [])).size > 1;
  const lists: List[] = [
    ...(await Promise.all(NEEDS_A_PERSON.map((each) => listUndecided(deps, account, each, wording, timeZone)))),
    {
      heading: 'queueComing',
      total: coming.length,
      writeLines: (options) =>
        coming
          .slice(0, MAX_LISTED)
          .map(({ at, view }) => `${formatTime(at)}: ${linkToPost(deps, view, wording, options)}`),
    },
    {
      heading: 'weekEmptySlots',
      total: empty.length,
      writeLines: () =>
        empty
          .slice(0, MAX_LISTED)
          .map(({ at, rule }) => formatTime(at) + (namesRules && rule !== WHOLE_FORUM ? ` · ${inlineText(rule)}` : '')),
    },
  ];
  const standstill = describeStandstill(await deps.ledger.account(account.id), wording);
  if (!standstill && lists.every(({ total }) => total === 0)) return undefined;

  const waiting = await deps.ledger.count(statePartition(account.id, 'waiting'));
  const date = formatDate(monday.toMillis(), wording, { ...DAY_FORMAT, timeZone });
  const writeList = ({ heading, total, writeLines }: List, options: MessageOptions) =>
    toSection(wording, heading, toBullets(limitList(writeLines(options), MAX_LIST_LENGTH, wording, total)));
  return {
    kind: 'week',
    period: monday.toFormat('yyyy-MM-dd'),
    title: say({ code: 'weekTitle', date }),
    write: (options) =>
      [
        `**${say({ code: 'weekTitle', date })}** (${inlineText(account.name)})`,
        standstill,
        standstill && coming.length > 0 && say('weekIfResumed'),
        !options.hasMembersText && say('reportNoNames'),
        ...lists.map((list) => writeList(list, options)),
        waiting > coming.length && say({ code: 'weekWaiting', count: waiting }),
        say({ code: 'weekTimeZone', timeZone: inlineText(timeZone.replaceAll('_', ' ')) }),
        say('decideInOwnMessage'),
      ]
        .filter(Boolean)
        .join('\n\n'),
  };
}
