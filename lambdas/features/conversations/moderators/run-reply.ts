import { BridgeError, InvalidStateError, PostChangedError } from '../../../domain/errors.ts';
import type { Post } from '../../../domain/forum.ts';
import type { Actor } from '../../../domain/job/actor.ts';
import { hasActedOn } from '../../../domain/job/actor.ts';
import { isIn, type Job, removalOf, type State } from '../../../domain/job/job.ts';
import { shownVersionOf } from '../../../domain/job/shown.ts';
import { hasOpenChange } from '../../../domain/job/warning.ts';
import { formatLongTime } from '../../../domain/language/format-time.ts';
import type { Decision, ParsedReply, ReplyEdits } from '../../../domain/language/parse-reply.ts';
import { parseTime } from '../../../domain/language/parse-time.ts';
import type { PlainCode, Wording } from '../../../domain/language/reason.ts';
import { reasonOfError } from '../../../domain/refusals.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { SettingsError } from '../../../domain/settings/settings-error.ts';
import { timeZoneOf } from '../../../domain/settings/time-zone.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { approve, reject, retry } from '../../operate/decisions.ts';
import { editJob } from '../../operate/edit-job.ts';
import { requestPost } from '../../operate/request-post.ts';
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
  wording: Wording;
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

const DECISIONS: Record<Decision, { states: State[]; refusal: PlainCode }> = {
  approve: { states: ['review'], refusal: 'nothingToApprove' },
  reject: { states: ['waiting', 'review', 'failed', 'skipped'], refusal: 'cannotReject' },
  retry: { states: ['waiting', 'failed', 'skipped'], refusal: 'nothingToRetry' },
  unpublish: {
    states: ['waiting', 'review', 'failed', 'skipped', 'published'],
    refusal: 'cannotTakeDown',
  },
  again: { states: ['published', 'removed'], refusal: 'cannotPublishAgain' },
  live: { states: ['held'], refusal: 'onlyForHeld' },
  notLive: { states: ['held'], refusal: 'onlyForHeld' },
};

/** A decision, and what its maker knew. `seen` is the newest preview, if they have seen it. */
export interface DecisionContext extends Pick<ReplyContext, 'deps' | 'account' | 'job' | 'wording'> {
  actor: Actor;
  decidedAt: number;
  seen: ShownPreview | undefined;
  hasPreviews: boolean;
}

async function publishAgain({ deps, account, job, actor, wording: { say } }: DecisionContext): Promise<ReplyResult> {
  const at = (job.edits?.at ?? 0) > deps.clock.now() ? job.edits?.at : undefined;
  try {
    await requestPost(deps, account, job.postId, actor, { again: true, at, isSuggestion: true });
    return { lead: '', show: 'state' };
  } catch (error) {
    if (!(error instanceof InvalidStateError) || reasonOfError(error).code !== 'requestIsRepeat') throw error;
    return { lead: `${say('nothingDone')} ${say('sameAsLive')} ${say('toCorrect')}`, show: 'nothing' };
  }
}

async function decide(context: DecisionContext, decision: Decision): Promise<ReplyResult> {
  const {
    deps,
    account,
    job,
    actor,
    seen,
    wording: { say },
  } = context;
  const { states, refusal } = DECISIONS[decision];
  const answersRemoval = removalOf(job) !== undefined && (decision === 'live' || decision === 'notLive');
  const answersChange = decision === 'live' && hasOpenChange(job);
  if (!isIn(job, ...states) && !answersRemoval && !answersChange) return { lead: say(refusal), show: 'state' };
  if (decision === 'again') return publishAgain(context);

  if (decision === 'approve') {
    const version = seen && { ...seen, chosenTime: seen.chosenTime ?? 0, doubtCount: seen.doubtCount ?? 0 };
    if (seen?.hasFailedEdit) return { lead: say('notApprovedAfterFailedEdit'), show: 'preview' };
    if (!version || version.chosenTime !== shownVersionOf(job).chosenTime)
      return { lead: say(context.hasPreviews ? 'notApprovedUnseen' : 'notApproved'), show: 'preview' };
    await approve(deps, job, version, actor, context.decidedAt);
  } else if (decision === 'reject') await reject(deps, job, actor);
  else if (decision === 'retry') await retry(deps, job, actor);
  else if (decision === 'unpublish') await unpublish(deps, account, job, actor);
  else if (decision === 'live') await resolvePublished(deps, job, undefined, actor);
  else await resolveNotPublished(deps, job, actor);
  return { lead: '', show: 'state' };
}

