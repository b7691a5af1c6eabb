import { changeForum } from './forum-actions.ts';
import { CONSENT_FIELD } from './scenario.ts';
import type { World } from './world.ts';

/** In a run with `needsConsent`, authors give and withdraw their consent in their profile. */
export function planProfileChanges(world: World): void {
  const { random, forum, scenario } = world;
  for (let left = random.between(1, 3); left > 0; left--) {
    const [username, value] = [random.pick('alice', 'bob', 'bob'), random.pick('yes', 'yes', 'no', undefined)];
    world.schedule(Math.ceil(scenario.faultPhaseLength * random.next() ** 2), () =>
      changeForum(world, `${username} sets the consent field to ${value}`, () =>
        forum.setUserField(username, CONSENT_FIELD, value),
      ),
    );
  }
}
