import { messageOf } from '../../lambdas/domain/errors.ts';
import type { Actor } from '../../lambdas/domain/job/actor.ts';
import type { Card, Content } from '../../lambdas/domain/job/content.ts';
import { nameOfPost } from '../../lambdas/domain/job/describe-state.ts';
import type { Job, State } from '../../lambdas/domain/job/job.ts';
import { isIn } from '../../lambdas/domain/job/job.ts';
import { describePostChange } from '../../lambdas/domain/job/post-change.ts';
import type { ShownPart } from '../../lambdas/domain/job/shown.ts';
import { listShownParts, shownVersionOf } from '../../lambdas/domain/job/shown.ts';
import { describeWarning } from '../../lambdas/domain/job/warning.ts';
import { formatLongTime } from '../../lambdas/domain/language/format-time.ts';
import { describeReason } from '../../lambdas/domain/language/reason.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { timeZoneOf } from '../../lambdas/domain/settings/time-zone.ts';
import * as decisions from '../../lambdas/features/operate/decisions.ts';
import { accountOfJob, accountsNamed, oneAccount } from '../../lambdas/features/operate/find-accounts.ts';
import { findJobs, jobsFor } from '../../lambdas/features/operate/find-jobs.ts';
import { isStranded, moveJob } from '../../lambdas/features/operate/move-jobs.ts';
import { resolveNotPublished, resolvePublished } from '../../lambdas/features/operate/resolve.ts';
import type { Deps } from '../../lambdas/services/deps.ts';
import { commandActor } from '../actor.ts';
import type { DateArgument } from '../arguments.ts';
import { printJobs } from '../job-table.ts';
import type { Options } from '../options.ts';
import { questions } from '../prompts.ts';
import { withSession } from '../session.ts';
import { printStderr } from '../terminal.ts';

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
          printStderr(`${nameOfPost(job)} (job ${job.id}) was left as it is: ${messageOf(error)}`);
          process.exitCode = 1;
        },
      );
    }
    await printJobs(deps, decided, options);
  });
}

function describePart(part: ShownPart, timeZone: string): string {
  const describeCard = ({ title, text }: Card) => `a card: ${[title, text].filter(Boolean).join(' / ')}`;
  switch (part.kind) {
    case 'change': {
      const lines = describePostChange(part.change).map(({ label, quote }) => `${label} ${quote ?? ''}`.trim());
      return ['The post has changed on the forum.', ...lines].join('\n');
    }
    case 'slides':
      return part.slides
        .map(({ slide, number }) => `${number}. ${slide.kind === 'card' ? describeCard(slide) : slide.source}`)
        .join('\n');
    case 'cover':
      return `Cover of the reel: ${describeCard(part.card)}`;
    case 'caption':
      return part.text;
    case 'firstComment':
      return `First comment: ${part.text}`;
    case 'collaborator':
      return `Invited as a collaborator: @${part.text}`;
    case 'story':
      return `Story: the first slide, with "${part.title}" and "${part.credit}"`;
    case 'time':
      return `Chosen time: ${formatLongTime(part.at, timeZone)}`;
  }
}

/** All that would go out, and what a person should know before approving it. */
export function describeContent({ settings }: Deps, job: Job, content: Content): string {
  const timeZone = timeZoneOf(settings, accountOfJob(settings, job));
  const warnings = (job.warnings ?? []).map((warning) => Object.values(describeWarning(job, warning)).join(' '));
  const parts = listShownParts(content, job).map((part) => describePart(part, timeZone));
  return [
    ...(isIn(job, 'review') ? [describeReason(job.reason)] : []),
    ...warnings,
    ...parts,
    ...content.notes.map(describeReason),
  ].join('\n\n');
}

export const approve = (typed: string, options: JobOptions & { key?: string; drawing?: string }): Promise<void> =>
  decideOne(typed, options, async (deps, job, actor) => {
    if (options.key) return decisions.approve(deps, job, { key: options.key, drawingHash: options.drawing }, actor);
    if (job.content && isIn(job, 'review')) {
      printStderr(`${nameOfPost(job)}\n\n${describeContent(deps, job, job.content)}`);
      if (process.stdin.isTTY && !(await questions.confirm('Publish exactly this?')))
        throw new Error('Nothing was approved.');
    }
    const shown = shownVersionOf(job);
    return decisions.approve(deps, job, { ...shown, drawingHash: options.drawing ?? shown.drawingHash }, actor);
  });

export function reject(
  typed: string | undefined,
  options: JobOptions & { state?: State; before?: DateArgument },
): Promise<void> {
  const { state, before } = options;
  if (typed && !state && before === undefined) return decideOne(typed, options, decisions.reject);
  if (typed || !state || before === undefined) throw new SettingsError('Give a job, or both --state and --before.');
  const isWanted = ({ status, selectedAt, accountId }: Job, { settings }: Deps) => {
    const account = settings.accounts.find(({ id }) => id === accountId);
    return status.state === state && selectedAt < before.inZone(timeZoneOf(settings, account));
  };
  return decideAll(isWanted, options, decisions.reject);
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
