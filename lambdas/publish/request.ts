import type { Bridge } from '../bridge/bridge.ts';
import { recordAndSend } from '../bridge/record.ts';
import { isIn, type Job, jobId, publicationOf } from '../job/job.ts';
import { NotNow, standing } from '../job/not-now.ts';
import { reopen, select } from '../job/transitions.ts';
import type { Account } from '../settings/schema.ts';
import { draft } from './draft.ts';

/** Asks for one post: past the rules' selection and delay, never past the privacy check or the account's gates. */
export async function requestPost(bridge: Bridge, account: Account, postId: number, again = false): Promise<Job> {
  const existing = await bridge.ledger.jobs.get(jobId(account.id, postId));
  if (existing && !isIn(existing, 'waiting', 'skipped', 'failed', 'published', 'removed')) {
    throw new NotNow(standing(existing));
  }
  const past = existing && publicationOf(existing);
  if (past && !again) {
    throw new NotNow(`Post ${postId} has been published before. If it has been edited since, use --again.`);
  }

  const current = await draft(bridge, account, postId, true);
  if ('reason' in current) throw new NotNow(current.reason);
  const { post, topic, content, overruled } = current;
  if ([past, ...(existing?.earlier ?? [])].some((each) => each?.intent.contentKey === content.key)) {
    throw new NotNow(`Post ${postId} has been published with this very content. Edit it first.`);
  }

  const reason = overruled ? `A person asked for it, past the rules. ${overruled}` : 'A person asked for it.';
  const now = bridge.clock.now();
  if (existing) return recordAndSend(bridge, reopen({ ...existing, origin: 'person' }, now, reason, now));
  const selection = { accountId: account.id, postId, topicId: topic.id, title: topic.title, username: post.username };
  return recordAndSend(bridge, select({ ...selection, origin: 'person' }, now, reason, now));
}
