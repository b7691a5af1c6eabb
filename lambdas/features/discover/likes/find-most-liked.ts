import { isIn, type Job } from '../../../domain/job/job.ts';
import { isSamePost } from '../../../domain/job/source.ts';
import { MINUTE } from '../../../domain/time.ts';
import { isStillPrivate } from '../enqueue-post.ts';
import { evaluatePost, type SelectionOptions } from '../evaluate-post.ts';
import type { PollRun } from '../poll-run.ts';
import type { ListedTopic } from '../topic-lists.ts';
import {
  type FirstPost,
  lastCheckOf,
  MAX_TOPIC_READS,
  readFirstPost,
  recordCheck,
  validCheckOf,
} from './checked-topics.ts';
import { type LikedLists, readLikedLists } from './liked-lists.ts';
import type { LikesContext } from './likes-context.ts';
import type { Picks } from './likes-state.ts';

/** A brief error of the forum must not cost a post its time slot. A topic that stays broken must not block the others. */
const WAIT_FOR_UNREADABLE_TOPIC = 15 * MINUTE;

const isSettled = (job: Job): boolean =>
  isIn(job, 'published', 'removed') || (isIn(job, 'skipped') && job.status.final);

/** A post that was skipped twice would take the pick from better posts again and again. */
const mayBePickedAgain = (job: Job): boolean =>
  isIn(job, 'skipped') && !job.status.final && job.history.filter(({ state }) => state === 'skipped').length < 2;

/** Reads a topic and records what it found. Returns the first post if the rule may pick it for this time slot. */
async function checkTopic(
  run: PollRun,
  context: LikesContext,
  topic: ListedTopic,
  picks: Picks,
  selection: SelectionOptions,
): Promise<FirstPost | undefined> {
  const { ledger, clock } = run.deps;
  const { account, rule } = context;
  const row = await readFirstPost(run, topic.id);
  if (row === 'unreadable') {
    const last = lastCheckOf(context, topic);
    const at = last?.result === 'unreadable' ? last.at : clock.now();
    const isGivenUp = clock.now() - at >= WAIT_FOR_UNREADABLE_TOPIC;
    recordCheck(context, topic, isGivenUp ? { at: clock.now(), result: 'notSelected' } : { at, result: 'unreadable' });
    return undefined;
  }
  const jobs = row ? await ledger.jobsOfPost(account.id, row.id) : [];
  const job = jobs.findLast((each) => row && isSamePost(each, row.post, row.title));
  const hadThisTimeSlot = job?.schedule !== undefined && job.schedule.readyAt >= picks.at;
  const isFree =
    !job || (row && mayBePickedAgain(job) && !hadThisTimeSlot && !(await isStillPrivate(run, job, row, selection)));
  const isCandidate = row && isFree && (await evaluatePost(run, account, row, selection)).rule === rule;
  const result = isCandidate ? 'candidate' : job && isSettled(job) ? 'settled' : 'notSelected';
  recordCheck(context, topic, { at: clock.now(), result, firstPostLikes: row?.post.likes });
  return isCandidate ? row : undefined;
}

/**
 * The topic whose first post may have the most likes, by what is known so far. An unread first post has no more likes
 * than its whole topic, nor than any first post above it in the ranked list. In a tie, the older topic wins.
 */
function findBestCandidate(
  context: LikesContext,
  { ranked, others }: LikedLists,
  now: number,
): ListedTopic | undefined {
  const open: { topic: ListedTopic; mostLikes: number }[] = [];
  for (const list of [ranked, ...others.map((topic) => [topic])]) {
    let ceiling = Number.POSITIVE_INFINITY;
    for (const topic of list) {
      const check = validCheckOf(context, topic, now);
      const known = check?.likes === topic.likes ? check.firstPostLikes : undefined;
      ceiling = Math.min(ceiling, known ?? topic.likes);
      if (!check || check.result === 'candidate') open.push({ topic, mostLikes: known ?? ceiling });
    }
  }
  return open.sort((a, b) => b.mostLikes - a.mostLikes || a.topic.id - b.topic.id)[0]?.topic;
}

/** The most-liked post that may take a time slot. `unfinished` means that the search goes on in the next run. */
export async function findMostLiked(
  run: PollRun,
  context: LikesContext,
  picks: Picks,
  selection: SelectionOptions,
): Promise<FirstPost | 'none' | 'unfinished'> {
  const { rule, state } = context;
  const now = run.deps.clock.now();
  // The author has the rule's delay to edit or delete the post.
  const isOldEnough = ({ createdAt }: ListedTopic) => createdAt <= picks.at - rule.delay;
  // The filter names categories by their slugs, so it would miss one that has just been renamed.
  if (rule.categories.length > 0) await run.forum.refreshCategories();
  const all = await readLikedLists(run, context);
  const lists = { ...all, ranked: all.ranked.filter(isOldEnough), others: all.others.filter(isOldEnough) };

  const read = new Map<number, FirstPost | undefined>();
  for (let topic = findBestCandidate(context, lists, now); topic; topic = findBestCandidate(context, lists, now)) {
    const row = read.get(topic.id);
    if (row) {
      // The search for another pick reads the topics again.
      state.checkedTopics = state.checkedTopics.filter(({ result }) => result === 'settled');
      return row;
    }
    if (read.size === MAX_TOPIC_READS || read.has(topic.id)) return 'unfinished';
    read.set(topic.id, await checkTopic(run, context, topic, picks, selection));
  }
  return 'none';
}
