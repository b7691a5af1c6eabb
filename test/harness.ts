import sharp from 'sharp';
import { onTestFinished } from 'vitest';
import { createSharpRenderer } from '../lambdas/domain/compose/sharp-renderer.ts';
import { type Job, jobId } from '../lambdas/domain/job/job.ts';
import { describeReason } from '../lambdas/domain/language/reason.ts';
import {
  type MetricName,
  parameterName,
  type SecretName,
  TIMEOUT_SECONDS,
  tokenName,
} from '../lambdas/domain/settings/constants.ts';
import { checkSettings } from '../lambdas/domain/settings/load.ts';
import type { Account, SettingsInput } from '../lambdas/domain/settings/schema.ts';
import { type Clock, MINUTE, SECOND } from '../lambdas/domain/time.ts';
import type { PollOptions } from '../lambdas/features/discover/poll.ts';
import { handleMessage } from '../lambdas/handle-message.ts';
import { runScheduled } from '../lambdas/scheduled-run.ts';
import { s3Bucket } from '../lambdas/services/aws/bucket.ts';
import { logCalls } from '../lambdas/services/aws/clients.ts';
import { dynamoTable } from '../lambdas/services/aws/dynamo-table.ts';
import { ssmChangeCounts, ssmSecretStore } from '../lambdas/services/aws/ssm.ts';
import { MetaCheckedClock } from '../lambdas/services/checked-clock.ts';
import type { PublisherDeps } from '../lambdas/services/deps.ts';
import type { Http } from '../lambdas/services/http/http.ts';
import { network } from '../lambdas/services/http/network.ts';
import { Ledger } from '../lambdas/services/ledger/ledger.ts';
import { type Table, withPut } from '../lambdas/services/ledger/table.ts';
import type { Message, Queue } from '../lambdas/services/queue.ts';
import type { SecretStore } from '../lambdas/services/secrets.ts';
import { Secrets } from '../lambdas/services/secrets.ts';
import { type Fields, Telemetry } from '../lambdas/services/telemetry/telemetry.ts';
import { type ForumOptions, lightboxImage, type Post, type SandboxForum, startForum } from '../sandbox/forum/forum.ts';
import type { NewReply, NewTopic } from '../sandbox/forum/posting.ts';
import { type InstagramOptions, type SandboxInstagram, startInstagram } from '../sandbox/instagram/instagram.ts';
import { clientsFor } from './aws/access.ts';
import { type EmbeddedAws, startEmbeddedAws } from './aws/embedded.ts';
import { createResources } from './aws/resources.ts';
import { directHttp } from './direct-http.ts';
import { RELAY_SECRET, startRelay, type TestRelay } from './harness-relay.ts';
import { readItems, writeItems } from './ledger/fixture.ts';
import { MemoryBucket } from './services/ledger/memory-bucket.ts';
import { memoryChangeCounts } from './services/ledger/memory-change-counts.ts';
import { MemoryTable } from './services/ledger/memory-table.ts';

/** The real use cases and adapters between a sandbox forum and a sandbox Instagram, on a clock that the test moves. */

/** Shared by every harness in this worker, until the worker ends. */
const services = await startEmbeddedAws();
let harnessCount = 0;

/** It has the width of a slide, because enlarging takes most of the time that drawing needs. */
const PHOTO = await sharp({ create: { width: 1080, height: 810, channels: 3, background: 'teal' } })
  .jpeg()
  .toBuffer();

type RuleInput = Extract<SettingsInput['rules'], unknown[]>[number];

/** These override the defaults: one account, `main`, with no gap, and one rule, for the category `showcase`, with no delay. */
export interface HarnessSettings extends Partial<Omit<SettingsInput, 'forum' | 'accounts' | 'rules'>> {
  forum?: Partial<SettingsInput['forum']>;
  accounts?: Record<string, Partial<SettingsInput['accounts'][string]>>;
  rules?: RuleInput[];
}

/** The person who gives commands in tests. */
export const ACTOR = { via: 'command', name: 'admin' } as const;

export const TRANSPORTS = ['direct', 'relay'] as const;

