import type { RangeScan } from './cursor-item.ts';

export type IdRange = Pick<RangeScan, 'from' | 'to' | 'since'>;

export const isDone = ({ position, to }: RangeScan): boolean => position >= to;

export const isBackfill = ({ kind }: RangeScan): boolean => kind === 'backfill';

export function newRangeScan(kind: RangeScan['kind'], accountId: string, { from, to, since }: IdRange): RangeScan {
  return { kind, accountId, from, position: from - 1, to, since, queued: 0 };
}

/** Owns the part of the cursor that lists the scans of older post ids. */
export class RangeScans {
  readonly #scans: RangeScan[];

  constructor(scans: RangeScan[]) {
    this.#scans = scans;
  }

  ofKind(kind: RangeScan['kind']): RangeScan[] {
    return this.#scans.filter((scan) => scan.kind === kind);
  }

  #overflowOf(accountId: string): RangeScan | undefined {
    return this.ofKind('overflow').find((each) => each.accountId === accountId);
  }

  hasOverflow(accountId: string): boolean {
    return this.#overflowOf(accountId) !== undefined;
  }

  /** Remembers a post that did not fit in an account's backlog. The feed can then go on for the other accounts. */
  recordOverflow(accountId: string, postId: number): void {
    const scan = this.#overflowOf(accountId);
    if (scan) {
      scan.position = Math.min(scan.position, postId - 1);
      scan.to = Math.max(scan.to, postId);
    } else {
      this.#scans.push(newRangeScan('overflow', accountId, { from: postId, to: postId, since: 0 }));
    }
  }

  /** Removes a finished overflow scan. A finished backfill stays, as the record of how many jobs it queued. */
  removeIfFinished(scan: RangeScan): void {
    const index = this.#scans.indexOf(scan);
    if (index >= 0 && !isBackfill(scan) && isDone(scan)) this.#scans.splice(index, 1);
  }
}
