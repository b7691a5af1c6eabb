import { record, recordAndSend } from '../bridge/record.ts';
import type { Row } from '../discourse/answers.ts';
import { Refused, Unreadable } from '../discourse/client.ts';
import { SECOND } from '../job/clock.ts';
import { isIn, type Job, jobId, NEEDS_APPROVAL } from '../job/job.ts';
import type { Post } from '../job/post.ts';
import { Setback } from '../job/setback.ts';
import { fail, reopen, select } from '../job/transitions.ts';
import { type Judgement, judge, type Match } from '../rules/match.ts';
import type { Account, Rule } from '../settings/schema.ts';
import { Overtaken } from '../store/ledger.ts';
import type { Round } from './round.ts';

const BETWEEN_REVIEWS = 12 * SECOND;

export interface Offer {
  origin: Job['origin'];
  /** Whether a match counts, or the post is history to that rule. */
  isNews(match: Match, post: Post): boolean;
  /** The topic's tags, where they are known without a request. */
  tags?: string[] | undefined;
  /** The post has come back into view, so a job that was skipped gets another chance. */
  reopens?: boolean;
  needsReview?: string | undefined;
}

/** The rule that takes a row, if one does, and the tags that it was judged with. */
export async function choose(round: Round, account: Account, row: Row, offer: Offer) {
  const { post, categoryId } = row;
  let tags = offer.tags ?? row.tags;
  if (!post || post.barred) return { tags };
  const known = await round.forum.categories(categoryId);
  const taken = (judgement: Judgement) =>
    'matches' in judgement && judgement.matches.some((match) => offer.isNews(match, post)) ? judgement.matches : [];

  let matches = taken(judge(account, { post, categoryId, tags }, known));
  const hangsOnTags =
    matches.some(({ rule }) => rule.tags.length > 0) ||
    (matches.length > 0 && account.rules.some(({ exclude }) => exclude.tags.length > 0));
  if (!tags && hangsOnTags) {
    // One unreadable topic must not stall the cursor. Its job is recorded, and the publisher applies the rules in full.
    const topic = await round.topic(post.topicId).catch((error: unknown) => {
      if (!(error instanceof Unreadable)) throw error;
    });
    // The forum has closed since it gave this row, which says nothing about the topic.
    if (topic instanceof Refused && topic.loginRequired) throw new Setback('transient', 'The forum requires login.');
    if (topic instanceof Refused) return { tags: [] };
    tags = topic?.tags;
    matches = taken(judge(account, { post, categoryId, tags }, known));
  }
  return { rule: matches[0]?.rule, tags };
}

function jobFor(round: Round, account: Account, row: Row, rule: Rule | undefined, offer: Offer) {
  const now = round.bridge.clock.now();
  const { origin, needsReview = rule?.approval ? NEEDS_APPROVAL : undefined } = offer;
  const { id: postId, post, title = '' } = row;
  const selection = {
    accountId: account.id,
    postId,
    topicId: post?.topicId,
    title,
    username: post?.username ?? '',
    origin,
    needsReview,
  };
  if (!post || !rule) {
    const reason = 'The forum’s answer for this post could not be read, so no rule could judge it.';
    return fail(select(selection, now, reason, now), reason, now);
  }
  if (origin === 'backfill') {
    // It goes out in the order in which it was written; within one second, by id.
    const written = Math.max(0, post.createdAt - (post.createdAt % 1000)) + (postId % 1000);
    return select(selection, Math.min(now, written + rule.delay), 'Queued by backfill.', now);
  }
  return select(
    selection,
    now + rule.delay,
    rule.delay > 0 ? 'Waiting out the rule’s delay, for edits.' : 'Selected.',
    now,
  );
}

export interface Outcome {
  result: 'passed' | 'known' | 'recorded' | 'no room';
  tags: string[] | undefined;
}

/** Records a job if a rule takes the post. Offering a post twice is harmless. */
export async function offerTo(round: Round, account: Account, row: Row, offer: Offer): Promise<Outcome> {
  const { bridge } = round;
  const { rule, tags } = await choose(round, account, row, offer);
  if (row.post && !rule) return { result: 'passed', tags };

  let job: Job = jobFor(round, account, row, rule, offer);
  const existing = await bridge.ledger.jobs.get(jobId(account.id, row.id));
  if (existing) {
    if (!offer.reopens || !isIn(existing, 'skipped') || existing.status.final || !isIn(job, 'waiting'))
      return { result: 'known', tags };
    job = reopen({ ...existing, needsReview: job.needsReview }, job.status.dueAt, job.reason, job.selectedAt);
  }
  if (!(await round.hasRoom(account.id, offer.origin))) return { result: 'no room', tags };

  if (offer.origin === 'backfill' && isIn(job, 'waiting') && job.needsReview) {
    // These are chores, which have no order but their due times. Spread out, they leave room for those of new posts.
    const dueAt = job.selectedAt + (await round.backlog(account.id)).all * BETWEEN_REVIEWS;
    job = { ...job, status: { state: 'waiting', dueAt } };
  }
  // The dispatcher keeps the order: oldest first, and new posts before backfill.
  const waitsItsTurn = offer.origin === 'backfill' || (await round.hasLine(account.id));
  try {
    round.countRecorded(await (waitsItsTurn ? record : recordAndSend)(bridge, job));
    return { result: 'recorded', tags };
  } catch (error) {
    if (error instanceof Overtaken) return { result: 'known', tags };
    throw error;
  }
}
