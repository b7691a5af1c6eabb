import { WEBHOOKS } from '../../lambdas/domain/settings/file-schema.ts';
import { type SettingsInput, settingsSchema } from '../../lambdas/domain/settings/schema.ts';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { FAULTS } from './faults.ts';
import { localeOf } from './language.ts';
import { localTime, START } from './local-time.ts';
import type { Random } from './random.ts';
import { chooseTiming, hasTimedRules } from './timed-rules.ts';

export const TAG = 'instagram';
export const RELAY_URL = 'https://relay.test';

export const BOT = 'bridge';
export const GROUP = 'feed';
export const MODERATORS = ['mia', 'noor'] as const;
/** A member of the group who is removed during the run. */
export const LEAVING_MEMBER = 'rhea';
/** Staff, but never in the group. */
export const OUTSIDER = 'olga';

export const hasModerators = (seed: number): boolean => seed % 3 === 0;
/** These runs have moderators too. */
export const asksConsent = (seed: number): boolean => seed % 9 === 0;

/** These runs exclude a tag and a member, and staff rename both. */
export const hasExclusions = (seed: number): boolean => seed % 4 === 1;
export const EXCLUDED_TAG = 'no-instagram';
export const EXCLUDED_USER = 'shy';

/** Some runs have one of these events. */
export function rareEventOf(
  seed: number,
): 'restore' | 'ledgerRestore' | 'categoryRename' | 'clockJump' | 'weeks' | undefined {
  if (seed % 11 === 3) return 'restore';
  if (seed % 11 === 1) return 'ledgerRestore';
  if (seed % 11 === 5) return 'categoryRename';
  if (seed % 11 === 7) return 'clockJump';
  if (seed % 11 === 9 && !hasTimedRules(seed) && !hasModerators(seed)) return 'weeks';
  return undefined;
}

/** Clocks change on 14 March in New York, and on 28 March in Berlin. Kathmandu is 45 minutes off the hour. */
const TIME_ZONES = ['UTC', 'America/New_York', 'Europe/Berlin', 'Asia/Kathmandu', 'Pacific/Auckland'] as const;
const timeZoneOf = (seed: number): string => TIME_ZONES[(seed % 19) % TIME_ZONES.length] ?? 'UTC';

/** In these runs people decide by the polls. */
export const hasTaps = (seed: number): boolean => seed % 5 < 2 && (hasModerators(seed) || asksConsent(seed));

/** In these runs, authors edit and tag posts that are live. */
export const hasLiveChanges = (seed: number): boolean =>
  seed % 7 === 6 && !hasTimedRules(seed) && !['restore', 'weeks'].includes(rareEventOf(seed) ?? '');
export const SOLD_TAG = 'sold';
export const SOLD_COMMENT = 'Sold, thank you!';

/** These runs have moderators, `comments` and `linkOnComment`. */
export const hasFollowers = (seed: number): boolean => seed % 18 === 15 || seed % 36 === 24;

export const hasLinkPage = (seed: number): boolean => seed % 13 === 4;
/** In these runs, authors consent in their profile. */
export const needsConsent = (seed: number): boolean => seed % 17 === 8 && !asksConsent(seed) && !hasTimedRules(seed);
export const CONSENT_FIELD = 'Share my posts';

/** A member is asked once a day, so a run with `askConsent` needs more authors. */
export const AUTHORS = ['alice', 'bob', 'cleo', 'dan', 'eve'];
/** These runs may have stories, collaborators, and carousels with a video. */
export const hasAllFormats = (seed: number): boolean => seed % 5 === 2;

export const REFUSED_HANDLE = 'bob.private';
export const HANDLES: Record<string, string> = { alice: 'alice.art', bob: REFUSED_HANDLE };

/** The rules that an account may have. ground-truth.ts works out independently what each rule selects. */
const RULES = {
  category: { categories: ['showcase'] },
  tag: { tags: [TAG] },
  forum: { wholeForum: true, exclude: { categories: ['lounge'] } },
  staff: { categories: ['showcase', 'staff'], allowPrivate: true },
};

/** Limits that keep a long queue waiting for hours or for months. */
function chooseStrictLimits(random: Random) {
  const sundays = { days: ['sunday'] };
  const officeHours = { days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '09:00', to: '17:00' };
  const hours = random.pick<SettingsInput['accounts'][string]['hours']>(undefined, undefined, sundays, officeHours, {
    from: '22:00',
    to: '02:00',
  });
  return {
    minGap: random.pick('0s', '15m', '1h', '4h'),
    dailyLimit: random.pick(1, 3, 10, 25),
    ...(hours && { hours }),
  };
}

function chooseFaultPhaseLength(random: Random, seed: number): number {
  if (rareEventOf(seed) === 'weeks') return random.between(7 * DAY, 28 * DAY);
  return hasModerators(seed) ? random.logUniform(15 * MINUTE, HOUR) : random.logUniform(40 * MINUTE, 3 * HOUR);
}

/**
 * Chooses what stays the same throughout one run. A run has only some kinds of fault, so that one kind cannot always
 * hide another.
 */
