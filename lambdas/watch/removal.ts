import { MINUTE } from '../job/clock.ts';
import { overstay, stayUp } from '../job/transitions.ts';
import type { Account } from '../settings/schema.ts';
import { absenceOf, DELETIONS_COUNT_FOR, reasonToAsk } from './presence.ts';
import type { Tending } from './tending.ts';

/** Between the two definite answers that make a removal. */
export const SECOND_LOOK = 10 * MINUTE;

/** Taking `delete` out of the settings protects the posts that went out under it too. */
export const allowsDeleting = ({ rules }: Account): boolean => rules.some((rule) => rule.onRemoved === 'delete');

/** Looks whether the forum still shows a published post, and acts as its rule says when it has twice not. */
export async function checkForum(tending: Tending): Promise<void> {
  const { bridge, account, job, now } = tending;
  const { missingSince, wasUnsure, removal, isKept } = job.status;
  const onRemoved = job.terms?.onRemoved ?? 'notify';
  if (onRemoved === 'ignore' || isKept || removal?.by === 'person') return;

  const absence = await absenceOf(bridge, account, job);
  if (!absence) {
    tending.change({ missingSince: undefined });
    if (removal) tending.job = stayUp(tending.job, 'The post is back on the forum.', now);
    return;
  }
  // A definite answer starts the count afresh after one that was not.
  const since = missingSince === undefined || (wasUnsure && !absence.isUnsure) ? now : missingSince;
  tending.change({ missingSince: since, wasUnsure: absence.isUnsure });
  if (removal || now < since + SECOND_LOOK) return;

  const mayDelete = onRemoved === 'delete' && allowsDeleting(account);
  const hesitation =
    mayDelete && (absence.isUnsure ? 'That may not be the post’s own doing.' : await reasonToAsk(bridge, account, job));
  const deletes = mayDelete && !hesitation;
  if (deletes) await countDeletion(tending);
  const next = deletes ? 'Taking it off Instagram.' : `${hesitation ? `${hesitation} ` : ''}It is still on Instagram.`;
  tending.job = overstay(
    tending.job,
    { by: 'forum', cause: absence.reason, deletes },
    `${absence.reason} ${next}`,
    now,
  );
  await tending.save();
}

async function countDeletion({ bridge, account, job, now }: Tending): Promise<void> {
  await bridge.ledger.changeAccount(account.id, (state) => {
    const others = (state.deletions ?? []).filter((each) => each.job !== job.id && each.at > now - DELETIONS_COUNT_FOR);
    return { ...state, deletions: [...others, { job: job.id, at: now }] };
  });
}
