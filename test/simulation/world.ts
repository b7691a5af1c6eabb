import { tokenName } from '../../lambdas/domain/settings/constants.ts';
import type { Account, Settings } from '../../lambdas/domain/settings/schema.ts';
import { DAY } from '../../lambdas/domain/time.ts';
import { type Post, SandboxForum, type Topic, type Upload } from '../../sandbox/forum/forum.ts';
import { SandboxInstagram } from '../../sandbox/instagram/instagram.ts';
import { MemoryBucket } from '../services/ledger/memory-bucket.ts';
import { memoryChangeCounts } from '../services/ledger/memory-change-counts.ts';
import { MemoryQueue } from '../services/ledger/memory-queue.ts';
import { memorySecretStore } from '../services/ledger/memory-secret-store.ts';
import { MemoryTable } from '../services/ledger/memory-table.ts';
import { CATEGORIES } from './categories.ts';
import type { ClockJump } from './clock-jump.ts';
import { Followers } from './followers.ts';
import type { PostHistory } from './ground-truth.ts';
import { LANGUAGES, type Language } from './language.ts';
import { START } from './local-time.ts';
import { inspect, inspectVideo } from './media.ts';
import { Random } from './random.ts';
import { Recording } from './recording.ts';
import {
  BOT,
  CONSENT_FIELD,
  chooseScenario,
  GROUP,
  HANDLES,
  LEAVING_MEMBER,
  MODERATORS,
  OUTSIDER,
  type Scenario,
} from './scenario.ts';
import { VirtualClock } from './virtual-clock.ts';

/** Every secret repeats this word, so that the check notices even a part of a secret. */
export const SECRET_WORD = 'hush';
const secret = (name: string) => [...name.padEnd(6, '0')].map((letter) => SECRET_WORD + letter).join('');
export const APP_SECRET = secret('app');
export const HOOK_SECRET = secret('hook');

/** Everything outside the bridge. */
export class World {
  readonly random: Random;
  readonly scenario: Scenario;
  readonly language: Language;
  readonly followers: Followers;
  readonly clock = new VirtualClock(START - DAY);
  readonly now = this.clock.now;
  readonly recording = new Recording();
  readonly histories: PostHistory[] = [];
  /** When the operator plans to resume each account after a long pause. */
  readonly resumeAt = new Map<string, number>();
  /** Who is typing in which topic. */
  readonly typing = new Set<string>();
  readonly tokens: string[] = [];
  readonly tokenReplacedAt = new Map<string, number>();
  /** True while faults are injected and people are active. */
  isFaultPhase = false;
  /** When the fault phase ended. */
  faultsEndedAt = Number.POSITIVE_INFINITY;
  /** No poller runs before this time. */
  pollerDownUntil = 0;
  /** When the forum last changed. */
  changedAt = 0;
  /** How many events from `schedule` have not happened yet. */
  pendingEvents = 0;
  /** The settings that the bridge runs with. The checks use the scenario's settings, which no rename changes. */
  deployedSettings: Settings;
  clockJump: ClockJump | undefined;
  /** The time that the ledger forgot when it was put back from a backup. */
  ledgerGap: { from: number; to: number } | undefined;
  /** When the forum was restored from a backup, and what it lost then. */
  restoredAt: number | undefined;
  readonly lost: { posts: Post[]; topics: Topic[]; uploads: Upload[] } = { posts: [], topics: [], uploads: [] };

  readonly forum: SandboxForum;
  readonly instagram: SandboxInstagram;
  readonly table = new MemoryTable(this.now, () =>
    this.isFaultPhase ? this.random.between(0, this.scenario.indexLag) : 0,
  );
  readonly queue = new MemoryQueue(this.now);
  readonly nonces = new MemoryTable(this.now);
  readonly bucket = new MemoryBucket(this.now, secret('signed'));
  changeCounts = memoryChangeCounts();
  readonly secretStore = memorySecretStore();

