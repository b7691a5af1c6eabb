import { isDeepStrictEqual } from 'node:util';
import type { ReviewReason } from '../../domain/job/review.ts';
import type { Categories } from '../../domain/rules/categories.ts';
import type { KnownNames } from '../../domain/rules/known-names.ts';
import { excludedCategory, excludedTags } from '../../domain/rules/match.ts';
import type { RuleSource } from '../../domain/rules/rule-sources.ts';
import { coversCategory } from '../../domain/rules/rule-sources.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import type { PollRun } from './poll-run.ts';
import type { BlockedTopic, SweepState } from './sweep-state.ts';
import type { ListedTopic } from './topic-lists.ts';

const MAX_BLOCKED_TOPICS = 1000;
const BULK_UNTAG_THRESHOLD = 3;

type Place = Pick<ListedTopic, 'categoryId' | 'tags'>;

/** What keeps a topic of the source's list from going out, as far as a list shows it. */
export function findBlock(
  source: RuleSource,
  { categoryId, tags }: Place,
  categories: Categories,
  names: KnownNames,
): Omit<BlockedTopic, 'id'> | undefined {
  const [tag] = excludedTags(source.account, tags);
  const isElsewhere =
    excludedCategory(source.account, categoryId, categories, names) !== undefined ||
    (source.kind === 'tag' && !coversCategory(source, categoryId, categories));
  const isRestricted = categories.isRestricted(categoryId);
  if (!tag && !isElsewhere && !isRestricted) return undefined;
  return { ...(tag && { tag }), ...(isElsewhere && { categoryId }), ...(isRestricted && { isRestricted }) };
}

const hasLostTag = ({ tag }: BlockedTopic, { tags }: Place) => tag !== undefined && !tags.includes(tag);

export const hasBlockEnded = (block: BlockedTopic, topic: Place, categories: Categories): boolean =>
  block.hasLeft === true ||
  hasLostTag(block, topic) ||
  (block.categoryId !== undefined && block.categoryId !== topic.categoryId) ||
  (block.isRestricted === true && !categories.isRestricted(topic.categoryId));

export function recordBlock(state: SweepState, id: number, block: Omit<BlockedTopic, 'id'> | undefined): void {
  const known = state.blockedTopics.find((each) => each.id === id);
  if (isDeepStrictEqual(known, block && { id, ...block })) return;
  const others = state.blockedTopics.filter((each) => each !== known);
  state.blockedTopics = (block ? [...others, { id, ...block }] : others).slice(-MAX_BLOCKED_TOPICS);
}

/** Renaming or deleting a tag removes it from every topic. That is not a request to publish, so a person must review. */
export async function checkForBulkUntag(
  run: PollRun,
  blocks: BlockedTopic[],
  tag: string | undefined,
  topics: ListedTopic[],
): Promise<ReviewReason | undefined> {
  const freed = topics.filter((topic) =>
    blocks.some((block) => block.id === topic.id && block.tag === tag && hasLostTag(block, topic)),
  );
  if (tag === undefined || freed.length === 0) return undefined;
  const [address] = (await run.knownNames()).tagAddresses(tag);
  const isBulkChange =
    freed.length >= BULK_UNTAG_THRESHOLD || (await run.forum.topics(`/tag/${address}`, 0)) instanceof NotAccessible;
  return isBulkChange ? { code: 'exclusionRemoved', tag } : undefined;
}
