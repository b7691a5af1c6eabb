import { GraphError, isUnknownObject } from '../instagram/errors.ts';
import { deletePost, readPermalink } from '../instagram/live-posts.ts';
import { MINUTE } from '../job/clock.ts';
import type { Job, Publication } from '../job/job.ts';
import { asSetback } from '../job/setback.ts';
import { overstay, remove, SETTLE } from '../job/transitions.ts';
import { CLOCK_SKEW } from '../job/verdict.ts';
import { allowsDeleting } from './removal.ts';
import type { Tending } from './tending.ts';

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
  const deletes = removal.deletes && (removal.by === 'person' || allowsDeleting(tending.account));
  let trouble = '';
  for (const [index, publication] of all.entries()) {
    const why = publication.goneAt ? undefined : await takeOff(tending, publication, deletes);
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
