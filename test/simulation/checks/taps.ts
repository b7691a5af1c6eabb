import { SECOND } from '../../../lambdas/domain/time.ts';
import { singleSpaced } from '../bot-posts.ts';
import { LEAVING_MEMBER } from '../scenario.ts';
import type { Tap } from '../taps.ts';
import type { World } from '../world.ts';
import type { Publication } from './publications.ts';

/** The last check may be 30 s old at the intent, and the call may follow 60 s later. */
const LAST_CHECK_AGE = 90 * SECOND;

/** The yes votes for this very caption and these slides that still stood at the last check, with no later no of anyone entitled in that poll. */
export function standingYesVotes({ recording }: World, { post, postId, sentAt, startedAt }: Publication): Tap[] {
  const taps = recording.taps.filter((tap) => tap.isEntitled && tap.postId === postId && tap.at <= sentAt);
  const checkedAt = Math.max(startedAt, sentAt - LAST_CHECK_AGE);
  const isTakenBack = (yes: Tap) =>
    taps.some((later) => {
      // The bridge checks the group when it reads a vote.
      const isAgainst =
        later.username === yes.username ? !later.isYes : later.isYes === false && later.username !== LEAVING_MEMBER;
      const isUndone = taps.some(
        (last) => last.poll === later.poll && last.username === later.username && last.at > later.at,
      );
      return later.poll === yes.poll && later.at > yes.at && later.at < checkedAt && isAgainst && !isUndone;
    });
  return taps.filter(
    (tap) =>
      tap.isYes &&
      tap.preview?.caption === singleSpaced(post.parameters.caption) &&
      tap.preview.slides.join() === post.slides.map(({ bytes }) => bytes).join() &&
      !isTakenBack(tap),
  );
}
