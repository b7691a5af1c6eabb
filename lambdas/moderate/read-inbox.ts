import { Forum } from '../discourse/forum.ts';
import { fetchMentions, fetchPrivatePosts, type InboxEntry, type PrivatePost } from '../discourse/inbox.ts';
import { BridgeError } from '../errors/bridge-error.ts';
import type { Deps } from '../runtime/deps.ts';
import { anyRuleAsksConsent } from '../settings/consent-message.ts';
import type { Inbox, InboxPosition } from '../store/inbox.ts';
import type { ThreadTopic } from '../store/thread.ts';
import { backoff, DAY, MINUTE, SECOND } from '../time/clock.ts';
import { hasMarker } from './marker.ts';

/**
 * Finds new replies and mentions, stores them as pending, and sends them to the publisher.
 * An entry stays pending until it has been handled, so a lost queue message only delays it.
 */

/** A post gets its time when it is written and appears when it is committed. */
const LATE_COMMIT = 3 * MINUTE;
const GIVE_UP_AFTER = 2 * DAY;
const MAX_PENDING = 500;
const MAX_SENT_AT_ONCE = 20;

const newInbox = (startedAt: number, version: number): Inbox => ({
  version,
  startedAt,
  replies: { newestAt: startedAt, seen: [] },
  mentions: { newestAt: startedAt, seen: [] },
  pendingReplies: [],
  pendingMentions: [],
});

const readFrom = ({ newestAt }: InboxPosition, { startedAt }: Inbox, now: number) =>
  Math.max(startedAt, Math.min(newestAt, now) - LATE_COMMIT);

function unseen<E extends InboxEntry>(entries: E[], position: InboxPosition, inbox: Inbox, now: number): E[] {
  const isSeen = (entry: E) => position.seen.some(({ postId, at }) => postId === entry.postId && at === entry.at);
  return entries
    .filter((entry) => entry.at >= readFrom(position, inbox, now) && !isSeen(entry))
    .sort((a, b) => a.postId - b.postId);
}

function advance(position: InboxPosition, added: InboxEntry[], now: number): InboxPosition {
  const newestAt = Math.min(now, Math.max(position.newestAt, ...added.map(({ at }) => at)));
  const seen = [...position.seen, ...added.map(({ postId, at }) => ({ postId, at }))];
  return { newestAt, seen: seen.filter(({ at }) => at >= newestAt - LATE_COMMIT) };
}

/** What one read of the forum found. */
interface InboxRead {
  posts: PrivatePost[];
  mentions: InboxEntry[];
  /** The threads of jobs that have new posts. */
  threads: ThreadTopic[];
  now: number;
}

async function fetchEntries(deps: Deps, stored: Inbox, moderatedSince: number | undefined): Promise<InboxRead> {
  const { ledger, clock, settings } = deps;
  const forum = new Forum(deps);
  if (!(await forum.hasAdminApiKey()))
    throw new BridgeError(
      'transient',
      `The setting \`${settings.moderators ? 'moderators' : 'askConsent'}\` needs DISCOURSE_API_KEY.`,
    );
  const posts = await fetchPrivatePosts(forum, readFrom(stored.replies, stored, clock.now()));
  const mentions =
    moderatedSince === undefined
      ? []
      : await fetchMentions(forum, Math.max(moderatedSince, readFrom(stored.mentions, stored, clock.now())));

  const now = clock.now();
  const topicIds = new Set(
    unseen(posts, stored.replies, stored, now).flatMap(({ topicId, raw }) => (hasMarker(raw) ? [] : topicId)),
  );
  const threads = await Promise.all([...topicIds].map((id) => ledger.threadTopics.get(String(id))));
  return { posts, mentions, threads: threads.filter((thread) => thread !== undefined), now };
}

function toPendingReplies(
  posts: PrivatePost[],
  { threads, now }: InboxRead,
  hasModerators: boolean,
): Inbox['pendingReplies'] {
  return posts.flatMap(({ postId, topicId, raw }) => {
    const thread = threads.find((each) => each.topicId === topicId);
    if (!thread || hasMarker(raw)) return [];
    const { accountId, jobId, authorId } = thread;
    return hasModerators || authorId !== undefined ? { postId, accountId, jobId, authorId, since: now } : [];
  });
}

