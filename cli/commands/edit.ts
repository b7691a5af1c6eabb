import { isIn } from '../../lambdas/domain/job/job.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { type EditRequest, editJob } from '../../lambdas/features/operate/edit-job.ts';
import { printStderr } from '../terminal.ts';
import { decideOne, describeContent, type JobOptions } from './decide.ts';

export function edit(typed: string, options: JobOptions & EditRequest): Promise<void> {
  const { caption, firstComment, slides, at, reset } = options;
  if ((caption ?? firstComment ?? slides ?? at ?? reset) === undefined) {
    throw new SettingsError('Say what to change: --caption, --first-comment, --slides, --at or --reset.');
  }
  return decideOne(typed, options, async (deps, job, actor) => {
    const edited = await editJob(deps, job, { caption, firstComment, slides, at, reset }, actor);
    if (isIn(edited, 'published', 'removed')) {
      printStderr(
        'This post has been published, and Instagram does not change. The edits apply if you use `publish --again`.',
      );
    } else if (edited.content) {
      printStderr(`${describeContent(deps, edited, edited.content)}\n`);
    }
    return edited;
  });
}
