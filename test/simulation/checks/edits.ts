import { previewIn, responsesTo, titleNumberIn } from '../bot-posts.ts';
import type { Draft } from '../forum-commands.ts';
import { isForgotten } from '../ledger-restore.ts';
import { labelIn, positionIn } from '../media.ts';
import { LEAVING_MEMBER } from '../scenario.ts';
import { actionsOnJobs } from './commands.ts';
import type { Check } from './publications.ts';

const CONFIRMATIONS = ['captionIsChanged', 'slidesAreChanged', 'timeIsSet', 'editsAreGone', 'alreadyDone'] as const;

/** A post goes out with the edits that the bot confirmed, and not before its chosen time. */
export const edits: Check = function* (world, account, publications) {
  const { recording, language } = world;
  for (const { post, postId, sentAt, labels, history } of publications) {
    let wanted: NonNullable<Draft['edits']> & { slidesVersion?: number | undefined; timeChosenAt?: number } = {};
    for (const { thread, edits: changes, post: reply } of recording.forumCommands) {
      if (!changes || thread?.accountId !== account.id || thread.postId !== postId || reply.createdAt > sentAt)
        continue;
      // After a restore, the reply may be about an earlier post with this id.
      if (thread.titleNumber !== titleNumberIn(history?.post.topic.title)) continue;
      const response = responsesTo(world, reply).find(({ raw }) => language.says(raw, ...CONFIRMATIONS));
      const hasActed = recording.jobWrites.some(
        ({ job, at }) => !isForgotten(world, at, sentAt) && job.commandIds?.includes(`${reply.id}@${reply.createdAt}`),
      );
      if (response && isForgotten(world, response.createdAt, sentAt) && !hasActed) continue;
      // A command gets no response if its writer leaves the group between the change and the response.
      if (!response && !(reply.user.username === LEAVING_MEMBER && hasActed)) continue;
      wanted = changes.reset ? {} : { ...wanted, ...changes };
      if (changes.at) wanted.timeChosenAt = reply.createdAt;
      // If the author replaced the photos before a late response, the response shows none of the chosen slides.
      if (changes.slides && response && !language.says(response.raw, 'chosenSlidesGone'))
        wanted.slidesVersion = labelIn(Buffer.from(previewIn(world, response)?.slides[0] ?? ''))?.version;
      else if (changes.slides) wanted.slidesVersion = undefined;
    }

    const { caption, slides, slidesVersion, at = 0, timeChosenAt = 0 } = wanted;
    if (caption && caption !== post.parameters.caption) yield `Post ${postId} went out without its edited caption.`;
    const numbers = post.slides.map(({ bytes }) => positionIn(bytes) + 1);
    if (slides && slidesVersion === labels[0]?.version && slides.join() !== numbers.join())
      yield `Post ${postId} went out with slides ${numbers}, and not ${slides}.`;
    // `retry` and a new request end the wait for a chosen time.
    const isReleased = actionsOnJobs(world).some(
      ({ job, kind, at: actedAt }) =>
        job.accountId === account.id &&
        job.postId === postId &&
        (kind === 'retry' || kind === 'publish') &&
        actedAt > timeChosenAt &&
        actedAt < sentAt,
    );
    if (sentAt < at && !isReleased) yield `Post ${postId} went out before its chosen time.`;
  }
};
