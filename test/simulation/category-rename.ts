import { HOUR, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { categoryId } from './categories.ts';
import { changeForum, openSelectedTopic } from './forum-actions.ts';
import type { World } from './world.ts';

const NEW_SLUG = 'gallery';

function deployNewName(world: World): void {
  const { settings } = world.scenario;
  world.deployedSettings = {
    ...settings,
    accounts: settings.accounts.map((account) => ({
      ...account,
      rules: account.rules.map((rule) => ({
        ...rule,
        categories: rule.categories.map((name) => (name === 'showcase' ? NEW_SLUG : name)),
      })),
    })),
  };
}

/** Staff rename the category `showcase`. Members keep posting there, and the admin corrects the rules later. */
export function planCategoryRename(world: World): void {
  const { random, forum, scenario } = world;
  world.schedule(random.between(10 * MINUTE, scenario.faultPhaseLength), () => {
    changeForum(world, `rename showcase to ${NEW_SLUG}`, () =>
      forum.renameCategory(categoryId('showcase'), { slug: NEW_SLUG, name: 'Gallery' }),
    );
    const gap = random.logUniform(MINUTE, 3 * HOUR);
    world.schedule(random.between(SECOND, gap), () => openSelectedTopic(world));
    world.schedule(gap, () => changeForum(world, 'the admin deploys the new name', () => deployNewName(world)));
  });
}
