import { jobId } from '../../../lambdas/job/job.ts';
import type { Account } from '../../../lambdas/settings/schema.ts';
import { isEligible, isInView, type Story } from '../chronicle.ts';
import type { World } from '../world.ts';
import type { Check } from './publications.ts';

/** An old post above the newest id that the bridge first saw turns up just as an import does, and those stay history. */
function looksImported({ stories, scenario }: World, { post }: Story): boolean {
  const wasSeen = ({ isOld, standings: [oldest] }: Story) => isOld && isInView(scenario.hasKey, oldest?.category);
  return !stories.some((other) => other.post.id >= post.id && wasSeen(other));
}

/** Whether the bridge promises to find the post. It does not for one that came and went, or an old one moved in. */
function isOwed(world: World, account: Account, story: Story): boolean {
  const { stories, evidence } = world;
  // A spell of required login excuses nothing.
  const history = (of: Story) =>
    of.standings.map((each) => Number(isEligible(account, of, { ...each, isWalled: false }))).join('');
  const isBackfilled = evidence.wished('backfill started') > 0 && evidence.wished('backfill cancelled') === 0;
  if (story.isCopy) return false;
  if (/^1+$/.test(history(story))) return !story.isOld || isBackfilled;

  // It came into a rule's reach once, with its whole topic: as a draft that was published, by a move or by a tag.
  const first = stories.find(({ post }) => post.topic === story.post.topic) ?? story;
  const cameOnce = (of: Story) => /^0+1+$/.test(history(of)) && of.standings.every(({ isIntact }) => isIntact);
  const [oldest] = story.standings;
  const isNewlyTagged = story === first && account.rules.some(({ tags }) => tags.length > 0) && !oldest?.tags.length;
  return cameOnce(story) && cameOnce(first) && (!first.isOld || (isNewlyTagged && !looksImported(world, story)));
}

/** Each post that a rule selects has a job. reasons.ts checks how that job ended. */
export const lost: Check = function* (world, account) {
  for (const story of world.stories) {
    const hasJob = world.evidence.jobs.has(jobId(account.id, story.post.id));
    if (!hasJob && isOwed(world, account, story)) yield `Post ${story.post.id} was selected, and has no job.`;
  }
};
