import { Refused, Unreadable } from '../discourse/client.ts';
import type { Place } from '../rules/history.ts';
import { asNewPost } from './follow.ts';
import { type Offer, offerTo } from './offer.ts';
import type { Round } from './round.ts';

/** What makes a post news however old it is. */
export interface Occasion {
  /**
   * For a tag that is new on the topic: the newest post id when the tag's list was last read.
   * A first post later than that, such as an import, goes by its date.
   */
  head?: number;
  /** Posts that were selected before, and then skipped. */
  skipped?: number[];
  needsReview?: string | undefined;
}

/** Offers the posts of a topic that has just come into a place. False if it must be looked at again. */
export async function offerTopic(
  round: Round,
  { account, name }: Place,
  id: number,
  { head = 0, skipped = [], needsReview }: Occasion = {},
): Promise<boolean> {
  const topic = await round.topic(id).catch((error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
  });
  if (!topic || topic instanceof Refused || topic.barred) return false;

  const asNew = asNewPost(account, round.cursor);
  const offer: Offer = {
    ...asNew,
    tags: topic.tags,
    reopens: true,
    needsReview,
    isNews: (match, post) =>
      asNew.isNews(match, post) ||
      skipped.includes(post.id) ||
      (post.number === 1 && post.id <= head && match.tags.includes(name)),
  };
  for (const post of topic.posts) {
    const row = { id: post.id, post, title: topic.title, categoryId: topic.categoryId };
    if ((await offerTo(round, account, row, offer)).result === 'no room') return false;
  }
  return true;
}
