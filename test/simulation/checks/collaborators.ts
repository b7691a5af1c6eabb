import { HANDLES, REFUSED_HANDLE } from '../scenario.ts';
import type { Check } from './publications.ts';

/** A post invites its author, as its rule asks. A refused handle costs only the invitation, and leaves a note. */
export const collaborators: Check = function* ({ recording }, account, publications) {
  const isAsked = account.rules.some(({ collaborate }) => collaborate);
  for (const { post, postId, job: id, history } of publications) {
    const handle = isAsked ? HANDLES[history?.post.user.username ?? ''] : undefined;
    const isRefused = handle === REFUSED_HANDLE;
    if (post.parameters.collaborators !== (handle && !isRefused ? JSON.stringify([handle]) : undefined))
      yield `Post ${postId} invites ${post.parameters.collaborators ?? 'nobody'}.`;
    const isNoted = recording.jobWrites.some(
      ({ job }) =>
        job.id === id &&
        job.content?.notes.some((note) => note.code === 'collaboratorRefused' && note.handle === handle),
    );
    if (isNoted !== isRefused) yield `Post ${postId} has ${isNoted ? 'a' : 'no'} note about a refused handle.`;
  }
  for (const { accountId, id, status, reason } of recording.jobs.values())
    if (accountId === account.id && status.state === 'failed' && /Meta (?:110|210)\b/.test(reason))
      yield `Job ${id} failed because of a handle.`;
  for (const { state } of recording.accountWrites)
    if (state.id === account.id && /Meta (?:110|210)\b/.test(state.stop?.reason ?? ''))
      yield 'A handle stopped the account.';
};
