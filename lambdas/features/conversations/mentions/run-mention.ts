import type { Post } from '../../../domain/forum.ts';
import { hasActedOn } from '../../../domain/job/actor.ts';
import { isIn, type Job } from '../../../domain/job/job.ts';
import { isSamePost } from '../../../domain/job/source.ts';
import type { MentionRequest } from '../../../domain/language/parse-mention.ts';
import { ENGLISH_WORDING } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { postResponse } from '../../../services/discourse/responses.ts';
import { pause, resume } from '../../operate/pause.ts';
import { isOpenToSuggestion, isRequestRefusal, requestPost } from '../../operate/request-post.ts';
import { unpublish } from '../../operate/unpublish.ts';
import { actorOf } from '../authorize.ts';
import { stopForModerator } from '../moderators/moderator-replies.ts';
import { describeStateToModerators, postLink } from '../state-text.ts';
import { describeQueue, threadLink } from './queue-text.ts';

/** Carries out a moderator's mention of the bot. */

/** A new message to the moderators. */
export interface MentionResponse {
  title: string;
  text: string;
}

/** Undefined if a job's thread will be the response. An unfinished command must be run again. */
export type MentionOutcome = MentionResponse | 'unfinished' | undefined;

/** The post that a mention means: that of its job's thread, the post that it answers, or its topic's first post. */
async function findTarget(deps: Deps, mention: Post, threadJob: Job | undefined): Promise<Post | undefined> {
  const path = threadJob
    ? `/posts/${threadJob.postId}.json`
    : `/posts/by_number/${mention.topicId}/${mention.replyToNumber ?? 1}.json`;
  const post = await new Forum(deps).get(path, postResponse, 'bridge');
  return post instanceof NotAccessible ? undefined : post;
}

async function findJob({ ledger }: Deps, account: Account, post: Post): Promise<Job | undefined> {
  return (await ledger.jobsOfPost(account.id, post.id)).findLast((job) => isSamePost(job, post, undefined));
}

/** The accounts with a rule that names the post's category. If there is none, all accounts. */
async function accountsFor(deps: Deps, topicId: number): Promise<Account[]> {
  const { accounts } = deps.settings;
  if (accounts.length === 1) return accounts;
  const forum = new Forum(deps);
  const topic = await forum.topic(topicId, 'bridge');
  const categoryId = topic instanceof NotAccessible ? undefined : topic.categoryId;
  const categories = await forum.categories(categoryId);
  const covering = accounts.filter(({ rules }) =>
    rules.some((rule) => rule.categories.some((name) => categories.isWithin(categoryId, categories.find(name)))),
  );
  return covering.length > 0 ? covering : accounts;
}

/** Where a job stands. Its own thread is the place for replies, so they are not listed here. */
async function summarize(deps: Deps, account: Account, job: Job): Promise<string> {
  const where = deps.settings.accounts.length > 1 ? ` (${inlineText(account.name)})` : '';
  const link = await threadLink(deps, job);
  const { summary } = await describeStateToModerators(deps, account, job, ENGLISH_WORDING);
  return `${postLink(deps, job)}${where}: ${summary}${link ? ` To act on it, ${link}.` : ''}`;
}

/** Returns nothing if the job's own thread will be the response. */
async function suggest(deps: Deps, account: Account, post: Post, mention: Post): Promise<string[]> {
  const actor = actorOf(mention);
  const existing = await findJob(deps, account, post);
  const isDone = existing && hasActedOn(actor, existing);
  if (existing && !isDone && !isOpenToSuggestion(existing)) return [await summarize(deps, account, existing)];
  try {
    const job = isDone ? existing : await requestPost(deps, account, post.id, actor, { isSuggestion: true });
    return job.lacksConsent && !job.thread ? [await summarize(deps, account, job)] : [];
  } catch (error) {
    if (!isRequestRefusal(error)) throw error;
    return [
      `[That post](${deps.settings.forum.url}/p/${post.id}) cannot go to Instagram. ${inlineText(error.message)}`,
    ];
  }
}

const MAX_STOPPED_POSTS = 4;

