import { keyOfSource, ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import type { RuleStarts } from './cursor/rule-starts.ts';
import type { PollRun } from './poll-run.ts';
import { SWEEP_STATE_ITEM } from './sweep-state.ts';

/**
 * Forgets the sources that have left the rules. If a category is only named differently now, its new name takes over the
 * start and the sweep state, so that the edit loses no post and releases no older one.
 */
export async function forgetRemovedSources({ forum, deps }: PollRun, ruleStarts: RuleStarts): Promise<void> {
  const sources = ruleSourcesOf(deps.settings.accounts);
  const removed = ruleStarts.keysOtherThan(sources.map(({ key }) => key));
  if (removed.length === 0) return;
  const { names } = await deps.ledger.knownNames.state();
  const states = deps.ledger.store(SWEEP_STATE_ITEM);
  let isAnyUnknown = false;
  for (const { key, account, kind, name } of sources) {
    const id = kind === 'category' && (await forum.categories()).find(name)?.id;
    isAnyUnknown ||= id === undefined;
    const former = names
      .filter((known) => known.kind === 'category' && known.ids.at(-1) === id)
      .map((known) => keyOfSource(account, kind, known.name))
      .find(
        (each) => removed.includes(each) && (ruleStarts.get(each)?.at ?? Number.NaN) < (ruleStarts.get(key)?.at ?? 0),
      );
    if (!former) continue;
    const [formerState, ownState] = await Promise.all([states.get(former), states.get(key)]);
    if (formerState) await states.trySave({ ...formerState, key, version: ownState?.version ?? 0 });
    ruleStarts.remove(former, key);
  }
  // A name that the forum does not show yet, or a mistyped one, may still turn out to mean a removed category.
  for (const key of removed) if (!isAnyUnknown || !key.includes(':category:')) ruleStarts.remove(key);
}
