import { describeReason, withDetails } from '../../domain/language/reason.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { HOUR, MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { INBOX_ITEM } from '../../services/ledger/inbox.ts';
import type { Cursor } from '../discover/cursor/cursor-item.ts';
import { describeRestore } from '../discover/restore-notice.ts';

async function describeInboxProblems({ settings, ledger, clock }: Deps): Promise<(string | undefined)[]> {
  const { readProblem, writeProblem } = (await ledger.store(INBOX_ITEM).get('')) ?? {};
  // Once the bridge no longer listens, its last error stays in the inbox.
  const isCurrent = readProblem && readProblem.until > clock.now() - HOUR;
  return [
    isCurrent ? describeReason(withDetails({ code: 'inboxUnreadable' }, readProblem.reason)) : undefined,
    settings.moderators && writeProblem && `A message to the moderators could not be sent. ${writeProblem.reason}`,
  ];
}

/** What needs a person in the bridge's reading of the forum. */
export async function forumProblems(deps: Deps, cursor: Cursor | undefined): Promise<string[]> {
  if (!cursor) return ['The poller has not run yet.'];
  const now = deps.clock.now();
  const isLate = now - cursor.feed.caughtUpAt > 15 * MINUTE + (deps.settings.forum.pollEvery ?? 0);
  const problems = new Set([
    cursor.backoff?.reason ?? (isLate ? 'The poller is not running, or is behind the forum.' : undefined),
    describeRestore(cursor.feed.restore, now, timeZoneOf(deps.settings)),
    ...Object.values(cursor.sweeps.problems),
    ...(await describeInboxProblems(deps)),
  ]);
  return [...problems].filter((problem) => problem !== undefined);
}
