import { readInboxIfDue } from './features/conversations/read-inbox.ts';
import { type PollOptions, poll } from './features/discover/poll.ts';
import type { Deps } from './services/deps.ts';

/** One run of the poller. The moderators' commands come first, so that a rejection is sent before its job is. */
export async function runScheduled(deps: Deps, options: PollOptions): Promise<number> {
  await deps.clock.check();
  const started = deps.clock.now();
  const isInboxUnreadable = await readInboxIfDue(deps);
  return poll(deps, { ...options, isInboxUnreadable, timeLeft: options.timeLeft - (deps.clock.now() - started) });
}
