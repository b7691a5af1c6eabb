import type { Bridge } from '../bridge/bridge.ts';
import { record } from '../bridge/record.ts';
import { GraphError, isUnknownObject } from '../instagram/errors.ts';
import { deletePost, readPermalink } from '../instagram/live-posts.ts';
import { MINUTE } from '../job/clock.ts';
import { isIn, type Job, type Publication } from '../job/job.ts';
import { asSetback } from '../job/setback.ts';
import { backToLive, dismiss, overstay, remove, SETTLE, stayUp } from '../job/transitions.ts';
import { CLOCK_SKEW } from '../job/verdict.ts';
import { NotNow } from '../operate/decisions.ts';
import type { Account } from '../settings/schema.ts';
import { absenceOf, DELETIONS_COUNT_FOR, reasonToAsk } from './presence.ts';
import { Tending } from './tending.ts';

/** Between the two definite answers that make a removal. */
export const SECOND_LOOK = 10 * MINUTE;

/** Looks whether the forum still shows a published post, and acts as its rule says when it has twice not. */
export async function checkForum(tending: Tending): Promise<void> {
  const { bridge, account, job, now } = tending;
  const { missingSince, removal, isKept } = job.status;
  const onRemoved = job.terms?.onRemoved ?? 'notify';
  if (onRemoved === 'ignore' || isKept || removal?.by === 'person') return;

  const absence = await absenceOf(bridge, account, job);
  if (!absence) {
    tending.change({ missingSince: undefined });
    if (removal) tending.job = stayUp(tending.job, 'The post is back on the forum.', now);
    return;
  }
  tending.change({ missingSince: missingSince ?? now });
  if (removal || now < (missingSince ?? now) + SECOND_LOOK) return;

  // Taking `delete` out of the settings protects the posts that went out under it too.
  const mayDelete = onRemoved === 'delete' && account.rules.some((rule) => rule.onRemoved === 'delete');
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

/** Meta says "unknown" of a post that the token merely cannot read, so the account's list must lack it too. */
async function isGone({ instagram, now }: Tending, { mediaId, intent, at }: Publication): Promise<boolean> {
  if (!mediaId || now < at + MINUTE) return false;
  const answer = await readPermalink(instagram, mediaId).catch(asSetback);
  if (!(answer instanceof GraphError && isUnknownObject(answer.fault))) return false;
  const listed = await instagram.postsSince(intent.at - CLOCK_SKEW, at + CLOCK_SKEW);
  return now > at + SETTLE && !listed.some(({ id }) => id === mediaId);
}

/** Undefined once it is off Instagram. Otherwise why it is not, if there is more to say than before. */
async function takeOff(tending: Tending, publication: Publication, deletes: boolean): Promise<string | undefined> {
  const { mediaId } = publication;
  if (!deletes) return (await isGone(tending, publication)) ? undefined : '';
  if (!mediaId) return 'Its media id is unknown.';
  const refusal = await deletePost(tending.instagram, mediaId).catch(asSetback);
  const isOff = !refusal || (await tending.attempt('isGone', () => isGone(tending, publication)));
  return isOff ? undefined : refusal.message;
}

/** Deletes each of a job's posts where that is wanted, and notices those that a person has deleted in the app. */
export async function takeDown(tending: Tending): Promise<Job> {
  const { removal } = tending.job.status;
  if (!removal) return tending.job;
  const all = [...tending.job.earlier, tending.job.status.publication];
  let trouble = '';
  for (const [index, publication] of all.entries()) {
    const why = publication.goneAt ? undefined : await takeOff(tending, publication, removal.deletes);
    if (why === undefined) all[index] = { ...publication, goneAt: publication.goneAt ?? tending.now };
    else trouble ||= why;
  }
  tending.job = { ...tending.job, earlier: all.slice(0, -1) };
  tending.change({ publication: all.at(-1) });

  const left = all.filter(({ goneAt }) => !goneAt);
  if (left.length === 0) return remove(tending.job, `${removal.cause} It is off Instagram.`, tending.now);
  if (!trouble) return tending.job;
  const links = left.flatMap(({ permalink }) => permalink ?? []).join(' ');
  const reason = `${removal.cause} Instagram has not deleted it. ${trouble} Delete it in the app. ${links}`.trim();
  return overstay(tending.job, { ...removal, isRefused: true }, reason, tending.now);
}

/** A person's request. A post that has not gone out yet never will. */
export async function unpublish(bridge: Bridge, account: Account, stored: Job): Promise<Job> {
  const now = bridge.clock.now();
  if (isIn(stored, 'publishing', 'held')) throw new NotNow(`Job ${stored.id} may or may not be live. ${stored.reason}`);
  const job = isIn(stored, 'waiting', 'review', 'failed', 'skipped') ? (backToLive(stored, now) ?? stored) : stored;
  if (isIn(job, 'waiting', 'review', 'failed', 'skipped'))
    return record(bridge, dismiss(job, 'A person withdrew it.', now));
  if (!isIn(job, 'published')) return job;

  const cause = 'A person asked to take it down.';
  const tending = new Tending(bridge, account, overstay(job, { by: 'person', cause, deletes: true }, cause, now));
  // On record first, so that the bridge goes on with it whatever happens to this call.
  tending.change({ checkAt: now + MINUTE, dueAt: now + MINUTE });
  await tending.save();
  return record(bridge, await takeDown(tending));
}
