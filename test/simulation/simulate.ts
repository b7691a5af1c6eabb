import { intentOf, isIn } from '../../lambdas/domain/job/job.ts';
import type { Account } from '../../lambdas/domain/settings/schema.ts';
import { HOUR, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { loadComposer } from '../../lambdas/features/preview/compose-post.ts';
import { planCategoryRename } from './category-rename.ts';
import { actionsOnJobs } from './checks/commands.ts';
import { firstCommentsOn, writtenByBridge } from './checks/follow-ups.ts';
import { selectionsOf } from './checks/likes.ts';
import { listObjections } from './checks/objections.ts';
import { publicationsOf } from './checks/publications.ts';
import { assignTimeSlots } from './checks/time-slots.ts';
import { type Violation, violationsIn } from './checks/violations.ts';
import { planClockJump } from './clock-jump.ts';
import { runContestCommand } from './contest.ts';
import { planExclusions } from './exclusions.ts';
import { configureCommentFaults, isOwnWords } from './followers.ts';
import { changeForum, openSelectedTopic, openTopic, randomForumAction } from './forum-actions.ts';
import { planRestore } from './forum-restore.ts';
import { configureInstagram } from './instagram-faults.ts';
import { planLedgerRestore } from './ledger-restore.ts';
import { liveChangesIn, planLiveChanges } from './live-changes.ts';
import { START } from './local-time.ts';
import { fillQueue } from './long-queue.ts';
import { startModerating } from './moderator-actions.ts';
import type { Mutant } from './mutants.ts';
import { randomOperatorAction, requestWhileAuthorEdits } from './operator-actions.ts';
import { editOnCommandLine } from './operator-edits.ts';
import { beginOutage } from './outages.ts';
import { schedulePolls } from './poll-schedule.ts';
import { schedulePostPublishEvents } from './post-publish-events.ts';
import { planProfileChanges } from './profile-consent.ts';
import { recordFinalReadings, runReadingCommand } from './reading-commands.ts';
import { planLikedHistory, startTimedActivity } from './timed-activity.ts';
import { connectForumWebhooks } from './webhook-senders.ts';
import { planWeeks } from './weeks.ts';
import { Workers } from './workers.ts';
import { World } from './world.ts';

export const emptyTotals = () => ({
  runs: 0,
  longQueues: 0,
  restores: 0,
  ledgerRestores: 0,
  categoryRenames: 0,
  clockJumps: 0,
  runsOfWeeks: 0,
  linkPages: 0,
  contests: 0,
  operatorEdits: 0,
  publications: 0,
  reels: 0,
  mixedCarousels: 0,
  stories: 0,
  deletedStories: 0,
  collaborators: 0,
  refusedHandles: 0,
  unknownOutcomes: 0,
  held: 0,
  relayed: 0,
  webhooks: 0,
  approvals: 0,
  moderated: 0,
  forumCommands: 0,
  taps: 0,
  forumApprovals: 0,
  forumEdits: 0,
  agreements: 0,
  refusals: 0,
  objections: 0,
  comments: 0,
  followersComments: 0,
  peoplesComments: 0,
  replies: 0,
  privateReplies: 0,
  writeBacks: 0,
  alerts: 0,
  deletions: 0,
  liveChanges: 0,
  forecasts: 0,
  timeSlots: 0,
  likedPosts: 0,
  picks: 0,
  crashes: 0,
  violations: 0,
});
export type Totals = ReturnType<typeof emptyTotals>;

export function addTo(sum: Totals, more: Totals): void {
  for (const name of Object.keys(sum) as (keyof Totals)[]) sum[name] += more[name];
}

export interface Outcome {
  totals: Totals;
  violations: Violation[];
}

export interface Options {
  trace?: ((line: string) => void) | undefined;
  mutant?: Mutant | undefined;
}

/** The first poll decides which posts are old, so it runs without faults. */
const FAULT_PHASE_START = START + 30 * SECOND;

const RARE_EVENTS = {
  restore: planRestore,
  ledgerRestore: planLedgerRestore,
  categoryRename: planCategoryRename,
  clockJump: planClockJump,
  weeks: planWeeks,
};

function planFaultPhase(world: World, workers: Workers): void {
  const { random, clock, scenario } = world;
  const scatter = (count: number, action: () => void) => {
    // Most events come early, so that they overlap.
    for (let left = count; left > 0; left--) {
      clock.at(FAULT_PHASE_START + Math.ceil(scenario.faultPhaseLength * random.next() ** 2), action);
    }
  };
  clock.at(FAULT_PHASE_START, () => {
    world.isFaultPhase = true;
    connectForumWebhooks(world, workers);
    if (scenario.rareEvent) RARE_EVENTS[scenario.rareEvent](world, workers);
    if (scenario.needsConsent) planProfileChanges(world);
    if (scenario.settings.moderators) startModerating(world);
    if (scenario.queueLength > 0) fillQueue(world, workers);
    if (scenario.isTimed) startTimedActivity(world, workers);
  });
  // Many random actions publish nothing. These posts make sure that the faults meet publications.
  if (!scenario.settings.moderators && scenario.queueLength === 0) scatter(3, () => openSelectedTopic(world));
  scatter(random.between(2, 8), () => randomForumAction(world));
  scatter(random.between(0, 4), () => randomOperatorAction(world, workers));
  scatter(random.pick(0, 0, 0, 1), () => requestWhileAuthorEdits(world, workers));
  scatter(random.pick(0, 0, 1), () => runReadingCommand(world, workers));
  // Moderators edit jobs and hold contests on the forum.
  if (!scenario.settings.moderators) {
    scatter(random.pick(0, 0, 0, 1, 2), () => editOnCommandLine(world, workers));
    scatter(Number(!scenario.isTimed && random.happens(0.05)), () => runContestCommand(world, workers));
  }
  scatter(random.pick(0, 0, 1, 2), () => beginOutage(world));
  clock.at(FAULT_PHASE_START + scenario.faultPhaseLength, () => {
    world.isFaultPhase = false;
    world.faultsEndedAt = world.now();
    world.trace?.('The fault phase is over.');
  });
}

function count(world: World, violations: Violation[]): Totals {
  const { recording, instagram, accounts, scenario } = world;
  const fromForum = actionsOnJobs(world).filter(({ by }) => by?.via === 'forum');
  const { jobWrites, crashes } = recording;
  const postsOf = ({ id }: Account) => instagram.feed(id).filter(({ containerId }) => containerId);
  const posts = accounts.flatMap(postsOf);
  const stories = accounts.flatMap(({ id }) => instagram.stories(id));
  const ownWords = posts.flatMap(({ comments }) => comments).filter(({ text }) => isOwnWords(text));
  const written = writtenByBridge(world);
  // A job that has both a lease and an intent is being reconciled.
  const reconciled = jobWrites.filter(({ job }) => isIn(job, 'publishing') && job.leasedUntil !== undefined);
  const byLikes = accounts.flatMap((each) => (each.rules[0]?.likes ? selectionsOf(world, each) : []));
  return {
    runs: 1,
    longQueues: Number(scenario.queueLength > 0),
    restores: Number(world.restoredAt !== undefined),
    ledgerRestores: Number(world.ledgerGap !== undefined),
    objections: listObjections(world).length,
    categoryRenames: Number(world.deployedSettings !== scenario.settings),
    clockJumps: Number(world.clockJump !== undefined),
    runsOfWeeks: Number(scenario.rareEvent === 'weeks'),
    linkPages: written.filter(({ topic, number }) => topic.category && number === 1).length,
    contests: recording.contests.length,
    operatorEdits: recording.operatorEdits.filter(({ confirmedAt }) => confirmedAt).length,
    publications: posts.length,
    reels: posts.filter(({ type }) => type === 'VIDEO').length,
    mixedCarousels: posts.filter(({ slides }) => new Set(slides.map(({ kind }) => kind)).size > 1).length,
    stories: stories.length,
    deletedStories: stories.filter(({ deleted }) => deleted).length,
    collaborators: posts.filter(({ parameters }) => parameters.collaborators).length,
    refusedHandles: [...recording.jobs.values()].filter(({ content }) =>
      content?.notes.some(({ code }) => code === 'collaboratorRefused'),
    ).length,
    unknownOutcomes: new Set(reconciled.map(({ job }) => `${job.id} ${intentOf(job)?.at}`)).size,
    held: jobWrites.filter(({ job }) => isIn(job, 'held')).length,
    relayed: accounts.filter(({ relayUrl }) => relayUrl).flatMap(postsOf).length,
    webhooks: recording.invocations.filter(({ name }) => name.startsWith('webhook')).length,
    approvals: recording.approvals.length,
    moderated: Number(scenario.settings.moderators !== undefined),
    taps: recording.taps.length,
    forumCommands: recording.forumCommands.length,
    forumApprovals: fromForum.filter(({ kind }) => kind === 'approve').length,
    forumEdits: fromForum.filter(({ kind }) => kind === 'edit').length,
    agreements: recording.answers.filter(({ kind }) => kind === 'yes').length,
    refusals: recording.answers.filter(({ kind }) => kind === 'no').length,
    comments: posts.flatMap(firstCommentsOn).length,
    followersComments: world.followers.comments.length,
    peoplesComments: ownWords.filter(({ parentId }) => !parentId).length,
    replies: ownWords.filter(({ parentId }) => parentId).length,
    privateReplies: accounts.flatMap(({ id }) => instagram.account(id).privateReplies).length,
    writeBacks: written.filter(({ topic, number }) => topic.category && number > 1).length,
    alerts: written.filter(({ topic, number }) => !topic.category && number === 1).length,
    deletions: recording.deletedAt.size,
    liveChanges: liveChangesIn(world).length,
    forecasts: recording.forecasts.length,
    timeSlots: accounts.flatMap((each) =>
      each.rules[0]?.schedule ? [...assignTimeSlots(world, each, publicationsOf(world, each)).used] : [],
    ).length,
    likedPosts: byLikes.filter(({ job }) => job.likes?.pickedFor === undefined).length,
    picks: byLikes.filter(({ job }) => job.likes?.pickedFor !== undefined).length,
    crashes,
    violations: violations.length,
  };
}

/** One run: some old posts, then a phase of activity and faults, then no faults until the bridge has no work left. */
export async function simulate(seed: number, { trace, mutant }: Options = {}): Promise<Outcome> {
  // Loading the composer takes real time, and the virtual clock would not wait for it.
  await loadComposer();
  const stamp = () => new Date(world.now()).toISOString().slice(5, 23).replace('T', ' ');
  const world: World = new World(seed, trace && ((line) => trace(`${stamp()} ${line}`)));
  const { clock, random } = world;
  const workers = new Workers(world, mutant);
  let isFinished = false;
  trace?.(JSON.stringify(world.scenario));

  configureInstagram(world);
  configureCommentFaults(world);
  world.instagram.onPublish = (post) => schedulePostPublishEvents(world, workers, post);
  planLiveChanges(world, seed);
  for (let left = random.between(0, 2); left > 0; left--) {
    clock.at(START - random.between(5 * MINUTE, 20 * HOUR), () =>
      changeForum(world, 'history', () => openTopic(world)),
    );
  }
  if (world.scenario.isTimed) planLikedHistory(world);
  if (world.scenario.hasExclusions) planExclusions(world);
  clock.at(START, () =>
    schedulePolls(world, workers, () => {
      isFinished = true;
      void recordFinalReadings(world, workers);
    }),
  );
  planFaultPhase(world, workers);
  await clock.run();

  const violations = violationsIn(world, isFinished);
  return { totals: count(world, violations), violations };
}
