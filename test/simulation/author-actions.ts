import { HOUR, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { Post, Topic } from '../../sandbox/forum/forum.ts';
import { botPostsIn, previewIn } from './bot-posts.ts';
import { changeForum, changeRandomly, EDITS, tryToWrite } from './forum-actions.ts';
import { SENTENCES } from './forum-commands.ts';
import { isOnForum } from './ground-truth.ts';
import { AUTHORS, BOT, OUTSIDER } from './scenario.ts';
import { tapInThread } from './taps.ts';
import type { World } from './world.ts';

/** How authors respond to the bot, in a run with `askConsent`. They do so also after the fault phase. */

/** A changed post gets a new question, which invites another reply. */
const MAX_ANSWERS = 12;

export interface AuthorThread {
  topic: Topic;
  author: string;
  postId: number;
}

export interface ConsentAnswer {
  kind: 'yes' | 'no' | 'unclear';
  post: Post;
  thread: AuthorThread;
  /** The newest question that its writer had looked at before typing. */
  seen: Post | undefined;
  /** When staff edited the reply. */
  editedAt?: number;
}

const textsIn = ({ language }: World) => ({
  yes: [language.words('YES'), 'Yes, I agree!'],
  no: [language.words('NO')],
  unclear: [`${language.words('YES')} if you crop it`, 'Who is going to see this?', 'Sorry, I changed my mind'],
});

export const authorThreads = ({ forum, language }: World): AuthorThread[] =>
  [...forum.topics.values()].flatMap((topic) => {
    const author = AUTHORS.find((name) => topic.recipients.includes(name));
    const postId = /\/p\/(\d+)\)/.exec(topic.posts[0]?.raw ?? '')?.[1];
    return topic.user.username === BOT &&
      author &&
      postId &&
      topic.posts[0]?.raw.includes(language.words('captionLabel'))
      ? { topic, author, postId: Number(postId) }
      : [];
  });

export const questionsIn = (world: World, topic: Topic): Post[] =>
  botPostsIn(topic).filter((post) => previewIn(world, post));

function afterYes(world: World, answer: ConsentAnswer): void {
  const { random, forum, histories } = world;
  const history = histories.find(({ post }) => post.id === answer.thread.postId);
  if (random.happens(0.25))
    world.schedule(random.logUniform(SECOND, MINUTE), () => changeRandomly(world, EDITS, history));
  if (random.happens(0.2))
    world.schedule(random.logUniform(SECOND, 10 * MINUTE), () => readAndAnswer(world, answer.thread, 'unclear'));
  if (!random.happens(0.1)) return;
  world.scheduleOnForum(random.logUniform(6 * SECOND, 2 * MINUTE), () =>
    changeForum(world, `edit answer ${answer.post.id}`, () =>
      tryToWrite(() => {
        forum.editAs(OUTSIDER, answer.post.id, 'Yes, I agree. Thanks for asking!');
        answer.editedAt = world.now();
      }),
    ),
  );
}

function readAndAnswer(world: World, thread: AuthorThread, kind: ConsentAnswer['kind']): void {
  const { random, forum, recording } = world;
  const { topic, author } = thread;
  if (world.lost.topics.includes(topic)) return;
  const username = random.happens(0.9) ? author : OUTSIDER;
  if (!topic.recipients.includes(username)) forum.invite(topic.id, username);
  if (world.scenario.hasTaps) {
    if (kind !== 'unclear' && recording.taps.length < 2 * MAX_ANSWERS)
      tapInThread(world, username, thread, kind === 'yes');
    return;
  }
  const seen = questionsIn(world, topic).at(-1);
  const text = random.among(textsIn(world)[kind]) ?? '';
  // A question that is three minutes old counts as seen, so nobody types for that long.
  world.schedule(random.logUniform(3 * SECOND, 170 * SECOND), () =>
    changeForum(world, `${username} answers in topic ${topic.id}: ${text}`, () => {
      const post = tryToWrite(() => forum.writeAs(username, topic.id, text));
      if (!post) return;
      const answer = { kind, post, thread, seen };
      recording.answers.push(answer);
      if (kind === 'yes') afterYes(world, answer);
    }),
  );
}

/** Most questions get a response. An author may also say no when told of the link. */
export function answerQuestions(world: World, noticed: Set<Post>): void {
  const { random, recording } = world;
  for (const thread of authorThreads(world)) {
    const last = botPostsIn(thread.topic).at(-1);
    if (!last || noticed.has(last) || recording.answers.length >= MAX_ANSWERS) continue;
    noticed.add(last);
    const isAsking = last.raw.includes(world.language.words('YES'));
    if (!random.happens(isAsking ? 0.9 : 0.15)) continue;
    const kind = isAsking
      ? random.pick('yes', 'yes', 'yes', 'yes', 'yes', 'no', 'unclear')
      : random.pick('no', 'unclear');
    world.schedule(random.logUniform(SECOND, HOUR), () => readAndAnswer(world, thread, kind));
  }
}

/** An author who was not asked sends the bot a message. */
export function writeToBot(world: World): void {
  const { random, forum, recording, histories } = world;
  const username = random.among(histories.filter(isOnForum))?.post.user.username;
  if (!username) return;
  changeForum(world, `${username} sends the bot a message`, () => {
    const draft = { to: [BOT], title: 'Instagram', raw: random.pick(...SENTENCES) };
    const post = tryToWrite(() => forum.messageAs(username, draft));
    if (post) recording.messagesToBot.push(post);
  });
}
