import type { TopicList } from '../discourse/responses.ts';
import type { Categories } from '../rules/categories.ts';

export type ListedTopic = TopicList['topics'][number];

/** The path of the list of a category's newest topics. */
export const categoryListPath = (categories: Categories, id: number): string =>
  `/c/${encodeURI(categories.path(id))}/${id}/l/latest`;
