import { CAPTION } from '../../settings/liquid.ts';
import { SettingsError } from '../../settings/settings-error.ts';
import { expandEmoji } from './emoji-shortcodes.ts';
import { limitTags } from './hashtags-and-mentions.ts';
import { removeUnprintable } from './sanitize.ts';

/** Tidies text that a person typed. Text over one of Instagram's limits is refused, because cutting it would change their words. */
export function checkEditedText(name: 'caption' | 'first comment', typed: string): string {
  const tooLong = (length: number) =>
    new SettingsError(
      `The ${name} has ${length} characters, and Instagram allows ${CAPTION.length}. Shorten it by ${length - CAPTION.length}.`,
    );
  if (typed.length > 20 * CAPTION.length) throw tooLong(typed.length);

  const lines = expandEmoji(typed).split(/\r\n?|\n/);
  const text = lines
    .map((line) => removeUnprintable(line).trim())
    .join('\n')
    .trim();
  if (text.length > CAPTION.length) throw tooLong(text.length);
  const counts = limitTags(text);
  for (const kind of ['hashtags', 'mentions'] as const) {
    if (counts[kind] > CAPTION[kind]) {
      throw new SettingsError(
        `The ${name} has ${counts[kind]} ${kind}, and Instagram allows ${CAPTION[kind]}. Remove ${counts[kind] - CAPTION[kind]}.`,
      );
    }
  }
  return text;
}
