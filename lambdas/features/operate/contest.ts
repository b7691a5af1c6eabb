import { findUploads } from '../../domain/compose/text/find-uploads.ts';
import { parseCooked } from '../../domain/compose/text/parse-cooked-html.ts';
import type { Post } from '../../domain/forum.ts';
import { type Actor, hasActedOn } from '../../domain/job/actor.ts';
import { isIn } from '../../domain/job/job.ts';
import { isSamePost } from '../../domain/job/source.ts';
import { ENGLISH_WORDING } from '../../domain/language/reason.ts';
import { createStateError, reasonOfError } from '../../domain/refusals.ts';
import { MAX_CONTEST_WINNERS } from '../../domain/settings/constants.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchNextPosts } from '../../services/discourse/topic-posts.ts';
import { readVisiblePost, type VisiblePost } from '../../services/discourse/visibility.ts';
import { RuleSelection } from '../preview/rule-selection.ts';
import type { Contest, ContestEntry } from './contest-item.ts';
import { isOpenToSuggestion, isRequestRefusal, requestPost } from './request-post.ts';

/** These take the places of entries that cannot be published. */
const RUNNERS_UP = 20;

/** Discourse allows a visitor 200 requests a minute, and 50 in ten seconds. Queueing an entry takes several. */
const PAUSE_AFTER = { reading: 0.4 * SECOND, queueing: 2 * SECOND };

/** Of two entries with the same likes, the earlier reply wins. */
const byRank = (a: ContestEntry, b: ContestEntry): number => b.likes - a.likes || a.number - b.number;

export const isDecided = ({ unreadIds, candidates, winners, count }: Contest): boolean =>
  unreadIds.length === 0 && (candidates.length === 0 || winners.length >= count);

/**
 * Puts a topic's most-liked entries up for review, in small steps, so that a long topic can outlast a rate limit or
 * a function's time. Throws an `InvalidStateError` if the topic cannot be used.
 */
export class ContestRunner {
  readonly #forum: Forum;
  #firstPost: VisiblePost | undefined;

  constructor(
    private readonly deps: Deps,
    private readonly account: Account,
    private readonly actor: Actor,
  ) {
    this.#forum = new Forum(deps);
  }

  async start(id: string, topicId: number, count: number): Promise<Contest> {
    if (count < 1 || count > MAX_CONTEST_WINNERS)
      throw createStateError({ code: 'contestBadCount', limit: MAX_CONTEST_WINNERS });
    const topic = await this.#forum.topic(topicId, 'bridge');
    const first = topic instanceof NotAccessible ? undefined : topic.posts[0];
    if (topic instanceof NotAccessible || !first) throw createStateError({ code: 'contestUnreadable' });
    await this.#readFirstPost(first.id);
    if (topic.postIds.length === 0) throw createStateError({ code: 'contestTooLong' });
    return {
      version: 0,
      id,
      startedAt: this.deps.clock.now(),
      topicId,
      firstPostId: first.id,
      title: topic.title,
      count,
      unreadIds: topic.postIds.filter((postId) => postId !== first.id),
      entryCount: 0,
      candidates: [],
      winners: [],
      refused: [],
    };
  }

  /** Reads some replies or, once all are read, queues the next entry. A step that failed is safe to repeat. */
  async step(contest: Contest): Promise<Contest> {
    const [best] = contest.candidates;
    const isQueueing = best && contest.unreadIds.length === 0;
    const next = isQueueing ? await this.#queue(contest, best) : await this.#readReplies(contest);
    if (!isDecided(next)) await this.deps.clock.sleep(PAUSE_AFTER[isQueueing ? 'queueing' : 'reading']);
    return next;
  }

