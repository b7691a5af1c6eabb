import { messageTitle } from '../discourse/markdown.ts';
import { fetchMessagePosts, type PersonalMessage } from '../discourse/personal-messages.ts';
import { isForumRefusal } from '../discourse/refusal.ts';
import type { Post } from '../forum/types.ts';
import { parseReply } from '../forum-commands/parse-reply.ts';
import { isIn, type Job } from '../job/job.ts';
import { noticeOf } from '../job/notice.ts';
import { refreshReview } from '../operate/refresh-job.ts';
import type { PublisherDeps } from '../runtime/deps.ts';
import type { Account } from '../settings/schema.ts';
import type { Thread } from '../store/thread.ts';
import { CommandAuthorizer, EDITED_COMMAND, isEdited } from './authorize.ts';
import { readMarker } from './marker.ts';
import { type ReplyResult, runReply } from './run-reply.ts';
import { type PostFields, ThreadLease } from './thread-lease.ts';
import { buildRefusedPost, buildThreadPost, type ThreadPost } from './thread-post.ts';

const MAX_PREVIEWS = 10;

/** Updates a job's message to the moderators: opens it, responds to new replies, and tells what has changed. */
export class ModeratorThread {
  private constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    private readonly group: string,
    private job: Job,
    private readonly lease: ThreadLease,
  ) {}

  /** Returns the thread as it is afterwards, or undefined if another worker has its lease. */
  static update(deps: PublisherDeps, account: Account, group: string, job: Job): Promise<Thread | undefined> {
    return ThreadLease.hold(deps, job, undefined, (lease) =>
      new ModeratorThread(deps, account, group, job, lease).#run(),
    );
  }

  private get thread(): Thread {
    return this.lease.thread;
  }

  async #run(): Promise<void> {
    const message = (await this.lease.findMessage()) ?? (await this.#open());
    const authorizer = await CommandAuthorizer.create(this.deps, this.group);
    const posts = await fetchMessagePosts(this.lease.forum, message, this.thread.readTo);
    const markerOf = (post: Post) => (post.userId === authorizer.bot.id ? readMarker(post.raw) : undefined);
    const answered = new Set(posts.map((post) => markerOf(post)?.answers));
    this.thread.told = posts.map((post) => markerOf(post)?.tells).findLast(Boolean) ?? this.thread.told;

    for (const post of posts) {
      const preview = markerOf(post)?.preview;
      if (preview)
        this.thread.previews = [
          ...this.thread.previews,
          { ...preview, postNumber: post.number, at: post.createdAt },
        ].slice(-MAX_PREVIEWS);
      else if (!answered.has(post.id)) await this.#respond(message, post, authorizer);
      this.thread.readTo = post.id;
    }

    await this.#reloadJob();
    if ((noticeOf(this.job) ?? this.thread.told) === this.thread.told) return;
    const withPreview = isIn(this.job, 'review', 'held');
    await this.#send(
      { topic_id: message.id },
      await buildThreadPost(this.deps, this.account, this.job, this.thread, { withPreview }),
    );
  }

  async #open(): Promise<PersonalMessage> {
    await this.#reloadJob();
    const withPreview = !isIn(this.job, 'failed');
    const post = await buildThreadPost(this.deps, this.account, this.job, this.thread, { withPreview, isFirst: true });
    // From here on the thread may exist. So every change of the job must be told, even if this worker crashes.
    await this.deps.ledger.jobs.change(this.job, (job) =>
      job.thread || job.leasedUntil !== undefined ? job : { ...job, thread: { told: '' } },
    );
    const fields = this.lease.openingFields(this.group, messageTitle('For Instagram:', this.job.title));
    await this.#send(fields, post, { title: `For Instagram: post ${this.job.postId}` });
    return this.lease.requireOpenedMessage();
  }

  async #respond(message: PersonalMessage, reply: Post, authorizer: CommandAuthorizer): Promise<void> {
    if (reply.userId === authorizer.bot.id) return;
    const parsed = parseReply(reply.raw ?? '', authorizer.bot.username);
    if (parsed.kind === 'conversation' || !(await authorizer.isFromModerator(reply))) return;

    let result: ReplyResult;
    if (parsed.kind === 'unclear') result = { lead: `**Nothing was done.** ${parsed.problem}`, show: 'nothing' };
    else if (isEdited(reply)) result = { lead: EDITED_COMMAND, show: 'nothing' };
    else {
      await this.#reloadJob();
      result = await runReply(
        { deps: this.deps, account: this.account, job: this.job, reply, previews: this.thread.previews },
        parsed,
      );
      await this.#reloadJob();
    }

    const { lead, show, isOwnEdit } = result;
    const isUnshownReview = isIn(this.job, 'review') && noticeOf(this.job) !== this.thread.told;
    const post: ThreadPost =
      show === 'nothing'
        ? { text: lead, marker: {} }
        : await buildThreadPost(this.deps, this.account, this.job, this.thread, {
            lead,
            withPreview: show === 'preview' || isUnshownReview,
          });
    const preview = post.marker.preview && {
      ...post.marker.preview,
      forUserId: reply.userId,
      isOwnEdit,
    };
    const fields = { topic_id: message.id, reply_to_post_number: reply.number };
    await this.#send(fields, { ...post, marker: { ...post.marker, preview, answers: reply.id } });
  }

  /** Content that a command or release 0.1 stored has no drawing hash yet, and a preview must name one. */
  async #reloadJob(): Promise<void> {
    const job = (await this.deps.ledger.jobs.get(this.job.id)) ?? this.job;
    this.job =
      job.content?.drawingHash === undefined && job.leasedUntil === undefined
        ? await refreshReview(this.deps, job)
        : job;
  }

  async #send(fields: PostFields, post: ThreadPost, fieldsIfRefused = {}): Promise<void> {
    this.thread.pictures = post.pictures ?? this.thread.pictures;
    await this.lease.send(fields, post).catch((error: unknown) => {
      if (!isForumRefusal(error)) throw error;
      return this.lease.send({ ...fields, ...fieldsIfRefused }, buildRefusedPost(this.deps, this.job, post.marker));
    });
  }
}
