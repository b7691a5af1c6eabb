import { toServiceError } from '../../domain/errors.ts';
import type { Content } from '../../domain/job/content.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { noticeOf } from '../../domain/job/notice.ts';
import { listShownParts, shownVersionOf } from '../../domain/job/shown.ts';
import { withoutUnusableUploads } from '../../domain/job/unusable-uploads.ts';
import { lastWarningNumber, warningsAfter } from '../../domain/job/warning.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { type Wording, withDetails } from '../../domain/language/reason.ts';
import { reasonOfError } from '../../domain/refusals.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { HOUR } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { inlineText } from '../../services/discourse/markdown.ts';
import type { Choices, ThreadPost } from './bot-post.ts';
import { uploadPreviewPictures } from './preview-pictures.ts';
import { describeNotes, describeParts, describeWarnings } from './preview-text.ts';
import { describeStateToModerators, postLink } from './state-text.ts';
import type { Thread } from './thread-item.ts';

/** Builds one post for a job's thread. */

export interface ThreadPostOptions {
  /** The first words, such as the result of a reply. */
  lead?: string;
  withPreview: boolean;
  wording: Wording;
  /** The thread's first post introduces the job, and explains every reply. */
  isFirst?: boolean;
}

/** A picture that cannot be fetched for this long no longer delays the message. */
const WAIT_FOR_PICTURES = HOUR;

function introduce(deps: PublisherDeps, account: Account, job: Job, { say }: Wording): string {
  const values = { post: postLink(deps, job), author: inlineText(job.username) || '?' };
  const hasSeveral = deps.settings.accounts.length > 1;
  return say(
    hasSeveral
      ? { code: 'threadAboutAccount', ...values, account: inlineText(account.name) }
      : { code: 'threadAbout', ...values },
  );
}

async function buildPreview(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  thread: Thread,
  wording: Wording,
): Promise<ThreadPost & { problem?: string | undefined }> {
  const { content, alert } = job;
  if (!content) return { text: '', marker: {} };
  const describe = (shown: Content, pictures: Thread['pictures']) =>
    [
      describeParts(listShownParts(shown, job), pictures, wording, timeZoneOf(deps.settings, account)),
      ...describeNotes([...shown.notes, ...(pictures?.notes ?? [])], wording),
    ].join('\n\n');
  try {
    const pictures = await uploadPreviewPictures(deps, content, thread.pictures, wording);
    const preview = shownVersionOf(job);
    const shown = withoutUnusableUploads(content, pictures.unusable);
    return { text: describe(shown, pictures), marker: { preview }, pictures };
  } catch (caught) {
    const error = toServiceError(caught);
    const isWorthRetrying =
      error.kind !== 'permanent' && deps.clock.now() - (alert?.since ?? deps.clock.now()) < WAIT_FOR_PICTURES;
    if (isWorthRetrying && isIn(job, 'review')) throw error;
    const problem = isIn(job, 'review')
      ? wording.say({
          code: 'picturesMissing',
          problem: inlineText(deps.telemetry.redactor.clean(wording.say(reasonOfError(error)))),
        })
      : undefined;
    return { text: describe(content, undefined), marker: {}, problem };
  }
}

/** A preview gets a poll only if it shows everything. A held post gets one with its first message. */
function listChoices(
  job: Job,
  thread: Thread,
  isShown: boolean,
  replies: string | undefined,
  { say }: Wording,
): Choices {
  const summary = say('repliesSummary');
  if (isIn(job, 'held')) {
    const poll = { yes: say('pollLive'), no: say('pollNotLive'), heldAt: job.status.intent.at };
    return { poll, typed: replies ?? '', summary: say('questionSummary'), instead: replies };
  }
  const typed = say({ code: 'repliesList', postId: job.postId });
  if (!isIn(job, 'review')) return { poll: undefined, typed, summary, instead: replies };
  const poll = isShown ? { yes: say('pollApprove'), no: say('pollReject') } : undefined;
  const isFirstPreview = isShown && thread.previews.length === 0;
  return {
    poll,
    typed,
    summary,
    instead: isFirstPreview ? `${say('repliesHeading')}\n\n${typed}` : replies,
  };
}

export async function buildThreadPost(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  thread: Thread,
  { lead, withPreview, isFirst, wording }: ThreadPostOptions,
): Promise<ThreadPost> {
  const hasPreview = withPreview && isIn(job, 'review', 'waiting', 'failed', 'held');
  const preview = hasPreview ? await buildPreview(deps, account, job, thread, wording) : undefined;
  const { summary, replies } = await describeStateToModerators(deps, account, job, wording);
  const parts = [
    isFirst && introduce(deps, account, job, wording),
    lead,
    ...describeWarnings(job, warningsAfter(job, thread.warnedTo), wording),
    preview?.problem ?? summary,
    preview?.text,
    preview?.problem && wording.say('picturesMissingHelp'),
  ];
  // A job in review has been told only once its content has been shown.
  const tells = isIn(job, 'review') && !hasPreview ? undefined : noticeOf(job);
  return {
    ...preview,
    text: parts.filter(Boolean).join('\n\n'),
    ...(!preview?.problem && {
      choices: listChoices(job, thread, preview?.marker.preview !== undefined, replies, wording),
    }),
    marker: { ...preview?.marker, tells, warnedTo: lastWarningNumber(job) || undefined },
  };
}

/** For a post that the forum refuses, such as one with a blocked word. It holds none of the member's text. */
export function buildRefusedPost(
  { settings }: PublisherDeps,
  job: Job,
  { answers, tells, warnedTo, votes }: ThreadPost['marker'],
  { say }: Wording,
): ThreadPost {
  const refused: Reason = { code: 'previewRefused', url: `${settings.forum.url}/p/${job.postId}` };
  return {
    text: say(withDetails(refused, job.warnings && { code: 'warningRefused' })),
    marker: { answers, tells, warnedTo, votes },
  };
}
