import { messageOf } from '../lambdas/domain/errors.ts';
import { backoff, MINUTE, SECOND } from '../lambdas/domain/time.ts';
import { readOpenPolls } from '../lambdas/features/conversations/open-polls.ts';
import { holdsConversations, readInboxIfDue } from '../lambdas/features/conversations/read-inbox.ts';
import { poll } from '../lambdas/features/discover/poll.ts';
import { requestsPerMinute } from '../lambdas/features/discover/request-budget.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import { INBOX_ITEM } from '../lambdas/services/ledger/inbox.ts';
import { WakeSignal } from './wake-signal.ts';

/** The local table costs nothing to read, so due jobs need not wait for the minute. */
const TICK = 2 * SECOND;
/** A run stops its requests 20 seconds before this limit, so a long backfill yields every five seconds. */
const RUN_TIME_LIMIT = 25 * SECOND;

/** Does the work of EventBridge Scheduler locally. It keeps the total of its runs within the forum's request budget. */
export class PollScheduler {
  /** While the message bus reports every new post, the timer is only a fallback and runs less often. */
  isBusConnected = false;
  readonly #wakeSignal = new WakeSignal();
  #recentRuns: { at: number; requests: number }[] = [];
  #probedAt = 0;

  constructor(private readonly deps: Deps) {}

  wake(): void {
    this.#probedAt = 0;
    this.#wakeSignal.notify();
  }

  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#wakeSignal.notify());
    const interval = Math.min(TICK, Math.max(SECOND, this.deps.settings.forum.pollEvery ?? TICK));
    for (let failures = 0; !signal.aborted; ) {
      try {
        await this.tick();
        failures = 0;
      } catch (error) {
        this.deps.telemetry.log('error', 'crash', { error: messageOf(error) });
        failures++;
      }
      // A run that cannot store its cursor, as on a full disk, would repeat its forum requests at every tick.
      await this.#wakeSignal.wait(backoff(failures, interval, MINUTE));
    }
  }

  async tick(): Promise<void> {
    const { clock, ledger, settings } = this.deps;
    await clock.check();
    const now = clock.now();
    // The message bus does not report personal messages, so the bot's inbox has a timer of its own.
    await readInboxIfDue(this.deps, Math.min(settings.forum.pollEvery ?? MINUTE, MINUTE));
    // A person who has tapped waits for the response, so polls are read between two reads of the inbox too.
    const inbox = holdsConversations(settings) && (await ledger.store(INBOX_ITEM).get(''));
    if (inbox) await readOpenPolls(this.deps, inbox);
    const budget = await requestsPerMinute(this.deps);
    this.#recentRuns = this.#recentRuns.filter(({ at }) => at > now - MINUTE);
    const left = budget - this.#recentRuns.reduce((sum, { requests }) => sum + requests, 0);

    const every = settings.forum.pollEvery ?? (this.isBusConnected ? 10 * MINUTE : MINUTE);
    const isProbing = left > 0 && now - this.#probedAt >= every;
    if (isProbing) this.#probedAt = now;
    const requests = await poll(this.deps, {
      timeLeft: RUN_TIME_LIMIT,
      pollEvery: isProbing ? 0 : Number.POSITIVE_INFINITY,
      // Backfill leaves a quarter of the budget for the next check for new posts.
      requests: isProbing ? left : left - Math.ceil(budget / 4),
    });
    this.#recentRuns.push({ at: clock.now(), requests });
  }
}
