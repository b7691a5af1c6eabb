import { type AccountState, newAccountState } from '../account/account-state.ts';
import type { Post } from '../forum/types.ts';
import type { Job } from '../job/job.ts';
import { jobId } from '../job/job.ts';
import type { CopyGroup } from '../rules/moved-copies.ts';
import { CONTEST_ITEM, type Contest } from './contest.ts';
import { CURSOR_ITEM, type Cursor } from './cursor.ts';
import { IMPORTS_ITEM, type Imports } from './imports.ts';
import { INBOX_ITEM, type Inbox } from './inbox.ts';
import {
  ACCOUNT_ITEM,
  COPY_GROUP_ITEM,
  JOB_ITEM,
  MEDIA_CLAIM_ITEM,
  type MediaClaim,
  TEST_UPLOAD_ITEM,
  TOPIC_POSTS_ITEM,
  type TopicPosts,
} from './item-kinds.ts';
import { ItemStore } from './item-store.ts';
import { KNOWN_ACCOUNTS_ITEM, type KnownAccounts } from './known-accounts.ts';
import { KnownNamesStore } from './known-names.ts';
import { LIKES_STATE_ITEM, type LikesState } from './likes-state.ts';
import { LINK_PAGE_ITEM, type LinkPage } from './link-page.ts';
import type { LivePosts } from './live-posts.ts';
import { LIVE_POSTS_ITEM } from './live-posts.ts';
import { MEMBER_ITEM, type Member } from './member.ts';
import { SWEEP_STATE_ITEM, type SweepState } from './sweep-state.ts';
import type { Entry, QueryOptions, Range, Table } from './table.ts';
import type { TestUpload } from './test-upload.ts';
import { AUTHOR_THREAD_ITEM, THREAD_ITEM, THREAD_TOPIC_ITEM, type Thread, type ThreadTopic } from './thread.ts';
import { UNTAGGED_POST_ITEM, type UntaggedPost } from './untagged-post.ts';

const LIST_PAGE = 1000;

export interface JobEntry extends Entry {
  id: string;
}

/** The only record of every job and account, and of the poller's place in the forum. */
export class Ledger {
  readonly jobs: ItemStore<Job>;
  readonly accounts: ItemStore<AccountState>;
  readonly knownAccounts: ItemStore<KnownAccounts>;
  readonly inbox: ItemStore<Inbox>;
  readonly threads: ItemStore<Thread>;
  readonly authorThreads: ItemStore<Thread>;
  readonly members: ItemStore<Member>;
  readonly threadTopics: ItemStore<ThreadTopic>;
  readonly contests: ItemStore<Contest>;
  readonly linkPages: ItemStore<LinkPage>;
  readonly cursors: ItemStore<Cursor>;
  readonly sweepStates: ItemStore<SweepState>;
  readonly likesStates: ItemStore<LikesState>;
  readonly knownNames: KnownNamesStore;
  readonly imports: ItemStore<Imports>;
  readonly copyGroups: ItemStore<CopyGroup>;
  readonly testUploads: ItemStore<TestUpload>;
  readonly claims: ItemStore<MediaClaim>;
  readonly livePosts: ItemStore<LivePosts>;
  readonly topics: ItemStore<TopicPosts>;
  readonly untaggedPosts: ItemStore<UntaggedPost>;

  constructor(private readonly table: Table) {
    this.jobs = new ItemStore(table, JOB_ITEM);
    this.accounts = new ItemStore(table, ACCOUNT_ITEM);
    this.knownAccounts = new ItemStore(table, KNOWN_ACCOUNTS_ITEM);
    this.inbox = new ItemStore(table, INBOX_ITEM);
    this.threads = new ItemStore(table, THREAD_ITEM);
    this.authorThreads = new ItemStore(table, AUTHOR_THREAD_ITEM);
    this.members = new ItemStore(table, MEMBER_ITEM);
    this.threadTopics = new ItemStore(table, THREAD_TOPIC_ITEM);
    this.contests = new ItemStore(table, CONTEST_ITEM);
    this.linkPages = new ItemStore(table, LINK_PAGE_ITEM);
    this.cursors = new ItemStore(table, CURSOR_ITEM);
    this.sweepStates = new ItemStore(table, SWEEP_STATE_ITEM);
    this.likesStates = new ItemStore(table, LIKES_STATE_ITEM);
    this.knownNames = new KnownNamesStore(table);
    this.imports = new ItemStore(table, IMPORTS_ITEM);
    this.copyGroups = new ItemStore(table, COPY_GROUP_ITEM);
    this.testUploads = new ItemStore(table, TEST_UPLOAD_ITEM);
    this.claims = new ItemStore(table, MEDIA_CLAIM_ITEM);
    this.livePosts = new ItemStore(table, LIVE_POSTS_ITEM);
    this.topics = new ItemStore(table, TOPIC_POSTS_ITEM);
    this.untaggedPosts = new ItemStore(table, UNTAGGED_POST_ITEM);
  }

  cursor(): Promise<Cursor | undefined> {
    return this.cursors.get('');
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
