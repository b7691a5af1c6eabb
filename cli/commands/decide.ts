import { messageOf } from '../../lambdas/errors/bridge-error.ts';
import type { Actor } from '../../lambdas/job/actor.ts';
import type { Content } from '../../lambdas/job/content.ts';
import type { Job, State } from '../../lambdas/job/job.ts';
import * as decisions from '../../lambdas/operate/decisions.ts';
import { accountsNamed, oneAccount } from '../../lambdas/operate/find-accounts.ts';
import { findJobs, jobsFor } from '../../lambdas/operate/find-jobs.ts';
import { isStranded, moveJob } from '../../lambdas/operate/move-jobs.ts';
import { resolveNotPublished, resolvePublished } from '../../lambdas/operate/resolve.ts';
import type { Deps } from '../../lambdas/runtime/deps.ts';
import { SettingsError } from '../../lambdas/settings/settings-error.ts';
import { commandActor } from '../actor.ts';
import { printJobs } from '../job-table.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';
import { confirm, printStderr } from '../terminal.ts';

export type JobOptions = Options & { account?: string };

type Decision = (deps: Deps, job: Job, actor: Actor) => Promise<Job>;

export function decideOne(typed: string, options: JobOptions, decide: Decision): Promise<void> {
  return withSession(options, async ({ deps }) => {
    const [job, other] = await jobsFor(deps, typed, options.account);
    if (!job || other) throw new SettingsError(`${typed} has a job on several accounts. Choose one with --account.`);
    await printJobs(deps, [await decide(deps, job, commandActor())], options);
  });
}

function decideAll(
  isWanted: (job: Job, deps: Deps) => boolean,
  options: JobOptions & { state?: State },
  decide: Decision,
): Promise<void> {
  return withSession(options, async ({ deps }) => {
    const ids = accountsNamed(deps.settings, options.account).map(({ id }) => id);
    const decided: Job[] = [];
    const jobs = await findJobs(
      deps,
      (job) => (!options.account || ids.includes(job.accountId)) && isWanted(job, deps),
      options.state,
    );
    for (const job of jobs) {
      await decide(deps, job, commandActor()).then(
        (next) => decided.push(next),
        (error: unknown) => {
          printStderr(`Job ${job.id} was left as it is: ${messageOf(error)}`);
          process.exitCode = 1;
        },
      );
    }
    await printJobs(deps, decided, options);
  });
}

export function describeContent({ caption, firstComment, slides, slideNumbers }: Content): string {
  const lines = slides.map(
    (slide, index) =>
      `${slideNumbers?.[index] ?? index + 1}. ${slide.kind === 'card' ? `a card: ${slide.title}` : slide.source}`,
  );
  return [caption, firstComment && `First comment: ${firstComment}`, lines.join('\n')].filter(Boolean).join('\n\n');
}

export const approve = (typed: string, options: JobOptions & { key?: string; drawing?: string }): Promise<void> =>
  decideOne(typed, options, async (deps, job, actor) => {
    const { content } = job;
    if (content && job.status.state === 'review' && !options.key) {
      printStderr(describeContent(content));
      if (process.stdin.isTTY && !(await confirm('\nPublish exactly this?'))) throw new Error('Nothing was approved.');
    }
    return decisions.approve(
      deps,
      job,
      { key: options.key ?? content?.key ?? '', drawingHash: options.drawing },
      actor,
    );
  });

export function reject(
  typed: string | undefined,
  options: JobOptions & { state?: State; before?: number },
): Promise<void> {
  const { state, before } = options;
  if (typed && !state && before === undefined) return decideOne(typed, options, decisions.reject);
  if (typed || !state || before === undefined) throw new SettingsError('Give a job, or both --state and --before.');
  return decideAll((job) => job.status.state === state && job.selectedAt < before, options, decisions.reject);
}

export function retry(
  typed: string | undefined,
  options: JobOptions & { failed?: boolean; stranded?: boolean },
): Promise<void> {
  const { account, failed, stranded } = options;
  if ([typed, failed, stranded].filter(Boolean).length !== 1)
    throw new SettingsError('Give a job, --failed or --stranded.');
  const retryOrMove: Decision = async (deps, job, actor) =>
    isStranded(deps, job)
      ? moveJob(deps, job, oneAccount(deps.settings, account), actor)
      : decisions.retry(deps, job, actor);
  if (typed) return decideOne(typed, options, retryOrMove);
  // For stranded jobs, --account names the account to move them to.
  if (stranded) return decideAll((job, deps) => isStranded(deps, job), { ...options, account: undefined }, retryOrMove);
  return decideAll((job) => job.status.state === 'failed', { ...options, state: 'failed' }, decisions.retry);
}

export function resolve(
  typed: string,
  options: JobOptions & { published?: string | true; notPublished?: boolean },
): Promise<void> {
  const { published, notPublished } = options;
  if (Boolean(published) === Boolean(notPublished))
    throw new SettingsError('Say which it is: --published [URL] or --not-published.');
  if (notPublished) return decideOne(typed, options, resolveNotPublished);
  return decideOne(typed, options, (deps, job, actor) =>
    resolvePublished(deps, job, published === true ? undefined : published, actor),
  );
}
