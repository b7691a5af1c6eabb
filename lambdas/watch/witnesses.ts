import { type Bridge, instagramOf } from '../bridge/bridge.ts';
import type { Intent, Job } from '../job/job.ts';
import { Setback } from '../job/setback.ts';
import { CLOCK_SKEW, type Listed, type Testimony } from '../job/verdict.ts';
import type { Account } from '../settings/schema.ts';

/** A witness that does not answer has said nothing. */
function silent(error: unknown): undefined {
  if (error instanceof Setback) return undefined;
  throw error;
}

/** Asks the container's status and the account's list of posts about an intent. */
export async function hearWitnesses(bridge: Bridge, account: Account, job: Job, intent: Intent) {
  const { ledger, clock } = bridge;
  const instagram = instagramOf(bridge, account);
  const askedAt = clock.now();
  const container = await instagram.container(intent.containerId).catch(silent);
  const posts = await instagram.postsSince(intent.at - CLOCK_SKEW).catch(silent);

  // In this order: whoever made a listed post holds the slot still, or is nameless, or has claimed it.
  const { slot, recent } = await ledger.account(account.id);
  const listed: Listed[] = [];
  for (const { id, caption, media_type, timestamp } of posts ?? []) {
    const isOurEarlier = job.earlier.some(({ mediaId }) => mediaId === id);
    if (isOurEarlier || ((await ledger.claims.get(id))?.job ?? job.id) !== job.id) continue;
    listed.push({ id, caption: caption ?? '', mediaType: media_type, at: timestamp });
  }
  const testimony: Testimony = {
    askedAt,
    isContainerPublished: container && container.state === 'PUBLISHED',
    listed: posts && listed,
    nameless: recent.flatMap(({ containerId, at, nameless }) =>
      nameless && containerId !== intent.containerId && at >= intent.at - CLOCK_SKEW ? [nameless] : [],
    ),
  };
  return { testimony, isAnotherInFlight: slot !== undefined && slot.job !== job.id };
}
