import type { Post } from '../../../domain/forum.ts';
import { isIn, type Job } from '../../../domain/job/job.ts';
import { noticeOf } from '../../../domain/job/notice.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import { messageTitle } from '../../../services/discourse/markdown.ts';
import type { PersonalMessage } from '../../../services/discourse/personal-messages.ts';
import { isForumRefusal } from '../../../services/discourse/refusal.ts';
import { refreshReview } from '../../operate/refresh-job.ts';
import { CommandAuthorizer } from '../authorize.ts';
import type { ThreadPost } from '../bot-post.ts';
import type { Thread } from '../thread-item.ts';
import { type PostFields, ThreadLease } from '../thread-lease.ts';
import { buildRefusedPost, buildThreadPost } from '../thread-post.ts';
import { ThreadReading } from '../thread-reading.ts';
import { buildCommentsPost } from './comments-post.ts';
import { ModeratorReplies } from './moderator-replies.ts';
import { handleVotes } from './moderator-votes.ts';
import type { ReplyResult } from './run-reply.ts';
import { hasCommentsToTell, tellComments } from './tell-comments.ts';

/** Updates a job's message to the moderators: opens it, responds to new replies, and tells what has changed. */
export class ModeratorThread {
  private constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    private readonly group: string,
    private job: Job,
    private readonly lease: ThreadLease,
    private readonly wording: Wording,
  ) {}

  /** Returns the thread as it is afterwards, or undefined if another worker has its lease. */
  static update(deps: PublisherDeps, account: Account, group: string, job: Job): Promise<Thread | undefined> {
    return ThreadLease.hold(deps, job, undefined, async (lease) =>
      new ModeratorThread(deps, account, group, job, lease, await lease.forum.wording()).#run(),
    );
  }

  private get thread(): Thread {
    return this.lease.thread;
  }

  async #run(): Promise<void> {
    const found = await this.lease.findMessage();
    // A ledger that went back has forgotten that the job has a thread.
    if (found) await this.#markJobAsHavingThread();
    const message = found ?? (await this.#open());
    const authorizer = await CommandAuthorizer.create(this.deps, this.group);
    const reading = await ThreadReading.read(this.lease, message, authorizer.bot.id);
    const context = { deps: this.deps, account: this.account, reading, authorizer, wording: this.wording };
    const replies = new ModeratorReplies(context, () => this.#reloadJob());
    const [poll, recentWriter] = [
      this.lease.poll,
      await replies.findRecentWriter(
        Math.max(this.thread.readTo, this.lease.poll?.id ?? Number.POSITIVE_INFINITY),
        this.job.postId,
      ),
    ];
    await replies.restoreForgottenNo(this.job.postId);
    await replies.doubtChangedReplies();
    for (const reply of reading.replies.filter(reading.isNew)) {
      const result = reading.hasResponse(reply) ? undefined : await replies.handle(reply, this.job.postId);
      if (result) await this.#respond(message, reading, reply, result);
      this.thread.readTo = reply.id;
    }
    const hasNewerPreview = this.lease.poll !== poll;
    const result = await handleVotes({ ...context, job: await this.#reloadJob(), recentWriter, hasNewerPreview });
    if (result) await this.#respond(message, reading, undefined, result);
    reading.finish();

    await this.#tellNotice(message);
    await tellComments(context, this.lease, message.id, this.job);
  }

  /** From here on, every change of the job makes its thread due, even if this worker crashes. */
  async #markJobAsHavingThread(): Promise<void> {
    await this.deps.ledger.jobs.change(this.job, (job) =>
      job.thread || job.leasedUntil !== undefined ? job : { ...job, thread: { told: '' } },
    );
  }

  async #tellNotice(message: PersonalMessage): Promise<void> {
    await this.#reloadJob();
    if ((noticeOf(this.job) ?? this.thread.told) === this.thread.told) return;
    const withPreview = isIn(this.job, 'review', 'held');
    await this.#send(
      { topic_id: message.id },
      await buildThreadPost(this.deps, this.account, this.job, this.thread, { withPreview, wording: this.wording }),
    );
  }

  async #open(): Promise<PersonalMessage> {
    await this.#reloadJob();
    const withPreview = !isIn(this.job, 'failed');
    const post = await buildThreadPost(this.deps, this.account, this.job, this.thread, {
      withPreview,
      isFirst: true,
      wording: this.wording,
    });
    await this.#markJobAsHavingThread();
    const fields = this.lease.openingFields(this.group, messageTitle(this.wording.say('threadTitle'), this.job.title));
    if (!(await this.#openWithComments(fields, post)))
      await this.#send(fields, post, { title: this.wording.say({ code: 'threadTitleById', postId: this.job.postId }) });
    return this.lease.requireOpenedMessage();
  }

  /** A thread that opens because of comments has them in its first post. Returns false if it must open without them. */
  async #openWithComments(fields: PostFields, post: ThreadPost): Promise<boolean> {
    if (!hasCommentsToTell(this.deps, this.job)) return false;
    const { text, marker } = buildCommentsPost(this.job, this.wording, { withLink: false });
    try {
      await this.lease.send(fields, {
        ...post,
        text: `${post.text}\n\n${text}`,
        marker: { ...post.marker, ...marker },
      });
      return true;
    } catch (error) {
      if (isForumRefusal(error)) return false;
      throw error;
    }
  }

  async #respond(
    message: PersonalMessage,
    reading: ThreadReading,
    reply: Post | undefined,
    result: ReplyResult & { votes?: string[] },
  ): Promise<void> {
    await this.#reloadJob();
    const { lead, show, isOwnEdit, isHint, isFailedEdit, votes } = result;
    const isUnshownReview = isIn(this.job, 'review') && noticeOf(this.job) !== this.thread.told;
    const post: ThreadPost =
      show === 'nothing' && !isUnshownReview
        ? { text: lead, marker: {} }
        : await buildThreadPost(this.deps, this.account, this.job, this.thread, {
            lead,
            wording: this.wording,
            withPreview: show === 'preview' || isUnshownReview,
          });
    const preview = post.marker.preview && {
      ...post.marker.preview,
      forUserId: reply?.userId,
      isOwnEdit,
    };
    const fields = { topic_id: message.id, ...(reply && { reply_to_post_number: reply.number }) };
    const marker = { ...post.marker, preview, answers: reply?.id, isHint, isFailedEdit, votes };
    await this.#send(fields, { ...post, marker });
    if (reply) reading.addResponse(reply, { ...marker, at: this.deps.clock.now() });
  }

  /** Content that a command or release 0.1 stored has no drawing hash yet, and a preview must name one. */
  async #reloadJob(): Promise<Job> {
    const job = (await this.deps.ledger.jobs.get(this.job.id)) ?? this.job;
    this.job =
      job.content?.drawingHash === undefined && job.leasedUntil === undefined
        ? await refreshReview(this.deps, job)
        : job;
    // Another worker may have refused a reply meanwhile, which must then not act on a later state of the job.
    this.lease.requireHeld();
    return this.job;
  }

  async #send(fields: PostFields, post: ThreadPost, fieldsIfRefused = {}): Promise<void> {
    this.thread.pictures = post.pictures ?? this.thread.pictures;
    await this.lease.send(fields, post).catch((error: unknown) => {
      if (!isForumRefusal(error)) throw error;
      return this.lease.send(
        { ...fields, ...fieldsIfRefused },
        buildRefusedPost(this.deps, this.job, post.marker, this.wording),
      );
    });
  }
}
