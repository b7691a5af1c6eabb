import { fetchBotUser } from '../discourse/bot-user.ts';
import { fetchMessagePosts, type PersonalMessage } from '../discourse/personal-messages.ts';
import { isForumRefusal } from '../discourse/refusal.ts';
import { BridgeError } from '../errors/bridge-error.ts';
import type { Post } from '../forum/types.ts';
import { type AuthorNotice, authorNoticeOf, type Consent } from '../job/consent.ts';
import { cancelYes, recordNo, recordYes } from '../job/consent-transitions.ts';
import { isIn, type Job } from '../job/job.ts';
import type { PublisherDeps } from '../runtime/deps.ts';
import { recheckPost } from '../runtime/recheck-job.ts';
import { saveAndEnqueue } from '../runtime/save-job.ts';
import type { Account } from '../settings/schema.ts';
import { askAuthor, markAsked } from './ask-author.ts';
import { type AuthorReply, interpretAuthorReply, isOwnUneditedReply } from './author-reply.ts';
import { describeHint, describeLive, describeNo, describeYes, REMOVED } from './author-text.ts';
import { readMarker } from './marker.ts';
import type { PostFields, ThreadLease } from './thread-lease.ts';
import type { ThreadPost } from './thread-post.ts';

/** After this many posts, the bridge responds only to answers. Otherwise it could talk to an autoresponder for ever. */
const MAX_POSTS_WITH_HINTS = 8;

/** Updates the message to a job's author. The whole thread is read each time, because a yes may have been edited. */
export class AuthorThread {
  #message: PersonalMessage | undefined;
  #botPostCount = 0;

  constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    private readonly lease: ThreadLease,
    private readonly authorId: number,
    private job: Job,
  ) {}

  /** Release 0.1 drops this part of a published job, whose author can still say no. */
  get #consent(): Consent {
    return this.job.consent ?? { userId: this.authorId };
  }

  /** Stores the author's latest answer, and then responds to it. */
  async readAnswers(): Promise<void> {
    const { lease, deps, authorId } = this;
    if (!(await lease.forum.hasAdminApiKey()))
      throw new BridgeError('transient', 'The setting `askConsent` needs DISCOURSE_API_KEY.');
    this.#message = await lease.findMessage();
    const posts = this.#message ? await fetchMessagePosts(lease.forum, this.#message, 0) : [];
    const unread = await this.#readMarkers(posts);
    const context = { authorId, previews: lease.thread.previews, wording: deps.settings.consentMessage };
    const replies = unread.flatMap((post) => interpretAuthorReply(post, context) ?? []);
    this.job = (await deps.ledger.jobs.get(this.job.id)) ?? this.job;
    lease.requireHeld();
    if (this.#consent.userId !== authorId) return;

    const answer = replies.findLast(({ kind }) => kind !== 'hint');
    if (answer) await this.#record(answer);
    const later = replies.filter(({ reply }) => reply.id > (answer?.reply.id ?? 0));
    const objection = later.findLast((each) => each.kind === 'hint' && each.stopsYes);
    const wasCancelled = await this.#cancelYesInDoubt(posts, objection !== undefined);
    await this.#reviseQuestion();

    const last = objection ?? answer ?? later.at(-1);
    if (last) await this.#respond(last);
    else if (wasCancelled) await this.#send({}, { text: describeHint(deps, this.job, 'yesChanged'), marker: {} });
    lease.thread.readTo = Math.max(lease.thread.readTo, posts.at(-1)?.id ?? 0);
  }

  /** Asks the question, or tells that the post is live or gone. */
  async tellNews(): Promise<void> {
    const { deps, lease, job } = this;
    const notice = authorNoticeOf(job);
    if (!notice || notice.id === this.#consent.told || this.#consent.userId !== this.authorId) return;
    if (notice.kind === 'question') {
      await this.#save(
        await askAuthor({ deps, account: this.account, lease, message: this.#message }, job, this.#consent, notice),
      );
      return;
    }
    if (lease.thread.told !== notice.id) await this.#send({}, this.#newsPost(notice));
    await deps.ledger.jobs.change(job, (current) =>
      current.consent && current.leasedUntil === undefined
        ? { ...current, consent: { ...current.consent, told: notice.id, retryAt: undefined, failingSince: undefined } }
        : current,
    );
  }

  #newsPost({ kind, id }: AuthorNotice): ThreadPost {
    return { text: kind === 'live' ? describeLive(this.deps, this.job) : REMOVED, marker: { tells: id } };
  }

  /** Reads from the bot's own posts what it has shown and told. Returns the other posts that are not handled yet. */
  async #readMarkers(posts: Post[]): Promise<Post[]> {
    const { thread, forum } = this.lease;
    const bot = await fetchBotUser(this.deps, forum);
    const own = posts.filter(({ userId }) => userId === bot.id).map((post) => ({ post, ...readMarker(post.raw) }));
    this.#botPostCount = own.length;
    thread.told = own.findLast(({ tells }) => tells)?.tells ?? thread.told;
    thread.previews = own.flatMap(({ post, preview }) =>
      preview ? { ...preview, postNumber: post.number, at: post.createdAt } : [],
    );
    const handledTo = Math.max(thread.readTo, ...own.map(({ answers }) => answers ?? 0));
    return posts.filter(({ id, userId }) => id > handledTo && userId !== bot.id);
  }

  /** A no is stored with the member first. From then on it stops the post for every account, whatever happens to this job. */
  async #record(answer: AuthorReply): Promise<void> {
    const { ledger, clock } = this.deps;
    const { id: jobId, postId } = this.job;
    const isNo = answer.kind === 'no';
    await ledger.changeMember(this.authorId, (member) => {
      // An old yes must not lift a no that was stored while this worker stalled.
      this.lease.requireHeld();
      const others = member.refusals.filter((each) => each.jobId !== jobId);
      const wasRefused = others.length < member.refusals.length;
      return wasRefused === isNo ? member : { ...member, refusals: isNo ? [...others, { postId, jobId }] : others };
    });
    const known = this.#consent.answer;
    if (answer.kind === 'yes') {
      if (!known?.agrees || known.replyId !== answer.reply.id)
        await this.#save(recordYes(this.job, this.#consent, answer.yes, clock.now()));
      return;
    }
    if (known?.agrees !== false) await this.#save(recordNo(this.job, this.#consent, clock.now()));
    await recheckPost(this.deps, postId);
    this.job = (await ledger.jobs.get(jobId)) ?? this.job;
  }

  /** Until the post is sent, a yes counts only while the reply stands as it was written. */
  async #cancelYesInDoubt(posts: Post[], isContradicted: boolean): Promise<boolean> {
    const { answer } = this.#consent;
    if (!answer?.agrees || !isIn(this.job, 'waiting', 'review', 'failed', 'skipped')) return false;
    const stands = posts.some((post) => post.id === answer.replyId && isOwnUneditedReply(post, this.authorId));
    if (stands && !isContradicted) return false;
    await this.#save(cancelYes(this.job, this.#consent, this.deps.clock.now()));
    return true;
  }

  /** The job may not know of a question whose response was lost, nor that its message has been deleted. */
  async #reviseQuestion(): Promise<void> {
    const consent = this.#consent;
    const notice = authorNoticeOf(this.job);
    if (notice?.kind === 'question' && notice.id === this.lease.thread.told)
      await this.#save(markAsked(this.job, consent, notice, this.deps.clock.now()));
    else if (!this.#message && consent.question?.state === 'asked' && isIn(this.job, 'waiting'))
      await this.#save({ ...this.job, consent: { ...consent, question: undefined } });
  }

  async #respond(read: AuthorReply): Promise<void> {
    if (read.kind === 'hint' && this.#botPostCount >= MAX_POSTS_WITH_HINTS) return;
    const text = this.#describeResponse(read);
    await this.#send({ reply_to_post_number: read.reply.number }, { text, marker: { answers: read.reply.id } });
  }

  #describeResponse(read: AuthorReply): string {
    if (read.kind === 'hint') return describeHint(this.deps, this.job, read.hint);
    return read.kind === 'yes' ? describeYes(this.deps, this.job) : describeNo(this.account, this.job);
  }

  /** Only a question opens a message. Other news is dropped if the message is gone, or the forum refuses the post. */
  async #send(fields: PostFields, post: ThreadPost): Promise<void> {
    if (!this.#message) return;
    await this.lease.send({ ...fields, topic_id: this.#message.id }, post).catch((error: unknown) => {
      if (!isForumRefusal(error)) throw error;
      this.deps.telemetry.logError(error);
    });
  }

  async #save(job: Job): Promise<void> {
    this.job = await saveAndEnqueue(this.deps, job);
  }
}
