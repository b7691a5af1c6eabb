import type { Bridge } from '../bridge/bridge.ts';
import { categoryAnswer, feedAnswer } from '../discourse/answers.ts';
import { Refused } from '../discourse/client.ts';
import { Forum } from '../discourse/forum.ts';
import { readConsent } from '../discourse/members.ts';
import { readShowable } from '../discourse/visibility.ts';
import { DAY } from '../job/clock.ts';
import { isIn, type Job } from '../job/job.ts';
import type { Account } from '../settings/schema.ts';
import { shelf } from '../store/lanes.ts';

/** Whether a published post is still on the forum, as its rule requires. */

export interface Absence {
  reason: string;
  /** The cause may lie with the forum or the settings, and not with the post. */
  isUnsure: boolean;
}

/** Undefined while the post is there. An outage or a bad key is thrown. */
export async function absenceOf(
  bridge: Bridge,
  account: Account,
  { postId, content, terms }: Job,
): Promise<Absence | undefined> {
  const forum = new Forum(bridge);
  const showable = await readShowable(forum, account, postId);
  if ('reason' in showable) {
    const mayReadIt = content?.isPrivate ? showable.wasKeyRefused : !showable.loginRequired;
    return { reason: showable.reason, isUnsure: showable.isBarred ? false : !mayReadIt };
  }
  if (!terms?.needsConsent || !bridge.settings.forum.userFields.consent) return undefined;
  const consents = await readConsent(forum, showable.post.username);
  if (consents) return undefined;
  return consents === false
    ? { reason: 'The author has withdrawn their consent.', isUnsure: false }
    : { reason: 'The author’s consent can no longer be read.', isUnsure: true };
}

/** This many posts gone within a week, the one in hand among them, is an event and not a member's wish. */
const MANY = 3;
export const DELETIONS_COUNT_FOR = 7 * DAY;
const NEIGHBOURS = 8;

/** Why a person should decide, before the bridge deletes a post by itself. Its other posts are checked now, out of turn. */
export async function reasonToAsk(bridge: Bridge, account: Account, job: Job): Promise<string | undefined> {
  const { ledger, clock } = bridge;
  const forum = new Forum(bridge);
  const reader = job.content?.isPrivate ? 'bridge' : 'anonymous';
  const feed = await forum.get('/posts.json', feedAnswer, reader);
  if (feed instanceof Refused || feed.length === 0) return 'The forum shows no posts at all.';
  const category = job.categoryId && (await forum.get(`/c/${job.categoryId}/show.json`, categoryAnswer, reader));
  if (category instanceof Refused) return 'Its whole category is out of sight.';

  const { deletions = [] } = await ledger.account(account.id);
  const since = clock.now() - DELETIONS_COUNT_FOR;
  const gone = new Set([job.id, ...deletions.filter(({ at }) => at > since).map((deletion) => deletion.job)]);
  for (const { id } of await ledger.list({ ...shelf(account.id, 'overstaying'), from: since }, { limit: MANY }))
    gone.add(id);
  for (const { id } of await ledger.list(shelf(account.id, 'published'), { limit: NEIGHBOURS, descending: true })) {
    const other = gone.size < MANY && !gone.has(id) ? await ledger.jobs.get(id) : undefined;
    if (other && isIn(other, 'published') && !other.status.isKept && (await absenceOf(bridge, account, other)))
      gone.add(id);
  }
  return gone.size >= MANY ? 'Several posts have gone within a week.' : undefined;
}
