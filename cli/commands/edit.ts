import type { Renderer } from '../../lambdas/domain/compose/renderer.ts';
import { createSharpRenderer } from '../../lambdas/domain/compose/sharp-renderer.ts';
import { isIn } from '../../lambdas/domain/job/job.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { timeZoneOf } from '../../lambdas/domain/settings/time-zone.ts';
import { type EditRequest, editJob } from '../../lambdas/features/operate/edit-job.ts';
import { accountOfJob } from '../../lambdas/features/operate/find-accounts.ts';
import type { DateArgument } from '../arguments.ts';
import { settingsFor } from '../options.ts';
import { printStderr } from '../terminal.ts';
import { decideOne, describeContent, type JobOptions } from './decide.ts';

type EditOptions = JobOptions &
  Omit<EditRequest, 'alts' | 'noStory' | 'at'> & { alt?: EditRequest['alts']; at?: DateArgument; story: boolean };

function createRenderer(options: EditOptions): Renderer {
  const { settings, folder } = settingsFor(options);
  return createSharpRenderer({ ...settings, folder });
}

export function edit(typed: string, options: EditOptions): Promise<void> {
  const { caption, hashtags, firstComment, card, slides, alt: alts, fit, story, at, reset } = options;
  const request = { caption, hashtags, firstComment, card, slides, alts, fit, noStory: !story || undefined, at, reset };
  if (Object.values(request).every((value) => value === undefined)) {
    throw new SettingsError(
      'Say what to change: --caption, --hashtags, --first-comment, --card, --slides, --alt, --fit, --no-story, --at or --reset.',
    );
  }
  // Only a card must be drawn, to see whether its words fit. Other edits work without the brand's files.
  const renderer = card === undefined ? undefined : createRenderer(options);
  return decideOne(typed, options, async (deps, job, actor) => {
    const timeZone = timeZoneOf(deps.settings, accountOfJob(deps.settings, job));
    const edited = await editJob({ ...deps, renderer }, job, { ...request, at: at?.inZone(timeZone) }, actor);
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
