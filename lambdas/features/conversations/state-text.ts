import { isIn, type Job, type JobIn } from '../../domain/job/job.ts';
import { approve } from '../../domain/job/transitions.ts';
import { hasOpenChange } from '../../domain/job/warning.ts';
import { formatLongTime } from '../../domain/language/format-time.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { isSameReason, type Wording } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { inlineText } from '../../services/discourse/markdown.ts';
import { explainWaits } from '../operate/explain-waits.ts';
import { expectedTimeOf, type JobView, toView } from '../operate/job-view.ts';
import { findLiveCopies } from '../operate/live-copies.ts';
import { describeNotes, linkTarget } from './preview-text.ts';

/** Says in Markdown where a job stands and what a moderator can reply. The reader has not seen the docs. */

const SOON = 3 * MINUTE;

export const postLink = ({ settings }: Deps, { postId, title }: Pick<Job, 'postId' | 'title'>): string =>
  `[${inlineText(title) || `P${postId}`}](${settings.forum.url}/p/${postId})`;

/** Completes "It goes out …". Undefined if the time is unknown. */
export function describeExpectedTime(
  deps: Deps,
  account: Account,
  view: JobView | undefined,
  { say, language }: Wording,
): string | undefined {
  const iso = view && expectedTimeOf(view);
  if (!iso) return undefined;
  const at = Date.parse(iso);
  const when =
    at < deps.clock.now() + SOON
      ? say('soon')
      : say({ code: 'onDate', time: formatLongTime(at, timeZoneOf(deps.settings, account), language) });
  return view?.expectedAt ? when : say({ code: 'ifResumed', when });
}

export interface StateText {
  summary: string;
  /** What can be replied in the job's own thread. Each reply is set as code. */
  replies?: string | undefined;
}

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' ');

class StateWriter {
  readonly say: Wording['say'];

  constructor(
    private readonly deps: Deps,
    private readonly account: Account,
    private readonly wording: Wording,
  ) {
    this.say = wording.say;
  }

  /** A reason can hold a member's text. */
  tell(reason: Reason): string {
    return inlineText(this.say(reason));
  }

  link({ status: { publication } }: JobIn<'published'>): string | undefined {
    return publication.permalink && this.say({ code: 'seeOnInstagram', url: linkTarget(publication.permalink) });
  }

  /** For a post that is to be published again. */
  earlierPost({ previousPublications }: Job): string[] {
    const live = previousPublications.findLast(({ goneAt }) => !goneAt);
    const link = live?.permalink && this.say({ code: 'seeOnInstagram', url: linkTarget(live.permalink) });
    return live ? [sentences(this.say('earlierPostStays'), link)] : [];
  }

  async timing(job: Job, condition: '' | 'IfApproved'): Promise<string> {
    const { deps, account, say } = this;
    if (job.lacksConsent) {
      // Only a rule with `askConsent` composes the post while the consent is missing.
      const isAsked = job.content && account.rules.some((rule) => rule.askConsent);
      const start = say({ code: `goesOutAfterConsent${condition}`, username: inlineText(job.username) });
      return sentences(start, isAsked ? say('askingInMessage') : this.tell(job.reason));
    }
    const wait = (await explainWaits(deps, [job])).get(job.id);
    const view = toView(deps, job, wait);
    const reason = wait?.reason ?? job.reason;
    const when = describeExpectedTime(deps, account, view, this.wording);
    if (!when) return sentences(say(`goesOutLater${condition}`), this.tell(reason));
    const isAsChosen = job.edits?.at !== undefined && wait?.expectedAt === job.edits.at;
    const needsReason = !isAsChosen && !isSameReason(reason, job.reason);
    return sentences(say({ code: `goesOut${condition}`, when }), needsReason && this.tell(reason));
  }

