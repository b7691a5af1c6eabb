import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { changeForum, openSelectedTopic } from './forum-actions.ts';
import type { World } from './world.ts';

/** Takes a backup now, and returns the function that restores it. */
function backUp(world: World): () => void {
  const { forum, histories, lost } = world;
  const backup = forum.backUp();
  const versions = new Map(histories.map((history) => [history, history.version]));
  return () => {
    const before = { posts: world.allPosts(), topics: world.allTopics(), uploads: world.allUploads() };
    // An outage decides whether the key works, and the backup does not.
    const keys = [...forum.keys.values()].map((key) => ({ key, revoked: key.revoked }));
    forum.restore(backup);
    for (const { key, revoked } of keys) key.revoked = revoked;
    world.restoredAt = world.now();
    lost.posts = before.posts.filter((post) => forum.posts.get(post.id) !== post);
    lost.topics = before.topics.filter((topic) => forum.topics.get(topic.id) !== topic);
    lost.uploads = before.uploads.filter((upload) => ![...forum.uploads.values()].includes(upload));
    for (const history of histories) {
      history.isLost = !versions.has(history);
      history.version = versions.get(history) ?? history.version;
    }
    world.typing.clear();
  };
}

function restoreLater(world: World): void {
  const { random, scenario, histories } = world;
  // A backup holds no open transaction.
  if (histories.some(({ post }) => !post.committed)) {
    world.schedule(MINUTE, () => restoreLater(world));
    return;
  }
  const restore = backUp(world);
  const period = random.between(5 * MINUTE, scenario.faultPhaseLength / 2);
  const openTopics = (within: number) => {
    for (let left = random.between(1, 3); left > 0; left--)
      world.schedule(random.logUniform(SECOND, within), () => openSelectedTopic(world));
  };
  openTopics(period);
  world.schedule(period + 1, () => {
    changeForum(world, 'is restored from its backup', restore);
    openTopics(30 * MINUTE);
  });
}

/** The forum goes back to a backup, and new posts get the ids of the lost ones. */
export function planRestore(world: World): void {
  const { random, scenario } = world;
  // The checks read a thread of the bot as a whole, so a restore must not lose only a part of one.
  if (scenario.settings.moderators) restoreLater(world);
  else world.schedule(random.logUniform(SECOND, scenario.faultPhaseLength / 2), () => restoreLater(world));
}
