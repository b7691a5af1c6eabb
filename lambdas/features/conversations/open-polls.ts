import { isDeepStrictEqual } from 'node:util';
import type { Post } from '../../domain/forum.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Job } from '../../domain/job/job.ts';
import { isIn } from '../../domain/job/job.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { Forum } from '../../services/discourse/forum.ts';
import type { Inbox } from '../../services/ledger/inbox.ts';
import { changeInbox } from './pending-replies.ts';
import { hashVotes } from './votes.ts';

/** A vote notifies nobody, so the poller reads the open polls in turn. */

type OpenPoll = NonNullable<Inbox['openPolls']>[number];

/** The time that each poll adds to the interval between reads. On AWS, the poller runs only once a minute. */
const INTERVAL_PER_POLL = 10 * SECOND;
/** Each run reads the newest polls, and some of the others. */
const NEWEST = 3;
const OTHERS = 2;
const MAX_OPEN_POLLS = 500;

const isOpen = (job: Job | undefined) => job !== undefined && isIn(job, 'review', 'waiting', 'held');

/** Records a thread's newest poll, after its votes have had their effect. Without `poll`, the thread has none. */
export async function watchPoll(deps: Deps, job: Job, withAuthor: boolean, post: Post | undefined): Promise<void> {
  const { id: jobId, accountId } = job;
  const poll =
    post && isOpen(job) ? { postId: post.id, accountId, jobId, withAuthor, votesHash: hashVotes(post) } : undefined;
  await changeInbox(deps, (inbox) => {
    const { openPolls = [] } = inbox;
    const known = openPolls.find((each) => each.jobId === jobId && each.withAuthor === withAuthor);
    if (isDeepStrictEqual(known, poll)) return inbox;
    const others = openPolls.filter((each) => each !== known);
    return {
      ...inbox,
      openPolls: [...others, ...(poll ? [poll] : [])].sort((a, b) => a.postId - b.postId).slice(-MAX_OPEN_POLLS),
    };
  });
}

function choosePolls(all: OpenPoll[], turn: number): OpenPoll[] {
  if (all.length <= NEWEST + OTHERS) return all;
  const others = all.slice(0, -NEWEST);
  const start = (turn * OTHERS) % others.length;
  return [...all.slice(-NEWEST), ...[...others, ...others].slice(start, start + OTHERS)];
}

async function readPoll(
  deps: Deps,
  forum: Forum,
  { postId, accountId, jobId, withAuthor, votesHash }: OpenPoll,
): Promise<void> {
  const job = await deps.ledger.jobs.get(jobId);
  if (!isOpen(job))
    return changeInbox(deps, (inbox) => ({
      ...inbox,
      openPolls: inbox.openPolls?.filter((each) => each.postId !== postId),
    }));
  const post = await forum.post(postId, 'bridge');
  const hash = post instanceof NotAccessible ? 'gone' : hashVotes(post);
  if (hash === votesHash) return;
  const id = hashOf(postId, hash, Math.floor(deps.clock.now() / MINUTE));
  await deps.queue.send({ kind: 'thread', accountId, id: jobId, withAuthor }, accountId, id);
}

/** Sends each thread whose votes have changed to the publisher. That is repeated until the thread has been read. */
export async function readOpenPolls(deps: Deps, { openPolls = [], readProblem }: Inbox): Promise<void> {
  const { forumCache, clock, settings, telemetry } = deps;
  const now = clock.now();
  const perPoll = Math.min(INTERVAL_PER_POLL, settings.forum.pollEvery ?? INTERVAL_PER_POLL);
  const interval = perPoll * Math.min(openPolls.length, NEWEST + OTHERS);
  if (readProblem || openPolls.length === 0 || now - (forumCache.votesReadAt ?? 0) < interval) return;
  forumCache.votesReadAt = now;
  const forum = new Forum(deps);
  const polls = choosePolls(openPolls, Math.floor(now / MINUTE));
  await Promise.all(
    polls.map((poll) => readPoll(deps, forum, poll).catch((error: unknown) => telemetry.logError(error))),
  );
}
