import type { Deps } from '../../services/deps.ts';
import type { Inbox } from '../../services/ledger/inbox.ts';
import { INBOX_ITEM } from '../../services/ledger/inbox.ts';

type PendingReply = Inbox['pendingReplies'][number];

export async function changeInbox({ ledger }: Deps, change: (inbox: Inbox) => Inbox): Promise<void> {
  const stored = await ledger.store(INBOX_ITEM).get('');
  if (stored) await ledger.store(INBOX_ITEM).change(stored, change);
}

/** A reply that was pending before its thread is read has been handled afterwards, or else it has been deleted. */
export async function listPendingReplies(
  { ledger }: Deps,
  jobId: string,
  thread: 'moderators' | 'author',
): Promise<PendingReply[]> {
  const all = (await ledger.store(INBOX_ITEM).get(''))?.pendingReplies ?? [];
  return all.filter((reply) => reply.jobId === jobId && (reply.authorId !== undefined) === (thread === 'author'));
}

/** A worker reads the whole thread, so only the last reply of each thread is kept. */
export function withReplies(inbox: Inbox, added: PendingReply[]): Inbox {
  const all = [...inbox.pendingReplies, ...added];
  const byThread = new Map(all.map((reply) => [`${reply.jobId}.${reply.authorId}`, reply]));
  return { ...inbox, pendingReplies: [...byThread.values()] };
}

export function withoutReplies(inbox: Inbox, handled: PendingReply[]): Inbox {
  const pendingReplies = inbox.pendingReplies.filter(({ postId }) => !handled.some((each) => each.postId === postId));
  return pendingReplies.length === inbox.pendingReplies.length ? inbox : { ...inbox, pendingReplies };
}

export async function markRepliesHandled(deps: Deps, handled: PendingReply[]): Promise<void> {
  if (handled.length > 0) await changeInbox(deps, (inbox) => withoutReplies(inbox, handled));
}
