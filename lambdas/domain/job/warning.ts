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
export function describeWarning(job: Job, warning: Warning): { text: string; quote?: string; link?: string } {
  switch (warning.code) {
    case 'authorWrote':
      return { text: `The author, ${job.username}, wrote to the bridge:`, quote: warning.text };
    case 'captionMissing':
      return {
        text: 'Instagram published the post without its caption. Please edit the post in the Instagram app, and paste this:',
        quote: publicationOf(job)?.intent.caption ?? job.content?.caption ?? '',
      };
    case 'publishedTwice':
      return {
        text: 'The post is on Instagram twice, because an earlier try went live after all. Please delete the other copy in the Instagram app.',
        ...(warning.permalink && { link: warning.permalink }),
      };
  }
}
