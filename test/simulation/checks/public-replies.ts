import type { World } from '../world.ts';
import { writtenByBridge } from './follow-ups.ts';

const OPENINGS = ['linkPageIntroduction', 'nowOnInstagram', 'noLongerOnInstagram'] as const;

/** A restored forum can give the id of a private thread to a public topic. In public, the bridge only links to posts. */
export function* publicReplies(world: World): Iterable<string> {
  for (const { id, topic, raw } of writtenByBridge(world)) {
    if (
      topic.category &&
      !OPENINGS.some((code) => raw.startsWith(`<!-- ig-bridge -->\n\n${world.language.words(code)}`))
    )
      yield `The bridge’s post ${id} is in a public topic: ${raw.slice(0, 80)}`;
  }
}
