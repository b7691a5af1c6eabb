import { BridgeError } from '../errors/bridge-error.ts';
import { isSameCaption } from '../job/caption-hash.ts';
import type { Job } from '../job/job.ts';
import type { Intent } from '../job/publication.ts';
import { INSTAGRAM_CLOCK_SKEW, type PublishEvidence, type UnclaimedPost } from '../job/publish-outcome.ts';
import { createInstagramClient, type Deps } from '../runtime/deps.ts';
import type { Account } from '../settings/schema.ts';
import { DAY } from '../time/clock.ts';

/** The list is read from this long before the intent, in case the bridge's clock is ahead. */
const MAX_CLOCK_ERROR = DAY;

/** A failed API call gives no evidence either way. */
function undefinedOnApiError(error: unknown): undefined {
  if (error instanceof BridgeError) return undefined;
  throw error;
}

/** Collects evidence of whether an intent was published: the container's status and the account's list of posts. */
export async function fetchPublishEvidence(deps: Deps, account: Account, job: Job, intent: Intent) {
  const { ledger, clock } = deps;
  const instagram = createInstagramClient(deps, account);
  const askedAt = clock.now();
  const container = await instagram.container(intent.containerId).catch(undefinedOnApiError);
  const posts = await instagram.postsSince(intent.at - MAX_CLOCK_ERROR).catch(undefinedOnApiError);

  // The order of these reads matters. The job that made a listed post either still holds the slot, or is in `recent`
  // without a media id, or has claimed the post.
  const { slot, recent } = await ledger.account(account.id);
  const listed: UnclaimedPost[] = [];
  for (const { id, caption, media_type, timestamp } of posts ?? []) {
    if (timestamp < intent.at - INSTAGRAM_CLOCK_SKEW && !isSameCaption(caption ?? '', intent.caption)) continue;
    const isPreviousPublication = job.previousPublications.some(({ mediaId }) => mediaId === id);
    if (isPreviousPublication || ((await ledger.claims.get(id))?.job ?? job.id) !== job.id) continue;
    listed.push({ id, caption: caption ?? '', mediaType: media_type, at: timestamp });
  }
  const evidence: PublishEvidence = {
    askedAt,
    isContainerPublished: container && container.state === 'PUBLISHED',
    listed: posts && listed,
    captionHashesWithoutMediaId: recent.flatMap(({ containerId, at, captionHashWithoutMediaId, bareCaptionHash }) =>
      captionHashWithoutMediaId && containerId !== intent.containerId && at >= intent.at - INSTAGRAM_CLOCK_SKEW
        ? [captionHashWithoutMediaId, bareCaptionHash ?? captionHashWithoutMediaId]
        : [],
    ),
  };
  return { evidence, isAnotherInFlight: slot !== undefined && slot.job !== job.id };
}
