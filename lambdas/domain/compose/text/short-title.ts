import { expandEmoji } from './emoji-shortcodes.ts';
import { sanitizeLine } from './sanitize.ts';
import { shortenText } from './shorten.ts';

const MAX_LENGTH = 80;

/** A topic's title as it is shown in a list. */
export const shortTitle = (title: string): string => shortenText(sanitizeLine(expandEmoji(title)), MAX_LENGTH);
