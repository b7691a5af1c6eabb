import { isDeepStrictEqual } from 'node:util';
import type { Ledger } from '../../services/ledger/ledger.ts';
import { IMPORTS_ITEM, MAX_IMPORTS } from './imports-item.ts';

/** Records which posts were passed over as imports, for `status`. It collects changes, so a page of posts costs one write. */
export class ImportLog {
  /** For each account and post: whether the post is passed over. */
  readonly #changes = new Map<string, Map<number, boolean>>();

  constructor(private readonly ledger: Ledger) {}

  add(accountId: string, postId: number): void {
    this.#changesOf(accountId).set(postId, true);
  }

  /** The post has a job now. */
  remove(accountId: string, postId: number): void {
    this.#changesOf(accountId).set(postId, false);
  }

  async save(): Promise<void> {
    for (const [accountId, changes] of this.#changes) {
      const stored = (await this.ledger.store(IMPORTS_ITEM).get(accountId)) ?? { version: 0, accountId, postIds: [] };
      await this.ledger.store(IMPORTS_ITEM).change(stored, (current) => {
        const postIds = [...new Set([...current.postIds, ...changes.keys()])]
          .filter((id) => changes.get(id) !== false)
          .sort((a, b) => a - b)
          .slice(0, MAX_IMPORTS);
        return isDeepStrictEqual(postIds, current.postIds) ? current : { ...current, postIds };
      });
      this.#changes.delete(accountId);
    }
  }

  #changesOf(accountId: string): Map<number, boolean> {
    const changes = this.#changes.get(accountId) ?? new Map<number, boolean>();
    this.#changes.set(accountId, changes);
    return changes;
  }
}
