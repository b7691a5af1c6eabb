import { SEEDS, simulation } from './bundled.ts';

const {
  MUTANTS,
  Random,
  asksConsent,
  chooseScenario,
  hasAllFormats,
  hasExclusions,
  hasFollowers,
  hasLinkPage,
  hasLiveChanges,
  hasModerators,
  hasTaps,
  hasTimedRules,
  needsConsent,
  rareEventOf,
} = simulation;

const LONG_QUEUE_SEEDS = SEEDS.filter((seed) => chooseScenario(new Random(seed), seed).queueLength > 0);
const EXCLUSION_SEEDS = SEEDS.filter(hasExclusions);
const CONSENT_SEEDS = SEEDS.filter(asksConsent);
const MODERATED_SEEDS = SEEDS.filter(hasModerators);
/** Few runs have a story that meets the fault, so these seeds go beyond the fixed ones. */
const ALL_FORMATS_SEEDS = Array.from({ length: 500 }, (_, index) => index + 1).filter(hasAllFormats);
const FOLLOWER_SEEDS = SEEDS.filter(hasFollowers);
const TIMED_SEEDS = SEEDS.filter(hasTimedRules);
const seedsWith = (event) => SEEDS.filter((seed) => rareEventOf(seed) === event);

/**
 * Each safeguard with the bridge that lacks it, the check that must fail, a seed that has shown the fault, and the seeds
 * to search if a change to the bridge has ended that.
 */
export const SAFEGUARDS = [
  ['the intent write', MUTANTS.intent, 'duplicates', 165, SEEDS],
  ['the account’s slot', MUTANTS.slot, 'intents', 4, SEEDS],
  ['the last public check', MUTANTS.lastCheck, 'privacy', 55, SEEDS],
  ['the order of job and cursor', MUTANTS.order, 'lostPosts', 3, SEEDS],
  ['a reel’s place in the queue', MUTANTS.place, 'queueOrder', 11, LONG_QUEUE_SEEDS],
  ['the last posts in its forecast', MUTANTS.lastPosts, 'forecast', 2, SEEDS],
  ['the record of idle time', MUTANTS.idleTime, 'staleness', 428, LONG_QUEUE_SEEDS],
  ['the record of used time slots', MUTANTS.timeSlot, 'timeSlotUse', 19, TIMED_SEEDS],
  ['that record after an outage', MUTANTS.timeSlot, 'missedTimeSlots', 19, TIMED_SEEDS],
  ['the start of a rule with likes', MUTANTS.ruleStart, 'likedHistory', 40, TIMED_SEEDS],
  ['the forum’s ranking by likes', MUTANTS.ranking, 'mostLiked', 19, TIMED_SEEDS],
  ['the forum’s count of likes', MUTANTS.likeCount, 'likeCounts', 12, TIMED_SEEDS],
  ['candidates for a time slot', MUTANTS.candidates, 'emptyTimeSlots', 61, TIMED_SEEDS],
  ['the words that were last told', MUTANTS.baseline, 'liveEdits', 76, SEEDS.filter(hasLiveChanges)],
  ['the record of a tag’s comment', MUTANTS.tagKey, 'tagComments', 76, SEEDS.filter(hasLiveChanges)],
  ['the consent in a profile', MUTANTS.profile, 'profileConsent', 8, SEEDS.filter(needsConsent)],
  ['the operator’s edits', MUTANTS.edits, 'operatorEdits', 10, SEEDS],
  ['the link page’s own privacy check', MUTANTS.linkCheck, 'linkPageContents', 4, SEEDS.filter(hasLinkPage)],
  ['the posts that show a restore', MUTANTS.knownPosts, 'lostPosts', 14, seedsWith('restore')],
  ['the category behind a name', MUTANTS.categoryIds, 'lostPosts', 16, seedsWith('categoryRename')],
  ['second chances', MUTANTS.secondChances, 'secondChances', 1, SEEDS],
  ['the fingerprint of a chosen post', MUTANTS.fingerprint, 'chosen', 5, SEEDS],
  ['the ids of excluded names', MUTANTS.exclusions, 'exclusions', 5, EXCLUSION_SEEDS],
  ['the pending commands in its inbox', MUTANTS.inbox, 'responses', 3, MODERATED_SEEDS],
  ['the check of who may command', MUTANTS.members, 'authority', 27, MODERATED_SEEDS],
  ['a job’s record of its commands', MUTANTS.commandIds, 'repeatedCommands', 51, MODERATED_SEEDS],
  ['the markers in its responses', MUTANTS.markers, 'responses', 12, MODERATED_SEEDS],
  ['the time that a reply takes to type', MUTANTS.typingTime, 'shown', 159, MODERATED_SEEDS],
  ['the stop at words that it does not understand', MUTANTS.listening, 'objections', 33, MODERATED_SEEDS],
  ['the option that a person tapped', MUTANTS.votes, 'consent', 45, SEEDS.filter(hasTaps)],
  ['the record of a ledger that went back', MUTANTS.ledgerRestore, 'duplicates', 155, seedsWith('ledgerRestore')],
  ['the version that an author agreed to', MUTANTS.consent, 'consent', 63, CONSENT_SEEDS],
  ['the record of when a member was asked', MUTANTS.askedAt, 'questions', 90, CONSENT_SEEDS],
  ['the write before a comment', MUTANTS.outbox, 'ownComments', 24, FOLLOWER_SEEDS],
  ['the markers of passed-on comments', MUTANTS.commentMarkers, 'passedOnComments', 24, FOLLOWER_SEEDS],
  ['the record of untold comments', MUTANTS.untoldComments, 'passedOnComments', 51, FOLLOWER_SEEDS],
  ['the record of who has had a link', MUTANTS.linkRecord, 'privateReplies', 60, FOLLOWER_SEEDS],
  ['the write before a story', MUTANTS.storyRecord, 'storyDuplicates', 82, ALL_FORMATS_SEEDS],
  ['the record of a story that waits', MUTANTS.storyRetry, 'lostStories', 37, ALL_FORMATS_SEEDS],
  ['a story’s id', MUTANTS.storyId, 'storyRemoval', 207, ALL_FORMATS_SEEDS],
  ['a story’s privacy check', MUTANTS.storyCheck, 'storyPrivacy', 97, ALL_FORMATS_SEEDS],
  ['the pause', MUTANTS.pause, 'storyGates', 97, ALL_FORMATS_SEEDS],
  ['the codes of a refused handle', MUTANTS.handles, 'jobOutcomes', 107, ALL_FORMATS_SEEDS],
  ['the order of a carousel', MUTANTS.children, 'slideOrder', 107, ALL_FORMATS_SEEDS],
];
