import { BridgeError } from '../../domain/errors.ts';
import { anyRuleAsksConsent } from '../../domain/rules/match.ts';
import type { Settings } from '../../domain/settings/schema.ts';
import { normalizeName } from '../../domain/settings/values.ts';
import { backoff, DAY, MINUTE, SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { fetchBotUser } from '../../services/discourse/bot-user.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchGroupMembers } from '../../services/discourse/group-members.ts';
import type { Notification, PrivatePost } from '../../services/discourse/inbox.ts';
import { fetchNotifications, fetchPrivatePosts } from '../../services/discourse/inbox.ts';
import type { Inbox } from '../../services/ledger/inbox.ts';
import { INBOX_ITEM } from '../../services/ledger/inbox.ts';
import { positionAt, readNewEntries } from './inbox-position.ts';
import { hasMarker } from './marker.ts';
import { readOpenPolls } from './open-polls.ts';
import { markRepliesHandled, withReplies } from './pending-replies.ts';
import { THREAD_TOPIC_ITEM, type ThreadTopic } from './thread-item.ts';

/**
 * Finds new replies, mentions and messages, stores them as pending, and sends them to the publisher.
 * An entry stays pending until it has been handled, so a lost queue message only delays it.
 */

/** No worker finishes a reply whose job or account is gone. So a reply this old is sent for the last time. */
const LAST_SEND_AFTER = 2 * DAY;
/** The inbox is one item of limited size. */
const MAX_PENDING = 500;
const MAX_PENDING_OF_MEMBER = 3;
const MAX_SENT_AT_ONCE = 20;
const MAX_EARLIER_POSTS = 5;

type PendingMention = Inbox['pendingMentions'][number];

/** Moderators and authors write to the bridge. A key that only reads and alerts needs to be checked less often. */
export const holdsConversations = (settings: Settings): boolean =>
  settings.moderators !== undefined || anyRuleAsksConsent(settings);

/** Members know the bridge's user only if it writes. An admin's key may be a person's own, whose messages are private. */
async function hasOwnUser(deps: Deps, forum: Forum): Promise<boolean> {
  const {
    alerts,
    accounts,
    forum: { apiUsername },
  } = deps.settings;
  const writes =
    alerts.forumGroup ||
    accounts.some(({ linkInBio, rules }) => linkInBio || rules.some(({ writeBack }) => writeBack !== 'off'));
  if (!writes || apiUsername === 'system' || !(await forum.hasAdminApiKey())) return false;
  return (await fetchBotUser(deps, forum)).admin === false;
}

/** A moderator's entry is never dropped. Anyone else can write without end, so only their last entries are kept. */
function limitPendingMentions(all: PendingMention[]): PendingMention[] {
  const counts = new Map<string, number>();
  let total = 0;
  const kept = all.toReversed().filter(({ username, isFromModerator }) => {
    if (isFromModerator) return true;
    counts.set(username, (counts.get(username) ?? 0) + 1);
    return (counts.get(username) ?? 0) <= MAX_PENDING_OF_MEMBER && ++total <= MAX_PENDING;
  });
  return kept.reverse();
}

/** Returns the thread that the topic is. The bridge writes the first post of each of its threads. */
async function findThread({ ledger }: Deps, topicId: number, posts: PrivatePost[]): Promise<ThreadTopic | undefined> {
  const store = ledger.store(THREAD_TOPIC_ITEM);
  const thread = await store.get(String(topicId));
  if (!thread || thread.isReplaced) return undefined;
  if (!posts.some((post) => post.topicId === topicId && post.number === 1 && !post.isOwn)) return thread;
  await store.save({ ...thread, isReplaced: true });
  return undefined;
}

/** Sorts the new posts into replies in known threads, and everything else that may be for the bridge. */
async function sortEntries(deps: Deps, forum: Forum, posts: PrivatePost[], notifications: Notification[]) {
  const { settings, clock } = deps;
  const since = clock.now();
  const topicIds = [...new Set(posts.map(({ topicId }) => topicId))];
  const threads = await Promise.all(topicIds.map((id) => findThread(deps, id, posts)));
  const threadOf = ({ topicId }: PrivatePost) => threads[topicIds.indexOf(topicId)];

  const replies = posts.flatMap((post): Inbox['pendingReplies'] => {
    const thread = post.isOwn ? undefined : threadOf(post);
    if (!thread || (!settings.moderators && thread.authorId === undefined)) return [];
    return [{ postId: post.id, accountId: thread.accountId, jobId: thread.jobId, authorId: thread.authorId, since }];
  });
  // Discourse sends no notification for a mention in a message that the bot watches.
  const inMessages = posts.filter((post) =>
    threadOf(post) ? !post.isOwn && post.raw.includes('@') : !post.isOwn || hasMarker(post.raw),
  );
  const written = [
    ...notifications.flatMap(({ mention, at }) => (mention ? { ...mention, notifiedAt: at } : [])),
    ...inMessages.map(({ id, username, isOwn }) => ({
      postId: id,
      topicId: undefined,
      username,
      isHeard: isOwn || undefined,
    })),
  ];
  const members = settings.moderators && written.length > 0 ? await fetchGroupMembers(forum, settings.moderators) : [];
  const moderators = new Set(members.map(({ username }) => normalizeName(username)));
  const mentions = written.map((each) => ({
    ...each,
    since,
    isFromModerator: moderators.has(normalizeName(each.username)),
  }));
  return { replies, mentions: mentions.sort((a, b) => a.postId - b.postId) };
}

async function storeNewEntries(deps: Deps, forum: Forum, stored: Inbox): Promise<InboxResult> {
  const { ledger, clock, settings } = deps;
  if (!(await forum.hasAdminApiKey())) {
    const setting = settings.moderators ? 'moderators' : 'askConsent';
    throw new BridgeError('transient', `The setting \`${setting}\` needs DISCOURSE_API_KEY.`);
  }
  const now = clock.now();
  // While the list is full, further replies wait on the forum.
  const posts =
    stored.pendingReplies.length < MAX_PENDING
      ? await readNewEntries(stored.replies, (before) => fetchPrivatePosts(forum, before), now)
      : { added: [], firstPage: [], position: stored.replies, isAtEnd: false };
  const notifications = await readNewEntries(stored.mentions, (offset) => fetchNotifications(forum, offset), now);
  // A new ledger that finds threads of the bridge has replaced a ledger that was lost.
  const earlier =
    stored.replies.floor.id === Number.MAX_SAFE_INTEGER
      ? posts.firstPage.filter(({ isOwn }) => isOwn).slice(0, MAX_EARLIER_POSTS)
      : [];
  const { replies, mentions } = await sortEntries(deps, forum, [...earlier, ...posts.added], notifications.added);

  const isUnchanged =
    posts.position === stored.replies && notifications.position === stored.mentions && !stored.readProblem;
  const inbox = await ledger.store(INBOX_ITEM).change(stored, (current) => {
    if (isUnchanged) return current;
    // A restored forum can give a pending post's id to a post in another topic.
    const pending = current.pendingMentions.filter(({ postId, topicId }) =>
      mentions.every((each) => each.postId !== postId || each.topicId === topicId),
    );
    const byPostId = new Map([...mentions, ...pending].map((each) => [each.postId, each]));
    return {
      ...withReplies(current, replies),
      replies: posts.position,
      mentions: notifications.position,
      pendingMentions: limitPendingMentions([...byPostId.values()].sort((a, b) => a.since - b.since)),
      readProblem: undefined,
    };
  });
  return { inbox, isAtEnd: posts.isAtEnd && notifications.isAtEnd };
}

async function recordReadProblem(deps: Deps, stored: Inbox, error: unknown): Promise<InboxResult> {
  const { ledger, clock, telemetry } = deps;
  if (!(error instanceof BridgeError)) throw error;
  telemetry.logError(error);
  const inbox = await ledger.store(INBOX_ITEM).change(stored, (current) => {
    const failures = (current.readProblem?.failures ?? 0) + 1;
    const wait = (error.detail.retryAfter ?? 0) + backoff(failures, 10 * SECOND, 10 * MINUTE, clock.random());
    const reason = telemetry.redactor.clean(error.message);
    return { ...current, readProblem: { reason, failures, until: clock.now() + wait } };
  });
  return { inbox, isAtEnd: false };
}

async function sendPending(deps: Deps, { pendingReplies, pendingMentions }: Inbox): Promise<void> {
  const { queue, clock } = deps;
  const minute = Math.floor(clock.now() / MINUTE);
  const replies = pendingReplies.slice(-MAX_SENT_AT_ONCE);
  // A thread is handled in its account's group, so that a reply never races with the job's own worker.
  for (const { accountId, jobId, postId, authorId } of replies) {
    const message = {
      kind: 'thread',
      accountId,
      id: jobId,
      ...(authorId !== undefined && { withAuthor: true }),
    } as const;
    await queue.send(message, accountId, `reply.${postId}.${minute}`);
  }
  const expired = replies.filter(({ since }) => since <= clock.now() - LAST_SEND_AFTER);
  await markRepliesHandled(deps, expired);
  const newestMention = pendingMentions.at(-1);
  if (newestMention) await queue.send({ kind: 'mentions' }, 'mentions', `mention.${newestMention.postId}.${minute}`);
}

export interface InboxResult {
  inbox: Inbox;
  /** Whether all that was written until now is pending or handled. */
  isAtEnd: boolean;
}

/** Makes two forum requests, however many threads are open. Returns undefined if nobody can write to the bridge. */
export async function readInbox(deps: Deps): Promise<InboxResult | undefined> {
  const { ledger, clock, settings, forumCache } = deps;
  const forum = new Forum(deps);
  forumCache.inboxReadAt = clock.now();
  if (!holdsConversations(settings) && !(await hasOwnUser(deps, forum))) return undefined;
  const start = positionAt(clock.now());
  const stored = (await ledger.store(INBOX_ITEM).get('')) ?? {
    version: 0,
    replies: start,
    mentions: start,
    pendingReplies: [],
    pendingMentions: [],
  };
  if ((stored.readProblem?.until ?? 0) > clock.now()) return { inbox: stored, isAtEnd: false };
  const result = await storeNewEntries(deps, forum, stored).catch((error: unknown) =>
    recordReadProblem(deps, stored, error),
  );
  await sendPending(deps, result.inbox);
  return result;
}

/** Without conversations, this only brings an author's words to the moderators sooner than the next publication would. */
const BETWEEN_IDLE_READS = 15 * MINUTE;
const FAILURES_FOR_ALARM = 3;

/** Reads the inbox unless it was read within `interval`. Returns whether it has been unreadable for a while. */
export async function readInboxIfDue(deps: Deps, interval = 0): Promise<boolean> {
  const { forumCache, clock, settings, telemetry } = deps;
  const wait = holdsConversations(settings) ? interval : BETWEEN_IDLE_READS;
  if (clock.now() - (forumCache.inboxReadAt ?? 0) < wait) return false;
  const result = await readInbox(deps).catch((error: unknown) => telemetry.logError(error));
  if (result) await readOpenPolls(deps, result.inbox);
  return (result?.inbox.readProblem?.failures ?? 0) >= FAILURES_FOR_ALARM;
}
