import { BridgeError } from '../../../domain/errors.ts';
import type { Post } from '../../../domain/forum.ts';
import { type AuthorNotice, authorNoticeOf } from '../../../domain/job/consent.ts';
import { cancelYes, recordNo, recordYes, skipWithoutConsent } from '../../../domain/job/consent-transitions.ts';
import type { AuthorWords } from '../../../domain/job/doubt.ts';
import { hasHeard, passOnAuthorWords } from '../../../domain/job/doubt.ts';
import { hasEnded, isIn, type Job } from '../../../domain/job/job.ts';
import type { Consent } from '../../../domain/job/parts.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { HOUR } from '../../../domain/time.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import { fetchBotUser } from '../../../services/discourse/bot-user.ts';
import type { PersonalMessage } from '../../../services/discourse/personal-messages.ts';
import { isForumRefusal } from '../../../services/discourse/refusal.ts';
import { recheckPost } from '../../queue/recheck-job.ts';
import { saveAndEnqueue, syncAccountWithJob } from '../../queue/save-job.ts';
import type { ThreadPost } from '../bot-post.ts';
import type { PostFields, ThreadLease } from '../thread-lease.ts';
import { ThreadReading } from '../thread-reading.ts';
import { compareVotes, keysOf } from '../votes.ts';
import { askAuthor, markAsked } from './ask-author.ts';
import { type AuthorReply, interpretAuthorReply, interpretAuthorVotes, isOwnUneditedReply } from './author-reply.ts';
import { describeHint, describeLive, describeNo, describeYes } from './author-text.ts';
import { hearAuthor } from './hear-author.ts';

/** After this many hints in an hour, the bridge responds only to answers. That ends a talk with an autoresponder. */
const MAX_HINTS = 4;

/** Updates the message to a job's author. The whole thread is read each time, because a yes may have been edited. */
export class AuthorThread {
  #message: PersonalMessage | undefined;

  constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    private readonly lease: ThreadLease,
    private readonly authorId: number,
    private job: Job,
    private readonly wording: Wording,
  ) {}

  /** A ledger that went back may have forgotten that the author was asked. */
  get #consent(): Consent {
    return this.job.consent ?? { userId: this.authorId };
  }

  /** Stores the author's latest answer, and then responds to it. */
  async readAnswers(): Promise<void> {
    const { lease, deps, authorId } = this;
    if (!(await lease.forum.hasAdminApiKey()))
      throw new BridgeError('transient', 'The setting `askConsent` needs DISCOURSE_API_KEY.');
    this.#message = await lease.findMessage();
    const bot = await fetchBotUser(deps, lease.forum);
    const reading = await ThreadReading.read(lease, this.#message, bot.id);
    const context = {
      authorId,
      botName: bot.username,
      reading,
      answers: deps.settings.consentMessage,
      wording: this.wording,
    };
    const unread = reading.replies.filter((reply) => reading.isNew(reply) || reading.isNewlyEdited(reply));
    const replies = unread.flatMap((reply) => interpretAuthorReply(reply, context) ?? []);

    this.job = (await deps.ledger.jobs.get(this.job.id)) ?? this.job;
    lease.requireHeld();
    if (this.#consent.userId !== authorId) return reading.finish();
    const votes = compareVotes(reading.ownPosts, (userId) => userId === authorId);
    const hasNewWords = replies.some((each) => each.reply.userId === authorId && (each.kind === 'no' || each.words));
    const vote = interpretAuthorVotes(votes, hasNewWords);
    // The thread is the record of a no, also for a ledger that went back.
    const lastResponse = reading.ownPosts.findLast((each) => each.votes);
    if (
      lastResponse &&
      reading.isNew(lastResponse.post) &&
      votes.standing.some(({ isYes }) => !isYes) &&
      !this.#consent.answer
    )
      await this.#record({ reply: lastResponse.post, kind: 'no' });

    const answer = replies.findLast(({ kind }) => kind !== 'hint');
    const later = replies.filter(({ reply }) => reply.id > (answer?.reply.id ?? 0));
    const objection = later.findLast(({ words }) => words);
    // A yes that words follow never takes effect, not even for a moment.
    if (answer && !(answer.kind === 'yes' && (objection || vote?.kind === 'no'))) await this.#record(answer);
    if (vote && vote.kind !== 'hint') await this.#record(vote);
    const wasCancelled = await this.#cancelYesInDoubt(reading.posts, objection !== undefined);
    for (const { words } of replies) if (words) await this.#passOn(words);
    await this.#reviseQuestion();

    const isAsking = this.#consent.answer === undefined && isIn(this.job, 'waiting');
    const needsHint = later.findLast((each) => each.kind !== 'hint' || each.hint !== 'courtesy' || isAsking);
    const last = objection ?? answer ?? needsHint;
    if (last && !reading.hasResponse(last.reply)) await this.#respond(last, reading);
    else if (wasCancelled && !vote)
      await this.#send({}, { text: describeHint(deps, this.job, 'yesChanged', this.wording), marker: {} });
    if (vote) await this.#send({}, { text: this.#describeResponse(vote), marker: { votes: keysOf(votes) } });
    reading.finish();
  }

  /** The post's jobs on the other accounts. */
  async #readOtherJobs(): Promise<Job[]> {
    const { settings, ledger } = this.deps;
    const accounts = settings.accounts.filter(({ id }) => id !== this.account.id);
    const jobs = await Promise.all(accounts.map(({ id }) => ledger.newestJob(id, this.job.postId)));
    return jobs.filter((job) => job !== undefined);
  }

  /** The words also stop the post on the other accounts, where the author may have agreed. */
  async #passOn(words: AuthorWords): Promise<void> {
    const { deps } = this;
    for (const other of await this.#readOtherJobs()) if (!hasEnded(other)) await hearAuthor(deps, other, words);
    if (hasHeard(this.job, words)) return;
    await this.#save(passOnAuthorWords(this.job, words, deps.clock.now()));
    await syncAccountWithJob(deps, this.job);
  }

  /** Asks the question, or tells that the post is live or gone. */
  async tellNews(): Promise<void> {
    const { deps, lease, job } = this;
    const notice = authorNoticeOf(job);
    if (!notice || notice.id === this.#consent.told || this.#consent.userId !== this.authorId) return;
    if (notice.kind === 'question') {
      await this.#save(
        await askAuthor(
          { deps, account: this.account, lease, message: this.#message, wording: this.wording },
          job,
          this.#consent,
          notice,
        ),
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
    return {
      text: kind === 'live' ? describeLive(this.deps, this.job, this.wording) : this.wording.say('authorRemoved'),
      marker: { tells: id },
    };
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
    await this.#skipOtherJobs();
    await recheckPost(this.deps, postId);
    this.job = (await ledger.jobs.get(jobId)) ?? this.job;
  }

  /** This cannot wait for their next attempt, because a later yes lifts the no, and is only for this account. */
  async #skipOtherJobs(): Promise<void> {
    const { deps } = this;
    for (const job of await this.#readOtherJobs()) {
      if (!isIn(job, 'waiting', 'review', 'failed') || job.source?.authorId !== this.authorId) continue;
      const skipped = skipWithoutConsent(job, 'refused', { code: 'refused', username: job.username }, deps.clock.now());
      await syncAccountWithJob(deps, await saveAndEnqueue(deps, skipped));
    }
  }

  /** Until the post is sent, a yes counts only while the reply stands as it was written. */
  async #cancelYesInDoubt(posts: Post[], isContradicted: boolean): Promise<boolean> {
    const { answer } = this.#consent;
    if (answer?.agrees === false || isIn(this.job, 'published', 'removed')) return false;
    const stands =
      !answer ||
      posts.some(
        (post) => post.id === answer.replyId && (isOwnUneditedReply(post, this.authorId) || this.#hasYesVote(post)),
      );
    const isKnown = !answer && this.#consent.isInDoubt;
    if (isContradicted ? isKnown : stands) return false;
    await this.#save(cancelYes(this.job, this.#consent, this.deps.clock.now()));
    return answer !== undefined;
  }

  #hasYesVote({ votes = [], version }: Post): boolean {
    return version === 1 && votes.some(({ userId, isYes }) => isYes && userId === this.authorId);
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

  async #respond(read: AuthorReply, reading: ThreadReading): Promise<void> {
    const isHint = read.kind === 'hint' || undefined;
    if (isHint && reading.countHintsSince(this.deps.clock.now() - HOUR) >= MAX_HINTS) return;
    const text = this.#describeResponse(read);
    await this.#send({ reply_to_post_number: read.reply.number }, { text, marker: { answers: read.reply.id, isHint } });
  }

  #describeResponse(read: AuthorReply): string {
    if (read.kind === 'hint') return describeHint(this.deps, this.job, read.hint, this.wording);
    if (read.kind === 'yes') return describeYes(this.deps, this.job, this.wording);
    return [
      describeNo(this.account, this.job, this.wording),
      ...(read.words ? [this.wording.say('wordsPassedOn')] : []),
    ].join(' ');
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
