import { captionPrint } from './account.ts';
import { HOUR, MINUTE, SECOND } from './clock.ts';
import type { Intent } from './job.ts';
import { SETTLE } from './transitions.ts';

export interface Listed {
  id: string;
  caption: string;
  mediaType: string | undefined;
  at: number;
}

/** What Instagram showed of an intent. A witness that could not be read is undefined. */
export interface Testimony {
  /** Read before either witness. */
  askedAt: number;
  isContainerPublished: boolean | undefined;
  /** The account's recent posts that no other job has claimed. */
  listed: Listed[] | undefined;
  /** Caption prints of other jobs' publications that have no media id yet. */
  nameless: string[];
}

export type Verdict =
  | { is: 'published'; mediaId: string | undefined }
  | { is: 'not published' }
  | { is: 'open' | 'for a person'; why: string };

/** Instagram's timestamps are whole seconds, on its own clock. */
const ROUNDING = 5 * SECOND;
export const CLOCK_SKEW = 2 * MINUTE;

/** `sure` is the one post that is this intent's; `possible` are all that might be. */
export function identify(intent: Intent, { listed = [], nameless }: Testimony, until: number) {
  const ours = captionPrint(intent.caption);
  const possible = listed.filter(({ at, caption, mediaType = intent.mediaType }) => {
    if (mediaType !== intent.mediaType || at > until + CLOCK_SKEW) return false;
    const print = captionPrint(caption);
    if (print === ours || caption === '') return at >= intent.at - CLOCK_SKEW;
    // Instagram can drop a caption and a person can edit one, so another caption clears a post only if a job owns it.
    return at >= intent.at - ROUNDING && !nameless.includes(print);
  });
  const [match, second] = possible.filter(
    ({ at, caption }) => captionPrint(caption) === ours && at >= intent.at - ROUNDING,
  );
  return { sure: second || nameless.includes(ours) ? undefined : match, possible };
}

export function verdict(intent: Intent, testimony: Testimony): Verdict {
  const { askedAt, isContainerPublished, listed } = testimony;
  const settledAt = intent.deadline + SETTLE;
  const { sure, possible } = identify(intent, testimony, settledAt);
  if (sure || isContainerPublished) return { is: 'published', mediaId: sure?.id };

  const why =
    (isContainerPublished === undefined && 'The upload’s status cannot be read.') ||
    (listed === undefined && 'The account’s posts cannot be read.') ||
    (possible.length > 0 && 'The account has a post from that time which could be this one.');
  if (why) return { is: askedAt >= intent.deadline + HOUR ? 'for a person' : 'open', why };
  return askedAt >= settledAt ? { is: 'not published' } : { is: 'open', why: 'So far it does not show.' };
}
