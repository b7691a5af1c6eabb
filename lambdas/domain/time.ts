export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Time and randomness, injected so that the simulation can control them. Times are epoch milliseconds. */
export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
  /** From 0 up to 1. For jitter, never for secrets. */
  random(): number;
}

/** The clock of the machine, which may be wrong, and may be set at any moment. */
export interface MachineClock extends Clock {
  /** Milliseconds from an arbitrary start. Setting the clock does not change this time. */
  monotonic(): number;
}

/** A clock whose time may be stored. */
export interface CheckedClock extends Clock {
  /** Call this before each piece of work, and before a deadline is tested. It throws while the time is unknown. */
  check(): Promise<void>;
}

export const systemClock: MachineClock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  random: Math.random,
};

/** When to look again at something that has lasted `since` a time. Each wait is as long as that, within the bounds. */
export const nextCheckAt = (since: number, now: number, least: number, most: number): number =>
  now + Math.min(most, Math.max(least, now - since));

/** The wait after the nth failure in a row. It doubles up to `most`. Jitter shortens it by up to half. */
export function backoff(failures: number, first: number, most: number, random = 1): number {
  return Math.round((Math.min(most, first * 2 ** Math.max(0, failures - 1)) * (1 + random)) / 2);
}

export const earliest = (...times: (number | undefined)[]): number | undefined =>
  times.filter((time) => time !== undefined).sort((a, b) => a - b)[0];
