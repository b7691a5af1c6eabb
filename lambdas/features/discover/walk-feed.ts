import { ignoreBadResponse, STRIDE, type Window, walk } from '../../services/discourse/feed.ts';
import type { KnownPost } from './cursor/cursor-item.ts';
import type { PollRun } from './poll-run.ts';
import { readSinglePost } from './read-single-post.ts';

export interface WalkOptions {
  /** Posts that the forum could show before. They tell one bad post from a forum that fails on all posts. */
  knownPosts: readonly KnownPost[];
  /** Ids that need no request of their own. */
  skips?(postId: number): boolean;
  /** Runs before the ids of a failing page are read singly, which can take several runs. */
  onBadPage?(): Promise<void>;
}

/**
 * Yields every visible post with `from < id <= to`. One post that the forum cannot render makes every page around it
 * fail. So when a page fails twice, its ids are read one at a time.
 */
export async function* walkFeed(run: PollRun, from: number, to: number, options: WalkOptions): AsyncGenerator<Window> {
  let position = from;
  let failedAt: number | undefined;
  while (position < to) {
    try {
      for await (const window of walk(run.forum, position, to)) {
        position = window.upTo;
        yield window;
      }
    } catch (error) {
      ignoreBadResponse(error);
      if (failedAt !== position) {
        failedAt = position;
        continue;
      }
      await options.onBadPage?.();
      for (const last = Math.min(to, position + STRIDE); position < last; ) {
        const id = ++position;
        yield { rows: options.skips?.(id) ? [] : await readSinglePost(run, id, options.knownPosts), upTo: id };
      }
    }
  }
}
