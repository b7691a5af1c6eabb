import { Liquid } from 'liquidjs';

/** The variables of a `caption` or `firstComment` template. */
export interface Variables {
  title: string;
  text: string;
  excerpt: string;
  author: string;
  username: string;
  instagram: string;
  category: string;
  tags: string[];
  url: string;
  code: string;
  forum: string;
  likes: number;
}

/** Instagram's limits. Instagram does not define a character, so we count UTF-16 units, which is the strictest way. */
export const CAPTION = { length: 2200, hashtags: 5, mentions: 20 } as const;

/** A character of a hashtag: a letter, digit or emoji. The keycap emoji #️⃣ also starts with #, and is excluded. */
export const TAG_CHARACTER = String.raw`(?!\uFE0F?\u20E3)[\p{L}\p{N}\p{M}\p{Cf}_\p{Extended_Pictographic}\p{Emoji_Presentation}]`;
export const HASHTAG = new RegExp(`[#＃](?:${TAG_CHARACTER})+`, 'gu');

const FILE_TAGS = ['include', 'render', 'layout', 'block'];
/** These filters could turn a member's harmless text into a mention. */
const DECODING_FILTERS = /_decode$/;
/** These filters can give a different caption each time, which would never match the approved caption. */
const NONDETERMINISTIC_FILTERS = /^(?:sample$|date)/;

export function createLiquid(): Liquid {
  const liquid = new Liquid({
    templates: {},
    strictFilters: true,
    ownPropertyOnly: true,
    // So that `{% if instagram %}` is false for an author without a handle.
    jsTruthy: true,
    renderLimit: 2000,
    memoryLimit: 1_000_000,
  });
  for (const name of FILE_TAGS) delete liquid.tags[name];
  for (const name of Object.keys(liquid.filters)) {
    if (DECODING_FILTERS.test(name) || NONDETERMINISTIC_FILTERS.test(name)) delete liquid.filters[name];
  }
  return liquid;
}