/** A moderator's words that are no clear command stop the posts that they may be about. Returns a line for each. */
export async function stopTargets(deps: Deps, mention: Post, quotedNumbers: number[]): Promise<string[]> {
  const lines: string[] = [];
  for (const replyToNumber of [...new Set([mention.replyToNumber ?? 1, ...quotedNumbers])].slice(
    0,
    MAX_STOPPED_POSTS,
  )) {
    const post = await findTarget(deps, { ...mention, replyToNumber }, undefined);
    for (const account of post ? deps.settings.accounts : []) {
      const job = post && (await findJob(deps, account, post));
      if (job) await stopForModerator(deps, job, mention);
      if (job && isIn(job, 'waiting'))
        lines.push(`**To be safe, I have stopped ${postLink(deps, job)}.** Its own message asks for an approval.`);
    }
  }
  return lines;
}

async function takeDown(deps: Deps, account: Account, job: Job | undefined, mention: Post): Promise<string[]> {
  if (!job) return [];
  const actor = actorOf(mention);
  const isPossible = !hasActedOn(actor, job) && !isIn(job, 'publishing', 'held');
  if (isPossible) return [await summarize(deps, account, await unpublish(deps, account, job, actor))];
  // A no cannot stop a call that is under way, but it must stop the next one.
  return [await summarize(deps, account, hasActedOn(actor, job) ? job : await stopForModerator(deps, job, mention))];
}

async function runOnPost(
  deps: Deps,
  command: 'publish' | 'unpublish',
  mention: Post,
  threadJob: Job | undefined,
): Promise<string[]> {
  const post = await findTarget(deps, mention, threadJob);
  const lines: string[] = [];
  if (command === 'publish') {
    if (!post) return ['I cannot read the post that you mean, so it cannot go to Instagram.'];
    for (const account of await accountsFor(deps, post.topicId))
      lines.push(...(await suggest(deps, account, post, mention)));
    return lines;
  }
  for (const account of deps.settings.accounts) {
    const job = post
      ? await findJob(deps, account, post)
      : threadJob && (await deps.ledger.newestJob(account.id, threadJob.postId));
    lines.push(...(await takeDown(deps, account, job, mention)));
  }
  return lines.length > 0
    ? lines
    : [
        'I have not published the post that you mean, and it is not waiting to go out. To choose a reply, answer that reply.',
      ];
}

async function publishTop(deps: Deps, count: number, mention: Post, topicId: number): Promise<MentionOutcome> {
  // Only a contest needs an HTML parser here.
  const { runContest } = await import('./run-contest.ts');
  const parts: string[] = [];
  for (const account of await accountsFor(deps, topicId)) {
    const text = await runContest(deps, account, actorOf(mention), { topicId, count });
    if (text === undefined) return 'unfinished';
    parts.push(text);
  }
  return { title: 'Instagram: the most-liked entries of a topic', text: [...new Set(parts)].join('\n\n') };
}

/** `threadJob` is set if the mention is in a job's own thread. */
export async function runMention(
  deps: Deps,
  request: MentionRequest,
  mention: Post,
  botName: string,
  threadJob: Job | undefined,
): Promise<MentionOutcome> {
  if (request.command === 'publishTop')
    return publishTop(deps, request.count, mention, threadJob?.topicId ?? mention.topicId);
  const { command } = request;
  if (command === 'showQueue') return { title: 'The Instagram queue', text: await describeQueue(deps) };
  if (command === 'publish' || command === 'unpublish') {
    const lines = await runOnPost(deps, command, mention, threadJob);
    return lines.length > 0
      ? { title: `Instagram: the request to ${command} a post`, text: lines.join('\n\n') }
      : undefined;
  }
  for (const account of deps.settings.accounts)
    await (command === 'pause' ? pause : resume)(deps, account, actorOf(mention));
  if (command === 'resume')
    return {
      title: 'Publishing to Instagram is resumed',
      text: `**Publishing is resumed.**\n\n${await describeQueue(deps)}`,
    };
  const text = `**Publishing is paused.** New posts are still found, and they wait. To go on, reply \`@${botName} resume publishing\`.`;
  return { title: 'Publishing to Instagram is paused', text };
}
