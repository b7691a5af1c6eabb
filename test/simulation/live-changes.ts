import type { Job } from '../../lambdas/domain/job/job.ts';
import { isIn, publicationOf } from '../../lambdas/domain/job/job.ts';
import { outboxDueTimes } from '../../lambdas/domain/job/outbox.ts';
import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { InstagramPost } from '../../sandbox/instagram/model.ts';
import { changeForum } from './forum-actions.ts';
import { historyOf, type PostHistory } from './ground-truth.ts';
import { labelsOf } from './media.ts';
import { Random } from './random.ts';
import { hasLiveChanges, SOLD_TAG } from './scenario.ts';
import type { World } from './world.ts';

/** Authors edit and tag posts that are live. These draws have a stream of their own, so they shift no other draw. */

export interface LiveChange {
  history: PostHistory;
  at: number;
  /** The sentence that an edit added, which no other edit adds. Undefined for a change of tags. */
  sentence: string | undefined;
}

const changesByWorld = new WeakMap<World, LiveChange[]>();

export const liveChangesIn = (world: World): LiveChange[] => changesByWorld.get(world) ?? [];

export function planLiveChanges(world: World, seed: number): void {
  if (!hasLiveChanges(seed)) return;
  const { forum, instagram } = world;
  const random = new Random(-seed);
  const changes: LiveChange[] = [];
  changesByWorld.set(world, changes);

  const edit = (history: PostHistory) => {
    const sentence = `The price is now ${7000 + changes.length} euros`;
    forum.edit(history.post.id, { raw: `${history.post.raw}\n\n${sentence}` });
    changes.push({ history, at: world.now(), sentence });
  };
  const toggleTag = (history: PostHistory) => {
    const { id, tags } = history.post.topic;
    forum.setTags(id, tags.includes(SOLD_TAG) ? tags.filter((tag) => tag !== SOLD_TAG) : [...tags, SOLD_TAG]);
    changes.push({ history, at: world.now(), sentence: undefined });
  };

  const { onPublish } = instagram;
  const planned = new Set<PostHistory>();
  instagram.onPublish = (post: InstagramPost) => {
    onPublish?.(post);
    const history = world.histories.find(({ contentId }) => contentId === labelsOf(post)[0]?.contentId);
    if (!history || planned.has(history)) return;
    planned.add(history);
    const actions = [...Array(random.between(1, 3)).fill(edit), ...Array(random.pick(0, 1, 1, 3)).fill(toggleTag)];
    for (const action of actions)
      world.schedule(random.logUniform(SECOND, 40 * MINUTE), () =>
        changeForum(world, `${action.name} ${history.post.id}, which is live`, () => action(history)),
      );
  };
}

/** Whether a changed post has yet to get a check that no fault and no wait between messages can spoil. */
export function awaitsCheck(world: World, job: Job): boolean {
  const topic = historyOf(world, job)?.post.topic;
  if (!liveChangesIn(world).some(({ history }) => history.post.topic === topic)) return false;
  if (outboxDueTimes(publicationOf(job)?.outbox).length > 0) return true;
  const checkAtOf = (each: Job | undefined) => (each && isIn(each, 'published') && each.status.checkAt) || Number.NaN;
  const writes = world.recording.jobWrites.filter((write) => write.job.id === job.id);
  // Of the publisher's writes, only a check moves the time of the next check on.
  const lastCheck = writes.findLast(
    ({ job: written, by }, index) =>
      by.name.startsWith('publisher') && checkAtOf(written) > checkAtOf(writes[index - 1]?.job),
  );
  return (lastCheck?.by.startedAt ?? 0) < Math.max(world.faultsEndedAt, world.changedAt) + 10 * MINUTE;
}
