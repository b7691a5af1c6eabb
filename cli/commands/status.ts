import { shortTime } from '../../lambdas/domain/language/format-time.ts';
import { timeZoneOf } from '../../lambdas/domain/settings/time-zone.ts';
import { type AccountStatus, readStatus } from '../../lambdas/features/operate/status.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

function printAccount(
  { name, id, state, reason, opensAt, publishedInLastDay, dailyLimit, quota, jobs, notes, linkInBio }: AccountStatus,
  timeZone: string,
): void {
  const counts = Object.entries(jobs).flatMap(([each, count]) =>
    count ? [`${count} ${each === 'overstaying' ? 'published that should be off Instagram' : each}`] : [],
  );
  print(
    `\nAccount ${name} (${id}): ${state}${opensAt ? `${state === 'stopped' ? '; next try' : ' until'} ${shortTime(opensAt, timeZone)}` : ''}`,
  );
  if (reason) print(`  ${reason}`);
  print(`  Last 24 hours: ${publishedInLastDay} of ${dailyLimit}`);
  print(
    `  Instagram’s quota: ${quota?.at ? `${quota.used} of ${quota.total}, at ${shortTime(quota.at, timeZone)}` : 'not read yet'}`,
  );
  print(`  Jobs: ${counts.join(', ') || 'none'}`);
  if (linkInBio) print(`  Link in bio: ${linkInBio.url ?? 'not created yet'}`);
  for (const note of notes) print(`  ${note}`);
}

export function status(options: Options): Promise<void> {
  return withSession({ ...options, worksOffline: true }, async ({ deps, data, isRunning }) => {
    const found = await readStatus(deps);
    if (options.json) return printJson({ ...found, ...(data && { running: isRunning() }) });
    const { cursor, backfill, accounts, attention } = found;
    const { settings } = deps;
    print(`Forum ${settings.forum.url}`);
    if (cursor?.caughtUpAt)
      print(
        `  Newest post ${cursor.head}, cursor at ${cursor.position}; last caught up ${shortTime(cursor.caughtUpAt, timeZoneOf(settings))}`,
      );
    if (backfill) print(`  Backfill at id ${backfill.position} of ${backfill.to}; ${backfill.queued} queued`);
    for (const [index, account] of accounts.entries())
      printAccount(account, timeZoneOf(settings, settings.accounts[index]));
    print(attention.length > 0 ? '\nNeeds attention:' : '\nNothing needs attention.');
    for (const line of attention) print(`  - ${line}`);
    if (attention.length > 0) print('`ig-bridge jobs` and `ig-bridge console` show each job with its reason.');
  });
}
