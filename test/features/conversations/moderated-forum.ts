import { SECOND } from '../../../lambdas/domain/time.ts';
import { createHarness } from '../../harness.ts';

/** A bridge whose bot, `bridge`, works for the group `feed`. Its members are the moderators mia and noor. */
export async function createModeratedForum({
  rules = [{ categories: ['showcase'], approval: true }],
  ...options
} = {}) {
  const harness = await createHarness({
    moderators: 'feed',
    timeZone: 'Europe/Berlin',
    rules,
    running: false,
    ...options,
  });
  const { forum, clock } = harness;
  for (const username of ['bridge', 'mia', 'noor']) forum.addUser({ username, moderator: true });
  forum.addGroup({ name: 'feed', members: ['bridge', 'mia', 'noor'], messageableBy: 'members' });
  harness.useKey({ username: 'bridge', scopes: ['global:read', 'topics:write', 'uploads:create'] });
  await harness.after(0);

  const messages = () => [...forum.topics.values()].filter(({ recipients }) => recipients.length > 0);
  const threadOf = (post) =>
    messages().findLast(
      ({ posts }) => posts[0].raw.includes('<!-- ig-bridge') && posts[0].raw.includes(`/p/${post.id})`),
    );
  const botPosts = (topic) => topic.posts.filter(({ user }) => user.username === 'bridge');
  /** The bot's responses to mentions, oldest first. */
  const responses = () =>
    messages()
      .flatMap(botPosts)
      .filter(({ raw }) => raw.includes('This responds to'));
  const write = (username, topicId, raw, more = {}) => {
    clock.advance(20 * SECOND);
    return forum.writeAs(username, topicId, raw, more);
  };

  /** A new post with its thread open, and ways to talk in that thread. */
  async function openReview(postOptions = {}) {
    const post = harness.photoPost(postOptions);
    await harness.minute();
    const say = (raw, username = 'mia', more = {}) => write(username, threadOf(post).id, raw, more);
    const last = () => botPosts(threadOf(post)).at(-1).raw;
    /** Returns what the bot posts within one poll. */
    const ask = async (raw, username = 'mia') => {
      const before = botPosts(threadOf(post)).length;
      say(raw, username);
      await harness.minute();
      return botPosts(threadOf(post))
        .slice(before)
        .map(({ raw }) => raw)
        .join('\n');
    };
    return { post, say, ask, last };
  }
  return { harness, forum, messages, threadOf, botPosts, responses, write, openReview };
}
