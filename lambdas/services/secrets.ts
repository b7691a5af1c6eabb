import type { SecretName } from '../domain/settings/constants.ts';
import { type Clock, MINUTE } from '../domain/time.ts';
import type { Redactor } from './telemetry/redact.ts';

/** Where secrets are kept. */
export interface SecretStore {
  read(name: SecretName): Promise<string | undefined>;
  write(name: SecretName, value: string): Promise<void>;
}

const CACHE_TTL = 15 * MINUTE;

export class Secrets {
  readonly #cache = new Map<SecretName, { value: string | undefined; at: number }>();

  constructor(
    private readonly secretStore: SecretStore,
    private readonly clock: Clock,
    private readonly redactor: Redactor,
  ) {}

  async get(name: SecretName): Promise<string | undefined> {
    const cached = this.#cache.get(name);
    if (cached && Math.abs(this.clock.now() - cached.at) < CACHE_TTL) return cached.value;
    // A pasted secret often ends with a line break.
    const value = (await this.secretStore.read(name))?.trim() || undefined;
    if (value) this.redactor.learn(value);
    this.#cache.set(name, { value, at: this.clock.now() });
    return value;
  }

  /**
   * Drops the cached value. Call this when a secret is refused, because it may have been replaced since it was read.
   */
  forget(name: SecretName): void {
    this.#cache.delete(name);
  }

  async set(name: SecretName, value: string): Promise<void> {
    this.redactor.learn(value);
    await this.secretStore.write(name, value);
    this.forget(name);
  }
}
