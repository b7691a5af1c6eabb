import { hashOf } from '../../../domain/hash.ts';
import type { Actor } from '../../../domain/job/actor.ts';
import { hasActedOn } from '../../../domain/job/actor.ts';
import { recordAction } from '../../../domain/job/change-status.ts';
import { raiseDoubt } from '../../../domain/job/doubt.ts';
import type { Job } from '../../../domain/job/job.ts';
import { isIn } from '../../../domain/job/job.ts';
import type { Decision } from '../../../domain/language/parse-reply.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { saveAndEnqueue } from '../../queue/save-job.ts';
import type { CastVote, VoteChanges } from '../votes.ts';
import { compareVotes, keysOf } from '../votes.ts';
import type { RepliesContext } from './moderator-replies.ts';
import { canGoOutUnasked } from './moderator-replies.ts';
import type { ReplyResult } from './run-reply.ts';
import { runDecision } from './run-reply.ts';

/** Gives the votes in a moderators' thread their effect. Any no wins, and a withdrawn vote is doubt. */

export interface VotesContext extends RepliesContext {
  job: Job;
  /** A moderator whose words arrived together with the votes. */
  recentWriter: string | undefined;
  /** A response has shown a newer preview since the thread was read. */
  hasNewerPreview: boolean;
}

const VOTE_ID = 'vote.';

/** The votes are part of the id, because they can change again before the response has been posted. */
const actorOfVotes = (name: string, keys: string[], { round }: VoteChanges, { reading }: VotesContext): Actor => ({
  via: 'forum',
  name,
  commandId: `${VOTE_ID}${hashOf(reading.posts[0]?.createdAt, round, keys)}`,
});

/** Leaves out the votes that have acted and lack only their response, so that they hide no newer change. */
function withoutActedVotes(changes: VoteChanges, context: VotesContext): VoteChanges {
  const acted = changes.added.filter(({ username, key }) =>
    hasActedOn(actorOfVotes(username, [key], changes, context), context.job),
  );
  const added = changes.added.filter((vote) => !acted.includes(vote));
  const withdrawnBy = changes.withdrawnBy.filter((id) => !acted.some(({ userId }) => userId === id));
  return added.length + withdrawnBy.length > 0 ? { ...changes, added, withdrawnBy } : changes;
}

/** The moderator whose vote approved the unpublished job, if that vote is gone. No response need have named the vote yet. */
function findLostApprover(job: Job, { standing }: VoteChanges): string | undefined {
  const by = isIn(job, 'waiting', 'held') && job.review.state === 'approved' ? job.review.by : undefined;
  const stands = standing.some(({ username, isYes }) => isYes && username === by?.name);
  return by?.commandId?.startsWith(VOTE_ID) && !stands ? by.name : undefined;
}

/** `cause` is a new vote, or the name of a moderator who has withdrawn one. */
async function stopForVote(
  context: VotesContext,
  changes: VoteChanges,
  cause: CastVote | string,
): Promise<ReplyResult> {
  const { deps, job, wording } = context;
  const [name, keys] = typeof cause === 'string' ? [cause, keysOf(changes)] : [cause.username, [cause.key]];
  const actor = actorOfVotes(name, keys, changes, context);
  const [reason, now] = [{ code: 'voteChanged', name } as const, deps.clock.now()];
  if (canGoOutUnasked(job) && !hasActedOn(actor, job))
    await saveAndEnqueue(deps, recordAction(actor, raiseDoubt(job, reason, now), reason, now));
  const lead = wording.say(isIn(job, 'waiting', 'held') ? 'stoppedToBeSafe' : 'pollOutdated');
  return { lead, show: isIn(job, 'waiting', 'review') ? 'preview' : 'state' };
}

