import { BridgeError, isInternalError, messageOf, toBridgeError, VersionConflictError } from '../../domain/errors.ts';
import type { JobIn } from '../../domain/job/job.ts';
import { addPublicationNote, updatePublished } from '../../domain/job/publish-transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import type { Instagram } from '../../services/instagram/instagram.ts';
import { countChange } from '../queue/change-count.ts';

export type PublishedJob = JobIn<'published'>;

/** Holds a published job and its dependencies while the post-publish tasks change the job. */
export class PublishedJobContext<D extends Deps = Deps> {
  readonly instagram: Instagram;
  /** Set by a task that needs the next check sooner than it would come. */
  earlyCheckAt: number | undefined;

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

  checkAgainAt(time: number): void {
    this.earlyCheckAt = Math.min(time, this.earlyCheckAt ?? time);
  }

  addNote(note: Reason): void {
    this.job = addPublicationNote(this.job, note);
  }

  /** Saves the job now. Use this when a change must be stored before the next API call. */
  async save(): Promise<void> {
    this.job = await this.deps.ledger.jobs.save(this.job);
  }

  /** Stores that a call which must not be repeated comes next. The count shows if a restored ledger has forgotten that. */
  async saveIntent(intent: Partial<PublishedJob['status']>): Promise<void> {
    this.job = await this.deps.ledger.jobs.save(updatePublished(this.job, intent));
    await countChange(this.deps, this.account.id);
  }

  /**
   * Stores `sent`, and then sends, so that a crash never repeats the call. The job is as before only if `isRefusal` says
   * that the error is a definite one. After any other error the job stays as sent, and gets the `note`.
   */
  async sendOnce<T>(
    sent: Partial<PublishedJob['status']>,
    send: () => Promise<T>,
    { isRefusal, note }: { isRefusal(error: BridgeError): boolean; note?(error: BridgeError): Reason },
  ): Promise<T | undefined> {
    const { status } = this.job;
    await this.saveIntent(sent);
    const outcome = await send().catch(toBridgeError);
    if (!(outcome instanceof BridgeError)) return outcome;
    if (isRefusal(outcome)) {
      this.change(status);
      throw outcome;
    }
    this.deps.telemetry.logError(outcome);
    if (note) this.addNote(note(outcome));
    return undefined;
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