  constructor(
    seed: number,
    readonly trace: ((line: string) => void) | undefined,
  ) {
    this.random = new Random(seed);
    this.scenario = chooseScenario(this.random, seed);
    this.language = LANGUAGES[this.scenario.locale] as Language;
    this.followers = new Followers(new Random(-seed));
    this.deployedSettings = this.scenario.settings;
    this.forum = this.#openForum();
    const { host, hasAppSecret } = this.scenario;
    const { download } = this.bucket;
    this.instagram = new SandboxInstagram({ now: this.now, host, download, inspect, inspectVideo, logCalls: false });
    for (const { id, name } of this.accounts) {
      this.instagram.addAccount({ id, username: name, token: this.#issueToken(name) });
    }
    void this.secretStore.write('RELAY_SECRET', secret('relay'));
    void this.secretStore.write('DISCOURSE_WEBHOOK_SECRET', HOOK_SECRET);
    if (!hasAppSecret) return;
    this.instagram.switches.appSecret = APP_SECRET;
    void this.secretStore.write('META_APP_SECRET', APP_SECRET);
  }

  get accounts(): Account[] {
    return this.scenario.settings.accounts;
  }

  anyAccount({ accounts } = this.deployedSettings): Account {
    return this.random.among(accounts) as Account;
  }

  /** These three include what a restore has lost. */
  readonly allPosts = (): Post[] => [...this.lost.posts, ...this.forum.posts.all()];
  readonly allTopics = (): Topic[] => [...this.lost.topics, ...this.forum.topics.values()];
  readonly allUploads = (): Upload[] => [...this.lost.uploads, ...this.forum.uploads.values()];

  /** Decides whether this message or request is lost or repeated. */
  hasDeliveryFault(share = 1): boolean {
    return this.isFaultPhase && this.random.happens(this.scenario.deliveryFaultRate * share);
  }

  /** Schedules an event. The run does not end before the event has happened. */
  schedule(delay: number, action: () => void): void {
    this.pendingEvents++;
    this.clock.after(delay, () => {
      this.pendingEvents--;
      action();
    });
  }

  /** Schedules an action on a post or topic. A restore cancels the action, because the ids may then mean other things. */
  scheduleOnForum(delay: number, action: () => void): void {
    const { restoredAt } = this;
    this.schedule(delay, () => restoredAt === this.restoredAt && action());
  }

  replaceToken({ id, name }: Account): void {
    this.instagram.replaceToken(id, this.#issueToken(name));
    this.tokenReplacedAt.set(id, this.now());
  }

  #issueToken(accountName: string): string {
    const token = (this.scenario.host === 'facebook' ? 'EAA' : 'IGAA') + secret(`t${this.tokens.length}x`);
    this.tokens.push(token);
    void this.secretStore.write(tokenName(accountName), token);
    return token;
  }

  #openForum(): SandboxForum {
    const { era, settings, hasKey, isUserKey, keyAccess } = this.scenario;
    const tagStyle = era === 'C' ? 'objects' : 'strings';
    const forum = new SandboxForum({
      now: this.now,
      era,
      tagStyle,
      baseUrl: settings.forum.url,
      logRequests: false,
      measureImage: async () => ({ format: 'jpeg', width: 1080, height: 1350 }),
    });
    forum.locale = this.scenario.locale;
    for (const category of CATEGORIES) forum.addCategory(category);
    forum.addUser({ username: 'alice', trustLevel: 2 });
    if (this.scenario.needsConsent) forum.setUserField('alice', CONSENT_FIELD, 'yes');
    if (this.scenario.allFormats)
      for (const [username, handle] of Object.entries(HANDLES))
        forum.addUser({ username, fields: { Instagram: handle } });
    if (settings.moderators) {
      const members = [BOT, ...MODERATORS, LEAVING_MEMBER];
      for (const username of [...members, OUTSIDER])
        forum.addUser({ username, moderator: true, canReadRestricted: true });
      forum.addGroup({ name: GROUP, members, messageableBy: 'members' });
      forum.addGroup({ name: 'staff', messageableBy: 'staff' });
      const { key } = forum.addKey({
        key: secret('key'),
        username: BOT,
        scopes: ['global:read', 'topics:write', 'uploads:create', 'posts:edit', 'revisions:modify'],
      });
      void this.secretStore.write('DISCOURSE_API_KEY', key);
    } else if (hasKey) {
      const { key } = forum.addKey({ key: secret('key'), access: keyAccess, kind: isUserKey ? 'user' : 'admin' });
      void this.secretStore.write(isUserKey ? 'DISCOURSE_USER_API_KEY' : 'DISCOURSE_API_KEY', key);
    }
    return forum;
  }
}
