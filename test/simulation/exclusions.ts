import { HOUR, SECOND } from '../../lambdas/domain/time.ts';
import { categoryId } from './categories.ts';
import { changeForum, write } from './forum-actions.ts';
import { START } from './local-time.ts';
import { EXCLUDED_TAG, EXCLUDED_USER, TAG } from './scenario.ts';
import type { World } from './world.ts';

/** Plans topics that the rules would select but for their exclusions, before and after the excluded names change. */
export function planExclusions(world: World): void {
  const { random, forum, clock, scenario } = world;
  // A restore of the forum can undo a rename, so the names are read from the first excluded posts.
  const posts = () => world.histories.map(({ post }) => post);
  const nameOf = {
    tag: () =>
      posts()
        .flatMap(({ topic }) => topic.tags)
        .find((tag) => tag.startsWith(EXCLUDED_TAG)) ?? EXCLUDED_TAG,
    user: () =>
      posts()
        .map(({ user }) => user.username)
        .find((name) => name.startsWith(EXCLUDED_USER)) ?? EXCLUDED_USER,
  };
  const open = (by: keyof typeof nameOf) =>
    changeForum(world, `open a topic with the excluded ${by}`, () =>
      write(world, (text) =>
        forum.createTopic({
          ...text,
          category: categoryId('showcase'),
          ...(by === 'tag' ? { tags: [TAG, nameOf.tag()] } : { tags: [TAG], username: nameOf.user() }),
        }),
      ),
    );
  const rename = (kind: keyof typeof nameOf) =>
    changeForum(world, `rename the excluded ${kind}`, () => {
      const name = nameOf[kind]();
      (kind === 'tag' ? forum.renameTag : forum.renameUser)(name, `${name}2`);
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