export function chooseScenario(random: Random, seed: number) {
  const [isModerated, allFormats, isTimed] = [hasModerators(seed), hasAllFormats(seed), hasTimedRules(seed)];
  const [rareEvent, timeZone] = [rareEventOf(seed), timeZoneOf(seed)];
  const hasKey = isModerated || hasLinkPage(seed) || random.happens(0.5);
  const isUserKey = hasKey && !isModerated && !hasLinkPage(seed) && random.happens(0.15);
  const host = random.pick('facebook', 'instagram');
  const url = random.pick('https://forum.test', 'https://forum.test/community');
  const names = !hasLinkPage(seed) && random.happens(0.25) ? ['main', 'second'] : ['main'];
  const queueLength = !isModerated && !isTimed && !rareEvent && random.happens(0.08) ? random.logUniform(10, 40) : 0;

  const accounts: SettingsInput['accounts'] = {};
  const rules = names.map((account, index) => {
    accounts[account] = {
      id: `1784140000000000${index + 1}`,
      graphUrl: `https://${host}.test`,
      minGap: random.pick('0s', '0s', '2m', '15m'),
      dailyLimit: random.pick(2, 25, 25, 25),
      onDoubt: random.pick('retry', 'retry', 'retry', 'hold'),
      ...(random.happens(0.2) && { relayUrl: RELAY_URL }),
      ...(!isTimed &&
        random.happens(0.04) && {
          hours: { from: localTime(START + 20 * MINUTE, timeZone), to: localTime(START + 5 * MINUTE, timeZone) },
        }),
      ...(queueLength > 0 && chooseStrictLimits(random)),
      comments: hasFollowers(seed),
      ...(hasLinkPage(seed) && { linkInBio: { category: 'lounge' } }),
    };
    const isWholeForum = !hasExclusions(seed) && random.happens(0.1);
    return {
      ...RULES[isWholeForum ? 'forum' : random.pick('category', 'tag', hasKey ? 'staff' : 'category')],
      ...(!isTimed && random.happens(0.05) && { minTrustLevel: 2 }),
      account,
      posts: random.pick('first', 'first', 'all'),
      delay: random.pick('0s', '0s', '1m', '5m'),
      maxWait: random.pick('20m', '7d', '7d', '7d'),
      approval: random.happens(isModerated ? 0.9 : 0.15),
      writeBack: hasKey ? random.pick('off', 'reply', 'reply', 'whisper') : 'off',
      onRemoved: random.pick('notify', 'delete', 'delete', 'ignore'),
      ...(random.happens(0.4) && { firstComment: 'More about {{ title }} on the forum.' }),
      ...(hasFollowers(seed) && { linkOnComment: 'link' }),
      ...(allFormats && { story: random.happens(0.85), collaborate: random.happens(0.7) }),
      ...(isTimed && chooseTiming(random, timeZone)),
      ...(hasLiveChanges(seed) && { whenTagged: { [SOLD_TAG]: SOLD_COMMENT } }),
      ...(hasExclusions(seed) && { exclude: { tags: [EXCLUDED_TAG], users: [EXCLUDED_USER] } }),
      ...(needsConsent(seed) && { needsConsent: true, maxWait: random.pick('20m', '6h') }),
      ...(asksConsent(seed) && { askConsent: true, maxWait: random.pick('20m', '6h', '2d') }),
    };
  });
  const forum = {
    url,
    userFields: { ...(allFormats && { handle: 'Instagram' }), ...(needsConsent(seed) && { consent: CONSENT_FIELD }) },
    ...(random.happens(0.08) && { pollEvery: '3m' }),
    ...(!isTimed && random.happens(0.08) && { requestsPerMinute: 10 }),
    ...(hasKey && !isUserKey && { apiUsername: isModerated ? BOT : 'system' }),
  };
  const alerts = hasKey && random.happens(0.4) ? { forumGroup: 'staff' } : {};
  const webhooks = random.some(WEBHOOKS, 0.3);
  const maxBacklog = queueLength === 0 && random.happens(0.1) ? 2 : 5000;

  return {
    settings: settingsSchema.parse({
      forum,
      timeZone,
      ...(seed % 29 < 10 && { language: localeOf(seed) }),
      accounts,
      rules,
      alerts,
      webhooks,
      maxBacklog,
      ...(isModerated && { moderators: GROUP }),
    }),
    locale: localeOf(seed),
    rareEvent,
    hasKey,
    isUserKey,
    needsConsent: needsConsent(seed),
    allFormats,
    /** Each rule has a `schedule`, `likes` or both. */
    isTimed,
    asksConsent: asksConsent(seed),
    hasTaps: hasTaps(seed),
    hasExclusions: hasExclusions(seed),
    /** How many extra posts are written early in the run, to form a long queue. */
    queueLength,
    /** The share of posts that have a video instead of photos. */
    videoRate: random.pick(0, 0.15, 0.4),
    keyAccess: hasLinkPage(seed) || random.happens(0.9) ? ('write' as const) : ('read' as const),
    host,
    hasAppSecret: webhooks.includes('meta') || (host === 'facebook' && random.happens(0.1)),
    era: random.pick('A', 'B1', 'B2', 'C'),
    /** Lambda ends a function at its timeout. On a laptop, a worker can outlive its lease. */
    endsAtTimeout: random.happens(0.5),
    /** How long there are faults and activity. */
    faultPhaseLength: chooseFaultPhaseLength(random, seed),
    faults: random.some(FAULTS, 0.5),
    faultRate: random.pick(0.003, 0.01, 0.03),
    /** The longest time that a call to Instagram takes in the fault phase. */
    instagramLatency: random.pick(1000, 1000, 40_000),
    indexLag: random.pick(0, 2000, 3 * MINUTE),
    /**
     * The probability of a lost message, of a repeated message and of a second poller. It also applies to relay calls.
     */
    deliveryFaultRate: random.pick(0, 0.05, 0.25),
  };
}

export type Scenario = ReturnType<typeof chooseScenario>;