  /** The privacy check of the whole topic. Each winner gets its own check too. */
  async #readFirstPost(postId: number): Promise<VisiblePost> {
    const visible = this.#firstPost ?? (await readVisiblePost(this.#forum, this.account, postId));
    if ('reason' in visible) throw createStateError(visible.reason);
    this.#firstPost = visible;
    return visible;
  }

  async #readReplies(contest: Contest): Promise<Contest> {
    const { deps, account } = this;
    const forum = this.#forum;
    const first = await this.#readFirstPost(contest.firstPostId);
    const categories = await forum.categories(first.topic.categoryId);
    const names = await deps.ledger.knownNames.load([account]);
    const { logoUrl } = await forum.site();
    const reader = first.isPrivate ? 'bridge' : 'anonymous';
    const page = await fetchNextPosts(forum, contest.topicId, contest.unreadIds, reader);
    if (page instanceof NotAccessible) throw createStateError({ code: 'contestUnreadable' });

    const hasPicture = ({ cooked, isFromEmail }: Post) =>
      findUploads(parseCooked(cooked).nodes, deps.settings.forum, logoUrl, { isFromEmail }).inOrder.length > 0;
    const entries: ContestEntry[] = [];
    let { exclusionReason } = contest;
    for (const post of page.posts.filter((each) => !each.ineligibleReason && hasPicture(each))) {
      const likes = { count: post.likes, at: deps.clock.now() };
      const excluded = new RuleSelection(forum, account, { ...first, post }, categories, names, likes).exclusion();
      if (excluded) exclusionReason = excluded.reason;
      else entries.push({ postId: post.id, number: post.number, username: post.username, likes: post.likes });
    }
    return {
      ...contest,
      unreadIds: page.remainingIds,
      entryCount: contest.entryCount + entries.length,
      exclusionReason,
      candidates: [...contest.candidates, ...entries].sort(byRank).slice(0, contest.count + RUNNERS_UP),
    };
  }

  /** An entry that is published, in review or rejected keeps its place, so a repeated command adds no other entry. */
  async #queue(contest: Contest, entry: ContestEntry): Promise<Contest> {
    const { deps, account, actor } = this;
    const rest = { ...contest, candidates: contest.candidates.slice(1) };
    const won = (jobId: string, hadJob: boolean) => ({
      ...rest,
      winners: [...contest.winners, { ...entry, jobId, hadJob }],
    });

    const jobs = await deps.ledger.jobsOfPost(account.id, entry.postId);
    const queued = jobs.find((job) => hasActedOn(actor, job));
    if (queued) return won(queued.id, false);
    const post = jobs.length > 0 ? await this.#forum.post(entry.postId, 'bridge') : undefined;
    const existing = jobs.findLast(
      (job) => post && !(post instanceof NotAccessible) && isSamePost(job, post, undefined),
    );
    const isRejected = existing && isIn(existing, 'skipped') && existing.status.isRejected;
    if (existing && (isRejected || !isOpenToSuggestion(existing))) return won(existing.id, true);

    const reviewReason = { code: 'contest', place: contest.winners.length + 1, likes: entry.likes } as const;
    try {
      return won(
        (await requestPost(deps, account, entry.postId, actor, { isSuggestion: true, reviewReason })).id,
        false,
      );
    } catch (error) {
      if (!isRequestRefusal(error)) throw error;
      return { ...rest, refused: [...contest.refused, { ...entry, reason: error.message, why: reasonOfError(error) }] };
    }
  }
}

/** What a person should know about a decided contest, apart from its winners. */
export function describeContestNotes(contest: Contest, { say } = ENGLISH_WORDING): string[] {
  const { winners, candidates, refused, count, entryCount } = contest;
  const notes = refused.map(({ number, username, reason, why }) =>
    say({ code: 'contestLeftOut', number, name: username, why: why ?? reason }),
  );
  const [next] = candidates;
  if (next && next.likes === winners.at(-1)?.likes)
    notes.push(say({ code: 'contestTie', number: next.number, name: next.username, likes: next.likes }));
  const why = contest.exclusionReason ?? contest.exclusion;
  if (entryCount === 0) notes.push(say(why ? { code: 'contestAllExcluded', why } : 'contestNoEntries'));
  else if (winners.length < count) notes.push(say({ code: 'contestUnfilled', filled: winners.length, count }));
  return notes;
}
