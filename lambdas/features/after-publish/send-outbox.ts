import type { BridgeError } from '../../domain/errors.ts';
import { isSameCaption } from '../../domain/job/caption-hash.ts';
import { type Delivery, FIRST_COMMENT_KEY, type OutboxEntry } from '../../domain/job/outbox.ts';
import { deadlineAfterCheck } from '../../domain/job/privacy-check.ts';
import { INSTAGRAM_CLOCK_SKEW } from '../../domain/job/publish-outcome.ts';
import { CONSISTENCY_WINDOW } from '../../domain/job/publish-transitions.ts';
import { type Reason, withDetails } from '../../domain/language/reason.ts';
import { DAY, HOUR, MINUTE, nextCheckAt, SECOND } from '../../domain/time.ts';
import {
  addComment,
  addReply,
  listComments,
  listReplies,
  readCommentCount,
} from '../../services/instagram/comments.ts';
import { GraphError, isBadToken, isWriteRefused } from '../../services/instagram/errors.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** Sends the comments in a publication's outbox. A comment is sent again only once Instagram's list shows that it is missing. */

const GIVE_UP_AFTER = 2 * DAY;
const MAX_UNCLEAR_CALLS = 3;
const MAX_SEARCHED_PAGES = 10;
const QUOTED_CHARACTERS = 60;

function withEntry({ job }: PublishedJobContext, changed: OutboxEntry) {
  const { publication } = job.status;
  const outbox = publication.outbox?.map((entry) => (entry.key === changed.key ? changed : entry));
  return { publication: { ...publication, outbox } };
}

const setDelivery = (context: PublishedJobContext, entry: OutboxEntry, delivery: Delivery) =>
  context.change(withEntry(context, { ...entry, delivery }));

function giveUp(context: PublishedJobContext, entry: OutboxEntry, state: 'refused' | 'unconfirmed', cause?: string) {
  const characters = [...entry.text];
  const text = characters.slice(0, QUOTED_CHARACTERS).join('') + (characters.length > QUOTED_CHARACTERS ? '…' : '');
  const note: Reason =
    entry.key === FIRST_COMMENT_KEY
      ? { code: 'commentMayBeMissing' }
      : { code: state === 'refused' ? 'commentRefused' : 'commentUnconfirmed', text };
  setDelivery(context, entry, { state });
  context.addNote(withDetails(note, cause));
}

/** Looks for the entry among the account's own comments since a time. */
async function search(
  { instagram, job }: PublishedJobContext,
  mediaId: string,
  { text, replyTo }: OutboxEntry,
  since: number,
): Promise<{ commentId: string } | 'missing' | 'unknown'> {
  const from = since - INSTAGRAM_CLOCK_SKEW;
  // Meta does not document the order of replies, so all of them are read.
  const { comments, completeFrom } = await (replyTo
    ? listReplies(instagram, replyTo.topId, (pages) => pages < MAX_SEARCHED_PAGES)
    : listComments(instagram, mediaId, (pages, oldestAt) => pages < MAX_SEARCHED_PAGES && oldestAt >= from));
  const taken = job.status.publication.outbox?.map(({ delivery }) => delivery.state === 'live' && delivery.commentId);
  const candidates = comments.filter(({ id, at, parentId }) => !parentId && at >= from && !taken?.includes(id));
  const found = candidates.find((each) => each.isOwn && isSameCaption(each.text, text));
  if (found) return { commentId: found.id };
  // Instagram may have changed the text, or left out the writer.
  const hasDoubtful = candidates.some((each) => each.isOwn || (!each.writerId && isSameCaption(each.text, text)));
  if (hasDoubtful || completeFrom > (replyTo ? 0 : from)) return 'unknown';
  if (comments.length > 0) return 'missing';
  // An app in development mode gets empty lists.
  const isListed = replyTo && (await listComments(instagram, mediaId, () => false)).comments.length > 0;
  return isListed || (await readCommentCount(instagram, mediaId)) === 0 ? 'missing' : 'unknown';
}

