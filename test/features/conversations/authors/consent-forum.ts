import { SECOND } from '../../../../lambdas/domain/time.ts';
import { createHarness } from '../../../harness.ts';

/** A bridge that asks for consent. The group `feed` has the moderator mia, and posts are by alice unless a test says otherwise. */
export async function createConsentForum({ rule = {}, bot = { moderator: true }, ...options } = {}) {
  const settings = { rules: [{ categories: ['showcase'], askConsent: true, ...rule }], ...options };
  const harness = await createHarness({ ...settings, running: false });
  const { forum, clock } = harness;
  forum.addUser({ username: 'bridge', ...bot });
  forum.addUser({ username: 'mia', moderator: true });
  forum.addGroup({ name: 'feed', members: ['bridge', 'mia'], messageableBy: 'members' });
  forum.addUserField({ name: 'Share', public: true });
  const key = harness.useKey({ username: 'bridge', scopes: ['global:read', 'topics:write', 'uploads:create'] });
  await harness.after(0);

  const messagesTo = (name) => [...forum.topics.values()].filter(({ recipients }) => recipients.includes(name));
  /** What the bridge has written to a member or a group, oldest first. */
  const toldTo = (name) =>
    messagesTo(name)
      .flatMap(({ posts }) => posts.filter(({ user }) => user.username === 'bridge'))
      .sort((a, b) => a.id - b.id)
      .map(({ raw }) => raw);
  const questionsTo = (name) => toldTo(name).filter((raw) => raw.includes('**Caption**'));
  /** Writes in the newest message to `to`. The bridge does not run. */
  const write = (raw, username = 'alice', to = username) => {
    clock.advance(40 * SECOND);
    return forum.writeAs(username, messagesTo(to).at(-1).id, raw);
  };
  const say = async (...args) => {
    const reply = write(...args);
    await harness.minute();
    return reply;
  };
  const newPost = async (postOptions = {}) => {
    const post = harness.photoPost(postOptions);
    await harness.minute();
    return post;
  };
  return { harness, forum, key, settings, messagesTo, toldTo, questionsTo, write, say, newPost };
}
