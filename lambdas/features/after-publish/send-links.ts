import { DateTime } from 'luxon';
import * as z from 'zod';
import type { AccountState } from '../../domain/account/account-state.ts';
import { sendsLinks } from '../../domain/account/periodic-tasks.ts';
import { toPlainTitle } from '../../domain/compose/text/plain-title.ts';
import { toServiceError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { deadlineAfterCheck, isRecentCheck } from '../../domain/job/privacy-check.ts';
import type { Publication } from '../../domain/job/publication.ts';
import { updatePublished } from '../../domain/job/publish-transitions.ts';
import { isSamePost } from '../../domain/job/source.ts';
import { hasWord } from '../../domain/language/has-word.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { DAY, HOUR, MINUTE } from '../../domain/time.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { readVisiblePost } from '../../services/discourse/visibility.ts';
import type { ListedComment, ReadsOn } from '../../services/instagram/comments.ts';
import { GraphError, isTurnedAway, isWriteRefused } from '../../services/instagram/errors.ts';
import {
  findMessageRoute,
  isAboutRecipient,
  type MessageRoute,
  sendPrivateReply,
} from '../../services/instagram/private-replies.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';
import type { PublishedJob } from './published-job-context.ts';
import { changeLiveJob } from './read-comments.ts';

/** At most 13 scans touch any hour, so this keeps below Meta's 750 an hour. */
const MAX_PER_SCAN = 55;
/** Meta allows seven days. */
const REPLY_WITHIN = 7 * DAY - 10 * MINUTE;
const MAX_PAGES = 20;
/** Instagram may list a comment after a later one. */
const OVERLAP = MINUTE;
/** A refusal may be about one follower, who must not hold up the others for longer than this. */
const RETRY_FOLLOWER_FOR = DAY;
/** With the link, this stays within Meta's 1,000 bytes. */
const MAX_TITLE_CHARACTERS = 150;

const linkSchema = z.object({
  version: z.number(),
  /** A hash of the Instagram post and the follower. */
  id: z.string(),
  /** `sent` is written before the call, and stays unless Meta says that it sent nothing. */
  state: z.enum(['sent', 'refused']),
  firstTryAt: z.number(),
});

export const LINK_ITEM: ItemKind<z.infer<typeof linkSchema>> = {
  prefix: 'link#',
  schema: linkSchema,
  idOf: ({ id }) => id,
};

/** Sends the forum link to the followers who ask for it in a comment. One instance serves one scan. */
export class LinkSender {
  #left: number;
  #route: MessageRoute | undefined;
  #wasRefused: boolean;

  constructor(
    private readonly deps: Deps,
    private readonly account: Account,
    { pausedAt, stop, linkRefusal }: AccountState,
    private readonly endsAt: number,
  ) {
    const waits = pausedAt !== undefined || deps.clock.now() < Math.max(stop?.until ?? 0, linkRefusal?.retryAt ?? 0);
    this.#left = waits ? 0 : MAX_PER_SCAN;
    this.#wasRefused = linkRefusal !== undefined;
  }

  /** The job keeps the words that its caption may have named. */
  #wordsOf({ ruleSnapshot, status }: PublishedJob): string[] {
    const hasLink = sendsLinks(this.account) && this.deps.settings.forum.publicUrl !== 'none' && !status.removal;
    return (hasLink && ruleSnapshot?.linkOnComment) || [];
  }

  #startOf(linkedUntil = 0): number {
    return Math.max(linkedUntil - OVERLAP, this.deps.clock.now() - REPLY_WITHIN);
  }

  /** Asks for the pages of comments that may still need a link. */
  readsOn(job: PublishedJob, linkedUntil: number | undefined): ReadsOn {
    const isNeeded = this.#left > 0 && this.#wordsOf(job).length > 0;
    return (pages, oldestAt) => isNeeded && pages < MAX_PAGES && oldestAt >= this.#startOf(linkedUntil);
  }

  /** Answers the comments, oldest first, and says how far it came. */
  async send(job: PublishedJob, mediaId: string, comments: ListedComment[], from: number | undefined) {
    const { clock, ledger } = this.deps;
    const [words, start, store] = [this.#wordsOf(job), this.#startOf(from), ledger.store(LINK_ITEM)];
    const requests = comments.filter(
      ({ at, isOwn, isHidden, text }) =>
        at >= start && !isOwn && !isHidden && words.some((word) => hasWord(text, word)),
    );
    let linkedUntil = from;
    let checkedAt = 0;
    let sent = 0;
    try {
      for (const { id: commentId, at, writerId, username } of requests) {
        if (this.#left === 0 || clock.now() > this.endsAt) return { linkedUntil, isFinished: false };
        const id = hashOf(mediaId, writerId ?? username);
        const known = await store.get(id);
        const giveUpAt = (known?.firstTryAt ?? 0) + RETRY_FOLLOWER_FOR;
        if (!known || (known.state === 'refused' && (clock.now() < giveUpAt || at > known.firstTryAt))) {
          this.#route ??= await findMessageRoute(createInstagramClient(this.deps, this.account));
          if (!isRecentCheck(checkedAt, clock.now())) {
            checkedAt = clock.now();
            if (!(await this.#isPublic(job))) break;
          }
          const firstTryAt = known && at <= known.firstTryAt ? known.firstTryAt : clock.now();
          const record = await store.trySave({ version: known?.version ?? 0, id, state: 'sent', firstTryAt });
          const outcome = record && (await this.#call(this.#route, job, commentId, deadlineAfterCheck(checkedAt)));
          if (outcome === 'accepted') sent++;
          if (record && outcome === 'refused') {
            await store.save({ ...record, state: 'refused' });
            return { linkedUntil, isFinished: false };
          }
        }
        linkedUntil = Math.max(at, linkedUntil ?? 0);
      }
      return { linkedUntil: comments.at(-1)?.at ?? linkedUntil, isFinished: true };
    } finally {
      if (sent > 0) await this.#count(job, mediaId, sent);
    }
  }

  async #isPublic(job: PublishedJob): Promise<boolean> {
    const visible = await readVisiblePost(new Forum(this.deps), this.account, job.postId);
    return !('reason' in visible) && !visible.isPrivate && isSamePost(job, visible.post, visible.topic.title);
  }

  /** After `refused`, certainly nothing was sent, and this scan sends no more. */
  async #call(route: MessageRoute, job: PublishedJob, commentId: string, deadline: number) {
    const { deps, account } = this;
    const { url, publicUrl = url } = deps.settings.forum;
    const title = [...toPlainTitle(job.title)].slice(0, MAX_TITLE_CHARACTERS).join('');
    const reply = { commentId, text: `${title}\n${publicUrl}/p/${job.postId}`, deadline };
    this.#left--;
    const error = await sendPrivateReply(createInstagramClient(deps, account), route, reply).catch(toServiceError);
    if (!error) return 'accepted';
    if (error instanceof GraphError && isAboutRecipient(error.info)) return 'spent';
    // During an outage each further call would use up a follower's one link.
    this.#left = 0;
    // Any other error, such as a passed deadline, comes before the request leaves.
    if (!(error instanceof GraphError) || isTurnedAway(error.info)) return 'refused';
    if (!isWriteRefused(error.info)) return 'spent';
    const now = deps.clock.now();
    await deps.ledger.changeAccount(account.id, (state) => ({
      ...state,
      linkRefusal: { since: now, ...state.linkRefusal, retryAt: now + HOUR, reason: error.info.message },
    }));
    this.#wasRefused = false;
    return 'refused';
  }

  async #count(job: PublishedJob, mediaId: string, sent: number): Promise<void> {
    const { deps, account } = this;
    const month =
      DateTime.fromMillis(deps.clock.now(), { zone: timeZoneOf(deps.settings, account) })
        .toISODate()
        ?.slice(0, 7) ?? '';
    const add = (each: Publication): Publication =>
      each.mediaId === mediaId
        ? { ...each, linksSent: { ...each.linksSent, [month]: (each.linksSent?.[month] ?? 0) + sent } }
        : each;
    await changeLiveJob(deps, job, (current) =>
      updatePublished(
        { ...current, previousPublications: current.previousPublications.map(add) },
        { publication: add(current.status.publication) },
      ),
    );
    if (this.#wasRefused)
      await deps.ledger.changeAccount(account.id, (state) => ({ ...state, linkRefusal: undefined }));
    this.#wasRefused = false;
  }
}
