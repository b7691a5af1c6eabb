import { ENGLISH_WORDING } from '../language/reason.ts';
import type { Job } from './job.ts';
import { publicationOf } from './job.ts';
import type { NewWarning, Warning } from './parts.ts';

const MAX_WARNINGS = 5;

export const lastWarningNumber = ({ warnings }: Job): number => warnings?.at(-1)?.number ?? 0;

export const warningsAfter = ({ warnings = [] }: Job, number = 0): Warning[] =>
  warnings.filter((warning) => warning.number > number);

export function addWarning<J extends Job>(job: J, warning: NewWarning, now: number): J {
  const added = { ...warning, number: lastWarningNumber(job) + 1, at: now };
  return { ...job, warnings: [...(job.warnings ?? []), added].slice(-MAX_WARNINGS) };
}

/** `quote` is text that a front end shows apart, and as it is. */
export function describeWarning(
  job: Job,
  warning: Warning,
  { say } = ENGLISH_WORDING,
): { text: string; quote?: string; link?: string } {
  switch (warning.code) {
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
