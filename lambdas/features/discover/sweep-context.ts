import { isDeepStrictEqual } from 'node:util';
import type { RuleSource, RuleStart } from '../../domain/rules/rule-sources.ts';
import type { Restore } from './cursor/cursor-item.ts';
import type { FeedPosition } from './cursor/feed-position.ts';
import type { RuleStarts } from './cursor/rule-starts.ts';
import type { SweepSchedule } from './cursor/sweep-schedule.ts';
import type { SelectionOptions } from './evaluate-post.ts';
import type { PollRun } from './poll-run.ts';
import { BASELINE_PASSES, newSweepState, SWEEP_STATE_ITEM, type SweepState } from './sweep-state.ts';

/** What a sweep of one rule source works with. It may change only `state`. */
export interface SweepContext {
  source: RuleSource;
  state: SweepState;
  start: Readonly<RuleStart>;
  /** Selects the posts that were written after their rule started. */
  newPostSelection: SelectionOptions;
  /** The topics that the feed has evaluated since the last sweep. */
  evaluatedTopics: readonly number[];
  /** The forum's newest post id. */
  feedHead: number;
  /** A topic's age counts up to here, so that the time for which the bridge was down loses nothing. */
  lastSweptAt: number;
  /** No topic that the stored state knows was created later, even if the last sweep was interrupted. */
  knownUntil: number;
}

export interface SweepContextParts {
  feed: Pick<FeedPosition, 'head' | 'restore'>;
  ruleStarts: Pick<RuleStarts, 'get' | 'newPostSelection'>;
  sweeps: Pick<SweepSchedule, 'evaluatedTopics' | 'lastSweptAt'>;
}

/** Forgets the topic ids that a restored forum may use again. Old topics may have old tags back, so a baseline follows. */
function correctForRestore(state: SweepState, { lastPostAt, lastPostId, lastTopicId }: Restore): void {
  if (state.correctedForRestore === lastPostAt) return;
  const isInBackup = (topicId: number) => topicId <= lastTopicId;
  state.correctedForRestore = lastPostAt;
  state.seenTopicIds = state.seenTopicIds.filter(isInBackup);
  state.hiddenTopicIds = state.hiddenTopicIds.filter(isInBackup);
  state.blockedTopics = state.blockedTopics.filter(({ id }) => isInBackup(id));
  state.head = Math.min(state.head, lastPostId);
  state.baselinePasses = BASELINE_PASSES;
  delete state.pass;
  state.baselineSince = Math.min(lastPostAt, state.passedAt ?? lastPostAt);
  delete state.unverified;
  delete state.webhookTopicIds;
}

/** Loads a source's sweep state and runs `task`. The changed state is stored even if the task ends with an error. */
export async function withSweepContext(
  run: PollRun,
  { feed, ruleStarts, sweeps }: SweepContextParts,
  source: RuleSource,
  task: (context: SweepContext) => Promise<void>,
): Promise<void> {
  const { forum, deps } = run;
  const start = ruleStarts.get(source.key);
  if (!start) return;
  const reader = (await forum.hasKey()) ? (deps.settings.forum.apiUsername ?? 'key') : 'anonymous';
  const resetKey = source.kind === 'tag' ? `${start.at} ${reader}` : `${start.at}`;
  const stored = await deps.ledger.store(SWEEP_STATE_ITEM).get(source.key);
  const state: SweepState =
    stored?.resetKey === resetKey
      ? structuredClone(stored)
      : {
          ...newSweepState(source.key, resetKey, Math.max(start.at, stored?.passedAt ?? 0)),
          version: stored?.version ?? 0,
        };
  if (feed.restore) correctForRestore(state, feed.restore);
  const lastSweptAt = sweeps.lastSweptAt(source.key);
  const context: SweepContext = {
    source,
    state,
    start,
    newPostSelection: ruleStarts.newPostSelection(source.account),
    evaluatedTopics: sweeps.evaluatedTopics(source.key),
    feedHead: feed.head,
    lastSweptAt,
    knownUntil: Math.max(lastSweptAt, state.newestTopicAt ?? 0),
  };
  try {
    await task(context);
  } finally {
    if (!isDeepStrictEqual(state, stored)) await deps.ledger.store(SWEEP_STATE_ITEM).trySave(state);
  }
}
