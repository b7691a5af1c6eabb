import type { Reason } from '../language/reason.ts';
import { HOUR, MINUTE, SECOND } from '../time.ts';
import { hashBareCaption, hashCaption } from './caption-hash.ts';
import type { Intent } from './publication.ts';
import { CONSISTENCY_WINDOW } from './publish-transitions.ts';

export interface UnclaimedPost {
  id: string;
  caption: string;
  mediaType: string | undefined;
  at: number;
}

/** What Instagram shows about an intent. A field is undefined if it could not be read. */
export interface PublishEvidence {
  /** The clock is read before the container and the list. */
  askedAt: number;
  isContainerPublished: boolean | undefined;
  /** The account's recent posts that no other job has claimed. */
  listed: UnclaimedPost[] | undefined;
  /** Whether Instagram's quota has counted a publication since the intent that no other job explains. */
  isCountedInQuota: boolean | undefined;
  /** The caption hashes of other jobs' publications that have no media id yet, with and without `@` signs. */
  captionHashesWithoutMediaId: string[];
}

export type PublishOutcome =
  | { is: 'published'; mediaId: string | undefined }
  | { is: 'not published' }
  | { is: 'unknown' | 'needs a person'; why: Reason };

/** Instagram's timestamps are whole seconds, on its own clock. */
export const TIMESTAMP_ROUNDING = 5 * SECOND;
export const INSTAGRAM_CLOCK_SKEW = 2 * MINUTE;

/** `sure` is the one post that is this intent's; `possible` are all that might be. */
export function matchListedPosts(
  intent: Intent,
  { listed = [], captionHashesWithoutMediaId: otherHashes }: PublishEvidence,
  until: number,
) {
  const ours = hashBareCaption(intent.caption);
  const isAnotherJobs = (caption: string) =>
    otherHashes.includes(hashCaption(caption)) || otherHashes.includes(hashBareCaption(caption));
  const possible = listed.filter(({ at, caption, mediaType = intent.mediaType }) => {
    if (mediaType !== intent.mediaType || at > until + INSTAGRAM_CLOCK_SKEW) return false;
    if (hashBareCaption(caption) === ours || caption === '') return at >= intent.at - INSTAGRAM_CLOCK_SKEW;
    // Instagram can drop a caption, and a person can edit it. So a different caption rules a post out only if it is another job's.
    return at >= intent.at - TIMESTAMP_ROUNDING && !isAnotherJobs(caption);
  });
  const [match, second] = possible.filter(
    ({ at, caption }) => hashBareCaption(caption) === ours && at >= intent.at - TIMESTAMP_ROUNDING,
  );
  const isAmbiguous = second || isAnotherJobs(intent.caption) || (match && isAnotherJobs(match.caption));
  return { sure: isAmbiguous ? undefined : match, possible };
}

export function decidePublishOutcome(intent: Intent, evidence: PublishEvidence): PublishOutcome {
  const { askedAt, isContainerPublished, listed, isCountedInQuota } = evidence;
  const consistentAt = intent.deadline + CONSISTENCY_WINDOW;
  const { sure, possible } = matchListedPosts(intent, evidence, consistentAt);
  if (sure || isContainerPublished) return { is: 'published', mediaId: sure?.id };

  const code =
    (isContainerPublished === undefined && 'statusUnreadable') ||
    (listed === undefined && 'listUnreadable') ||
    (possible.length > 0 && 'similarPost') ||
    (isCountedInQuota === undefined && 'quotaUnreadable') ||
    (isCountedInQuota && 'countedInQuota');
  if (code) return { is: askedAt >= intent.deadline + HOUR ? 'needs a person' : 'unknown', why: { code } };
  return askedAt >= consistentAt ? { is: 'not published' } : { is: 'unknown', why: { code: 'notShownYet' } };
}
