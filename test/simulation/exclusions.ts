import { HOUR, SECOND } from '../../lambdas/domain/time.ts';
import { categoryId } from './categories.ts';
import { changeForum, write } from './forum-actions.ts';
import { START } from './local-time.ts';
import { EXCLUDED_TAG, EXCLUDED_USER, TAG } from './scenario.ts';
import type { World } from './world.ts';

/** Plans topics that the rules would select but for their exclusions, before and after the excluded names change. */
export function planExclusions(world: World): void {
  const { random, forum, clock, scenario } = world;
  const names = { tag: EXCLUDED_TAG, user: EXCLUDED_USER };
  const open = (by: keyof typeof names) =>
    changeForum(world, `open a topic with the excluded ${by}`, () =>
      write(world, (text) =>
        forum.createTopic({
          ...text,
          category: categoryId('showcase'),
          ...(by === 'tag' ? { tags: [TAG, names.tag] } : { tags: [TAG], username: names.user }),
        }),
      ),
    );
  const rename = (kind: keyof typeof names) =>
    changeForum(world, `rename the excluded ${kind}`, () => {
      const renamed = `${names[kind]}2`;
      (kind === 'tag' ? forum.renameTag : forum.renameUser)(names[kind], renamed);
      names[kind] = renamed;
    });
  // The bridge follows only a name that it has seen, so both exist at its first run.
  const sometime = (action: () => void) =>
    clock.at(START + 30 * SECOND + Math.ceil(scenario.faultPhaseLength * random.next()), action);
  for (const kind of ['tag', 'user'] as const) {
    clock.at(START - HOUR, () => open(kind));
    if (random.happens(0.7)) sometime(() => rename(kind));
    for (let left = random.between(1, 2); left > 0; left--) sometime(() => open(kind));
  }
}