/** Adds the new entries as pending, and drops the entries that have been pending for too long. */
function withNewEntries(inbox: Inbox, read: InboxRead, hasModerators: boolean): Inbox {
  const { now } = read;
  const newPosts = unseen(read.posts, inbox.replies, inbox, now);
  const newMentions = unseen(read.mentions, inbox.mentions, inbox, now);
  const isCurrent = ({ since }: { since: number }) => since > now - GIVE_UP_AFTER;
  const isUnchanged =
    newPosts.length + newMentions.length === 0 && [...inbox.pendingReplies, ...inbox.pendingMentions].every(isCurrent);
  if (isUnchanged && !inbox.readProblem) return inbox;

  const replies = toPendingReplies(newPosts, read, hasModerators);
  // Discourse sends no notification for a mention in a message that the bot watches. The publisher checks the name.
  const inMessages = newPosts.filter(({ raw }) => hasModerators && raw.includes('@') && !hasMarker(raw));
  const mentions = [...new Set([...newMentions, ...inMessages].map(({ postId }) => postId))]
    .filter((postId) => !inbox.pendingMentions.some((each) => each.postId === postId))
    .sort((a, b) => a - b)
    .map((postId) => ({ postId, since: now }));
  return {
    ...inbox,
    replies: advance(inbox.replies, newPosts, now),
    mentions: advance(inbox.mentions, newMentions, now),
    pendingReplies: [...inbox.pendingReplies.filter(isCurrent), ...replies].slice(-MAX_PENDING),
    pendingMentions: [...inbox.pendingMentions.filter(isCurrent), ...mentions].slice(-MAX_PENDING),
    readProblem: undefined,
  };
}

async function storeNewEntries(deps: Deps, stored: Inbox, moderatedSince: number | undefined): Promise<Inbox> {
  const read = await fetchEntries(deps, stored, moderatedSince);
  return deps.ledger.inbox.change(stored, (inbox) => withNewEntries(inbox, read, Boolean(deps.settings.moderators)));
}

function recordReadProblem({ ledger, clock, telemetry }: Deps, stored: Inbox, error: unknown): Promise<Inbox> {
  if (!(error instanceof BridgeError)) throw error;
  telemetry.logError(error);
  return ledger.inbox.change(stored, (inbox) => {
    const failures = (inbox.readProblem?.failures ?? 0) + 1;
    const wait = (error.detail.retryAfter ?? 0) + backoff(failures, 10 * SECOND, 10 * MINUTE, clock.random());
    return {
      ...inbox,
      readProblem: { reason: telemetry.redactor.clean(error.message), failures, until: clock.now() + wait },
    };
  });
}

async function sendPending({ queue, clock }: Deps, { pendingReplies, pendingMentions }: Inbox): Promise<void> {
  const minute = Math.floor(clock.now() / MINUTE);
  // A thread is handled in its account's group, so that a reply never races with the job's own worker.
  const newestByThread = new Map(pendingReplies.map((reply) => [`${reply.jobId}.${reply.authorId}`, reply]));
  for (const { accountId, jobId, postId, authorId } of [...newestByThread.values()].slice(-MAX_SENT_AT_ONCE)) {
    const message = {
      kind: 'thread',
      accountId,
      id: jobId,
      ...(authorId !== undefined && { withAuthor: true }),
    } as const;
    await queue.send(message, accountId, `reply.${postId}.${minute}`);
  }
  const newestMention = pendingMentions.at(-1);
  if (newestMention) await queue.send({ kind: 'mentions' }, 'mentions', `mention.${newestMention.postId}.${minute}`);
}

/** Makes two forum requests with `moderators`, and one with only `askConsent`, however many threads are open. */
export async function readInbox(deps: Deps): Promise<void> {
  const { ledger, clock, settings } = deps;
  const asksConsent = anyRuleAsksConsent(settings);
  if (!settings.moderators && !asksConsent) return;
  const [cursor, stored] = await Promise.all([settings.moderators ? ledger.cursor() : undefined, ledger.inbox.get('')]);
  const moderatedSince = cursor?.moderatedSince;
  // With `askConsent`, turning `moderators` on or off must not start the inbox again. An author's answer could be lost.
  const startedAt = asksConsent ? Math.min(stored?.startedAt ?? clock.now(), clock.now()) : moderatedSince;
  if (startedAt === undefined) return;

  const known =
    stored?.startedAt === startedAt ? stored : await ledger.inbox.trySave(newInbox(startedAt, stored?.version ?? 0));
  if (!known) return;
  const wait = (known.readProblem?.until ?? 0) - clock.now();
  // A wait of over a day was set by a run with a wrong clock.
  if (wait > 0 && wait < DAY) return;
  const inbox = await storeNewEntries(deps, known, moderatedSince).catch((error: unknown) =>
    recordReadProblem(deps, known, error),
  );
  await sendPending(deps, inbox);
}

const BETWEEN_WEBHOOK_READS = 10 * SECOND;

/** A webhook says that some post is new, which may be a command. The poller would find it within a minute. */
export async function readInboxAfterWebhook(deps: Deps): Promise<void> {
  const { forumCache, clock } = deps;
  if (Math.abs(clock.now() - (forumCache.inboxReadAt ?? 0)) < BETWEEN_WEBHOOK_READS) return;
  forumCache.inboxReadAt = clock.now();
  await readInbox(deps);
}
