import { isIn } from '../../lambdas/domain/job/job.ts';
import { updatePublished } from '../../lambdas/domain/job/publish-transitions.ts';
import { withJobs, withoutWrites, withResponseText } from './altered-ports.ts';
import type { Mutant } from './mutants.ts';

export const COMMENT_MUTANTS = {
  /** The worker believes that it has recorded a comment as sent, but the comment stays pending. */
  outbox: ({ table }) => ({
    table: withJobs(table, (job) => {
      if (!isIn(job, 'published')) return job;
      const { publication } = job.status;
      const outbox = publication.outbox?.map((entry) =>
        entry.delivery.state === 'sent'
          ? { ...entry, delivery: { state: 'pending', dueAt: entry.delivery.dueAt } as const }
          : entry,
      );
      return updatePublished(job, { publication: { ...publication, outbox } });
    }),
  }),

  /** The thread's markers do not show which comments it has. */
  commentMarkers: ({ http }) => ({
    http: withResponseText(http, /\/t\//, (text) => text.replaceAll('\\"comments\\"', '\\"ignored\\"')),
  }),

  /** A job does not record which comments the moderators have yet to see. */
  untoldComments: ({ table }) => ({
    table: withJobs(table, (job) => ({
      ...job,
      comments: job.comments?.map((each) => ({ ...each, isUntold: undefined })),
    })),
  }),

  /** The bridge does not record which followers have had a link. */
  linkRecord: ({ table }) => ({ table: withoutWrites(table, ({ pk }) => pk.startsWith('link#')) }),
} satisfies Record<string, Mutant>;
