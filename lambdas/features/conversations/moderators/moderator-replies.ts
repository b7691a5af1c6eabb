import type { Post } from '../../../domain/forum.ts';
import { hasActedOn } from '../../../domain/job/actor.ts';
import { recordAction } from '../../../domain/job/change-status.ts';
import { raiseDoubt } from '../../../domain/job/doubt.ts';
import type { Job } from '../../../domain/job/job.ts';
import { isIn } from '../../../domain/job/job.ts';
import type { Decision, ParsedReply } from '../../../domain/language/parse-reply.ts';
import { parseReply } from '../../../domain/language/parse-reply.ts';
import type { Reason, Wording } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { HOUR } from '../../../domain/time.ts';
import type { Deps, PublisherDeps } from '../../../services/deps.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import { explainNoComments } from '../../operate/comments.ts';
import { saveAndEnqueue } from '../../queue/save-job.ts';
import { actorOf, type CommandAuthorizer, isEdited } from '../authorize.ts';
import type { ThreadReading } from '../thread-reading.ts';
import { runCommentCommands } from './run-comment-commands.ts';
import type { ReplyResult } from './run-reply.ts';
import { runReply } from './run-reply.ts';
import { TYPING_TIME } from './seen-preview.ts';

/** People must be able to talk to each other in a thread. */
const BETWEEN_HINTS = HOUR;

export interface RepliesContext {
  wording: Wording;
  deps: PublisherDeps;
  account: Account;
  reading: ThreadReading;
  authorizer: CommandAuthorizer;
}

const NO_DECISIONS: (Decision | undefined)[] = ['reject', 'unpublish'];

const isNo = (parsed: ParsedReply) => parsed.kind === 'decision' && NO_DECISIONS.includes(parsed.decision);

/** Gives the replies in a moderators' thread their effect. Doubt stops a post, and nobody gets silence. */
export class ModeratorReplies {
  constructor(
    private readonly context: RepliesContext,
    private readonly loadJob: () => Promise<Job>,
  ) {}

