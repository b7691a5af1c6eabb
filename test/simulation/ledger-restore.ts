import type { Intent } from '../../lambdas/domain/job/publication.ts';
import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { Publication } from './checks/publications.ts';
import { openSelectedTopic } from './forum-actions.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** The operator stops the bridge, puts back a backup of the ledger, and starts the bridge again. */
export function planLedgerRestore(world: World, workers: Workers): void {
  const { random, scenario, table, recording, trace } = world;
  const half = scenario.faultPhaseLength / 2;
  world.schedule(random.logUniform(SECOND, half), () => {
    const backedUpAt = world.now();
    const steps = [table.backUp(), recording.backUpContents()];
    trace?.('LEDGER is backed up');
    world.schedule(random.logUniform(SECOND, 10 * MINUTE), () => openSelectedTopic(world));
    world.schedule(random.between(5 * MINUTE, half + 5 * MINUTE), function putBack() {
      if (!workers.isIdle) return world.schedule(7 * SECOND, putBack);
      for (const step of steps) step();
      workers.restart();
      world.ledgerGap = { from: backedUpAt, to: world.now() };
      world.changedAt = world.now();
      trace?.('LEDGER is put back');
    });
  });
}

/** Whether the ledger, as it is at `now`, has forgotten what happened at this time. */
export const isForgotten = ({ ledgerGap }: World, at: number, now = Number.POSITIVE_INFINITY): boolean =>
  ledgerGap !== undefined && ledgerGap.from <= at && at <= ledgerGap.to && now > ledgerGap.to;

/**
 * The publication that a job's intent stands for. A post that a job has adopted is known only by its media id, and a
 * restored ledger can send a container again that it has forgotten to be live.
 */
export function findPublication(world: World, all: Publication[], { containerId }: Intent): Publication | undefined {
  const found = all.filter(({ post }) => [post.containerId, post.id].includes(containerId));
  return found.find(({ sentAt }) => !isForgotten(world, sentAt)) ?? found[0];
}

const isUnnoticed = ({ recording }: World) => !recording.accountWrites.some(({ state }) => state.ledgerRestore);

/**
 * Whether a restored ledger cannot learn of a publication from Instagram's list: the post is deleted, has no link to the
 * forum in its caption, or repeats a post that the job has. Nor does it look if a fault kept the count from showing the
 * restore. docs/guarantees.md states these limits.
 */
export function isBeyondRecovery(world: World, publication: Publication, all: Publication[]): boolean {
  const { post, sentAt, postId } = publication;
  const isRepeat = all.some((other) => other !== publication && other.postId === postId);
  const { jobWrites } = world.recording;
  const isUncounted =
    isUnnoticed(world) &&
    jobWrites.findLast(({ job, at }) => job.id === publication.job && at <= sentAt)?.by.hadFault === true;
  return (
    isForgotten(world, sentAt) &&
    (isUncounted || post.deleted || !post.caption?.includes(`${new URL(world.forum.baseUrl).host}/p/`) || isRepeat)
  );
}

/** Nothing showed the restore, and a forgotten step of this job met a fault before it was counted. docs/guarantees.md states this limit. */
export function hasUncountedStep(world: World, jobId: string | undefined): boolean {
  const { jobWrites } = world.recording;
  return (
    isUnnoticed(world) && jobWrites.some(({ job, at, by }) => job.id === jobId && isForgotten(world, at) && by.hadFault)
  );
}
