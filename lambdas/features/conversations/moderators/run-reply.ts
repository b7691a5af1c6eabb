import { BridgeError, InvalidStateError, PostChangedError } from '../../../domain/errors.ts';
import type { Post } from '../../../domain/forum.ts';
import { hasActedOn } from '../../../domain/job/actor.ts';
import { isIn, type Job, removalOf, type State } from '../../../domain/job/job.ts';
import { shownVersionOf } from '../../../domain/job/shown.ts';
import { formatLongTime } from '../../../domain/language/format-time.ts';
import type { Decision, ParsedReply, ReplyEdits } from '../../../domain/language/parse-reply.ts';
import { parseTime } from '../../../domain/language/parse-time.ts';
import { describeReason } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { SettingsError } from '../../../domain/settings/settings-error.ts';
import { timeZoneOf } from '../../../domain/settings/time-zone.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { approve, reject, retry } from '../../operate/decisions.ts';
import { editJob } from '../../operate/edit-job.ts';
import { resolveNotPublished, resolvePublished } from '../../operate/resolve.ts';
import { unpublish } from '../../operate/unpublish.ts';
import { actorOf } from '../authorize.ts';
import type { ShownPreview } from '../thread-item.ts';
import { findSeenPreview } from './seen-preview.ts';

/** Carries out one moderator's reply in a job's thread, by the same functions as the command line and the console. */

export interface ReplyContext {
  deps: PublisherDeps;
  account: Account;
  job: Job;
  reply: Post;
  /** The previews before the reply. */
  previews: ShownPreview[];
}

/** How the response begins, and what follows. */
export interface ReplyResult {
  lead: string;
  show: 'nothing' | 'state' | 'preview';
  /** The preview differs from the one that the writer saw only by their own edit. */
  isOwnEdit?: boolean;
  isHint?: boolean;
  isFailedEdit?: boolean | undefined;
}

type Command = Extract<ParsedReply, { kind: 'decision' | 'edit' }>;

const DECISIONS: Record<Decision, { states: State[]; refusal: string }> = {
  approve: { states: ['review'], refusal: 'There is nothing to approve now.' },
  reject: { states: ['waiting', 'review', 'failed', 'skipped'], refusal: 'It cannot be rejected now.' },
  retry: { states: ['waiting', 'failed', 'skipped'], refusal: 'There is nothing to retry now.' },
  unpublish: {
    states: ['waiting', 'review', 'failed', 'skipped', 'published'],
    refusal: 'It cannot be taken down now.',
  },
  live: { states: ['held'], refusal: 'That reply is only for a post whose outcome is unknown.' },
  notLive: { states: ['held'], refusal: 'That reply is only for a post whose outcome is unknown.' },
};

async function decide({ deps, account, job, reply, previews }: ReplyContext, decision: Decision): Promise<ReplyResult> {
  const { states, refusal } = DECISIONS[decision];
  const answersRemoval = removalOf(job) !== undefined && (decision === 'live' || decision === 'notLive');
  if (!isIn(job, ...states) && !answersRemoval) return { lead: refusal, show: 'state' };

  const actor = actorOf(reply);
  if (decision === 'approve') {
    const seen = findSeenPreview(previews, reply);
    const version = seen && { ...seen, chosenTime: seen.chosenTime ?? 0, doubtCount: seen.doubtCount ?? 0 };
    if (seen?.hasFailedEdit)
      return {
        lead: '**Not approved yet,** because the last change did not work. Do you want it without that change?',
        show: 'preview',
      };
    if (!version || version.chosenTime !== shownVersionOf(job).chosenTime)
      return {
        lead: `**Not approved yet.**${previews.length > 0 ? ' The preview you saw may not be the latest. Please look at this one, and reply again.' : ''}`,
        show: 'preview',
      };
    await approve(deps, job, version, actor, reply.createdAt);
  } else if (decision === 'reject') await reject(deps, job, actor);
  else if (decision === 'retry') await retry(deps, job, actor);
  else if (decision === 'unpublish') await unpublish(deps, account, job, actor);
  else if (decision === 'live') await resolvePublished(deps, job, undefined, actor);
  else await resolveNotPublished(deps, job, actor);
  return { lead: '', show: 'state' };
}

async function edit({ deps, account, job, reply, previews }: ReplyContext, edits: ReplyEdits): Promise<ReplyResult> {
  if (!isIn(job, 'waiting', 'review', 'failed')) {
    const lead = isIn(job, 'published')
      ? 'It has already gone out, so it cannot be edited.'
      : 'It cannot be edited now.';
    return { lead, show: 'state', isFailedEdit: true };
  }
  const timeZone = timeZoneOf(deps.settings, account);
  const time = edits.at === undefined ? undefined : parseTime(edits.at, timeZone, reply.createdAt);
  if (time && 'problem' in time)
    return {
      lead: `**Nothing was changed.** ${inlineText(describeReason(time.problem))}`,
      show: 'nothing',
      isFailedEdit: true,
    };

  const shown = previews.at(-1);
  const edited = await editJob(deps, job, { ...edits, at: time?.at }, actorOf(reply), shown);
  const changes = [
    edits.reset && 'The earlier edits are gone.',
    edits.caption !== undefined && 'The caption is changed.',
    edits.slides && 'The slides are changed.',
    time && `The time is set to **${formatLongTime(time.at, timeZone)}**.`,
  ];
  const hasAuthorChanged = edited.content?.postFingerprint !== job.content?.postFingerprint;
  const seen = findSeenPreview(previews, reply);
  const isOwnEdit =
    !hasAuthorChanged && seen?.key === job.content?.key && (seen?.chosenTime ?? 0) === (job.edits?.at ?? 0);
  const lead = [...changes, hasAuthorChanged && 'The forum post has changed too, so please look at all of it again.'];
  return { lead: lead.filter(Boolean).join(' '), show: 'preview', isOwnEdit };
}

/** A transient error is thrown, so that the reply is handled again later. */
export async function runReply(context: ReplyContext, command: Command): Promise<ReplyResult> {
  if (hasActedOn(actorOf(context.reply), context.job)) {
    return { lead: 'That is done.', show: command.kind === 'edit' ? 'preview' : 'state' };
  }
  try {
    if (command.kind === 'decision') return await decide(context, command.decision);
    const result = await edit(context, command.edits);
    if (!command.ignoredDecision) return result;
    return {
      ...result,
      lead: `${result.lead} A reply that edits does nothing else, so please send your decision in a new reply.`,
    };
  } catch (error) {
    const isFailedEdit = command.kind === 'edit' || undefined;
    if (error instanceof PostChangedError)
      return { lead: `**Nothing was done.** ${error.summary}`, show: 'preview', isFailedEdit };
    const isFinal =
      error instanceof InvalidStateError ||
      error instanceof SettingsError ||
      (error instanceof BridgeError && error.kind === 'permanent');
    if (!isFinal) throw error;
    return {
      lead: `**Nothing was done.** ${inlineText(context.deps.telemetry.redactor.clean(error.message))}`,
      show: 'nothing',
      isFailedEdit,
    };
  }
}
