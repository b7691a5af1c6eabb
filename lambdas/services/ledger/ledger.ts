import { type AccountState, newAccountState } from '../../domain/account/account-state.ts';
import type { Post } from '../../domain/forum.ts';
import type { Job } from '../../domain/job/job.ts';
import { jobId } from '../../domain/job/job.ts';
import type { CopyGroup } from '../../domain/rules/moved-copies.ts';
import {
  ACCOUNT_ITEM,
  COPY_GROUP_ITEM,
  JOB_ITEM,
  MEDIA_CLAIM_ITEM,
  type MediaClaim,
  TOPIC_POSTS_ITEM,
  type TopicPosts,
} from './item-kinds.ts';
import type { ItemKind } from './item-store.ts';
import { ItemStore } from './item-store.ts';
import { KnownNamesStore } from './known-names.ts';
import { MEMBER_ITEM, type Member } from './member.ts';
import { type Entry, type QueryOptions, type Range, type Table, withPut } from './table.ts';

const LIST_PAGE = 1000;

export interface JobEntry extends Entry {
  id: string;
}

/** The only record of every job and account, and of the poller's place in the forum. */
export class Ledger {
  readonly jobs: ItemStore<Job>;
  readonly accounts: ItemStore<AccountState>;
  readonly members: ItemStore<Member>;
  readonly knownNames: KnownNamesStore;
  readonly copyGroups: ItemStore<CopyGroup>;
  readonly claims: ItemStore<MediaClaim>;
  readonly topics: ItemStore<TopicPosts>;

  constructor(private readonly table: Table) {
    this.jobs = new ItemStore(table, JOB_ITEM);
    this.accounts = new ItemStore(table, ACCOUNT_ITEM);
    this.members = new ItemStore(table, MEMBER_ITEM);
    this.knownNames = new KnownNamesStore(table);
    this.copyGroups = new ItemStore(table, COPY_GROUP_ITEM);
    this.claims = new ItemStore(table, MEDIA_CLAIM_ITEM);
    this.topics = new ItemStore(table, TOPIC_POSTS_ITEM);
  }

  /** The same ledger, which calls `check` before each write. The write is not made if that throws. */
  withWriteCheck(check: () => void): Ledger {
    return new Ledger(
      withPut(this.table, async (item) => {
        check();
        return this.table.put(item);
      }),
    );
  }

  /** For the items of one feature, which are defined beside that feature. */
  store<T extends { version: number }>(kind: ItemKind<T>): ItemStore<T> {
    return new ItemStore(this.table, kind);
  }

  /** Oldest first. There are several only if the forum used the id again after a restore. */
  async jobsOfPost(accountId: string, postId: number): Promise<Job[]> {
    const jobs: Job[] = [];
    for (;;) {
      const job = await this.jobs.get(jobId(accountId, postId, jobs.length));
      if (!job) return jobs;
      jobs.push(job);
    }
  }

  async newestJob(accountId: string, postId: number): Promise<Job | undefined> {
    return (await this.jobsOfPost(accountId, postId)).at(-1);
  }

  async account(id: string): Promise<AccountState> {
    return (await this.accounts.get(id)) ?? newAccountState(id);
  }

  async changeAccount(id: string, change: (account: AccountState) => AccountState): Promise<AccountState> {
    return this.accounts.change(await this.account(id), change);
  }

  async changeMember(userId: number, change: (member: Member) => Member): Promise<Member> {
    return this.members.change(
      (await this.members.get(String(userId))) ?? { version: 0, userId, refusals: [] },
      change,
    );
  }

  async authorOf({ userId }: Pick<Post, 'userId'>): Promise<Member | undefined> {
    return userId === undefined ? undefined : this.members.get(String(userId));
  }

  /** Records that an Instagram post belongs to a job. Returns false if the post belongs to another job. */
  async claim(mediaId: string, job: string): Promise<boolean> {
    const claim = (await this.claims.trySave({ version: 0, mediaId, job })) ?? (await this.claims.get(mediaId));
    return claim?.job === job;
  }

  async list(range: Range, page: QueryOptions): Promise<JobEntry[]> {
    return (await this.table.query(range, page)).map((entry) => ({
      ...entry,
      id: entry.pk.slice(JOB_ITEM.prefix.length),
    }));
  }

  async listAll(range: Range): Promise<JobEntry[]> {
    const all: JobEntry[] = [];
    for (;;) {
      const page = await this.list(range, { limit: LIST_PAGE, after: all.at(-1) });
      all.push(...page);
      if (page.length < LIST_PAGE) return all;
    }
  }

  count(range: Range): Promise<number> {
    return this.table.count(range);
  }
}
