import { isIn } from '../../lambdas/domain/job/job.ts';
import { HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { editJob } from '../../lambdas/features/operate/edit-job.ts';
import { requestPost } from '../../lambdas/features/operate/request-post.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** A caption or a time that the operator chose on the command line. */
export interface OperatorEdit {
  accountId: string;
  postId: number;
  caption?: string;
  at?: number;
  startedAt: number;
  /** When the command reported success. */
  confirmedAt?: number;
}

const chooseTime = ({ now, random }: World) => now() + random.logUniform(5 * MINUTE, 6 * HOUR);

/** Runs `edit` on a job that waits, or `publish --at` if there is none. */
export function editOnCommandLine(world: World, workers: Workers): void {
  const { random, recording, histories, now, trace } = world;
  const waiting = random.among([...recording.jobs.values()].filter((job) => isIn(job, 'waiting', 'review')));
  const postId = waiting?.postId ?? random.among(histories)?.post.id ?? 1;
  // The checks find a publication's forum post by the link in its caption.
  const caption = `Wording ${recording.operatorEdits.length} of the operator for /p/${postId}`;
  const at = chooseTime(world);
  const request = waiting
    ? random.pick<{ caption?: string; at?: number }>({ caption }, { at }, { caption, at })
    : { at };
  trace?.(`OPERATOR ${waiting ? 'edit' : 'publish'} ${postId} ${JSON.stringify(request)}`);
  workers.command(async (deps) => {
    const account = world.anyAccount(deps.settings);
    const edit: OperatorEdit = { accountId: waiting?.accountId ?? account.id, postId, ...request, startedAt: now() };
    recording.operatorEdits.push(edit);
    if (waiting) await editJob(deps, (await deps.ledger.jobs.get(waiting.id)) ?? waiting, request, { via: 'command' });
    else {
      recording.commands.push({ kind: 'publish', accountId: account.id, postId });
      await requestPost(deps, account, postId, { via: 'command' }, request);
    }
    edit.confirmedAt = now();
  });
}