  #parse(reply: Post, postId: number): ParsedReply {
    const { authorizer, wording } = this.context;
    return parseReply(reply.raw ?? '', { botName: authorizer.bot.username, writer: reply, postId, wording });
  }

  /** A no that stands in the thread holds, also if the ledger has forgotten that it was carried out. */
  async restoreForgottenNo(postId: number): Promise<void> {
    const { reading } = this.context;
    const answered = reading.replies.filter((reply) => reading.isNew(reply) && reading.hasResponse(reply));
    const last = answered.findLast((reply) => {
      const parsed = this.#parse(reply, postId);
      return isNo(parsed) || (parsed.kind === 'decision' && ['retry', 'again'].includes(parsed.decision));
    });
    const parsed = last && !isEdited(last) ? this.#parse(last, postId) : undefined;
    if (!last || parsed?.kind !== 'decision' || !isNo(parsed)) return;
    await runReply({ ...this.context, job: await this.loadJob(), reply: last, previews: [] }, parsed);
  }

  /** An edit can turn any reply into an objection, and an approval counts only while it stands. */
  async doubtChangedReplies(): Promise<void> {
    const { deps, reading, authorizer } = this.context;
    let name: string | undefined;
    for (const reply of reading.replies.filter(reading.isNewlyEdited))
      if (await authorizer.isFromModerator(reply)) name = reply.username;

    const job = await this.loadJob();
    const approver = job.review.state === 'approved' ? job.review.by : undefined;
    const approvalId = Number.parseInt(approver?.commandId ?? '', 10);
    const isInThisThread = approvalId > (reading.posts[0]?.id ?? approvalId);
    if (isInThisThread && !reading.replies.some(({ id, isWithdrawn }) => id === approvalId && !isWithdrawn))
      name = approver?.name;
    if (name !== undefined && canGoOutUnasked(job))
      await saveAndEnqueue(deps, raiseDoubt(job, { code: 'replyChanged', name }, deps.clock.now()));
  }

  /** The name of a moderator who has just written something other than thanks. A vote may be older than those words. */
  async findRecentWriter(since: number, postId: number): Promise<string | undefined> {
    const { reading, authorizer } = this.context;
    for (const reply of reading.replies.filter((each) => each.id > since || reading.isNewlyEdited(each)))
      if (this.#parse(reply, postId).kind !== 'courtesy' && (await authorizer.isFromModerator(reply)))
        return reply.username;
    return undefined;
  }

  /** Returns the response, or undefined if the reply needs none. */
  async handle(reply: Post, postId: number): Promise<ReplyResult | undefined> {
    const { authorizer, reading, wording } = this.context;
    const parsed = this.#parse(reply, postId);
    if (parsed.kind === 'courtesy' || parsed.kind === 'mention' || !(await authorizer.isFromModerator(reply)))
      return undefined;
    if (parsed.kind === 'other') return this.#handleOther(reply, parsed);
    if (parsed.kind === 'help') return { lead: '', show: 'state' };
    if (!authorizer.isCurrent(reply)) return this.#handleOther(reply, {});
    if (isEdited(reply)) return this.#stop(reply, { lead: wording.say('commandEdited'), show: 'nothing' });
    if (parsed.kind === 'comments') {
      // Before the post is live, “Comment: too dark” may be an objection.
      const job = await this.loadJob();
      if (!isIn(job, 'published')) return this.#handleOther(reply, { problem: explainNoComments(job) });
      return runCommentCommands({ ...this.context, reply }, parsed.commands, this.loadJob);
    }

    const talker =
      parsed.kind === 'decision' && parsed.decision === 'approve' && (await this.#findUnseenTalk(reply, postId));
    const job = await this.loadJob();
    if (talker && isIn(job, 'review')) {
      const lead = wording.say({ code: 'notApprovedAfterTalk', name: inlineText(talker) });
      return { lead, show: 'preview' };
    }
    const result = await runReply({ ...this.context, job, reply, previews: reading.previewsBefore(reply) }, parsed);
    // A no cannot stop a call that is under way, but it must stop the next one.
    const isInDoubt =
      parsed.kind === 'edit'
        ? parsed.hasOtherText || result.isFailedEdit || NO_DECISIONS.includes(parsed.ignoredDecision)
        : isNo(parsed) && isIn(job, 'publishing', 'held');
    return isInDoubt ? this.#stop(reply, result) : result;
  }

  /** The name of another moderator whose words may have arrived while this approval was typed. */
  async #findUnseenTalk(approval: Post, postId: number): Promise<string | undefined> {
    const { reading, authorizer } = this.context;
    const shownNumber = reading.previewsBefore(approval).at(-1)?.postNumber ?? 0;
    for (const reply of reading.replies) {
      const isJustBefore =
        reply.number > shownNumber && reply.id < approval.id && reply.createdAt > approval.createdAt - TYPING_TIME;
      const isOthers = isJustBefore && reply.userId !== approval.userId && approval.replyToNumber !== reply.number;
      if (
        isOthers &&
        ['other', 'comments'].includes(this.#parse(reply, postId).kind) &&
        (await authorizer.isFromModerator(reply))
      )
        return reply.username;
    }
    return undefined;
  }

  async #handleOther(reply: Post, { problem, isEdit }: { problem?: Reason; isEdit?: boolean }) {
    const { deps, reading, wording } = this.context;
    const isWaiting = isIn(await this.loadJob(), 'waiting');
    const lead = problem ? inlineText(wording.say(problem)) : wording.say('notUnderstood');
    const hint = { show: 'state', isHint: true, isFailedEdit: isEdit } as const;
    const result = await this.#stop(reply, {
      ...hint,
      lead: isWaiting ? lead : `${wording.say('nothingDone')} ${lead}`,
    });
    return problem || isWaiting || reading.countHintsSince(deps.clock.now() - BETWEEN_HINTS) === 0 ? result : undefined;
  }

  /** Keeps the post from going out until a moderator has approved it again. */
  async #stop(reply: Post, result: ReplyResult): Promise<ReplyResult> {
    const job = await this.loadJob();
    await stopForModerator(this.context.deps, job, reply);
    if (!isIn(job, 'waiting')) return result;
    return { ...result, lead: `${result.lead} ${this.context.wording.say('stoppedToBeSafe')}`, show: 'preview' };
  }
}

/** An author's yes brings back a job that was skipped for lack of consent, although that skip is final. */
export const canGoOutUnasked = (job: Job): boolean =>
  isIn(job, 'waiting', 'publishing', 'held', 'failed') ||
  (isIn(job, 'skipped') && (!job.status.final || job.status.consent !== undefined));

/** For a moderator's words that may be an objection. They count once, also if they are read again. */
export async function stopForModerator(deps: Deps, job: Job, post: Post): Promise<Job> {
  const now = deps.clock.now();
  const actor = actorOf(post);
  const doubter = { ...actor, commandId: `${actor.commandId}.doubt` };
  if (!canGoOutUnasked(job) || hasActedOn(doubter, job)) return job;
  const reason = { code: 'moderatorWrote', name: post.username } as const;
  return saveAndEnqueue(deps, recordAction(doubter, raiseDoubt(job, reason, now), reason, now));
}
