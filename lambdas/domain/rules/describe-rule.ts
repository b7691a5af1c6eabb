import type { Rule } from '../settings/schema.ts';

/** Rules have no names, so people know a rule by what it selects. */
export const describeRule = ({ categories, tags }: Rule): string =>
  [...categories, ...tags.map((tag) => `#${tag}`)].join(', ') || 'the whole forum';
