import { toServiceError } from '../../domain/errors.ts';
import type { Content } from '../../domain/job/content.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { noticeOf } from '../../domain/job/notice.ts';
import { listShownParts, shownVersionOf } from '../../domain/job/shown.ts';
import { withoutUnusableUploads } from '../../domain/job/unusable-uploads.ts';
import { lastWarningNumber, warningsAfter } from '../../domain/job/warning.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { HOUR } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { inlineText } from '../../services/discourse/markdown.ts';
import type { Marker } from './marker.ts';
import { describeMissingPictures, uploadPreviewPictures } from './preview-pictures.ts';
import { describeNotes, describeParts, describeReplies, describeWarnings, SHORT_REPLY_HELP } from './preview-text.ts';
import { describeStateToModerators, postLink } from './state-text.ts';
import type { Thread } from './thread-item.ts';

/** Builds one post for a job's thread. */

export interface ThreadPost {
  text: string;
  marker: Omit<Marker, 'at'>;
  /** The uploads that the text uses, for the next preview to reuse. */
  pictures?: Thread['pictures'];
}

export interface ThreadPostOptions {
  /** The first words, such as the result of a reply. */
  lead?: string;
  withPreview: boolean;
  /** The thread's first post introduces the job, and explains every reply. */
  isFirst?: boolean;
}

/** A picture that cannot be fetched for this long no longer delays the message. */
const WAIT_FOR_PICTURES = HOUR;

const REPLIES_WITHOUT_PICTURES =
  'Reply `reject this`, or `slides:` with the numbers of the good slides. If the post is fixed, reply `approve this` to see it again.';

function introduce(deps: PublisherDeps, account: Account, job: Job): string {
  const where = deps.settings.accounts.length > 1 ? `the Instagram account ${inlineText(account.name)}` : 'Instagram';
  return `This is about ${postLink(deps, job)}${job.username ? ` by ${inlineText(job.username)}` : ''}, for ${where}.`;
}

async function buildPreview(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  thread: Thread,
): Promise<ThreadPost & { problem?: string | undefined }> {
  const { content, alert } = job;
  if (!content) return { text: '', marker: {} };
  const describe = (shown: Content, pictures: Thread['pictures']) =>
    [
      describeParts(listShownParts(shown, job), pictures, timeZoneOf(deps.settings, account)),
      ...describeNotes([...shown.notes, ...(pictures?.notes ?? [])]),
    ].join('\n\n');
  try {
    const pictures = await uploadPreviewPictures(deps, content, thread.pictures);
    const preview = shownVersionOf(job);
    const shown = withoutUnusableUploads(content, pictures.unusable);
    return { text: describe(shown, pictures), marker: { preview }, pictures };
  } catch (caught) {
    const error = toServiceError(caught);
    const isWorthRetrying =
      error.kind !== 'permanent' && deps.clock.now() - (alert?.since ?? deps.clock.now()) < WAIT_FOR_PICTURES;
    if (isWorthRetrying && isIn(job, 'review')) throw error;
    const problem = isIn(job, 'review')
      ? describeMissingPictures(deps.telemetry.redactor.clean(error.message))
      : undefined;
    return { text: describe(content, undefined), marker: {}, problem };
  }
}

export async function buildThreadPost(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  thread: Thread,
  options: ThreadPostOptions,
): Promise<ThreadPost> {
  const { lead, withPreview, isFirst } = options;
  const hasPreview = withPreview && isIn(job, 'review', 'waiting', 'failed', 'held');
  const preview = hasPreview ? await buildPreview(deps, account, job, thread) : undefined;
  const help =
    isIn(job, 'review') && (thread.previews.length === 0 && hasPreview ? describeReplies(job) : SHORT_REPLY_HELP);
  const { summary, replies } = await describeStateToModerators(deps, account, job);
  const parts = [
    isFirst && introduce(deps, account, job),
    lead,
    ...describeWarnings(job, warningsAfter(job, thread.warnedTo)),
    preview?.problem ?? summary,
    preview?.text,
    preview?.problem ? REPLIES_WITHOUT_PICTURES : help || replies,
  ];
  // A job in review has been told only once its content has been shown.
  const tells = isIn(job, 'review') && !hasPreview ? undefined : noticeOf(job);
  return {
    ...preview,
    text: parts.filter(Boolean).join('\n\n'),
    marker: { ...preview?.marker, tells, warnedTo: lastWarningNumber(job) || undefined },
  };
}

/** For a post that the forum refuses, such as one with a blocked word. It holds none of the member's text. */
export function buildRefusedPost(
  { settings }: PublisherDeps,
  job: Job,
  { answers, tells, warnedTo }: ThreadPost['marker'],
): ThreadPost {
  const warning = job.warnings ? ' There is also a warning about it, which whoever runs the bridge can read.' : '';
  const text = `The forum did not let me show [this post](${settings.forum.url}/p/${job.postId}) here, perhaps because of a blocked word. Its state is: ${job.status.state}.${warning} It cannot be approved without a preview, so please change it with \`caption:\`, reply \`reject this\`, or ask whoever runs the bridge.`;
  return { text, marker: { answers, tells, warnedTo } };
}
