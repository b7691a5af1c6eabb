import type { World } from '../world.ts';
import { writtenByBridge } from './follow-ups.ts';

/** A restored forum can give the id of a private thread to a public topic. In public, the bridge only links to posts. */
export function* publicReplies(world: World): Iterable<string> {
  for (const { id, topic, raw } of writtenByBridge(world)) {
    if (
      topic.category &&
      !/^<!-- ig-bridge -->\n\n(?:These are the posts|This post is (?:now|no longer) on Instagram)/.test(raw)
    )
      yield `The bridge’s post ${id} is in a public topic: ${raw.slice(0, 80)}`;
  }
}
