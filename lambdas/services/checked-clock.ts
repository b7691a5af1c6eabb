import { Duration } from 'luxon';
import { BridgeError, toServiceError } from '../domain/errors.ts';
import type { Settings } from '../domain/settings/schema.ts';
import type { CheckedClock, MachineClock } from '../domain/time.ts';
import { DAY, SECOND } from '../domain/time.ts';
import type { Http } from './http/http.ts';
import { header } from './http/http.ts';
import type { Telemetry } from './telemetry/telemetry.ts';

/** The `Date` header has whole seconds, and correct clocks differ a little. */
const TOLERANCE = 5 * SECOND;
const TIMEOUT = 5 * SECOND;
/** A clock that nobody synchronises drifts by a few seconds in this time. */
const CHECK_EVERY = 7 * DAY;
const ASK_META_AGAIN_AFTER = 10 * SECOND;

/** A clock is described by its offset, which is its time minus the monotonic time. A response gives a range. */
interface OffsetRange {
  least: number;
  most: number;
}

const allows = ({ least, most }: OffsetRange, offset: number) =>
  offset >= least - TOLERANCE && offset <= most + TOLERANCE;

export interface CheckedClockDeps {
  settings: Settings;
  http: Http;
  telemetry: Telemetry;
}

/**
 * Runs on monotonic time, so a jump of the machine's clock does not move it. Only Meta's time does.
 * After a suspend it is behind until the next check. That is the same as a worker that stalled, which is safe.
 */
export class MetaCheckedClock implements CheckedClock {
  #offset: number;
  /** The machine's offset at the last check that succeeded. */
  #checkedMachineOffset: number | undefined;
  /** In monotonic time. */
  #nextCheckAt = 0;
  #checking: Promise<void> | undefined;

  constructor(
    private readonly machine: MachineClock,
    private readonly deps: CheckedClockDeps,
  ) {
    this.#offset = this.#machineOffset;
  }

  readonly now = (): number => Math.round(this.machine.monotonic() + this.#offset);
  readonly sleep = (ms: number): Promise<void> => this.machine.sleep(ms);
  readonly random = (): number => this.machine.random();

  async check(): Promise<void> {
    if (this.#isConfirmed && this.machine.monotonic() < this.#nextCheckAt) return;
    this.#checking ??= this.#compare().finally(() => {
      this.#checking = undefined;
    });
    await this.#checking;
  }

  get #machineOffset(): number {
    return this.machine.now() - this.machine.monotonic();
  }

  /** False at the start, and after the machine's clock has jumped. */
  get #isConfirmed(): boolean {
    return Math.abs(this.#machineOffset - (this.#checkedMachineOffset ?? Number.NaN)) <= TOLERANCE;
  }

  async #compare(): Promise<void> {
    const { settings, telemetry } = this.deps;
    const machineOffset = this.#machineOffset;
    // A bridge with a relay may have no way to Meta. The relay has to agree with the bridge's time anyway.
    const meta = await this.#readOffset(settings.accounts.map(({ relayUrl, graphUrl }) => `${relayUrl ?? graphUrl}/`));
    if (meta) {
      const isRight = allows(meta, machineOffset);
      this.#offset = isRight ? machineOffset : (meta.least + meta.most) / 2;
      if (!isRight) telemetry.log('warn', 'clock', { reason: describeWrongClock(machineOffset - this.#offset) });
    } else if (!this.#isConfirmed) {
      // The forum may share this machine's clock, or have a wrong one. So it can confirm a time, but never change it.
      const forum = await this.#readOffset([`${settings.forum.url}/site/basic-info.json`]);
      if (!forum || !allows(forum, this.#offset)) throw uncheckedClockError(forum !== undefined);
    }
    this.#checkedMachineOffset = machineOffset;
    this.#nextCheckAt = this.machine.monotonic() + (meta ? CHECK_EVERY : ASK_META_AGAIN_AFTER);
  }

  /** Any response has a `Date`, also an error. So the request needs no token. */
  async #readOffset(urls: string[]): Promise<OffsetRange | undefined> {
    for (const url of new Set(urls)) {
      const sentAt = this.machine.monotonic();
      const response = await this.deps.http({ method: 'GET', url, timeout: TIMEOUT }).catch(toServiceError);
      if (response instanceof BridgeError) continue;
      response.discard();
      const receivedAt = this.machine.monotonic();
      // A cache keeps the first `Date`, and counts the time since in `Age`.
      const time = Date.parse(header(response, 'date') ?? '') + Number(header(response, 'age') ?? 0) * SECOND;
      if (time > 0 && receivedAt - sentAt <= TIMEOUT) return { least: time - receivedAt, most: time + SECOND - sentAt };
    }
    return undefined;
  }
}

function describeWrongClock(error: number): string {
  const amount = Duration.fromMillis(Math.round(Math.abs(error) / SECOND) * SECOND, { locale: 'en' })
    .shiftTo('days', 'hours', 'minutes', 'seconds')
    .removeZeros();
  return `This machine’s clock is ${amount.toHuman()} ${error > 0 ? 'ahead' : 'behind'}. The bridge uses Meta’s time. Please synchronise the clock.`;
}

function uncheckedClockError(hasForumResponded: boolean): BridgeError {
  const cause = hasForumResponded
    ? 'Meta does not respond, and the forum has another time than the bridge'
    : 'neither Meta nor the forum responds';
  return new BridgeError(
    'transient',
    `The bridge cannot check its clock, because ${cause}. It changes nothing until it knows the time.`,
    { affectsEveryPost: true },
  );
}
