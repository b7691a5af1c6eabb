import type { Post } from '../../domain/forum.ts';
import { hashOf } from '../../domain/hash.ts';
import type { PersonalMessage } from '../../services/discourse/personal-messages.ts';
import { fetchMessagePosts } from '../../services/discourse/personal-messages.ts';
import { isEdited } from './authorize.ts';
import type { Marker } from './marker.ts';
import { readMarker } from './marker.ts';
import type { ShownPreview, Thread } from './thread-item.ts';
import type { ThreadLease } from './thread-lease.ts';
import { compareVotes, listVotes } from './votes.ts';

const MAX_PREVIEWS = 10;

/** Undefined for a thread without replies and votes. */
export function hashReplies(posts: Post[], botId: number): string | undefined {
  const replies = posts.filter(({ userId }) => userId !== botId);
  const votes = listVotes(posts.filter(({ userId }) => userId === botId)).map(({ key }) => key);
  if (replies.length + votes.length === 0) return undefined;
  return hashOf(
    replies.map((each) => [each.id, each.updatedAt, each.isWithdrawn]),
    ...votes,
  );
}

/**
 * All posts of a thread, read at one moment. The ledger says which replies have had their effect, and the bot's markers
 * say which have a response. So a ledger that went back hears a reply again, and nobody gets a second response.
 */
export class ThreadReading {
  readonly replies: Post[];
  readonly #own: (Marker & { post: Post })[];

  private constructor(
    private readonly thread: Thread,
    readonly posts: Post[],
    private readonly botId: number,
  ) {
    this.replies = posts.filter(({ userId }) => userId !== botId);
    this.#own = posts.flatMap((post) => {
      const marker = post.userId === botId && readMarker(post.raw);
      return marker ? { ...marker, post } : [];
    });
    thread.told = this.#own.findLast(({ tells }) => tells)?.tells ?? thread.told;
    thread.warnedTo = this.#own.findLast(({ warnedTo }) => warnedTo)?.warnedTo ?? thread.warnedTo;
    thread.previews = this.previewsBefore(undefined);
  }

  /** Also brings the lease's thread up to date with what the bot has shown and told. */
  static async read(lease: ThreadLease, message: PersonalMessage | undefined, botId: number): Promise<ThreadReading> {
    const posts = message ? await fetchMessagePosts(lease.forum, message) : [];
    if (hashReplies(posts, botId) !== lease.thread.repliesHash) await lease.markUnread();
    const reading = new ThreadReading(lease.thread, posts, botId);
    lease.poll = compareVotes(reading.ownPosts, () => true).current?.post;
    return reading;
  }

  /** Oldest first. */
  previewsBefore(reply: Post | undefined): ShownPreview[] {
    const end = reply?.id ?? Number.POSITIVE_INFINITY;
    const previews = this.#own.flatMap(({ post, preview }) => (preview && post.id < end ? { post, preview } : []));
    const lastFailedEditId =
      this.#own.findLast(({ isFailedEdit, answers = 0 }) => isFailedEdit && answers < end)?.answers ?? 0;
    return previews.slice(-MAX_PREVIEWS).map(({ post, preview }) => ({
      ...preview,
      postNumber: post.number,
      at: post.createdAt,
      hasFailedEdit: post.id < lastFailedEditId || undefined,
    }));
  }

  /** The bot's posts, with their markers. */
  get ownPosts(): readonly (Marker & { post: Post })[] {
    return this.#own;
  }

  isNew = (reply: Post): boolean => reply.id > this.thread.readTo;

  /** Whether a reply was edited after it had been handled. */
  isNewlyEdited = (reply: Post): boolean =>
    !this.isNew(reply) && isEdited(reply) && reply.updatedAt > (this.thread.editsReadTo ?? 0);

  hasResponse = (reply: Post): boolean => this.#own.some(({ answers }) => answers === reply.id);

  /** Whether the bot wrote anything between two replies. */
  hasPostBetween = (first: Post, second: Post): boolean =>
    this.#own.some(({ post }) => post.id > first.id && post.id < second.id);

  countHintsSince(time: number): number {
    return this.#own.filter(({ isHint, at }) => isHint && at > time).length;
  }

  /** Notes a response that was sent after the thread was read. */
  addResponse(reply: Post, marker: Marker): void {
    this.#own.push({
      ...marker,
      preview: undefined,
      poll: undefined,
      post: { ...reply, id: Number.POSITIVE_INFINITY },
    });
  }

  /** Records that every reply has had its effect. */
  finish(): void {
    const { thread, posts, replies, botId } = this;
    thread.readTo = Math.max(thread.readTo, posts.at(-1)?.id ?? 0);
    thread.editsReadTo = Math.max(0, ...replies.map(({ updatedAt }) => updatedAt));
    thread.repliesHash = hashReplies(posts, botId);
  }
}