async function edit(
  { deps, account, job, reply, previews, wording }: ReplyContext,
  edits: ReplyEdits,
): Promise<ReplyResult> {
  const { say, language } = wording;
  if (!isIn(job, 'waiting', 'review', 'failed', 'removed')) {
    const lead = isIn(job, 'published') ? `${say('tooLateToEdit')} ${say('toCorrect')}` : say('cannotEditNow');
    return { lead, show: 'state', isFailedEdit: true };
  }
  const timeZone = timeZoneOf(deps.settings, account);
  const time = edits.at === undefined ? undefined : parseTime(edits.at, timeZone, reply.createdAt, wording);
  if (time && 'problem' in time)
    return { lead: `${say('nothingChanged')} ${inlineText(say(time.problem))}`, show: 'nothing', isFailedEdit: true };

  // A post that was taken down gets its next preview after `publish again`.
  const shown = isIn(job, 'removed') ? undefined : previews.at(-1);
  const edited = await editJob(deps, job, { ...edits, at: time?.at }, actorOf(reply), shown);
  const { reset, caption, slides, at: _, ...small } = edits;
  const hasAuthorChanged = edited.content?.postFingerprint !== job.content?.postFingerprint;
  const lead = [
    reset && say('editsAreGone'),
    caption !== undefined && say('captionIsChanged'),
    slides && say('slidesAreChanged'),
    Object.keys(small).length > 0 && say('changeIsMade'),
    time && say({ code: 'timeIsSet', time: formatLongTime(time.at, timeZone, language) }),
    hasAuthorChanged && say('postChangedToo'),
  ];
  const seen = findSeenPreview(previews, reply);
  const isOwnEdit =
    !hasAuthorChanged && seen?.key === job.content?.key && (seen?.chosenTime ?? 0) === (job.edits?.at ?? 0);
  return { lead: lead.filter(Boolean).join(' '), show: 'preview', isOwnEdit };
}

/** A transient error is thrown again, so that the reply or the vote is handled later. */
export function explainRefusal(
  { deps, wording: { say } }: Pick<ReplyContext, 'deps' | 'wording'>,
  error: unknown,
): ReplyResult {
  if (error instanceof PostChangedError)
    return { lead: `${say('nothingDone')} ${say(error.summaryReason)}`, show: 'preview' };
  const isFinal =
    error instanceof InvalidStateError ||
    error instanceof SettingsError ||
    (error instanceof BridgeError && error.kind === 'permanent');
  if (!isFinal) throw error;
  return {
    lead: `${say('nothingDone')} ${inlineText(deps.telemetry.redactor.clean(say(reasonOfError(error))))}`,
    show: 'nothing',
  };
}

export async function runDecision(context: DecisionContext, decision: Decision): Promise<ReplyResult> {
  if (hasActedOn(context.actor, context.job)) return { lead: context.wording.say('alreadyDone'), show: 'state' };
  return decide(context, decision).catch((error: unknown) => explainRefusal(context, error));
}

export async function runReply(context: ReplyContext, command: Command): Promise<ReplyResult> {
  const { reply, previews, job, wording } = context;
  const actor = actorOf(reply);
  if (command.kind === 'decision') {
    const seen = findSeenPreview(previews, reply);
    return runDecision(
      { ...context, actor, decidedAt: reply.createdAt, seen, hasPreviews: previews.length > 0 },
      command.decision,
    );
  }
  if (hasActedOn(actor, job)) return { lead: wording.say('alreadyDone'), show: 'preview' };
  try {
    const result = await edit(context, command.edits);
    return command.ignoredDecision ? { ...result, lead: `${result.lead} ${wording.say('decideSeparately')}` } : result;
  } catch (error) {
    return { ...explainRefusal(context, error), isFailedEdit: true };
  }
}
