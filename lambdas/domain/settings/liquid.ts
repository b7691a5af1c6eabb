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
  fields: Record<string, string>;
  /** The author's own hashtags, with spaces between them. */
  hashtags: string;
  url: string;
  code: string;
  forum: string;
  likes: number;
}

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
