import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { Random } from './random.ts';
import type { World } from './world.ts';

/** The faults that any outside call can have. `after` means that the call has already taken effect. */
export const FAULTS = [
  { kind: 'crash', phase: 'before' },
  { kind: 'crash', phase: 'after' },
  { kind: 'failure', phase: 'before' },
  { kind: 'failure', phase: 'after' },
  { kind: 'stall', phase: 'before' },
  { kind: 'stall', phase: 'after' },
] as const;

export type Fault = (typeof FAULTS)[number];

/** The guarantees depend on these calls, so they get faults more often. */
const CRITICAL_CALLS =
  /media_publish|^POST \S+(?:comments|posts\.json)$|^DELETE|^put (?:job\S+ (?:publishing|published|new)|account|media|cursor)/;

export function chooseFault({ random, scenario, isFaultPhase }: World, call: string): Fault | undefined {
  if (!isFaultPhase) return undefined;
  // A story is never reconciled, so only the write before its call keeps a crash from repeating it.
  if (scenario.allFormats && call.endsWith('/media_publish') && random.happens(0.2))
    return { kind: 'crash', phase: 'after' };
  return random.happens(scenario.faultRate * (CRITICAL_CALLS.test(call) ? 6 : 1))
    ? random.among(scenario.faults)
    : undefined;
}

/**
 * The bridge assumes that a publication is visible within 30 minutes of its deadline. A stalled `media_publish` may
 * use four of those minutes, and instagram-faults.ts uses the rest. A comment or a forum reply has the same limit. Any other
 * call may stall for much longer. That includes a call to the relay, because the relay checks the deadline again.
 */
export function stallLength(random: Random, call: string, { phase }: Fault): number {
  const isInFlight = phase === 'before' && /^POST \S+(?:media_publish|comments|replies|posts\.json)$/.test(call);
  return random.logUniform(10 * SECOND, (isInFlight ? 4 : 40) * MINUTE);
}
