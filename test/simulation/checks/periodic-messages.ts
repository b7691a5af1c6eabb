import { BOT } from '../scenario.ts';
import type { World } from '../world.ts';

/** A title names the account and its week or month, so no two messages may share one. A restored forum has lost some. */
export function* periodicMessages({ forum, language }: World): Iterable<string> {
  const titles = new Set<string>();
  for (const { user, title } of forum.topics.values()) {
    if (user.username !== BOT || !language.says(title, 'weekTitle', 'reportTitle')) continue;
    if (titles.has(title)) yield `The message "${title}" was sent twice.`;
    titles.add(title);
  }
}
