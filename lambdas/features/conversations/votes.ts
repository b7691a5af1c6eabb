import type { Post, Vote } from '../../domain/forum.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Marker } from './marker.ts';

/** A vote has no time and no id. So a thread's votes are compared with those that its last response to votes names. */

export interface CastVote extends Vote {
  postId: number;
  key: string;
}

export const listVotes = (posts: Post[]): CastVote[] =>
  posts
    .flatMap(({ id: postId, votes = [] }) =>
      votes.map((vote) => ({ ...vote, postId, key: `${postId}:${vote.userId}:${Number(vote.isYes)}` })),
    )
    .sort((a, b) => a.key.localeCompare(b.key));

export const hashVotes = (post: Post): string => hashOf(listVotes([post]).map(({ key }) => key));

type OwnPost = Marker & { post: Post };

export interface VoteChanges {
  /** The poll that counts: the newest one, unless a newer preview has none. */
  current: OwnPost | undefined;
  standing: CastVote[];
  added: CastVote[];
  /** The members who have taken back a yes, or any vote about a held post. */
  withdrawnBy: number[];
  /** Counts the earlier responses to votes, which makes each change of a vote a command of its own. */
  round: number;
}

/** `mayVote` says whose votes count. */
export function compareVotes(own: readonly OwnPost[], mayVote: (userId: number) => boolean): VoteChanges {
  const newest = own.findLast(({ poll, preview }) => poll ?? preview);
  const responses = own.filter(({ votes }) => votes);
  const known = responses.at(-1)?.votes ?? [];
  const standing = listVotes(own.flatMap(({ poll, post }) => (poll ? post : []))).filter(({ userId }) =>
    mayVote(userId),
  );
  const withdrawnBy = known.flatMap((key) => {
    const [postId, userId = 0, isYes] = key.split(':').map(Number);
    const isAboutHeldPost = own.some(({ post, poll }) => post.id === postId && poll?.heldAt !== undefined);
    return (isYes || isAboutHeldPost) && mayVote(userId) && !standing.some((vote) => vote.key === key) ? userId : [];
  });
  const added = standing.filter(({ key }) => !known.includes(key));
  return { current: newest?.poll && newest, standing, added, withdrawnBy, round: responses.length };
}

export const keysOf = ({ standing }: VoteChanges): string[] => standing.map(({ key }) => key);
