import { SECOND } from '../../../lambdas/domain/time.ts';
import { isSelected, isVisibleToBridge, mayRead, type PostHistory, snapshotsBetween } from '../ground-truth.ts';
import type { Check, Publication } from './publications.ts';

/** The last check is no earlier than 30 s before the containers were ready, nor than 90 s before the call. */
function atLastCheck(history: PostHistory, { sentAt, before }: Publication) {
  // The request for the root only reads Meta's clock.
  const readyAt =
    before.findLast(({ service, path }) => service === 'instagram' && path !== '/')?.respondedAt ?? sentAt;
  return snapshotsBetween(history, Math.max(readyAt - 30 * SECOND, sentAt - 90 * SECOND), sentAt);
}

/** Every photo shown was in a post that could be read, and whose topic was listed, at the last check. */
export const privacy: Check = function* ({ histories }, account, publications) {
  for (const publication of publications) {
    if (publication.labels.length === 0) yield `Post ${publication.post.id} shows no photo from the forum.`;
    for (const { contentId, version } of publication.labels) {
      const wasPublic = histories.some((history) => {
        const snapshots = history.contentId === contentId ? atLastCheck(history, publication) : [];
        const wasReadable = snapshots.some((each) => mayRead(account, each) && each.version === version);
        return wasReadable && snapshots.some(({ isListed }) => isListed);
      });
      if (!wasPublic) yield `Version ${version} of content ${contentId} was not public at its last check.`;
    }
  }
};

/** Under `needsConsent`, the author's profile said yes at the last check. */
export const profileConsent: Check = function* ({ scenario }, _account, publications) {
  for (const publication of scenario.needsConsent ? publications : []) {
    const { history, postId } = publication;
    if (!history || !atLastCheck(history, publication).some(({ hasConsent }) => hasConsent))
      yield `Post ${postId} went out without consent in its author’s profile.`;
  }
};

/** Without a key, the tag of a restricted topic first shows when the topic is made public, and is new only then. */
export function gainedTag({ snapshots }: PostHistory, hasKey: boolean): boolean {
  const shown = snapshots.map(({ tags, category }) => tags.length > 0 && isVisibleToBridge(hasKey, category));
  const isAdded = snapshots.some(({ tags }, index) => tags.length > (snapshots[index - 1]?.tags ?? tags).length);
  return isAdded || (!shown[0] && shown.includes(true));
}

/**
 * A person requested the post, or a rule selected it at the last check. An old post also needs a backfill or a new
 * tag.
 */
export const unrequested: Check = function* ({ recording, scenario }, account, publications) {
  for (const publication of publications) {
    // A moderator's reply brings back a post that a restored ledger has forgotten. It then needs an approval.
    const { origin, review } = recording.jobs.get(publication.job ?? '') ?? {};
    if (scenario.rareEvent === 'ledgerRestore' && origin === 'person' && review?.state === 'approved') continue;
    const isWanted = publication.histories.some((history) => {
      const { id } = history.post;
      if (recording.countCommands('publish', account.id, id) + recording.countCommands('again', account.id, id) > 0)
        return true;
      const isTaggedSince = account.rules.some(({ tags }) => tags.length > 0) && gainedTag(history, scenario.hasKey);
      const isNew = !history.isOld || isTaggedSince || recording.countCommands('backfill') > 0;
      return isNew && atLastCheck(history, publication).some((each) => isSelected(account, history, each));
    });
    if (!isWanted) yield `Content ${publication.contentId} was published, though no rule or person asked for it.`;
  }
};
