import type { Job } from '../../../lambdas/domain/job/job.ts';
import type { ReasonCode } from '../../../lambdas/domain/language/reason.ts';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { readMarker } from '../../../lambdas/features/conversations/marker.ts';
import type { Post } from '../../../sandbox/forum/forum.ts';
import { botPostsIn, type JobThread, jobThreads, responsesTo, titleNumberIn } from '../bot-posts.ts';
import { type Draft, type ForumCommand, mayAct } from '../forum-commands.ts';
import { isForgotten } from '../ledger-restore.ts';
import { LEAVING_MEMBER } from '../scenario.ts';
import type { World } from '../world.ts';

const KINDS: Partial<Record<ReasonCode, Draft['kind']>> = {
  moderatorWrote: 'talk',
  voteChanged: 'talk',
  edited: 'edit',
  editsReset: 'edit',
  approved: 'approve',
  rejected: 'reject',
  retried: 'retry',
  withdrawn: 'unpublish',
  takeDown: 'unpublish',
  requested: 'publish',
  foundLive: 'resolve',
  foundUnpublished: 'resolve',
  foundGone: 'resolve',
  kept: 'resolve',
};

/** Each change that a person made to a job, oldest first. A job's history keeps only its last entries. */
export function actionsOnJobs({ recording }: World) {
  const actions = new Map<
    string,
    Job['history'][number] & { job: Job; kind: Draft['kind'] | undefined; writtenAt: number }
  >();
  for (const { job, at } of recording.jobWrites) {
    for (const entry of job.history.filter(({ by }) => by)) {
      const { code } = (entry.reason.code === 'notRepublished' && entry.reason.details?.[0]) || entry.reason;
      const kind = KINDS[code];
      const key = `${job.id} ${entry.at} ${code}`;
      actions.set(key, { ...entry, job, kind, writtenAt: actions.get(key)?.writtenAt ?? at });
    }
  }
  return [...actions.values()];
}

/** Publishing a draft erases the edit history of its posts. docs/guarantees.md states this limit. */
const hasLostItsEdit = ({ form, isByMember, post, writtenAt }: ForumCommand): boolean =>
  form === 'edited' && isByMember && post.createdAt > writtenAt;

/** Each change from the forum, with the commands on the forum that could have caused it. */
function changesFromForum(world: World) {
  const { forumCommands, accountWrites } = world.recording;
  const valid = (kind: Draft['kind'] | undefined, at: number) =>
    forumCommands.filter(
      (command) =>
        // Any words of a member may stop a post.
        (kind === 'talk'
          ? command.isByMember
          : (mayAct(command) || hasLostItsEdit(command)) &&
            (command.kind === 'contest' ? 'publish' : command.kind) === kind) && command.writtenAt <= at,
    );
  const ofJobs = actionsOnJobs(world)
    // consent.ts checks the authors' answers.
    .filter(({ by, reason }) => by?.via === 'forum' && !['agreed', 'refused', 'wroteToBridge'].includes(reason.code))
    // A reply in a thread that the ledger has forgotten brings its post back.
    .filter(({ kind, by }) => kind !== 'publish' || by?.commandId !== undefined || !world.ledgerGap)
    .map(({ job, kind, at, by, reason, writtenAt }) => ({
      isForgotten: isForgotten(world, writtenAt),
      subject: `${by?.name} on job ${job.id}: ${kind ?? reason.code}`,
      causes: valid(kind, at)
        .filter(
          ({ post, postId, thread, entryIds = [postId] }) =>
            post.user.username === by?.name &&
            // An edited command for a contest is no command, and stops the post that it answers.
            (kind === 'talk' ? [postId] : entryIds).includes(job.postId) &&
            (thread?.accountId ?? job.accountId) === job.accountId,
        )
        .concat(
          world.recording.taps.filter(
            (tap) =>
              tap.isEntitled &&
              tap.username === by?.name &&
              tap.postId === job.postId &&
              tap.accountId === job.accountId &&
              tap.at <= at &&
              (kind === 'talk' || kind === (tap.isYes ? 'approve' : 'reject')),
          ),
        ),
    }));
  const ofAccounts = accountWrites.flatMap(({ state, at, by }, index) => {
    const before = accountWrites
      .slice(0, index)
      .findLast((write) => write.state.id === state.id && !isForgotten(world, write.at, at))?.state;
    // The count beside the ledger brings back a pause.
    if (state.ledgerRestore && state.pausedAt && state.changeCount !== before?.changeCount) return [];
    if (by.name.startsWith('operator') || before?.pausedAt === state.pausedAt) return [];
    const kind = state.pausedAt === undefined ? 'resume' : 'pause';
    return { subject: `account ${state.id}: ${kind}`, causes: valid(kind, at), isForgotten: isForgotten(world, at) };
  });
  return [...ofJobs, ...ofAccounts];
}

