import { type Bridge, instagramOf } from '../bridge/bridge.ts';
import type { Instagram } from '../instagram/instagram.ts';
import type { JobIn } from '../job/job.ts';
import { messageOf } from '../job/setback.ts';
import { tend } from '../job/transitions.ts';
import type { Account } from '../settings/schema.ts';
import { Overtaken } from '../store/ledger.ts';

export type Live = JobIn<'published'>;

/** A published job in a worker's hands, as its chores change it. */
export class Tending<B extends Bridge = Bridge> {
  readonly instagram: Instagram;

  constructor(
    readonly bridge: B,
    readonly account: Account,
    public job: Live,
  ) {
    this.instagram = instagramOf(bridge, account);
  }

  get now(): number {
    return this.bridge.clock.now();
  }

  change(status: Partial<Live['status']>): void {
    this.job = tend(this.job, status);
  }

  note(text: string): void {
    const { content } = this.job;
    if (content && !content.notes.includes(text))
      this.job = { ...this.job, content: { ...content, notes: [...content.notes, text] } };
  }

  /** For what must be on record before the next call. */
  async save(): Promise<void> {
    this.job = await this.bridge.ledger.jobs.save(this.job);
  }

  /** Undefined if the chore failed, which is logged and stops no other. */
  async attempt<T>(chore: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Overtaken) throw error;
      this.bridge.telemetry.log('warn', 'chore', { chore, error: messageOf(error) });
      return undefined;
    }
  }
}
