import { isIn, type Job, type JobIn } from '../../domain/job/job.ts';
import { approve } from '../../domain/job/transitions.ts';
import { formatLongTime } from '../../domain/language/format-time.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { describeReason, isSameReason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { inlineText } from '../../services/discourse/markdown.ts';
import { expectedTimeOf, type JobView, presentJobs } from '../operate/job-view.ts';
import { findLiveCopies } from '../operate/live-copies.ts';
import { describeNotes } from './preview-text.ts';

/** Says in Markdown where a job stands and what a moderator can reply. The reader has not seen the docs. */

const tell = (reason: Reason) => inlineText(describeReason(reason));

const SOON = 3 * MINUTE;

export const postLink = ({ settings }: Deps, { postId, title }: Pick<Job, 'postId' | 'title'>): string =>
  `[${inlineText(title) || 'the post'}](${settings.forum.url}/p/${postId})`;

/** Completes "It goes out …". Undefined if the time is unknown. */
export function describeExpectedTime(deps: Deps, account: Account, view: JobView | undefined): string | undefined {
  const iso = view && expectedTimeOf(view);
  if (!iso) return undefined;
  const at = Date.parse(iso);
  const when =
    at < deps.clock.now() + SOON
      ? 'within a few minutes'
      : `on ${formatLongTime(at, timeZoneOf(deps.settings, account))}`;
  return view?.expectedAt ? `**${when}**` : `**${when}** if publishing is resumed now`;
}

/** Only a rule with `askConsent` composes the post while the consent is missing. */
const describeAsking = ({ rules }: Account, job: Job): string =>
  job.content && rules.some((rule) => rule.askConsent)
    ? ' I ask for that in a personal message.'
    : ` ${tell(job.reason)}`;

async function describeTiming(deps: Deps, account: Account, job: Job, start: string): Promise<string> {
  if (job.lacksConsent) return `${start} once ${inlineText(job.username)} has agreed.${describeAsking(account, job)}`;
  const [view] = await presentJobs(deps, [job]);
  const when = describeExpectedTime(deps, account, view);
  const reason = inlineText(view?.reason ?? '');
  if (!when) return `${start} later. ${reason}`;
  const isAsChosen = job.edits?.at !== undefined && view?.expectedAt === new Date(job.edits.at).toISOString();
  const needsNoReason = isAsChosen || view?.reasonCode === job.reason.code;
  return `${start} ${when}.${needsNoReason ? '' : ` ${reason}`}`;
}

/** Who made the job's present state, if a person did. */
function byWhom({ history, reason }: Job): string {
  const name = history.findLast((entry) => isSameReason(entry.reason, reason))?.by?.name;
  return name ? ` by ${inlineText(name)}` : '';
}

export interface StateText {
  summary: string;
  /** What can be replied in the job's own thread. */
  replies?: string;
}

const instagramLink = ({ status: { publication } }: JobIn<'published'>): string =>
  publication.permalink ? ` [See it on Instagram](<${encodeURI(publication.permalink)}>).` : '';

function describePublished(job: JobIn<'published'>): StateText {
  const { publication, removal } = job.status;
  const link = instagramLink(job);
  if (!removal)
    return {
      summary: [`**It is on Instagram.**${link}`, ...describeNotes(publication.notes)].join('\n\n'),
      replies: 'To take it down, reply `unpublish this`.',
    };
  if (removal.deletes && !removal.isRefused)
    return { summary: `**It is being taken off Instagram.** ${tell(removal.cause)}` };
  const problem = removal.isRefused
    ? `Instagram did not let me delete ${publication.goneAt ? 'its story' : 'it'}, so please delete it in the Instagram app.`
    : tell(removal.cause);
  return {
    summary: `**It should come off Instagram, and is still there.** ${problem}${link}`,
    replies: `- \`unpublish this\` ${removal.isRefused ? 'tries again to delete it' : 'deletes it from Instagram'}.
- \`it is not live\` tells me that you have deleted it yourself.
- \`it is live\` leaves it up.`,
  };
}

async function describeReview(deps: Deps, account: Account, job: JobIn<'review'>): Promise<StateText> {
  const approved = approve(job, job.content ?? { key: '' }, { via: 'forum' }, deps.clock.now());
  const timing = await describeTiming(deps, account, approved, 'If you approve it now, it goes out');
  const isRoutine = job.review.state === 'needed' && job.review.reason.code === 'approvalRule';
  const warnings = (await findLiveCopies(deps, job)).map(
    (copy) => `**It may repeat a post that is already live:** ${postLink(deps, copy)}.${instagramLink(copy)}`,
  );
  const summary = `**It needs a moderator’s approval.**${isRoutine ? '' : ` ${tell(job.reason)}`} ${timing}`;
  return { summary: [summary, ...warnings].join('\n\n') };
}

async function describeWaiting(deps: Deps, account: Account, job: Job): Promise<StateText> {
  const { review, consent, lacksConsent } = job;
  const approval =
    review.state === 'approved' ? `**Approved${review.by?.name ? ` by ${inlineText(review.by.name)}` : ''}.** ` : '';
  const agreement = consent?.answer?.agrees && !lacksConsent ? `**${inlineText(job.username)} has agreed.** ` : '';
  const timing =
    review.state === 'needed' && !lacksConsent
      ? '**I will show it here again in a moment, for approval.**'
      : await describeTiming(deps, account, job, 'It goes out');
  return { summary: approval + agreement + timing, replies: 'To stop it, reply `reject this`.' };
}

export async function describeStateToModerators(deps: Deps, account: Account, job: Job): Promise<StateText> {
  if (isIn(job, 'published')) return describePublished(job);
  if (isIn(job, 'review')) return describeReview(deps, account, job);
  const { status, reason } = job;
  switch (status.state) {
    case 'waiting':
      return describeWaiting(deps, account, job);
    case 'failed':
      return {
        summary: `**It could not be published.** ${tell(reason)}`,
        replies: 'When that is fixed, reply `retry this`. To give up, reply `reject this`.',
      };
    case 'skipped':
      if (status.consent === 'refused') return { summary: `**It will not go to Instagram.** ${tell(reason)}` };
      return {
        summary: status.isRejected
          ? `**Rejected${byWhom(job)}.** It will not go to Instagram.`
          : `**It will not go to Instagram.** ${tell(reason)}`,
        replies: `To ${status.consent ? 'ask again' : 'bring it back'}, reply \`retry this\`.`,
      };
    case 'held':
      return {
        summary:
          '**I cannot tell whether it reached Instagram.** No other post goes out on this account until a moderator answers.',
        replies: `Please look for it in the Instagram app, and reply:

- \`it is live\` if it is there.
- \`it is not live\` if it is not there. I will then publish it.`,
      };
    case 'removed':
      return {
        summary: [
          '**It has been taken off Instagram.**',
          ...(status.publication.notes ?? []).filter(({ code }) => code === 'storyMayRemain').map(tell),
        ].join(' '),
      };
    default:
      return { summary: '**It has been sent to Instagram.** The link will follow.' };
  }
}
