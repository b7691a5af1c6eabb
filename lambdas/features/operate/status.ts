import type { AccountState } from '../../domain/account/account-state.ts';
import { closedGate } from '../../domain/account/gates.ts';
import { describeTokenProblem } from '../../domain/account/token-expiry.ts';
import { isoTime } from '../../domain/language/format-time.ts';
import { describeReason } from '../../domain/language/reason.ts';
import { publicForumUrl } from '../../domain/settings/public-url.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { DAY } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { LIST_STATES, type ListState, statePartition } from '../../services/ledger/index-keys.ts';
import { LINK_PAGE_ITEM } from '../../services/ledger/link-page.ts';
import { readCursor } from '../discover/cursor/cursor-item.ts';
import { IMPORTS_ITEM, MAX_IMPORTS } from '../discover/imports-item.ts';
import { forumProblems } from './forum-status.ts';
import { describeStrandedJobs } from './move-jobs.ts';
import { describeRecentWarnings, listChangedJobs } from './recent-warnings.ts';
import { describeStuckJobs } from './stuck-jobs.ts';
import { describeUnansweredJobs } from './unanswered-jobs.ts';

/** The JSON of `status`. Fields may be added and never removed. */
export interface BridgeStatus {
  cursor: { position: number; head: number; caughtUpAt: string | null } | null;
  backfill: { position: number; to: number; queued: number } | null;
  accounts: AccountStatus[];
  /** What needs a person, in plain words. */
  attention: string[];
}

export interface AccountStatus {
  name: string;
  id: string;
  state: 'open' | 'waiting' | 'paused' | 'stopped';
  reason: string | null;
  opensAt: string | null;
  publishedInLastDay: number;
  dailyLimit: number;
  quota: { used: number; total: number; at: string | null } | null;
  /** Posts that should be off Instagram count as `overstaying`, and not as `published`. */
  jobs: Partial<Record<ListState, number>>;
  /** How many of the published posts have changed on the forum, and wait for a person. */
  changed: number;
  /** Posts that a rule matches, and that have no job because they look imported. `postIds` has the first ten. */
  imports: { count: number; postIds: number[] };
  /** Features that are turned off, and posts that were passed over. They need no action. */
  notes: string[];
  /** Set while the token cannot be refreshed, or expires in about a week or less. */
  tokenTrouble: string | null;
  /** Null without the setting. `url` is null until the topic exists. */
  linkInBio: { url: string | null; problem: string | null } | null;
}

const LISTED_IMPORTS = 10;

function describeImports(postIds: number[]): string {
  const [first] = postIds;
  if (postIds.length === 1)
    return `Post P${first} is dated before its rule, and was passed over as an import. To publish it, run \`ig-bridge publish ${first}\`.`;
  const count = `${postIds.length === MAX_IMPORTS ? 'At least ' : ''}${postIds.length}`;
  const codes = postIds.slice(0, LISTED_IMPORTS).map((id) => `P${id}`);
  const list = codes.join(', ') + (postIds.length > LISTED_IMPORTS ? ' and more' : '');
  return `${count} posts are dated before their rule, and were passed over as imports: ${list}. To publish one, run \`ig-bridge publish POST\`. For all, run \`ig-bridge backfill --from-id ${first}\`.`;
}

const COMMENTS_HIDDEN =
  'Instagram counts comments, but lists none. Meta hides them while its app is in development mode. To see them, switch the app to Live.';

const describeMissingFeatures = ({ forbidden = {}, commentsHiddenAt, linkRefusal }: AccountState): string[] => [
  ...Object.entries(forbidden).flatMap(([part, since]) =>
    since ? [`Reading ${part} is off: the token lacks the permission.`] : [],
  ),
  ...(commentsHiddenAt === undefined ? [] : [COMMENTS_HIDDEN]),
  ...(linkRefusal
    ? [`Meta refuses the private replies of linkOnComment. Run \`ig-bridge doctor\`. Meta said: ${linkRefusal.reason}`]
    : []),
];

