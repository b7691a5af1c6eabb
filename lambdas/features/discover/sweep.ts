import { BridgeError, isInternalError, toBridgeError } from '../../domain/errors.ts';
import { describeUnreadableExclusion } from '../../domain/rules/known-names.ts';
import { ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import { BadResponseError } from '../../services/discourse/client.ts';
import { checkNames } from './check-names.ts';
import type { CursorParts } from './cursor/parts.ts';
import { BudgetExhaustedError, type PollRun } from './poll-run.ts';
import { withSweepContext } from './sweep-context.ts';
import { sweepSource } from './sweep-source.ts';

/** Whether an error concerns the whole run, and not only the list that was being read. */
const endsRun = (error: unknown): boolean =>
  error instanceof BudgetExhaustedError || (error instanceof BridgeError && !(error instanceof BadResponseError));

/** Finds posts that become eligible after the feed has passed their ids. An unfinished round goes on in the next run. */
export async function sweep(run: PollRun, parts: Pick<CursorParts, 'feed' | 'ruleStarts' | 'sweeps'>): Promise<void> {
  const { settings, telemetry } = run.deps;
  const { sweeps } = parts;
  if (sweeps.hasPending) await checkNames(run);
  for (const source of ruleSourcesOf(settings.accounts).filter(({ key }) => sweeps.isPending(key))) {
    const { key, account } = source;
    const problems = (await run.knownNames()).unreadableExclusions(account).map(describeUnreadableExclusion);
    try {
      if (problems.length > 0) sweeps.recordProblem(key, problems.join(' '));
      else sweeps.clearProblem(key);
      await withSweepContext(run, parts, source, (context) => sweepSource(run, context));
      sweeps.clearEvaluatedTopics(key);
      sweeps.recordListRead(key);
    } catch (error) {
      if (endsRun(error)) throw error;
      if (isInternalError(error)) telemetry.logError(error);
      // One list that cannot be read or stored must not stop the sweeps of the others.
      const reason = telemetry.redactor.clean(toBridgeError(error).message);
      sweeps.recordProblem(key, [reason, ...problems].join(' '));
      telemetry.log('error', 'rules', { reason });
    }
    sweeps.markSwept(key);
  }
}
