import type { Bridge } from '../bridge/bridge.ts';
import type { FullTopic } from '../discourse/answers.ts';
import type { Refused } from '../discourse/client.ts';
import { Forum } from '../discourse/forum.ts';
import type { Cursor } from '../job/cursor.ts';
import type { Job } from '../job/job.ts';
import { BACKFILL, publishingLane, shelf } from '../store/lanes.ts';

/** The run has used its requests or its time. What it has done stands, and the next run goes on. */
export class Spent extends Error {}

export interface Allowance {
  requests: number;
  /** No request starts after this time. */
  until: number;
}

interface Backlog {
  fresh: number;
  all: number;
}

const TOPICS_KEPT = 200;

/** One run of discovery: its allowance, its working copy of the cursor, and what it has learnt so far. */
export class Round {
  readonly forum: Forum;
  readonly counts = { requests: 0, offered: 0, recorded: 0 };
  readonly #topics = new Map<number, FullTopic | Refused>();
  readonly #backlogs = new Map<string, Backlog>();
  readonly #hasLine = new Map<string, boolean>();

  constructor(
    readonly bridge: Bridge,
    readonly cursor: Cursor,
    readonly allowance: Allowance,
  ) {
    this.forum = new Forum(bridge, () => {
      if (this.counts.requests >= allowance.requests || bridge.clock.now() > allowance.until) throw new Spent();
      this.counts.requests++;
    });
  }

  async topic(id: number): Promise<FullTopic | Refused> {
    const topic = this.#topics.get(id) ?? (await this.forum.topic(id, 'bridge'));
    if (this.#topics.size >= TOPICS_KEPT) this.#topics.clear();
    this.#topics.set(id, topic);
    return topic;
  }

  /** The account's waiting jobs, without and with backfill. */
  async backlog(accountId: string): Promise<Backlog> {
    const known = this.#backlogs.get(accountId);
    if (known) return known;
    const { ledger } = this.bridge;
    const waiting = shelf(accountId, 'waiting');
    const fresh = await ledger.count({ ...waiting, to: BACKFILL - 1 });
    const backlog = { fresh, all: fresh + (await ledger.count({ ...waiting, from: BACKFILL })) };
    this.#backlogs.set(accountId, backlog);
    return backlog;
  }

  /** Backfill fills the backlog, but never takes a new post's place in it. */
  async hasRoom(accountId: string, origin: Job['origin']): Promise<boolean> {
    const { all, fresh } = await this.backlog(accountId);
    return (origin === 'backfill' ? all : fresh) < this.bridge.settings.maxBacklog;
  }

  /** Whether new posts were waiting for their turn before this run recorded any. */
  async hasLine(accountId: string): Promise<boolean> {
    const { ledger, clock } = this.bridge;
    const hasLine =
      this.#hasLine.get(accountId) ??
      (await ledger.list({ ...publishingLane(accountId), to: clock.now() }, { limit: 1 })).length > 0;
    this.#hasLine.set(accountId, hasLine);
    return hasLine;
  }

  countRecorded({ accountId, origin }: Job): void {
    this.counts.recorded++;
    const backlog = this.#backlogs.get(accountId);
    if (!backlog) return;
    backlog.all++;
    if (origin !== 'backfill') backlog.fresh++;
  }
}
