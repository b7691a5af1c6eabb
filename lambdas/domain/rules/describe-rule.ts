import type { Rule } from '../settings/schema.ts';

export const WHOLE_FORUM = 'the whole forum';

/** Rules have no names, so people know a rule by what it selects. */
export const describeRule = ({ categories, tags }: Rule): string =>
  [...categories, ...tags.map((tag) => `#${tag}`)].join(', ') || WHOLE_FORUM;
