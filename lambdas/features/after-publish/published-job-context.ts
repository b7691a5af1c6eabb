import { isInternalError, messageOf, VersionConflictError } from '../../domain/errors.ts';
import type { JobIn } from '../../domain/job/job.ts';
import { updatePublished } from '../../domain/job/publish-transitions.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import type { Instagram } from '../../services/instagram/instagram.ts';

export type PublishedJob = JobIn<'published'>;

/** Holds a published job and its dependencies while the post-publish tasks change the job. */
export class PublishedJobContext<D extends Deps = Deps> {
  readonly instagram: Instagram;

  constructor(
    readonly deps: D,
    readonly account: Account,
    public job: PublishedJob,
  ) {
    this.instagram = createInstagramClient(deps, account);
  }

  get now(): number {
    return this.deps.clock.now();
  }

  change(status: Partial<PublishedJob['status']>): void {
    this.job = updatePublished(this.job, status);
  }

  addNote(text: string): void {
    const { content } = this.job;
    if (content && !content.notes.includes(text))
      this.job = { ...this.job, content: { ...content, notes: [...content.notes, text] } };
  }

  /** Saves the job now. Use this when a change must be stored before the next API call. */
  async save(): Promise<void> {
    this.job = await this.deps.ledger.jobs.save(this.job);
  }

  /** Runs one task. If the task fails, logs the error and returns undefined, so that the other tasks still run. */
  async runTask<T>(name: string, task: () => Promise<T>): Promise<T | undefined> {
    try {
      return await task();
    } catch (error) {
      if (error instanceof VersionConflictError) throw error;
      if (isInternalError(error)) this.deps.telemetry.logError(error);
      this.deps.telemetry.log('warn', 'task', { task: name, error: messageOf(error) });
      return undefined;
    }
  }
}