/**
 * Only a refusal from Meta is definite. Meta can report a rate limit after a call has had its effect, and the relay also
 * refuses a repeat of a request that it has already sent.
 */
const isRefusal = (error: BridgeError) =>
  error instanceof GraphError ? isBadToken(error.info) || isWriteRefused(error.info) : error.detail.badToken === true;

async function send(context: PublishedJobContext, mediaId: string, entry: OutboxEntry): Promise<void> {
  const { instagram } = context;
  const { text, replyTo, unclearCalls = 0 } = entry;
  const deadline = deadlineAfterCheck(context.now);
  const delivery = { state: 'sent', deadline, dueAt: deadline + MINUTE } as const;
  try {
    const commentId = await context.sendOnce(
      withEntry(context, { ...entry, unclearCalls: unclearCalls + 1, delivery }),
      () =>
        replyTo ? addReply(instagram, replyTo.id, text, deadline) : addComment(instagram, mediaId, text, deadline),
      { isRefusal },
    );
    if (commentId) setDelivery(context, entry, { state: 'live', commentId });
  } catch (error) {
    if (!(error instanceof GraphError) || isBadToken(error.info)) throw error;
    giveUp(context, entry, 'refused', error.message);
  }
}

async function advance(context: PublishedJobContext, mediaId: string, entry: OutboxEntry): Promise<void> {
  const { deps, account, job, now } = context;
  const { delivery, unclearCalls = 0 } = entry;
  if (delivery.state === 'sent') {
    const result = await search(context, mediaId, entry, entry.at);
    if (typeof result === 'object') return setDelivery(context, entry, { state: 'live', ...result });
    const certainAt = delivery.deadline + CONSISTENCY_WINDOW;
    if (now < certainAt) return setDelivery(context, entry, { ...delivery, dueAt: certainAt });
    if (result === 'unknown' || unclearCalls >= MAX_UNCLEAR_CALLS) return giveUp(context, entry, 'unconfirmed');
  }
  // A post that should be off Instagram gets no comment that a person has not asked for. If it stays up, a tag's
  // comment is queued anew.
  if (job.status.removal && !entry.by) {
    const { publication } = job.status;
    const outbox = publication.outbox?.filter(({ key }) => key !== entry.key);
    return context.change({ publication: { ...publication, outbox } });
  }

  // A ledger that went back may have forgotten that the comment was sent.
  const isFresh = entry.key === FIRST_COMMENT_KEY && now - entry.at < MINUTE;
  const { noticedAt = 0 } = (isFresh ? undefined : (await deps.ledger.account(account.id)).ledgerRestore) ?? {};
  const { intent } = job.status.publication;
  if (delivery.state === 'pending' && intent.at <= noticedAt) {
    const result = await search(context, mediaId, entry, intent.at);
    if (typeof result === 'object') return setDelivery(context, entry, { state: 'live', ...result });
    if (result === 'unknown' && entry.at <= noticedAt) return giveUp(context, entry, 'unconfirmed');
  }
  await send(context, mediaId, entry);
}

/** Does what is due in the outbox. The caller saves the job afterwards. */
export async function sendOutbox(context: PublishedJobContext): Promise<void> {
  const { publication } = context.job.status;
  for (const entry of publication.outbox ?? []) {
    const { delivery, at, replyTo } = entry;
    const mediaId = replyTo?.mediaId ?? publication.mediaId;
    if (!('dueAt' in delivery) || delivery.dueAt > context.now + SECOND) continue;
    if (mediaId && (await context.runTask('outbox', () => advance(context, mediaId, entry).then(() => true)))) continue;
    if (context.now < at + GIVE_UP_AFTER)
      setDelivery(context, entry, { ...delivery, dueAt: nextCheckAt(at, context.now, MINUTE, HOUR) });
    else giveUp(context, entry, delivery.state === 'sent' ? 'unconfirmed' : 'refused');
  }
}
