import type { Post } from '../../../domain/forum.ts';
import { hasActedOn } from '../../../domain/job/actor.ts';
import { isIn, type Job } from '../../../domain/job/job.ts';
import { isSamePost } from '../../../domain/job/source.ts';
import type { MentionRequest } from '../../../domain/language/parse-mention.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { sayInMarkdown } from '../../../services/discourse/markdown.ts';
import { postResponse } from '../../../services/discourse/responses.ts';
import { pause, resume } from '../../operate/pause.ts';
import { isOpenToSuggestion, isRequestRefusal, requestPost } from '../../operate/request-post.ts';
import { unpublish } from '../../operate/unpublish.ts';
import { prepareReports } from '../../report/report-message.ts';
import { actorOf } from '../authorize.ts';
import { stopForModerator } from '../moderators/moderator-replies.ts';
import { postLink } from '../state-text.ts';
import { describeQueue } from './queue-text.ts';
import { describeJob, describeRefusal, formatCommand, type Responder, withAccount } from './response-text.ts';

/** Carries out a moderator's mention of the bot. */

/**
 * The response in Markdown, or undefined if a job's thread will be the response. An unfinished command must be run again.
 * `ifRefused` is the response without members' text, which may hold a blocked word.
 */
export type MentionOutcome = { text: string; ifRefused?: string } | 'unfinished' | undefined;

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

async function summarize(deps: Deps, account: Account, job: Job, wording: Wording): Promise<string> {
  return `${withAccount(deps, account, postLink(deps, job))}: ${await describeJob(deps, account, job, wording)}`;
}

/** Returns nothing if the job's own thread will be the response. */
async function suggest(deps: Deps, account: Account, post: Post, mention: Post, wording: Wording): Promise<string[]> {
  const actor = actorOf(mention);
  const existing = await findJob(deps, account, post);
  const isDone = existing && hasActedOn(actor, existing);
  if (existing && !isDone && !isOpenToSuggestion(existing)) return [await summarize(deps, account, existing, wording)];
  try {
    const job = isDone ? existing : await requestPost(deps, account, post.id, actor, { isSuggestion: true });
    return job.lacksConsent && !job.thread ? [await summarize(deps, account, job, wording)] : [];
  } catch (error) {
    if (!isRequestRefusal(error)) throw error;
    return [describeRefusal(deps, post.id, error, wording)];
  }
}

const MAX_STOPPED_POSTS = 4;

/** A moderator's words that are no clear command stop the posts that they may be about. Returns a line for each. */
export async function stopTargets(
  deps: Deps,
  mention: Post,
  quotedNumbers: number[],
  wording: Wording,
): Promise<string[]> {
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
        lines.push(sayInMarkdown(wording, { code: 'mentionStopped', post: postLink(deps, job) }));
    }
  }
  return lines;
}

async function takeDown(
  deps: Deps,
  account: Account,
  job: Job | undefined,
  mention: Post,
  wording: Wording,
): Promise<string[]> {
  if (!job) return [];
  const actor = actorOf(mention);
  const isPossible = !hasActedOn(actor, job) && !isIn(job, 'publishing', 'held');
  if (isPossible) return [await summarize(deps, account, await unpublish(deps, account, job, actor), wording)];
  // A no cannot stop a call that is under way, but it must stop the next one.
  return [
    await summarize(deps, account, hasActedOn(actor, job) ? job : await stopForModerator(deps, job, mention), wording),
  ];
}

async function runOnPost(
  deps: Deps,
  command: 'publish' | 'unpublish',
  mention: Post,
  threadJob: Job | undefined,
  wording: Wording,
): Promise<string[]> {
  const post = await findTarget(deps, mention, threadJob);
  const lines: string[] = [];
  if (command === 'publish') {
    if (!post) return [wording.say('mentionUnreadable')];
    for (const account of await accountsFor(deps, post.topicId))
      lines.push(...(await suggest(deps, account, post, mention, wording)));
    return lines;
  }
  for (const account of deps.settings.accounts) {
    const job = post
      ? await findJob(deps, account, post)
      : threadJob && (await deps.ledger.newestJob(account.id, threadJob.postId));
    lines.push(...(await takeDown(deps, account, job, mention, wording)));
  }
  return lines.length > 0 ? lines : [wording.say('mentionNotPublished')];
}

async function publishTop(
  deps: Deps,
  count: number,
  mention: Post,
  topicId: number,
  wording: Wording,
): Promise<MentionOutcome> {
  // Only a contest needs an HTML parser here.
  const { runContest } = await import('./run-contest.ts');
  const parts: string[] = [];
  for (const account of await accountsFor(deps, topicId)) {
    const text = await runContest(deps, account, actorOf(mention), { topicId, count }, wording);
    if (text === undefined) return 'unfinished';
    parts.push(text);
  }
  return { text: [...new Set(parts)].join('\n\n') };
}

/** `threadJob` is set if the mention is in a job's own thread. */
export async function runMention(
  deps: Deps,
  request: MentionRequest,
  mention: Post,
  responder: Responder,
  threadJob: Job | undefined,
): Promise<MentionOutcome> {
  const { wording } = responder;
  if (request.command === 'publishTop')
    return publishTop(deps, request.count, mention, threadJob?.topicId ?? mention.topicId, wording);
  const { command } = request;
  if (command === 'showQueue') return { text: await describeQueue(deps, wording) };
  if (command === 'showReport') {
    const write = await prepareReports(deps, wording);
    return { text: write({ hasMembersText: true }), ifRefused: write({ hasMembersText: false }) };
  }
  if (command === 'publish' || command === 'unpublish') {
    const lines = await runOnPost(deps, command, mention, threadJob, wording);
    return lines.length > 0 ? { text: lines.join('\n\n') } : undefined;
  }
  for (const account of deps.settings.accounts)
    await (command === 'pause' ? pause : resume)(deps, account, actorOf(mention));
  if (command === 'resume')
    return { text: `${wording.say('mentionResumed')}\n\n${await describeQueue(deps, wording)}` };
  return { text: sayInMarkdown(wording, { code: 'mentionPaused', command: formatCommand(responder, 'RESUME') }) };
}
