import { BridgeError } from '../../domain/errors.ts';
import type { Job } from '../../domain/job/job.ts';
import { isIn } from '../../domain/job/job.ts';
import type { Intent } from '../../domain/job/publication.ts';
import {
  INSTAGRAM_CLOCK_SKEW,
  type PublishEvidence,
  TIMESTAMP_ROUNDING,
  type UnclaimedPost,
} from '../../domain/job/publish-outcome.ts';
import { CONSISTENCY_WINDOW } from '../../domain/job/publish-transitions.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY, MINUTE, SECOND } from '../../domain/time.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';

/** Instagram counts publications for a day. By then its list of posts has long caught up. */
const QUOTA_REACHES_BACK = DAY - 5 * MINUTE;

/** A failed API call gives no evidence either way. */
function undefinedOnApiError(error: unknown): undefined {
  if (error instanceof BridgeError) return undefined;
  throw error;
}

/** Collects evidence of whether an intent was published: the container's status, the account's posts, and its quota. */
export async function fetchPublishEvidence(deps: Deps, account: Account, job: Job, intent: Intent) {
  const { ledger, clock } = deps;
  const instagram = createInstagramClient(deps, account);
  const askedAt = clock.now();
  const container = await instagram.container(intent.containerId).catch(undefinedOnApiError);
  const countedFrom = Math.floor((intent.at - TIMESTAMP_ROUNDING) / SECOND) * SECOND;
  // The quota can only prevent a new try, so it is read once a new try is possible.
  const needsQuota = askedAt >= intent.deadline + CONSISTENCY_WINDOW && askedAt < intent.at + QUOTA_REACHES_BACK;
  const quota =
    needsQuota && isIn(job, 'publishing', 'held')
      ? await instagram.quota(countedFrom).catch(undefinedOnApiError)
      : { used: 0 };
  const posts = await instagram.postsSince(intent.at - INSTAGRAM_CLOCK_SKEW).catch(undefinedOnApiError);

  // The order of these reads matters. The job that made a listed post either still holds the slot, or is in `recent`
  // without a media id, or has claimed the post.
  const { slot, recent } = await ledger.account(account.id);
  const listed: UnclaimedPost[] = [];
  let explained = 0;
  for (const { id, caption, media_type, timestamp } of posts ?? []) {
    if (timestamp < intent.at - INSTAGRAM_CLOCK_SKEW) continue;
    const isPreviousPublication = job.previousPublications.some(({ mediaId }) => mediaId === id);
    if (!isPreviousPublication && ((await ledger.claims.get(id))?.job ?? job.id) === job.id)
      listed.push({ id, caption: caption ?? '', mediaType: media_type, at: timestamp });
    else if (timestamp >= countedFrom) explained++;
  }

  const evidence: PublishEvidence = {
    askedAt,
    isContainerPublished: container && container.state === 'PUBLISHED',
    listed: posts && listed,
    isCountedInQuota: quota && quota.used > explained,
    captionHashesWithoutMediaId: recent.flatMap(({ containerId, at, captionHashWithoutMediaId, bareCaptionHash }) =>
      captionHashWithoutMediaId && containerId !== intent.containerId && at >= intent.at - INSTAGRAM_CLOCK_SKEW
        ? [captionHashWithoutMediaId, bareCaptionHash ?? captionHashWithoutMediaId]
        : [],
    ),
  };
  return { evidence, isAnotherInFlight: slot !== undefined && slot.job !== job.id };
}