export interface HarnessOptions extends HarnessSettings {
  transport?: (typeof TRANSPORTS)[number];
  sandboxForum?: ForumOptions & { subfolder?: string };
  sandboxInstagram?: InstagramOptions;
  /**
   * Keeps the ledger, the media and the secrets in the AWS emulators, and sends every request over a socket. By default
   * they are in memory and the sandboxes are called directly, which is several times faster.
   */
  emulated?: boolean;
  /** An ISO time. */
  at?: string;
  /** False leaves the bridge's first run to the test, so that the forum can have a history. */
  running?: boolean;
  /** Takes each function that closes a sandbox. By default they are called when the test ends. */
  closeLater?: (close: () => Promise<void>) => void;
}

class TestClock implements Clock {
  #seed = 1;
  constructor(private time: number) {}

  readonly now = () => this.time;
  readonly sleep = async (ms: number) => this.advance(ms);

  advance(ms: number): void {
    this.time += ms;
  }

  random(): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return this.#seed / 2_147_483_647;
  }
}

/** In memory, because the embedded queue's five minutes of deduplication pass on the real clock. */
class TestQueue implements Queue {
  readonly messages: Message[] = [];
  readonly #sentAt = new Map<string, number>();
  constructor(private readonly clock: Clock) {}

  async send(message: Message, _group: string, deduplicationId: string): Promise<void> {
    if (this.clock.now() - (this.#sentAt.get(deduplicationId) ?? 0) < 5 * MINUTE) return;
    this.#sentAt.set(deduplicationId, this.clock.now());
    this.messages.push(message);
  }
}

export class TestHarness {
  readonly queue: TestQueue;
  readonly logs: ({ level: string; event: string } & Fields)[] = [];
  /** Each metric's values, oldest first. */
  readonly metrics: Partial<Record<MetricName, number[]>> = {};
  deps: PublisherDeps;
  /** How far the clock of the bridge's machine is ahead. The forum and Instagram keep the true time. */
  clockError = 0;
  /** For how long the machine has been suspended, which monotonic time does not count. */
  suspended = 0;
  /** The table under the ledger. */
  table!: Table;
  changeCounts = memoryChangeCounts();
  readonly #accountIds = new Map<string, string>();

  /** The secrets, by the names of their SSM parameters. */
  readonly parameters = services.parameters;

  constructor(
    readonly clock: TestClock,
    readonly forum: SandboxForum,
    readonly instagram: SandboxInstagram,
    private readonly storage: {
      aws: EmbeddedAws | undefined;
      table?: MemoryTable | undefined;
      bucket?: MemoryBucket | undefined;
    },
    private readonly http: () => Http,
    settings: HarnessSettings,
    readonly relay?: TestRelay,
  ) {
    if (relay) this.setSecret('RELAY_SECRET', RELAY_SECRET);
    this.queue = new TestQueue(clock);
    this.deps = this.deploy(settings);
  }

  get aws(): EmbeddedAws {
    if (!this.storage.aws) throw new Error('This harness is in memory. Set `emulated`.');
    return this.storage.aws;
  }

  /** Takes a backup of the ledger now. The result puts it back, and starts the bridge with these settings. */
  async backUpLedger(): Promise<(settings?: HarnessSettings) => Promise<void>> {
    const { table } = this.storage;
    const putBack = table?.backUp();
    const items = table ? [] : await readItems(this.table);
    return async (settings) => {
      putBack?.();
      if (!table) {
        // DynamoDB restores into a new table.
        const name = `harness-${++harnessCount}`;
        const { table: restored } = await createResources(services.access, { table: name, queue: name, bucket: name });
        await writeItems(services.access, restored, items);
        this.storage.aws = { ...this.aws, table: restored };
      }
      this.queue.messages.length = 0;
      this.deploy(settings);
    };
  }

  /** Starts the bridge with an empty data folder. */
  loseLedger(settings?: HarnessSettings): void {
    this.storage.table = new MemoryTable(() => 0);
    this.changeCounts = memoryChangeCounts();
    this.queue.messages.length = 0;
    this.deploy(settings);
  }

  /** Starts the functions cold, with these settings, on the same ledger. */
  deploy({ forum, accounts = { main: {} }, rules = [{ categories: ['showcase'] }], ...rest }: HarnessSettings = {}) {
    const { storage, parameters, clock, queue } = this;
    const way = { graphUrl: this.instagram.baseUrl, relayUrl: this.relay?.url };
    const settings = checkSettings({
      ...rest,
      forum: { url: this.forum.baseUrl, ...forum },
      accounts: Object.fromEntries(
        Object.entries(accounts).map(([name, own]) => [name, { id: this.#idOf(name), ...way, minGap: '0s', ...own }]),
      ),
      rules: rules.map((rule) => ({ delay: '0s', ...rule })),
    });
    const telemetry = new Telemetry({
      log: (level, event, fields) => this.logs.push({ level, event, ...fields }),
      metric: (name, value) => {
        this.metrics[name] = [...(this.metrics[name] ?? []), value];
      },
    });
    const connect = <Name extends 'dynamodb' | 's3' | 'ssm'>(name: Name) => {
      const client = clientsFor(this.aws.access)[name];
      onTestFinished(() => client.destroy());
      return logCalls(client, name, telemetry);
    };
    const items: Table = storage.table ?? dynamoTable(connect('dynamodb'), this.aws.table);
    // A write takes time, or jobs recorded in one run would have no order.
    this.table = withPut(items, (item) => items.put(item).finally(() => clock.advance(1)));
    const secretStore: SecretStore = storage.table
      ? {
          read: async (name) => parameters.get(parameterName(settings.name, name)),
          write: async (name, value) => void parameters.set(parameterName(settings.name, name), value),
        }
      : ssmSecretStore(connect('ssm'), settings.name);
    const http = this.http();
    const machine = {
      now: () => clock.now() + this.clockError,
      monotonic: () => clock.now() - this.suspended,
      sleep: clock.sleep,
      random: () => clock.random(),
    };
    this.deps = {
      settings,
      telemetry,
      clock: new MetaCheckedClock(machine, { settings, http, telemetry }),
      queue,
      http,
      forumCache: {},
      secrets: new Secrets(secretStore, clock, telemetry.redactor),
      ledger: new Ledger(this.table),
      changeCounts: storage.table ? this.changeCounts : ssmChangeCounts(connect('ssm'), settings.name),
      bucket: storage.bucket ?? s3Bucket(connect('s3'), this.aws.bucket),
      renderer: createSharpRenderer({ ...settings, folder: process.cwd() }),
    };
    return this.deps;
  }

  /** Opens the account on Instagram on first use, and stores its token. */
  #idOf(name: string): string {
    const known = this.#accountIds.get(name);
    if (known) return known;
    const id = `1784140000000000${this.#accountIds.size + 1}`;
    this.#accountIds.set(name, id);
    this.instagram.addAccount({ id, username: name, token: tokenOf(name) });
    this.setSecret(tokenName(name), tokenOf(name));
    return id;
  }

  /** Writes the secret as `secret set` does, so the functions may still have the old value cached. */
  setSecret(name: SecretName, value: string): void {
    this.parameters.set(parameterName('discourse-instagram', name), value);
  }

  /** Gives the bridge a forum key; by default an admin's. */
  useKey(options?: Parameters<SandboxForum['addKey']>[0]) {
    const key = this.forum.addKey(options);
    const name = key.kind === 'admin' ? 'DISCOURSE_API_KEY' : 'DISCOURSE_USER_API_KEY';
    this.setSecret(name, key.key);
    this.deps.secrets.forget(name);
    return key;
  }

  /** A photo unlike any other, as it stands in a post. */
  photo({ secure = false } = {}): string {
    const bytes = Buffer.concat([PHOTO, Buffer.from(String(this.forum.uploads.size))]);
    return lightboxImage(this.forum.addUpload({ bytes, extension: 'jpg', width: 1080, height: 810, secure }));
  }

  /** A new topic by alice in `showcase`. The forum also has `general`, and `staff`, which is restricted. */
  photoPost(options: Partial<NewTopic> = {}): Post {
    const title = `Photo ${this.forum.topics.size + 1}`;
    return this.forum.createTopic({ title, category: 'showcase', cooked: options.cooked ?? this.photo(), ...options });
  }

  photoReply(to: Post, options: Partial<NewReply> = {}): Post {
    return this.forum.reply(to.topicId, { cooked: options.cooked ?? this.photo(), ...options });
  }

  /** One scheduled run, with its messages left in the queue. Gives its number of requests. */
  poll(options: Partial<PollOptions> = {}): Promise<number> {
    return runScheduled(this.deps, { timeLeft: TIMEOUT_SECONDS.poller * SECOND, ...options });
  }

  async drain(): Promise<void> {
    for (let message = this.queue.messages.shift(); message; message = this.queue.messages.shift()) {
      await handleMessage(this.deps, message);
    }
  }

  /** Lets time pass with no run at all, then polls and drains. */
  async after(ms: number): Promise<void> {
    this.clock.advance(ms);
    await this.poll();
    await this.drain();
  }

  /** Lets minutes pass, each with its run. */
  async minute(count = 1): Promise<void> {
    for (let done = 0; done < count; done++) await this.after(MINUTE);
  }

  account(name = 'main'): Account {
    const account = this.deps.settings.accounts.find((each) => each.name === name);
    if (!account) throw new Error(`The harness has no account "${name}".`);
    return account;
  }

  /** What is really on Instagram, oldest first. */
  feed(account = 'main') {
    return this.instagram.feed(this.account(account).id);
  }

  /** The feed as forum post ids, read from the short link in each caption that the bridge sent. */
  published(account = 'main'): number[] {
    return this.feed(account).flatMap(({ containerId, parameters }) =>
      containerId ? [Number(/(?:\/p\/|^P)(\d+)/m.exec(parameters.caption ?? '')?.[1])] : [],
    );
  }

  async hasJob(post: Pick<Post, 'id'>, account = 'main'): Promise<boolean> {
    return (await this.deps.ledger.jobs.get(jobId(this.account(account).id, post.id))) !== undefined;
  }

  async job(post: Pick<Post, 'id'>, account = 'main'): Promise<Job> {
    const job = await this.deps.ledger.jobs.get(jobId(this.account(account).id, post.id));
    if (!job) throw new Error(`The ledger has no job for post ${post.id}.`);
    return job;
  }

  /** A job in one line, such as `skipped: The post is hidden.` */
  async stateAndReason(post: Pick<Post, 'id'>, account = 'main'): Promise<string> {
    const { status, reason } = await this.job(post, account);
    return `${status.state}: ${describeReason(reason)}`;
  }
}

export const tokenOf = (account: string): string => `EAA${Buffer.from(`${account} of the harness`).toString('hex')}`;

export const ids = (...posts: Pick<Post, 'id'>[]): number[] => posts.map(({ id }) => id);

/** A new harness, which is closed when the test ends. Harnesses in one worker share their secrets, so they cannot be concurrent. */
export async function createHarness(options: HarnessOptions = {}): Promise<TestHarness> {
  const {
    sandboxForum,
    sandboxInstagram,
    at = '2026-06-01T12:00:07.123Z',
    running = true,
    transport,
    emulated = false,
    closeLater = onTestFinished,
    ...settings
  } = options;
  const clock = new TestClock(Date.parse(at));
  const { now, sleep } = clock;
  // The relay hands files over through a bucket of its own.
  const bucket = emulated || transport === 'relay' ? undefined : new MemoryBucket(now);
  const { forum, url: forumUrl, close: closeForum } = await startForum({ now, ...sandboxForum });
  const instagramOptions = { now, sleep, download: bucket?.download, ...sandboxInstagram };
  const { instagram, url: graphUrl, close: closeInstagram } = await startInstagram(instagramOptions);
  closeLater(closeForum);
  closeLater(closeInstagram);
  for (const slug of ['showcase', 'general', 'staff']) forum.addCategory({ slug, restricted: slug === 'staff' });

  const name = `harness-${++harnessCount}`;
  const resources = bucket
    ? undefined
    : await createResources(services.access, { table: name, queue: name, bucket: name });
  const aws = resources && { ...services, ...resources };
  services.parameters.clear();

  // The relay's nonces are in a table of their own.
  const relay =
    aws && transport === 'relay'
      ? await startRelay({ ...aws, table: services.table }, clock, instagram.baseUrl)
      : undefined;
  const storage = { aws, bucket, table: emulated ? undefined : new MemoryTable(() => 0) };
  const sandboxes = [
    { url: forumUrl, handle: forum.handle },
    { url: graphUrl, handle: instagram.handle },
  ];
  const http = emulated ? network : () => directHttp(sandboxes, network());
  const harness = new TestHarness(clock, forum, instagram, storage, http, settings, relay);
  if (running) await harness.after(0);
  return harness;
}
