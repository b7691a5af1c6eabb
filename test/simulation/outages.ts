import { HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { changeForum } from './forum-actions.ts';
import type { World } from './world.ts';

/** Begins an outage, and returns the function that ends it. */
type Outage = (world: World, until: number) => () => void;

function override<T, K extends keyof T>(target: T, key: K, value: T[K]): () => void {
  const before = target[key];
  target[key] = value;
  return () => {
    // If two outages overlap, the first one restores the value.
    if (before !== value) target[key] = before;
  };
}

const always = () => true;

const OUTAGES: Record<string, Outage> = {
  'the token is revoked'(world) {
    const account = world.anyAccount();
    world.instagram.killToken(account.id);
    return () => world.replaceToken(account);
  },
  'the account is restricted'(world) {
    const { id } = world.anyAccount();
    world.instagram.restrict(id, world.random.pick('restricted', 'spam', 'policyBlock'));
    return () => world.instagram.unrestrict(id);
  },
  'Instagram throttles'({ instagram, random }, until) {
    instagram.switches.throttle = { code: random.pick(4, 80002), until };
    return () => {};
  },
  'the quota is used up': ({ instagram }) => override(instagram.switches, 'quota', 1),
  'the list is unreadable': ({ instagram }) => override(instagram.switches, 'listUnreadable', true),
  'containers are unreadable': ({ instagram }) => override(instagram.switches, 'containersUnreadable', true),
  'posts are unreadable': ({ instagram }) => override(instagram.switches, 'mediaUnreadable', true),
  'Meta can fetch nothing': ({ instagram }) => override(instagram.switches, 'fetchFails', always),
  'the forum requires login'(world) {
    const end = override(world.forum, 'loginRequired', true);
    changeForum(world, 'requires login', () => {});
    return () => changeForum(world, 'may open again', end);
  },
  'the forum refuses the key'({ forum }) {
    const [key] = forum.keys.values();
    return key ? override(key, 'revoked', true) : () => {};
  },
  'the forum loses its responses to replies'({ forum, random }) {
    forum.inject('lost-answer', { method: 'POST', times: random.between(1, 4) });
    return () => forum.clearFaults();
  },
  'the forum drops keys': ({ forum }) => override(forum, 'stripKeys', true),
  'the forum is read-only': ({ forum }) => override(forum, 'readOnly', true),
  'the forum throttles': ({ forum }) => override(forum, 'rateLimit', 6),
  'the forum fails'({ forum, random }) {
    const fault = random.pick(
      'controller-429',
      'ip-429',
      'nginx-429',
      'plain-503',
      'html-200',
      'crawler-403',
      'dropped',
    );
    const path = random.pick('/', '/posts', '/t/', '/uploads');
    forum.inject(fault, { path, times: random.logUniform(1, 20) });
    return () => forum.clearFaults();
  },
};

export function stopPoller(world: World, duration: number): void {
  world.trace?.(`OUTAGE: no poller runs for ${Math.round(duration / MINUTE)} minutes`);
  world.pollerDownUntil = world.now() + duration;
}

export const FORUM_ACCESS_OUTAGES = ['the forum requires login', 'the forum refuses the key'];

export function beginOutage(world: World, { names = Object.keys(OUTAGES), longest = 2 * HOUR } = {}): void {
  const { random, trace } = world;
  const name = random.among(names) ?? '';
  const length = random.logUniform(longest / 120, longest);
  trace?.(`OUTAGE begins: ${name}`);
  const end = OUTAGES[name]?.(world, world.now() + length);
  world.schedule(length, () => {
    trace?.(`OUTAGE ends: ${name}`);
    end?.();
  });
}
