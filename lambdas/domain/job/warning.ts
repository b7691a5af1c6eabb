import { ENGLISH_WORDING } from '../language/reason.ts';
import type { Job } from './job.ts';
import { publicationOf } from './job.ts';
import type { NewWarning, Warning } from './parts.ts';
import { describePostChange } from './post-change.ts';

const MAX_WARNINGS = 5;

export const lastWarningNumber = ({ warnings }: Job): number => warnings?.at(-1)?.number ?? 0;

export const warningsAfter = ({ warnings = [] }: Job, number = 0): Warning[] =>
  warnings.filter((warning) => warning.number > number);

/** The job's last warning, unless a moderator has acted on the job since. */
export function findOpenWarning({ warnings, history, username, status }: Job): Warning | undefined {
  const warning = warnings?.at(-1);
  if (!warning) return undefined;
  const acts = history.filter(({ at, by }) => at > warning.at && by);
  if (warning.code !== 'postChanged') return acts.some(({ by }) => by?.name !== username) ? undefined : warning;

  // A club's moderators often edit their own posts, so here the author's commands count too.
  if (status.state !== 'published' || acts.some(({ reason }) => reason.code !== 'wroteToBridge')) return undefined;
  const isCommented = status.publication.outbox?.some(
    ({ at, by, replyTo, delivery }) => at > warning.at && by && !replyTo && delivery.state !== 'refused',
  );
  return isCommented ? undefined : warning;
}

/** Whether the post has changed on the forum while it is live, and nobody has acted on that. */
export const hasOpenChange = (job: Job): boolean => findOpenWarning(job)?.code === 'postChanged';

export function addWarning<J extends Job>(job: J, warning: NewWarning, now: number): J {
  const added = { ...warning, number: lastWarningNumber(job) + 1, at: now };
  return { ...job, warnings: [...(job.warnings ?? []), added].slice(-MAX_WARNINGS) };
}

/** `quote` is text that a front end shows apart, and as it is. */
export function describeWarning(
  job: Job,
  warning: Warning,
  wording = ENGLISH_WORDING,
): { text: string; quote?: string; link?: string } {
  const { say } = wording;
  switch (warning.code) {
    case 'postChanged': {
      const lines = describePostChange(warning.change, wording).map(({ label, quote }) =>
        quote ? `${label} ${quote}` : label,
      );
      return { text: say('warningPostChanged'), quote: lines.join('\n') };
    }
    case 'deadLink':
      return { text: say('warningDeadLink'), link: warning.url };
    case 'authorWrote':
      return { text: say({ code: 'warningAuthorWrote', username: job.username }), quote: warning.text };
    case 'captionMissing':
      return {
        text: say('warningCaptionMissing'),
        quote: publicationOf(job)?.intent.caption ?? job.content?.caption ?? '',
      };
    case 'publishedTwice':
      return {
        text: say('warningPublishedTwice'),
        ...(warning.permalink && { link: warning.permalink }),
      };
  }
}
