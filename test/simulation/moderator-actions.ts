import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import type { Post } from '../../sandbox/forum/forum.ts';
import { writeToBot } from './author-actions.ts';
import { botPostsIn, type JobThread, jobThreads, previewIn } from './bot-posts.ts';
import { CONTEST_WINNERS, openContest } from './contest.ts';
import { changeForum, changeRandomly, EDITS, openSelectedTopic, tryToWrite } from './forum-actions.ts';
import { draftMention, draftReply, type ForumCommand, mayAct } from './forum-commands.ts';
import { isOnForum } from './ground-truth.ts';
import { BOT, GROUP, LEAVING_MEMBER, MODERATORS, OUTSIDER } from './scenario.ts';
import { tapInThread } from './taps.ts';
import type { World } from './world.ts';

/** How people read the bot's threads and write commands, in the fault phase of a run with `moderators`. */

/** Each command gets a response, which invites another command. */
const MAX_COMMANDS = 20;

type Typed = Omit<ForumCommand, 'writtenAt' | 'post' | 'form' | 'isByMember' | 'typingTime'>;

const chooseWriter = ({ random }: World) =>
  random.happens(0.8) ? random.pick(...MODERATORS) : random.pick(OUTSIDER, LEAVING_MEMBER);

function record({ recording, accounts }: World, command: Omit<ForumCommand, 'writtenAt'>): void {
  recording.forumCommands.push({ ...command, writtenAt: command.post.createdAt });
  const { kind, postId, thread, entryIds = [] } = command;
  for (const entryId of mayAct(command) ? entryIds : [])
    for (const { id } of accounts) recording.commands.push({ kind: 'publish', accountId: id, postId: entryId });
  if (!mayAct(command) || (kind !== 'publish' && kind !== 'reject' && kind !== 'unpublish')) return;
  for (const { id } of accounts)
    if (id === (thread?.accountId ?? id)) recording.commands.push({ kind, accountId: id, postId });
}

/** Posts a command after the time that it takes to type. The writer sees nothing new meanwhile. */
function type(world: World, username: string, topicId: number, replyTo: number | undefined, typed: Typed): void {
  const { random, forum } = world;
  const typingTime = random.logUniform(3 * SECOND, 5 * MINUTE);
  const form = random.happens(0.88) ? 'plain' : random.pick('quoted', 'edited');
  // A rule for replies would rightly select an ordinary sentence, and the checks know a post only by its uploads.
  const isSelectable = !typed.thread && world.accounts.some(({ rules }) => rules.some(({ posts }) => posts === 'all'));
  const raw = {
    plain: typed.text,
    quoted: `[quote="mia"]\n${typed.text}\n[/quote]\n\nWhat does everyone think?`,
    edited: isSelectable ? `@${BOT} ${world.language.words('SHOW_QUEUE')}` : 'I will look at this one later.',
  }[form];
  world.typing.add(`${username} ${topicId}`);
  world.scheduleOnForum(typingTime, () =>
    changeForum(world, `${username} writes in topic ${topicId} (${form}): ${typed.text}`, () => {
      world.typing.delete(`${username} ${topicId}`);
      const post = tryToWrite(() => forum.writeAs(username, topicId, raw, replyTo ? { replyTo } : {}));
      if (!post) return;
      record(world, { ...typed, post, form, typingTime, isByMember: post.user.groups.includes(GROUP) });
      if (form !== 'edited') return;
      world.scheduleOnForum(random.logUniform(6 * SECOND, MINUTE), () =>
        changeForum(world, `edit command ${post.id}`, () =>
          tryToWrite(() => forum.editAs(random.pick(username, OUTSIDER), post.id, typed.text)),
        ),
      );
    }),
  );
}

function readAndReply(world: World, username: string, thread: JobThread): void {
  const { random, forum, recording, histories } = world;
  const { topic, postId } = thread;
  if (recording.forumCommands.length >= MAX_COMMANDS || world.typing.has(`${username} ${topic.id}`)) return;
  const posts = botPostsIn(topic);
  const draft = draftReply(world, thread, posts.at(-1)?.raw ?? '');
  if (!draft) return;
  if (!MODERATORS.some((name) => name === username) && !topic.recipients.includes(username))
    forum.invite(topic.id, username);

  const isDecision = draft.kind === 'approve' || draft.kind === 'reject';
  if (
    world.scenario.hasTaps &&
    isDecision &&
    random.happens(0.6) &&
    recording.taps.length < MAX_COMMANDS &&
    tapInThread(world, username, thread, draft.kind === 'approve')
  )
    return;
  const shown = posts.findLast((post) => previewIn(world, post));
  const replyTo = shown && shown.number > 1 && random.happens(0.3) ? shown.number : undefined;
  type(world, username, topic.id, replyTo, { ...draft, postId, thread, seen: shown && previewIn(world, shown) });
  const history = histories.findLast(({ post }) => post.id === postId);
  if (random.happens(0.15))
    world.schedule(random.logUniform(SECOND, 3 * MINUTE), () => changeRandomly(world, EDITS, history));
}

function mentionBot(world: World): void {
  const { post } =
    world.random.among(world.histories.filter((each) => isOnForum(each) && each.post.topic.category)) ?? {};
  if (!post) return;
  const typed = { ...draftMention(world), postId: post.id, thread: undefined, seen: undefined };
  type(world, chooseWriter(world), post.topicId, post.number > 1 ? post.number : undefined, typed);
}

function mentionContest(world: World): void {
  const { first, entries } = openContest(world);
  type(world, chooseWriter(world), first.post.topicId, undefined, {
    kind: 'contest',
    text: `@${BOT} ${world.language.words('PUBLISH_TOP').replace(/\p{N}/u, `${CONTEST_WINNERS}`)}`,
    postId: first.post.id,
    entryIds: entries.map(({ post }) => post.id),
    thread: undefined,
    seen: undefined,
  });
}

/** A new post of the bot brings nobody, one person, or two people at once. */
function followThreads(world: World, noticed: Set<Post>): void {
  const { random, clock } = world;
  if (!world.isFaultPhase) return;
  for (const thread of jobThreads(world)) {
    if (world.lost.topics.includes(thread.topic)) continue;
    const last = botPostsIn(thread.topic).at(-1);
    const isWaiting = world.language.offers(last?.raw ?? '', 'APPROVE', 'LIVE');
    if (!last || (noticed.has(last) && !(isWaiting && random.happens(0.12)))) continue;
    noticed.add(last);
    if (!isWaiting && random.happens(0.6)) continue;
    const delay = random.logUniform(SECOND, 4 * MINUTE);
    for (const username of random.happens(0.4) ? MODERATORS : [chooseWriter(world)])
      world.scheduleOnForum(delay, () => readAndReply(world, username, thread));
  }
  clock.after(20 * SECOND, () => followThreads(world, noticed));
}

export function startModerating(world: World): void {
  const { random, scenario, forum } = world;
  const sometime = (action: () => void) =>
    world.schedule(Math.ceil(scenario.faultPhaseLength * random.next() ** 2), action);
  openSelectedTopic(world);
  sometime(() => changeForum(world, `${LEAVING_MEMBER} leaves`, () => forum.removeMember(GROUP, LEAVING_MEMBER)));
  for (let left = random.between(0, 4); left > 0; left--) sometime(() => mentionBot(world));
  if (random.happens(0.1)) sometime(() => mentionContest(world));
  if (random.happens(0.3)) sometime(() => writeToBot(world));
  followThreads(world, new Set());
}