async function accountStatus(deps: Deps, account: Account): Promise<AccountStatus> {
  const { ledger, clock, settings } = deps;
  const state = await ledger.account(account.id);
  const counts = await Promise.all(
    LIST_STATES.map(async (each) => [each, await ledger.count(statePartition(account.id, each))] as const),
  );
  const now = clock.now();
  const gate = closedGate(account, state, now);
  const page = account.linkInBio && (await ledger.store(LINK_PAGE_ITEM).get(account.id));
  const pageUrl = page?.topicId === undefined ? null : `${publicForumUrl(settings)}/t/${page.topicId}`;
  const imports = (await ledger.store(IMPORTS_ITEM).get(account.id))?.postIds ?? [];
  const isPaused = state.pausedAt !== undefined;
  return {
    name: account.name,
    id: account.id,
    state: isPaused ? 'paused' : state.stop ? 'stopped' : gate ? 'waiting' : 'open',
    reason: (isPaused ? undefined : state.stop?.reason) ?? (gate ? describeReason(gate.reason) : null),
    opensAt: isoTime(gate?.opensAt),
    publishedInLastDay: state.recent.filter(({ at }) => at > now - DAY).length,
    dailyLimit: account.dailyLimit,
    quota: state.quota ? { ...state.quota, at: isoTime(state.quota.at) } : null,
    jobs: Object.fromEntries(counts),
    changed: (await listChangedJobs(deps, account.id)).length,
    imports: { count: imports.length, postIds: imports.slice(0, LISTED_IMPORTS) },
    notes: [...describeMissingFeatures(state), ...(imports.length > 0 ? [describeImports(imports)] : [])],
    tokenTrouble: describeTokenProblem(state, now, timeZoneOf(settings, account)) ?? null,
    linkInBio: account.linkInBio ? { url: pageUrl, problem: page?.problem ?? null } : null,
  };
}

const jobCount = (count: number) => (count === 1 ? '1 job' : `${count} jobs`);

function accountProblems({
  name,
  state,
  reason,
  tokenTrouble,
  linkInBio,
  jobs: { held, failed, review, overstaying },
}: AccountStatus): string[] {
  const lines = [
    state === 'stopped' && `is stopped. ${reason}`,
    state !== 'stopped' && tokenTrouble && `will stop. ${tokenTrouble}`,
    held && `has ${jobCount(held)} held, and publishes nothing until that is resolved.`,
    overstaying && `has ${jobCount(overstaying)} still on Instagram that should be off it.`,
    failed && `has ${jobCount(failed)} that failed.`,
    review && `has ${jobCount(review)} in review.`,
    linkInBio?.problem && `has a problem with its link in bio. ${linkInBio.problem}`,
  ];
  return lines.flatMap((line) => (line ? [`The account "${name}" ${line}`] : []));
}

/** The console shows each changed live post as a card, so it needs no line about the change. */
export async function readStatus(deps: Deps, { describesChanges = true } = {}): Promise<BridgeStatus> {
  const cursor = await readCursor(deps.ledger);
  const accounts = await Promise.all(deps.settings.accounts.map((account) => accountStatus(deps, account)));
  const stuck = await Promise.all(deps.settings.accounts.map((account) => describeStuckJobs(deps, account)));
  const warnings = await Promise.all(
    deps.settings.accounts.map((account) => describeRecentWarnings(deps, account, describesChanges)),
  );
  const backfills = cursor?.rangeScans.filter(({ kind }) => kind === 'backfill') ?? [];
  const [slowest] = backfills.toSorted((a, b) => a.position - b.position);
  return {
    cursor: cursor
      ? {
          position: cursor.feed.position,
          head: cursor.feed.head,
          caughtUpAt: isoTime(cursor.feed.caughtUpAt || undefined),
        }
      : null,
    backfill:
      slowest && slowest.position < slowest.to
        ? { position: slowest.position, to: slowest.to, queued: backfills.reduce((sum, { queued }) => sum + queued, 0) }
        : null,
    accounts,
    attention: [
      ...(await forumProblems(deps, cursor)),
      ...accounts.flatMap(accountProblems),
      ...stuck.flat(),
      ...new Set(warnings.flat()),
      ...(await Promise.all(deps.settings.accounts.map((account) => describeUnansweredJobs(deps, account)))).flat(),
      ...(await describeStrandedJobs(deps)),
    ],
  };
}
