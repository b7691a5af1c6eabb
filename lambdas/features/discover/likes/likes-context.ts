import { isDeepStrictEqual } from 'node:util';
import { VersionConflictError } from '../../../domain/errors.ts';
import { hashOf } from '../../../domain/hash.ts';
import type { Account, Rule } from '../../../domain/settings/schema.ts';
import type { SelectionOptions } from '../evaluate-post.ts';
import type { PollRun } from '../poll-run.ts';
import type { LikesState, RuleLikesState } from './likes-state.ts';
import { LIKES_STATE_ITEM } from './likes-state.ts';

export type LikesRule = Rule & { likes: NonNullable<Rule['likes']> };

export const goesByLikes = (rule: Rule): rule is LikesRule => rule.likes !== undefined;

/** What the search for one rule's liked posts works with. It may change only `state`. */
export interface LikesContext {
  account: Account;
  rule: LikesRule;
  state: RuleLikesState;
  /** Selects the posts that were written after their rule started. */
  selection: SelectionOptions;
  /** No post from before this time can be selected. */
  since: number;
  roundStartedAt: number;
  /** Stores the state now. Throws a `VersionConflictError` if another poller has changed it. */
  save(): Promise<void>;
}

/** A rule with `top` keeps its picks when its threshold changes. */
const keyOf = ({ categories, tags, likes, schedule }: LikesRule): string =>
  likes.top ? `top ${schedule?.id}` : hashOf(categories, tags, likes.min);

/** Loads a rule's state and runs `task`. The changed state is stored even if the task ends with an error. */
export async function withLikesContext(
  { deps: { ledger } }: PollRun,
  base: Omit<LikesContext, 'state' | 'save'>,
  task: (context: LikesContext) => Promise<void>,
): Promise<void> {
  const { account, rule } = base;
  let stored: LikesState = (await ledger.store(LIKES_STATE_ITEM).get(account.id)) ?? {
    version: 0,
    accountId: account.id,
    rules: [],
  };
  const key = keyOf(rule);
  const keys = account.rules.filter(goesByLikes).map(keyOf);
  const storedState = () => stored.rules.find((each) => each.key === key);
  const state = structuredClone(storedState() ?? { key, sweptAt: 0, checkedTopics: [], timeSlots: [] });

  async function save(): Promise<void> {
    if (isDeepStrictEqual(state, storedState())) return;
    const others = stored.rules.filter((each) => each.key !== key && keys.includes(each.key));
    stored = await ledger.store(LIKES_STATE_ITEM).save({ ...stored, rules: [...others, structuredClone(state)] });
  }

  try {
    await task({ ...base, state, save }).finally(save);
  } catch (error) {
    // Another poller is doing the same work.
    if (!(error instanceof VersionConflictError)) throw error;
  }
}
