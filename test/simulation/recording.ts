import type { AccountState } from '../../lambdas/domain/account/account-state.ts';
import type { Content } from '../../lambdas/domain/job/content.ts';
import type { Job, JobIn } from '../../lambdas/domain/job/job.ts';
import { MINUTE } from '../../lambdas/domain/time.ts';
import type { Cursor } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { CURSOR_ITEM } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { IMPORTS_ITEM } from '../../lambdas/features/discover/imports-item.ts';
import { INBOX_ITEM, type Inbox } from '../../lambdas/services/ledger/inbox.ts';
import { ACCOUNT_ITEM, JOB_ITEM } from '../../lambdas/services/ledger/item-kinds.ts';
import { parseItem } from '../../lambdas/services/ledger/item-store.ts';
import type { Item } from '../../lambdas/services/ledger/table.ts';
import type { Post } from '../../sandbox/forum/forum.ts';
import type { Container } from '../../sandbox/instagram/model.ts';
import type { ConsentAnswer } from './author-actions.ts';
import type { Contest } from './contest.ts';
import type { ForumCommand } from './forum-commands.ts';
import type { OperatorEdit } from './operator-edits.ts';
import type { FinalReading } from './reading-commands.ts';
import type { Tap } from './taps.ts';

/**
 * One HTTP request as its worker saw it. `status` is missing if no response arrived. A relayed call counts as a call
 * to Instagram.
 */
export interface HttpCall {
  service: 'forum' | 'instagram' | 'relay' | 'bucket';
  method: string;
  path: string;
  body: string;
  sentAt: number;
  respondedAt?: number;
  status?: number;
  headers?: Record<string, string>;
  responseBody?: string;
}

/** One run of a function or a command. */
export interface Invocation {
  name: string;
  startedAt: number;
  /** The job that its message pointed to. */
  job: string | undefined;
  hadFault: boolean;
  httpCalls: HttpCall[];
}

/** A command of the operator or a moderator. It is recorded before it runs, because a command that crashes may still take effect. */
export type OperatorCommand =
  | { kind: 'publish' | 'again' | 'reject' | 'unpublish'; accountId: string; postId: number }
  | { kind: 'backfill' | 'backfill cancelled'; accountId?: undefined; postId?: undefined };

/** What `jobs` showed for the queue of one account. */
export interface Forecast {
  accountId: string;
  at: number;
  entries: { job: JobIn<'waiting'>; expectedAt: number | undefined }[];
  hasJobForReview: boolean;
}

/** Everything that was observed at the bridge's ports. The checks read it after the run. */
export class Recording {
  readonly invocations: Invocation[] = [];
  readonly jobWrites: { job: Job; at: number; by: Invocation }[] = [];
  readonly accountWrites: { state: AccountState; at: number; by: Invocation }[] = [];
  readonly forecasts: Forecast[] = [];
  readonly logs: string[] = [];
  readonly commands: OperatorCommand[] = [];
  readonly backfillStarts: number[] = [];
  readonly taps: Tap[] = [];
  readonly forumCommands: ForumCommand[] = [];
  readonly operatorEdits: OperatorEdit[] = [];
  readonly contests: Contest[] = [];
  readonly finalReadings: FinalReading[] = [];
  readonly answers: ConsentAnswer[] = [];
  readonly messagesToBot: Post[] = [];
  /** The content that the operator saw and approved. */
  readonly approvals: { job: string; content: Content; at: number }[] = [];
  /** Each container that the bridge created, and how long Instagram takes to process it. */
  readonly containers: { container: Container; contentId: number | undefined; duration: number }[] = [];
  /** When each Instagram post was deleted through the API. */
  readonly deletedAt = new Map<string, number>();
  readonly deletedByHand = new Set<string>();
  /** Errors that a use case threw although no fault was injected, and programming errors that it logged. */
  readonly unexpectedErrors: string[] = [];
  crashes = 0;

  /** The current contents of the ledger. */
  readonly jobs = new Map<string, Job>();
  readonly accounts = new Map<string, AccountState>();
  readonly claimedAt = new Map<string, number>();
  readonly imports = new Map<string, number[]>();
  cursor: Cursor | undefined;
  inbox: Inbox | undefined;
  readonly #heads: { at: number; head: number }[] = [];

  /** `job` is the parsed item, if the item is a job. */
  recordWrite(item: Item, job: Job | undefined, at: number, by: Invocation): void {
    const [kind, id = ''] = item.pk.split('#');
    if (kind === 'account') {
      const state = parseItem(ACCOUNT_ITEM, item);
      this.accounts.set(id, state);
      this.accountWrites.push({ state, at, by });
    }
    if (kind === 'cursor') {
      this.cursor = parseItem(CURSOR_ITEM, item);
      this.#heads.push({ at, head: this.cursor.feed.head });
    }
    if (kind === 'inbox') this.inbox = parseItem(INBOX_ITEM, item);
    if (kind === 'imports') this.imports.set(id, parseItem(IMPORTS_ITEM, item).postIds);
    if (kind === 'media') this.claimedAt.set(id, at);
    if (!job) return;
    this.jobs.set(id, job);
    this.jobWrites.push({ job, at, by });
  }

  /** Whether a command on the forum may still be unread or unanswered. */
  get hasOpenCommands(): boolean {
    const { inbox, forumCommands, answers, invocations } = this;
    if (inbox && (inbox.readProblem || inbox.pendingReplies.length + inbox.pendingMentions.length > 0)) return true;
    const writtenAt = Math.max(
      // With many open polls, a vote waits some minutes for its turn.
      this.taps.length > 0 ? (this.taps.at(-1)?.at ?? 0) + 10 * MINUTE : 0,
      forumCommands.at(-1)?.post.createdAt ?? 0,
      answers.at(-1)?.post.createdAt ?? 0,
      this.messagesToBot.at(-1)?.createdAt ?? 0,
    );
    if (writtenAt === 0) return false;
    const poll = invocations.findLast(({ name, hadFault }) => name.startsWith('poller') && !hadFault);
    return (poll?.startedAt ?? 0) <= writtenAt;
  }

  /** Returns the function that takes the ledger's contents back to now. */
  backUpContents(): () => void {
    const { cursor, inbox } = this;
    const maps = [this.jobs, this.accounts, this.imports].map((map) => ({ map, entries: [...map] }));
    return () => {
      Object.assign(this, { cursor, inbox });
      for (const { map, entries } of maps) {
        map.clear();
        for (const [key, value] of entries) map.set(key, value);
      }
    };
  }

  /** The highest post id that the bridge had stored by this time. */
  highestHeadBefore(time: number): number {
    return this.#heads.findLast(({ at }) => at < time)?.head ?? 0;
  }

  countCommands(kind: OperatorCommand['kind'], accountId?: string, postId?: number): number {
    return this.commands.filter(
      (command) => command.kind === kind && command.accountId === accountId && command.postId === postId,
    ).length;
  }
}

export const jobIn = (item: Item): Job | undefined =>
  item.pk.startsWith(JOB_ITEM.prefix) ? parseItem(JOB_ITEM, item) : undefined;
