import { ruleSourcesOf } from '../../../domain/rules/rule-sources.ts';
import { BadResponseError } from '../../../services/discourse/client.ts';
import type { CursorParts } from '../cursor/parts.ts';
import type { PollRun } from '../poll-run.ts';
import { fillTimeSlots } from './fill-time-slots.ts';
import { goesByLikes, type LikesContext, withLikesContext } from './likes-context.ts';
import { selectLikedPosts } from './select-liked.ts';

type Parts = Pick<CursorParts, 'ruleStarts' | 'sweeps'>;

async function forEachRule(
  run: PollRun,
  { ruleStarts, sweeps }: Parts,
  kind: 'top' | 'min',
  task: (context: LikesContext) => Promise<void>,
): Promise<void> {
  const { settings, clock, telemetry } = run.deps;
  for (const account of settings.accounts) {
    for (const rule of account.rules.filter(goesByLikes).filter(({ likes }) => likes.top === (kind === 'top'))) {
      const since = Math.max(clock.now() - rule.likes.within, ruleStarts.earliestLikedPostAt(account, rule));
      const selection = ruleStarts.newPostSelection(account);
      const { roundStartedAt } = sweeps;
      await withLikesContext(run, { account, rule, selection, since, roundStartedAt }, task).catch((error: unknown) => {
        if (!(error instanceof BadResponseError)) throw error;
        // One list that cannot be read must not stop the rest of the run.
        const reason = telemetry.redactor.clean(`The most-liked posts cannot be listed. ${error.message}`);
        telemetry.log('error', 'rules', { reason });
        for (const { key } of ruleSourcesOf([{ ...account, rules: [rule] }])) sweeps.recordProblem(key, reason);
      });
    }
  }
}

/** For the rules with `likes.top`. This is done in every run, because a time slot does not wait for the next sweep. */
export const pickTopPosts = (run: PollRun, parts: Parts): Promise<void> =>
  forEachRule(run, parts, 'top', async (context) => {
    if (context.rule.schedule) await fillTimeSlots(run, context, context.rule.schedule);
  });

/** For the rules with only `likes.min`, once in each round of sweeps. */
export const sweepLikes = (run: PollRun, parts: Parts): Promise<void> =>
  forEachRule(run, parts, 'min', (context) => selectLikedPosts(run, context));
