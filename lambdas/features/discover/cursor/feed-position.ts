import { MINUTE } from '../../../domain/time.ts';
import { headOf } from '../../../services/discourse/feed.ts';
import type { FeedRow } from '../../../services/discourse/responses.ts';
import { isTimeFor } from '../is-time-for.ts';
import type { FeedState, KnownPost, Restore } from './cursor-item.ts';
import { mergeKnownPosts } from './known-posts.ts';
import type { IdSpan } from './missing-replies.ts';

/** A post gets its id before its transaction commits. So a lower id can appear up to this long after a higher id. */
const LATE_COMMIT = 3 * MINUTE;
const MAX_EVALUATED_POSTS = 2000;
const MAX_RECENT_HEADS = 200;

/** Owns the part of the cursor that says how far the feed has been read. */
export class FeedPosition {
  readonly #state: FeedState;

  constructor(state: FeedState) {
    this.#state = state;
  }

  get forumUrl(): string {
    return this.#state.forumUrl;
  }

  get position(): number {
    return this.#state.position;
  }

  get scannedTo(): number {
    return this.#state.scannedTo;
  }

  get head(): number {
    return this.#state.head;
  }

  get caughtUpAt(): number {
    return this.#state.caughtUpAt;
  }

  get knownPosts(): readonly KnownPost[] {
    return this.#state.knownPosts ?? [];
  }

  get lastPostAt(): number {
    return this.#state.lastPostAt ?? 0;
  }

  get latestDateSeen(): number {
    return this.#state.latestDateSeen ?? 0;
  }

  get restore(): Readonly<Restore> | undefined {
    return this.#state.restore;
  }

  get hasStarted(): boolean {
    return this.#state.probedAt !== 0;
  }

  /** The feed is due when the interval has passed, or when the last run did not reach the head. */
  isDue(pollEvery: number, now: number): boolean {
    const { caughtUpAt, probedAt } = this.#state;
    return caughtUpAt < probedAt || isTimeFor(probedAt, pollEvery, now);
  }

  hasEvaluated(postId: number): boolean {
    return postId <= this.#state.position || this.#state.evaluatedPostIds.includes(postId);
  }

  /** After a restore the feed goes back further than the backup. It then meets posts that it has evaluated before. */
  wasEvaluatedBeforeRestore({ id, post }: FeedRow): boolean {
    const { restore } = this.#state;
    return (
      restore !== undefined && post !== undefined && id <= restore.scannedTo && post.createdAt <= restore.lastPostAt
    );
  }

  /** The ids above the position, and up to `upTo`, for which the feed has shown no post. */
  gapsUpTo(upTo: number): IdSpan[] {
    const { position, evaluatedPostIds } = this.#state;
    const bounds = [position, ...evaluatedPostIds.filter((id) => id <= upTo).sort((a, b) => a - b)];
    return bounds
      .map((id, index) => ({ from: id + 1, to: (bounds[index + 1] ?? upTo + 1) - 1 }))
      .filter(({ from, to }) => from <= to);
  }

  /** The highest id below which no post can still be committed late. */
  safeHead(now: number): number {
    const oldHeads = this.#state.recentHeads.filter(({ at }) => at <= now - LATE_COMMIT);
    return Math.max(this.#state.position, ...oldHeads.map(({ head }) => head));
  }

  setForumUrl(url: string): void {
    this.#state.forumUrl = url;
  }

  /** Sets the id after which the first run starts to read. */
  startAfter(postId: number): void {
    this.#state.position = postId;
    this.#state.scannedTo = postId;
  }

  /** Goes back to the last post of the backup, and forgets all that the feed showed after it. */
  recordRestore(restore: Restore): void {
    const state = this.#state;
    state.restore = restore;
    state.position = Math.min(state.position, restore.lastPostId);
    state.scannedTo = state.position;
    state.head = state.position;
    state.recentHeads = [];
    state.evaluatedPostIds = [];
    state.knownPosts = [];
  }

  recordProbe(page: FeedRow[], runStartedAt: number, now: number): void {
    const state = this.#state;
    state.probedAt = runStartedAt;
    const latestDate = Math.max(0, ...page.map(({ post }) => Math.min(post?.createdAt ?? 0, now)));
    state.latestDateSeen = Math.max(this.latestDateSeen, latestDate);
    // Below the head, a post with a new date may be the first sign of a restore that is not yet certain.
    if (headOf(page) >= state.head || this.knownPosts.length === 0) state.lastPostAt = state.latestDateSeen;
    state.knownPosts = mergeKnownPosts(this.knownPosts, page);
    this.recordHead(headOf(page), now);
  }

  recordHead(head: number, now: number): void {
    const state = this.#state;
    if (head <= state.head) return;
    state.head = head;
    state.recentHeads = [...state.recentHeads, { at: now, head }].slice(-MAX_RECENT_HEADS);
  }

  recordEvaluated(postId: number): void {
    const { evaluatedPostIds } = this.#state;
    if (evaluatedPostIds.push(postId) > MAX_EVALUATED_POSTS) evaluatedPostIds.shift();
  }

  recordScannedTo(postId: number): void {
    this.#state.scannedTo = postId;
  }

  recordCaughtUp(now: number): void {
    this.#state.scannedTo = this.#state.head;
    this.#state.caughtUpAt = now;
  }

  /** Marks every id up to `position` as finished. Only gaps and range scans are read below it again. */
  advanceTo(position: number): void {
    const state = this.#state;
    state.position = position;
    state.recentHeads = state.recentHeads.filter(({ head }) => head > position);
    state.evaluatedPostIds = state.evaluatedPostIds.filter((id) => id > position);
  }
}
