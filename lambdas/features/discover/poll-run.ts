import { isDeepStrictEqual } from 'node:util';
import type { Job } from '../../domain/job/job.ts';
import { BACKFILL_OFFSET } from '../../domain/job/queue-position.ts';
import type { KnownNames } from '../../domain/rules/known-names.ts';
import type { Deps } from '../../services/deps.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { Forum } from '../../services/discourse/forum.ts';
import type { FullTopic } from '../../services/discourse/responses.ts';
import { publishingQueue, statePartition } from '../../services/ledger/index-keys.ts';
import { ImportLog } from './import-log.ts';
import { SWEEP_STATE_ITEM } from './sweep-state.ts';
import type { ListedTopic } from './topic-lists.ts';

/** The run has used up its requests or its time. Its progress is kept, and the next run continues from there. */
export class BudgetExhaustedError extends Error {}

export interface RequestBudget {
  requests: number;
  /** No request starts after this time. */
  until: number;
}

interface Backlog {
  withoutBackfill: number;
  all: number;
}

const MAX_CACHED_TOPICS = 200;

/** One run of discovery. It enforces the request budget, and caches topics and backlog sizes. */
export class PollRun {
  readonly forum: Forum;
  readonly imports: ImportLog;
  readonly counts = { requests: 0, evaluated: 0, recorded: 0 };
  readonly #topics = new Map<number, FullTopic | NotAccessible>();
  readonly #seenTopics = new Map<string, Set<number>>();
  readonly #backlogs = new Map<string, Backlog>();
  readonly #hasQueuedJobs = new Map<string, boolean>();
  #knownNames: KnownNames | undefined;
  #maxRequests: number;
  #until: number;

  constructor(
    readonly deps: Deps,
    budget: RequestBudget,
  ) {
    this.#maxRequests = budget.requests;
    this.#until = budget.until;
    this.imports = new ImportLog(deps.ledger);
    this.forum = new Forum(deps, () => {
      if (this.counts.requests >= this.#maxRequests || deps.clock.now() > this.#until) throw new BudgetExhaustedError();
      this.counts.requests++;
    });
  }

  /** Lowers the budget, so that the run makes at most `count` more requests. */
  limitFurtherRequests(count: number): void {
    this.#maxRequests = Math.min(this.#maxRequests, this.counts.requests + count);
  }

  /** Runs a task until it ends or has used half of the remaining requests and time. */
  async withHalfBudget<T>(task: () => Promise<T>): Promise<T | undefined> {
    const [maxRequests, until] = [this.#maxRequests, this.#until];
    this.limitFurtherRequests(Math.ceil((maxRequests - this.counts.requests) / 2));
    this.#until = (this.deps.clock.now() + until) / 2;
    try {
      return await task();
    } catch (error) {
      if (error instanceof BudgetExhaustedError) return undefined;
      throw error;
    } finally {
      [this.#maxRequests, this.#until] = [maxRequests, until];
    }
  }

  async knownNames(): Promise<KnownNames> {
    this.#knownNames ??= await this.deps.ledger.knownNames.load(this.deps.settings.accounts);
    return this.#knownNames;
  }

  /** The topic's tags include the names that the rules use for them. */
  async topic(id: number): Promise<FullTopic | NotAccessible> {
    const topic = this.#topics.get(id) ?? (await this.forum.topic(id, 'bridge'));
    if (this.#topics.size >= MAX_CACHED_TOPICS) this.#topics.clear();
    this.#topics.set(id, topic);
    return topic instanceof NotAccessible ? topic : { ...topic, tags: (await this.knownNames()).tagsOf(topic) };
  }

  rereadTopic(id: number): Promise<FullTopic | NotAccessible> {
    this.#topics.delete(id);
    return this.topic(id);
  }

  /** A topic can be moved or tagged between its reading and that of a list. It is then read again when it is needed. */
  forgetChangedTopics(listed: ListedTopic[]): void {
    for (const { id, categoryId, tags } of listed) {
      const cached = this.#topics.get(id);
      if (!cached || cached instanceof NotAccessible) continue;
      if (cached.categoryId !== categoryId || !isDeepStrictEqual(new Set(cached.tags), new Set(tags)))
        this.#topics.delete(id);
    }
  }

  /** The topics that the sweeps of a source had seen when this run first asked. */
  async seenTopics(sourceKey: string): Promise<Set<number>> {
    const seen =
      this.#seenTopics.get(sourceKey) ??
      new Set((await this.deps.ledger.store(SWEEP_STATE_ITEM).get(sourceKey))?.seenTopicIds);
    this.#seenTopics.set(sourceKey, seen);
    return seen;
  }

  /** Counts the account's waiting jobs. */
  async backlog(accountId: string): Promise<Backlog> {
    const cached = this.#backlogs.get(accountId);
    if (cached) return cached;
    const { ledger } = this.deps;
    const waiting = statePartition(accountId, 'waiting');
    const withoutBackfill = await ledger.count({ ...waiting, to: BACKFILL_OFFSET - 1 });
    const backlog = {
      withoutBackfill,
      all: withoutBackfill + (await ledger.count({ ...waiting, from: BACKFILL_OFFSET })),
    };
    this.#backlogs.set(accountId, backlog);
    return backlog;
  }

  /** Backfill jobs do not count against the limit for new posts, so a backfill never keeps a new post out. */
  async hasBacklogSpace(accountId: string, origin: Job['origin']): Promise<boolean> {
    const { all, withoutBackfill } = await this.backlog(accountId);
    return (origin === 'backfill' ? all : withoutBackfill) < this.deps.settings.maxBacklog;
  }

  /** Whether the account already had due jobs in its queue before this run added any. */
  async hasQueuedJobs(accountId: string): Promise<boolean> {
    const { ledger, clock } = this.deps;
    const hasQueuedJobs =
      this.#hasQueuedJobs.get(accountId) ??
      (await ledger.list({ ...publishingQueue(accountId), to: clock.now() }, { limit: 1 })).length > 0;
    this.#hasQueuedJobs.set(accountId, hasQueuedJobs);
    return hasQueuedJobs;
  }

  countRecorded({ accountId, origin }: Job): void {
    this.counts.recorded++;
    const backlog = this.#backlogs.get(accountId);
    if (!backlog) return;
    backlog.all++;
    if (origin !== 'backfill') backlog.withoutBackfill++;
  }
}
