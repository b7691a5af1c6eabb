import { BridgeError, VersionConflictError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Job } from '../../domain/job/job.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { externalIdOf, findMessage, type PersonalMessage } from '../../services/discourse/personal-messages.ts';
import { hasPolls } from '../../services/discourse/polls.ts';
import { isForumRefusal } from '../../services/discourse/refusal.ts';
import { postResponse } from '../../services/discourse/responses.ts';
import { createPost } from '../../services/discourse/writes.ts';
import { markLedgerBehind } from '../queue/change-count.ts';
import { type ThreadPost, withPoll } from './bot-post.ts';
import { withMarker } from './marker.ts';
import { watchPoll } from './open-polls.ts';
import type { Thread } from './thread-item.ts';
import { AUTHOR_THREAD_ITEM, THREAD_ITEM, THREAD_TOPIC_ITEM } from './thread-item.ts';

export const THREAD_LEASE_DURATION = 3 * MINUTE;
/** No post is sent in the lease's last part, so that it has appeared before the next worker reads the thread. */
const LEASE_MARGIN = MINUTE;
/** No restore of the forum is as quick as this. */
const SEND_WITHIN = 30 * SECOND;
/** If registering a message takes longer than this, someone may have replied meanwhile. */
const SHORTEST_REPLY_TIME = 5 * SECOND;

/** No list of replies has this hash. */
const UNREAD = 'unread';

export type PostFields = Record<string, string | number>;

export const threadStoreOf = ({ ledger }: Deps, authorId: number | undefined) =>
  authorId === undefined ? ledger.store(THREAD_ITEM) : ledger.store(AUTHOR_THREAD_ITEM);

/** The id by which the forum finds a thread. `replaced` counts the job's earlier threads. */
export function threadMessageId(
  { settings }: Deps,
  jobId: string,
  authorId: number | undefined,
  replaced: number,
): string {
  const parts = [settings.name, jobId, replaced];
  return authorId === undefined ? hashOf('thread', ...parts) : hashOf('consent', authorId, ...parts);
}

/** A thread's item is stored before its message is opened. So a message without an item shows that the ledger went back. */
export async function noticeForgottenThread(deps: Deps, accountId: string, message: PersonalMessage): Promise<void> {
  const { ledgerRestore } = await deps.ledger.account(accountId);
  if (message.createdAt > (ledgerRestore?.noticedAt ?? 0))
    await markLedgerBehind(deps, 'The forum has a message of the bridge that the ledger does not know.');
}

/** One worker's lease on a job's message thread. With `authorId` the thread is the author's, and otherwise the moderators'. */
export class ThreadLease {
  readonly forum: Forum;
  /** The thread's poll that counts, as it was read or sent. */
  poll: Post | undefined;

  private constructor(
    private readonly deps: Deps,
    private readonly job: Pick<Job, 'id' | 'accountId'>,
    private readonly authorId: number | undefined,
    public thread: Thread,
  ) {
    this.forum = new Forum(deps);
  }

  /** Holds the lease while `work` runs. Returns the thread as it is afterwards, or undefined if another worker has the lease. */
  static async hold(
    deps: Deps,
    job: Job,
    authorId: number | undefined,
    work: (lease: ThreadLease) => Promise<void>,
  ): Promise<Thread | undefined> {
    const store = threadStoreOf(deps, authorId);
    const stored = (await store.get(job.id)) ?? { version: 0, jobId: job.id, replaced: 0, readTo: 0, previews: [] };
    if ((stored.leasedUntil ?? 0) > deps.clock.now()) return undefined;
    const leased = await store.trySave<Thread>({ ...stored, leasedUntil: deps.clock.now() + THREAD_LEASE_DURATION });
    if (!leased) return undefined;

    const lease = new ThreadLease(deps, job, authorId, leased);
    const workAndWatch = async () => {
      await work(lease);
      await watchPoll(deps, (await deps.ledger.jobs.get(job.id)) ?? job, authorId !== undefined, lease.poll);
    };
    await workAndWatch().finally(() => store.trySave({ ...lease.thread, leasedUntil: undefined }));
    return lease.thread;
  }

  /** Call this before a reply or a vote has its effect. Even if it is taken back at once, the thread then counts as unread. */
  async markUnread(): Promise<void> {
    if (this.thread.repliesHash === UNREAD) return;
    this.thread = await threadStoreOf(this.deps, this.authorId).save({ ...this.thread, repliesHash: UNREAD });
  }

