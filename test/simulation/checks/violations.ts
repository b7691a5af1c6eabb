import type { World } from '../world.ts';
import { approval } from './approval.ts';
import { chosen, exclusions } from './choices.ts';
import { collaborators } from './collaborators.ts';
import { authority, repeatedCommands, responses } from './commands.ts';
import { ownComments, passedOnComments, privateReplies } from './comments.ts';
import { consent, questions } from './consent.ts';
import { contests } from './contests.ts';
import { deletions } from './deletions.ts';
import { duplicates } from './duplicates.ts';
import { edits } from './edits.ts';
import { followUps } from './follow-ups.ts';
import { forecast } from './forecast.ts';
import { holds } from './holds.ts';
import { intents } from './intents.ts';
import { jobOutcomes } from './job-outcomes.ts';
import { emptyTimeSlots, likeCounts, likedHistory, mostLiked } from './likes.ts';
import { linkPageContents, linkPagePrivacy } from './link-page.ts';
import { liveEdits, tagComments } from './live-changes.ts';
import { lostPosts, secondChances } from './lost-posts.ts';
import { objections } from './objections.ts';
import { operatorEdits } from './operator-edits.ts';
import { periodicMessages } from './periodic-messages.ts';
import { privacy, profileConsent, unrequested } from './privacy.ts';
import { publicReplies } from './public-replies.ts';
import { type Check, publicationsOf } from './publications.ts';
import { queueOrder } from './queue-order.ts';
import { rateLimits } from './rate-limits.ts';
import { readings } from './readings.ts';
import { secrets } from './secrets.ts';
import { shown } from './shown.ts';
import { slideOrder } from './slide-order.ts';
import { staleness } from './staleness.ts';
import { lostStories, storyDuplicates, storyGates, storyPrivacy, storyRemoval } from './stories.ts';
import { missedTimeSlots, timeSlotUse } from './time-slots.ts';

const FOR_EACH_ACCOUNT: Record<string, Check> = {
  duplicates,
  intents,
  privacy,
  unrequested,
  rateLimits,
  lostPosts,
  secondChances,
  jobOutcomes,
  holds,
  followUps,
  ownComments,
  passedOnComments,
  privateReplies,
  deletions,
  liveEdits,
  tagComments,
  approval,
  shown,
  chosen,
  exclusions,
  consent,
  objections,
  edits,
  queueOrder,
  forecast,
  staleness,
  slideOrder,
  collaborators,
  storyDuplicates,
  storyPrivacy,
  storyGates,
  lostStories,
  storyRemoval,
  timeSlotUse,
  missedTimeSlots,
  likedHistory,
  likeCounts,
  mostLiked,
  emptyTimeSlots,
  profileConsent,
  operatorEdits,
  contests,
  linkPagePrivacy,
  linkPageContents,
  readings,
};

export interface Violation {
  check: string;
  detail: string;
}

export function violationsIn(world: World, isFinished: boolean): Violation[] {
  const violations: Violation[] = [];
  const add = (check: string, details: Iterable<string>) => {
    for (const detail of details) violations.push({ check, detail });
  };
  for (const account of world.accounts) {
    const publications = publicationsOf(world, account);
    for (const [name, check] of Object.entries(FOR_EACH_ACCOUNT)) add(name, check(world, account, publications));
  }
  add('authority', authority(world));
  add('repeatedCommands', repeatedCommands(world));
  add('responses', responses(world));
  add('questions', questions(world));
  add('publicReplies', publicReplies(world));
  add('periodicMessages', periodicMessages(world));
  add('secrets', secrets(world));
  add('errors', world.recording.unexpectedErrors);
  add('termination', isFinished ? [] : ['The bridge still had work long after the faults had stopped.']);
  return violations;
}
