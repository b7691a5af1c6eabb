import type { Categories } from '../../domain/rules/categories.ts';
import type { TopicList } from '../../services/discourse/responses.ts';

export type ListedTopic = TopicList['topics'][number];

/** The path of the list of a category's newest topics. */
export const categoryListPath = (categories: Categories, id: number): string =>
  `/c/${encodeURI(categories.path(id))}/${id}/l/latest`;
