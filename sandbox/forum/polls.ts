import { createHash } from 'node:crypto';
import { textContent } from 'domutils';
import { LRUCache } from 'lru-cache';
import { userNamed } from './administration.ts';
import { selectFrom } from './cook.ts';
import type { ForumState } from './forum-state.ts';
import { canSeeTopic } from './guardian.ts';
import { PostRefusedError } from './post-validation.ts';
import type { Post, User } from './records.ts';

const PRELOADED_VOTERS = 25;

/** An option's id is a digest of its text. */
const optionsByHtml = new LRUCache<string, { id: string; html: string }[]>({
  max: 500,
  memoMethod: (cooked) =>
    selectFrom(cooked, '.poll li').map((item) => ({
      id: createHash('md5').update(textContent(item)).digest('hex'),
      html: textContent(item),
    })),
});
const optionsOf = ({ cooked }: Post) => (cooked.includes('class="poll"') ? optionsByHtml.memo(cooked) : []);

/** Only a post's first poll is supported. A poll names its voters only if it is public. */
export function pollsJson(site: ForumState, post: Post, userJson: (site: ForumState, user: User) => object) {
  const options = site.pollsEnabled ? optionsOf(post) : [];
  if (options.length === 0) return undefined;
  const votes = Object.entries(post.votes ?? {});
  const votersOf = (index: number) =>
    votes.flatMap(([name, option]) => (option === index ? userJson(site, userNamed(site, name)) : []));
  const isPublic = site.pollFault !== 'anonymous' && /\[poll [^\]]*public=true/.test(post.raw);
  const voters = options.flatMap(({ id }, index) =>
    votersOf(index).length > 0 ? [[id, votersOf(index).slice(0, PRELOADED_VOTERS)]] : [],
  );
  return [
    {
      name: /\[poll [^\]]*name=(\w+)/.exec(post.raw)?.[1] ?? 'poll',
      type: 'regular',
      status: 'open',
      public: isPublic || undefined,
      options: options.map((option, index) => ({ ...option, votes: votersOf(index).length })),
      voters: votes.length,
      preloaded_voters: isPublic && site.pollFault !== 'no-voters' ? Object.fromEntries(voters) : undefined,
    },
  ];
}

/** Votes for the option with this index, or removes the vote. That notifies nobody, and leaves the post unchanged. */
export function voteAs(site: ForumState, username: string, postId: number, option: number | undefined): void {
  const post = site.posts.all().find(({ id }) => id === postId);
  const mayVote =
    post &&
    post.deletedAt === undefined &&
    post.topic.deletedAt === undefined &&
    canSeeTopic(userNamed(site, username), post.topic);
  if (!mayVote || !site.pollsEnabled || !optionsOf(post)[option ?? 0])
    throw new PostRefusedError('You cannot vote in this poll');
  const { [username]: _, ...others } = post.votes ?? {};
  post.votes = option === undefined ? others : { ...others, [username]: option };
}