  published(job: JobIn<'published'>): StateText {
    const { say } = this;
    const { publication, removal } = job.status;
    if (!removal) {
      const summary = [sentences(say('stateLive'), this.link(job)), ...describeNotes(publication.notes, this.wording)];
      const number =
        job.commentLog?.toldAt && job.comments?.find(({ isUntold, isHidden }) => !isUntold && !isHidden)?.number;
      const toAnswer = number ? say({ code: 'toAnswerComment', number }) : undefined;
      const replies = hasOpenChange(job)
        ? say('toAnswerChange')
        : sentences(toAnswer, say('toComment'), say('toTakeDown'));
      return { summary: summary.join('\n\n'), replies };
    }
    if (removal.deletes && !removal.isRefused)
      return { summary: sentences(say('stateDeleting'), this.tell(removal.cause)) };
    if (removal.withdrawn) {
      const summary = sentences(say('stateAsksTakeDown'), this.tell(removal.cause), this.link(job));
      return { summary, replies: `${say('toDecideRemoval')}\n\n${say('toPublishAgain')}` };
    }
    const problem = removal.isRefused
      ? say(publication.goneAt ? 'stateStoryNotDeleted' : 'stateNotDeleted')
      : this.tell(removal.cause);
    return { summary: sentences(say('stateOverstaying'), problem, this.link(job)), replies: say('toDecideRemoval') };
  }

  async review(job: JobIn<'review'>): Promise<StateText> {
    const { deps, say } = this;
    const approved = approve(job, job.content ?? { key: '' }, { via: 'forum' }, deps.clock.now());
    const isRoutine = job.review.state === 'needed' && job.review.reason.code === 'approvalRule';
    const summary = sentences(
      say('stateReview'),
      !isRoutine && this.tell(job.reason),
      await this.timing(approved, 'IfApproved'),
    );
    const copies = (await findLiveCopies(deps, job)).map((copy) =>
      sentences(say({ code: 'stateMayRepeat', post: postLink(deps, copy) }), this.link(copy)),
    );
    return { summary: [summary, ...this.earlierPost(job), ...copies].join('\n\n'), replies: say('repliesShort') };
  }

  async waiting(job: Job): Promise<StateText> {
    const { say } = this;
    const { review, consent, lacksConsent, username } = job;
    const name = review.state === 'approved' && review.by?.name;
    const summary = sentences(
      review.state === 'approved' && say(name ? { code: 'stateApprovedBy', name: inlineText(name) } : 'stateApproved'),
      consent?.answer?.agrees && !lacksConsent && say({ code: 'stateAgreed', username: inlineText(username) }),
      review.state === 'needed' && !lacksConsent ? say('statePreviewFollows') : await this.timing(job, ''),
    );
    return {
      summary: [summary, ...(review.state === 'needed' ? this.earlierPost(job) : [])].join('\n\n'),
      replies: say('toStop'),
    };
  }

  skipped({ status, reason, history }: JobIn<'skipped'>): StateText {
    const { say } = this;
    const name = history.findLast((entry) => isSameReason(entry.reason, reason))?.by?.name;
    const summary = status.isRejected
      ? say(name ? { code: 'stateRejectedBy', name: inlineText(name) } : 'stateRejected')
      : sentences(say('stateSkipped'), this.tell(reason));
    return {
      summary,
      replies: status.consent === 'refused' ? undefined : say(status.consent ? 'toAskAgain' : 'toBringBack'),
    };
  }
}

export async function describeStateToModerators(
  deps: Deps,
  account: Account,
  job: Job,
  wording: Wording,
): Promise<StateText> {
  const writer = new StateWriter(deps, account, wording);
  const { say } = wording;
  if (isIn(job, 'published')) return writer.published(job);
  if (isIn(job, 'review')) return writer.review(job);
  if (isIn(job, 'waiting')) return writer.waiting(job);
  if (isIn(job, 'skipped')) return writer.skipped(job);
  const { status, reason } = job;
  if (status.state === 'failed' && reason.code === 'cardAfterFailure') return { summary: say('stateReadyToRetry') };
  if (status.state === 'failed')
    return { summary: sentences(say('stateFailed'), writer.tell(reason)), replies: say('toRetry') };
  if (status.state === 'held') return { summary: say('stateHeld'), replies: say('toResolve') };
  if (status.state !== 'removed') return { summary: say('stateSent') };
  const mayStoryRemain = status.publication.notes?.some(({ code }) => code === 'storyMayRemain');
  return {
    summary: sentences(say('stateRemoved'), mayStoryRemain && say('storyMayRemain')),
    replies: say('toPublishAgain'),
  };
}
