import type { Post } from '../../../domain/forum.ts';
import { hashOf } from '../../../domain/hash.ts';
import type { AuthorWords } from '../../../domain/job/doubt.ts';
import { hasHeard, stopForAuthorWords } from '../../../domain/job/doubt.ts';
import type { Job } from '../../../domain/job/job.ts';
import { hasEnded, isIn } from '../../../domain/job/job.ts';
import { HOUR } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import type { GroupMessage } from '../../../services/discourse/writes.ts';
import type { Member } from '../../../services/ledger/member.ts';
import { saveAndEnqueue, syncAccountWithJob } from '../../queue/save-job.ts';
import { postLink } from '../state-text.ts';
import { authorWordsOf } from './author-reply.ts';

/** An author can always stop their own post: by a mention of the bot, or by a message to it. */

/** Passes the words on, and stops the post unless it is live. */
export async function hearAuthor(deps: Deps, job: Job, words: AuthorWords): Promise<void> {
  if (hasHeard(job, words)) return;
  await syncAccountWithJob(deps, await saveAndEnqueue(deps, stopForAuthorWords(job, words, deps.clock.now())));
}

/** The member's unpublished posts, and those in the topic of the mention. If there is none, their newest post. */
async function findConcernedJobs({ ledger }: Deps, { jobIds = [] }: Member, post: Post): Promise<Job[]> {
  const stored = await Promise.all(jobIds.map((id) => ledger.jobs.get(id)));
  const own = stored.filter((job) => job !== undefined).filter(({ source }) => source?.authorId === post.userId);
  const concerned = own.filter((job) => !hasEnded(job) || job.topicId === post.topicId);
  const newest = own.findLast((job) => isIn(job, 'published')) ?? own.at(-1);
  return concerned.length > 0 ? concerned : newest ? [newest] : [];
}

/** Gives a member's words their effect. Returns the response, or undefined for a member who has no job. */
export async function hearMember(deps: Deps, post: Post): Promise<GroupMessage | undefined> {
  if (post.userId === undefined || post.userId < 0) return undefined;
  const words = authorWordsOf(post);
  // From this write on, no post of the member goes out unasked, whatever happens to the rest.
  const member = await deps.ledger.changeMember(post.userId, (known) =>
    (known.lastWords?.at ?? 0) < post.updatedAt ? { ...known, lastWords: { ...words, at: post.updatedAt } } : known,
  );
  const jobs = await findConcernedJobs(deps, member, post);
  for (const job of jobs) await hearAuthor(deps, job, words);
  if (jobs.length === 0) return undefined;

  const { say } = await new Forum(deps).wording();
  const stopped = jobs
    .filter((job) => isIn(job, 'waiting', 'review', 'failed'))
    .map((job) => `- ${postLink(deps, job)}`);
  const parts = [
    say('mentionHeard'),
    stopped.length > 0 && `${say('mentionHeardStopped')}\n\n${[...new Set(stopped)].join('\n')}`,
    jobs.some((job) => !isIn(job, 'waiting', 'review', 'failed', 'skipped', 'removed')) && say('mentionHeardLive'),
  ];
  return {
    // One response an hour ends a talk with an autoresponder.
    id: hashOf('heard', deps.settings.name, post.userId, Math.floor(post.updatedAt / HOUR)),
    group: post.username,
    title: say('mentionHeardTitle'),
    raw: parts.filter(Boolean).join('\n\n'),
  };
}