async function actOnVotes(
  context: VotesContext,
  changes: VoteChanges,
  withdrawer: string | undefined,
): Promise<ReplyResult> {
  const { deps, job, reading, wording, recentWriter, hasNewerPreview } = context;
  const { current, added, standing } = changes;
  const isCurrent = ({ postId }: CastVote) => postId === current?.post.id;
  const votes = standing.filter(isCurrent);
  const decide = ({ username, key }: CastVote, decision: Decision) => {
    const seen = hasNewerPreview ? undefined : reading.previewsBefore(undefined).at(-1);
    const actor = actorOfVotes(username, [key], changes, context);
    return runDecision({ ...context, actor, decidedAt: deps.clock.now(), seen, hasPreviews: true }, decision);
  };
  const isUnedited = current?.post.version === 1;
  const heldAt = current?.poll?.heldAt;
  const vote = added.find(isCurrent);
  // In the current poll of a held post, a no only says that the post is not live. Every other no is an objection.
  const no = added.find((each) => !each.isYes && !(isCurrent(each) && heldAt !== undefined));

  if (isIn(job, 'held')) {
    // A no cannot undo the call, but it must stop the next one.
    const objector = no ?? findLostApprover(job, changes);
    if (objector !== undefined) return stopForVote(context, changes, objector);
    if (!vote || !isUnedited || heldAt !== job.status.intent.at)
      return { lead: wording.say('pollOutdated'), show: 'state' };
    if (votes.some(({ isYes }) => isYes !== vote.isYes)) return { lead: wording.say('votesDiffer'), show: 'state' };
    return decide(vote, vote.isYes ? 'live' : 'notLive');
  }
  // A second opinion on a held post that is about to be sent again.
  if (heldAt !== undefined && vote?.isYes && isIn(job, 'waiting')) return stopForVote(context, changes, vote);
  if (heldAt !== undefined && vote && !withdrawer && !no) return { lead: '', show: 'state' };
  const currentNo = added.find((each) => isCurrent(each) && !each.isYes);
  if (currentNo && heldAt === undefined && isUnedited && isIn(job, 'waiting', 'review', 'failed'))
    return decide(currentNo, 'reject');
  const doubter = no ?? withdrawer;
  if (doubter !== undefined) return stopForVote(context, changes, doubter);

  if (!isIn(job, 'review')) return { lead: vote ? '' : wording.say('pollOutdated'), show: 'state' };
  // The poll of a job that has ended is not read, so this vote may be of any age.
  const hasEndedSince = job.history.some(
    ({ state, at }) => state !== 'review' && state !== 'waiting' && at > (current?.at ?? 0),
  );
  if (!vote || !isUnedited || hasEndedSince) return { lead: wording.say('pollOutdated'), show: 'preview' };
  if (votes.some(({ isYes }) => !isYes)) return { lead: wording.say('votesDiffer'), show: 'preview' };
  if (recentWriter !== undefined)
    return { lead: wording.say({ code: 'notApprovedAfterTalk', name: inlineText(recentWriter) }), show: 'preview' };
  return decide(vote, 'approve');
}

/** Returns the response and the votes that it answers, or undefined if no moderator's vote has changed. */
export async function handleVotes(context: VotesContext): Promise<(ReplyResult & { votes: string[] }) | undefined> {
  const { reading, authorizer } = context;
  const anyone = compareVotes(reading.ownPosts, () => true);
  const lostApprover = findLostApprover(context.job, anyone);
  if (anyone.added.length + anyone.withdrawnBy.length === 0 && !lostApprover) return undefined;
  const members = (await authorizer.members()).filter(({ id }) => id !== authorizer.bot.id);
  const ofMembers = compareVotes(reading.ownPosts, (userId) => members.some(({ id }) => id === userId));
  const changes = withoutActedVotes(ofMembers, context);
  if (changes.added.length + changes.withdrawnBy.length === 0 && !lostApprover) return undefined;
  const withdrawer = members.find(({ id }) => changes.withdrawnBy.includes(id))?.username ?? lostApprover;
  return { ...(await actOnVotes(context, changes, withdrawer)), votes: keysOf(changes) };
}