  /** Throws if the lease has ended, because another worker may then have read newer replies. */
  requireHeld(): void {
    if (this.deps.clock.now() >= (this.thread.leasedUntil ?? 0))
      throw new VersionConflictError(`The lease on the thread of job ${this.job.id} has ended.`);
  }

  get messageId(): string {
    return threadMessageId(this.deps, this.job.id, this.authorId, this.thread.replaced);
  }

  /** Returns undefined if the message has yet to be opened. */
  async findMessage(): Promise<PersonalMessage | undefined> {
    const readAt = this.deps.clock.now();
    let message = await findMessage(this.forum, this.messageId);
    if (message && this.thread.version === 1) await noticeForgottenThread(this.deps, this.job.accountId, message);
    // The thread was deleted, made public or lost in a restore. Nothing more may be written there.
    if (message ? !message.isPrivate : this.thread.topicId !== undefined) {
      this.thread = await threadStoreOf(this.deps, this.authorId).save({
        ...this.thread,
        replaced: this.thread.replaced + 1,
        topicId: undefined,
        readTo: 0,
        previews: [],
        told: undefined,
        warnedTo: undefined,
        repliesHash: undefined,
        pictures: undefined,
      });
      message = await findMessage(this.forum, this.messageId);
    }
    return message && this.#register(message, readAt);
  }

  /** The fields of the post that opens the message. */
  openingFields(recipient: string, title: string): PostFields {
    return {
      archetype: 'private_message',
      target_recipients: recipient,
      external_id: externalIdOf(this.messageId),
      title,
    };
  }

  async requireOpenedMessage(): Promise<PersonalMessage> {
    const readAt = this.deps.clock.now();
    const message = await findMessage(this.forum, this.messageId);
    if (message) return this.#register(message, readAt);
    throw new BridgeError(
      'transient',
      'The forum does not show the bridge’s new message. It may be waiting for a moderator’s approval.',
    );
  }

  /** A forum can refuse polls from the bot's user. The post then teaches the typed replies. */
  async send(fields: PostFields, { marker, text, choices }: ThreadPost): Promise<void> {
    if (choices?.poll && (await hasPolls(this.deps, this.forum))) {
      const { poll } = choices;
      try {
        return await this.#post(fields, { ...marker, poll: { heldAt: poll.heldAt } }, withPoll(text, choices, poll));
      } catch (error) {
        if (!isForumRefusal(error)) throw error;
      }
    }
    await this.#post(fields, marker, [text, choices?.instead].filter(Boolean).join('\n\n'));
  }

  async #post(fields: PostFields, marker: ThreadPost['marker'], text: string): Promise<void> {
    const raw = withMarker({ ...marker, at: this.deps.clock.now() }, text);
    const deadline = Math.min(this.deps.clock.now() + SEND_WITHIN, (this.thread.leasedUntil ?? 0) - LEASE_MARGIN);
    // A reply names its topic by id, and a restored forum gives that id to another topic, which may be public.
    const message = 'topic_id' in fields ? await findMessage(this.forum, this.messageId) : undefined;
    if ('topic_id' in fields && !(message?.isPrivate && message.id === fields.topic_id))
      throw new BridgeError('transient', 'The bridge’s message is no longer on the forum as it was read.');
    const response = await createPost(this.forum, { ...fields, raw }, deadline);
    if (marker.poll ?? marker.preview) this.poll = marker.poll && postResponse.safeParse(response).data;
    this.thread.told = marker.tells ?? this.thread.told;
    this.thread.warnedTo = marker.warnedTo ?? this.thread.warnedTo;
  }

  /** Records which job the message is about, so that the inbox passes its replies on. */
  async #register(message: PersonalMessage, readAt: number): Promise<PersonalMessage> {
    if (this.thread.topicId === message.id) return message;
    const threadTopics = this.deps.ledger.store(THREAD_TOPIC_ITEM);
    const { id: jobId, accountId } = this.job;
    const version = (await threadTopics.get(String(message.id)))?.version ?? 0;
    await threadTopics.save({ version, topicId: message.id, accountId, jobId, authorId: this.authorId });
    Object.assign(this.thread, { topicId: message.id, readTo: 0, previews: [] });
    // The inbox has passed over the replies up to now, so this worker must see them.
    const isOutdated = this.deps.clock.now() - readAt > SHORTEST_REPLY_TIME;
    return (isOutdated && (await findMessage(this.forum, this.messageId))) || message;
  }
}
