import type { Category } from '../../domain/forum.ts';
import type { RuleSource } from '../../domain/rules/rule-sources.ts';
import type { CursorParts } from './cursor/parts.ts';
import type { PollRun } from './poll-run.ts';
import { SWEEP_STATE_ITEM } from './sweep-state.ts';

type CategoryParts = Pick<CursorParts, 'feed' | 'ruleStarts' | 'sweeps' | 'rangeScans' | 'missingReplies'>;

/** A corrected name takes over the start and the sweep state of the old name, so it releases no older posts. */
async function takeOverFormerSource(
  { deps }: PollRun,
  { ruleStarts, sweeps }: CategoryParts,
  source: RuleSource,
  category: Category,
): Promise<boolean> {
  const former = ruleStarts.findFormerSource(source, category.id);
  if (!former) return false;
  const sweepStates = deps.ledger.store(SWEEP_STATE_ITEM);
  const [formerState, ownState] = await Promise.all([sweepStates.get(former.key), sweepStates.get(source.key)]);
  if (formerState) await sweepStates.save({ ...formerState, key: source.key, version: ownState?.version ?? 0 });
  ruleStarts.inherit(source.key, former);
  sweeps.recordListRead(source.key, former.lastSweptAt);
  return true;
}

/**
 * Remembers which category a rule's name means. No rule matches the category's posts between a rename and the
 * correction of the rule. So when the category is found again, those posts are scanned again, and so are the replies
 * that were skipped or came back meanwhile.
 */
export async function followCategory(run: PollRun, parts: CategoryParts, source: RuleSource): Promise<void> {
  const { feed, ruleStarts, sweeps, rangeScans, missingReplies } = parts;
  const { key, account, name } = source;
  const category = (await run.forum.categoriesIncluding([])).find(name);
  if (!category) return ruleStarts.recordCategoryMissing(key);

  const isRenamed = !ruleStarts.get(key)?.category && (await takeOverFormerSource(run, parts, source, category));
  const last = ruleStarts.get(key)?.category;
  if (last && (isRenamed || last.isMissing)) {
    rangeScans.recordMissedCategory(account.id, name, last.position + 1, feed.head);
    missingReplies.rereadSkippedFrom(account.id, sweeps.lastSweptAt(key));
    missingReplies.makeAllDue(run.deps.clock.now());
  }
  ruleStarts.recordCategoryFound(key, category.id, Math.min(feed.position, rangeScans.scannedTo(account.id)));
}