/** Each change from the forum follows a plain, unedited command that a member of the group wrote. */
export function* authority(world: World): Iterable<string> {
  for (const { subject, causes } of changesFromForum(world))
    if (causes.length === 0) yield `No member commanded this change by ${subject}.`;
}

/** There are never more changes of one kind than commands that asked for them. */
export function* repeatedCommands(world: World): Iterable<string> {
  const counts = new Map<string, number>();
  for (const { subject, causes } of changesFromForum(world).filter((change) => !change.isForgotten)) {
    const count = (counts.get(subject) ?? 0) + 1;
    counts.set(subject, count);
    if (causes.length > 0 && count > causes.length)
      yield `${causes.length} commands acted ${count} times, by ${subject}.`;
  }
}

/** The bridge may read a command only after it was edited, its writer left the group, or its topic was deleted or lost. */
function mayBeMissed(world: World, { post, form, thread }: ForumCommand): boolean {
  const { histories, lost, recording } = world;
  // A ledger that went back has no job for a post that was deleted meanwhile.
  const hasJob = [...recording.jobs.values()].some(({ postId }) => postId === thread?.postId);
  if (thread && !hasJob && isForgotten(world, post.createdAt)) return true;
  const first = histories.find((each) => each.post.topic === post.topic && each.post.number === 1);
  const wasDeleted = first?.snapshots.some(({ isIntact }) => !isIntact) ?? false;
  return form === 'edited' || post.user.username === LEAVING_MEMBER || wasDeleted || lost.posts.includes(post);
}

/** The command brought back an ended job, and the operator ended it again before it had a preview to show. */
function isEndedByOperator({ recording }: World, { post }: ForumCommand): boolean {
  return [...recording.jobs.values()].some(({ history }) => {
    const index = history.findIndex(({ by }) => by?.commandId?.startsWith(`${post.id}@`));
    const next = history.slice(index + 1).find(({ state }) => state !== 'waiting');
    return history[index - 1]?.state === 'skipped' && next?.state === 'skipped' && next.by?.via === 'command';
  });
}

const subjectOf = ({ accountId, postId, titleNumber }: JobThread) => `${accountId} ${postId} ${titleNumber}`;

/** A moderator's command gets one response, and anything else gets none. A job has one thread. */
export function* responses(world: World): Iterable<string> {
  const threads = jobThreads(world);
  for (const command of world.recording.forumCommands) {
    const { post, postId, kind, form, isByMember, text } = command;
    // A restored ledger may say in the running thread that it has forgotten a post, and then find it on Instagram.
    const all = responsesTo(world, post);
    const inThread = all.filter(({ topic }) => topic === post.topic);
    // A stalled worker's response to a lost post of the same member can name this post's id.
    const hasLostId = world.lost.posts.some((lost) => lost !== post && lost.id === post.id && lost.user === post.user);
    const count = (world.ledgerGap || hasLostId) && inThread.length === 1 && all.length === 2 ? 1 : all.length;
    const isToldInThread =
      kind === 'publish' &&
      threads.some((thread) => thread.postId === postId && botPostsIn(thread.topic).some(({ id }) => id > post.id));
    // The thread tells only the job's latest state.
    const isWithdrawnAtOnce =
      kind === 'publish' &&
      (isEndedByOperator(world, command) ||
        world.recording.forumCommands.some(
          (later) =>
            later.kind === 'unpublish' &&
            later.postId === postId &&
            later.post.id > post.id &&
            responsesTo(world, later.post).length > 0,
        ));
    const most = isByMember && (form !== 'quoted' || command.thread) ? 1 : 0;
    // Other words get a hint at most once an hour, so that people can talk.
    const isRecentHint = ({ replyTo, createdAt }: Post) => replyTo !== undefined && createdAt > post.createdAt - HOUR;
    const mayGetNoHint = (kind === 'talk' || form === 'quoted') && botPostsIn(post.topic).some(isRecentHint);
    const least = isToldInThread || isWithdrawnAtOnce || mayGetNoHint || mayBeMissed(world, command) ? 0 : most;
    // docs/guarantees.md states this limit.
    const late = inThread.filter(({ raw, createdAt }) => createdAt - (readMarker(raw)?.at ?? createdAt) > MINUTE);
    if (count < least || count > (most && most + late.length))
      yield `Post ${post.id} by ${post.user.username} (${form}: ${text}) has ${count} responses.`;
  }
  const kept = threads.filter(({ topic }) => !world.lost.topics.includes(topic));
  const jobs = [...world.recording.jobs.values()];
  for (const thread of kept) {
    // A draft that gets a new title and a new date gets a second job.
    const itsJobs = jobs.filter(
      ({ accountId, postId, title }) =>
        subjectOf({ ...thread, accountId, postId, titleNumber: titleNumberIn(title) }) === subjectOf(thread),
    );
    if (kept.filter((other) => subjectOf(other) === subjectOf(thread)).indexOf(thread) >= Math.max(1, itsJobs.length))
      yield `Post ${thread.postId} has a second thread.`;
  }
}
