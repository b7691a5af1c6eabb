import type { Topic } from '../../sandbox/forum/forum.ts';

/** The forum's categories, in the order of their ids. The checks know a category by the slug that it began with. */
export const CATEGORIES = [
  { slug: 'showcase' },
  { slug: 'prints', parent: 'showcase' },
  { slug: 'lounge' },
  { slug: 'staff', restricted: true },
  { slug: 'drafts', parent: 'staff', restricted: true },
] as const;

type Slug = (typeof CATEGORIES)[number]['slug'];

export const categoryId = (slug: Slug): number => CATEGORIES.findIndex((each) => each.slug === slug) + 1;

/** Undefined for a personal message. */
export const originalSlugOf = ({ category }: Topic): Slug | undefined => category && CATEGORIES[category.id - 1]?.slug;
