import { INSIGHTS, type Insights } from '../../domain/job/engagement.ts';
import { isIn, type Job, publicationOf, removalOf, type State } from '../../domain/job/job.ts';
import type { Delivery } from '../../domain/job/outbox.ts';
import type { Warning } from '../../domain/job/parts.ts';
import { describeWarning, hasOpenChange } from '../../domain/job/warning.ts';
import { isoTime } from '../../domain/language/format-time.ts';
import type { ReasonCode } from '../../domain/language/reason.ts';
import { describeReason } from '../../domain/language/reason.ts';
import type { Deps } from '../../services/deps.ts';
import { explainWaits, type WaitExplanation } from './explain-waits.ts';
import { findLiveCopies } from './live-copies.ts';

interface OwnCommentView {
  text: string;
  state: Delivery['state'];
  by: string | null;
  at: string | null;
}

/** A job as people and programs see it. Commands print this as JSON, so fields may be added and never removed. */
export interface JobView {
  id: string;
  account: string;
  postId: number;
  state: State;
  reason: string;
  /** The code of `reason`, which stays the same when the sentence is reworded. */
  reasonCode: ReasonCode;
  /** When the job's own wait and the account's gates end. It does not allow for the jobs ahead. */
  dueAt: string | null;
  /** When the post is expected to go out. Null if that depends on a person, or on the fix of an error. */
  expectedAt: string | null;
  /** While the account is paused or stopped: when the post would go out if the account were resumed now. */
  expectedIfResumedAt: string | null;
  mediaId: string | null;
  permalink: string | null;
  title: string;
  username: string;
  notes: string[];
  noteCodes: ReasonCode[];
  /** What a person must hear of, such as the author's words. `quote` belongs to `text`. */
  warnings: { code: Warning['code']; at: string | null; text: string; quote?: string; link?: string }[];
  /** Names the content that an approval would cover. */
  contentKey: string | null;
  /** Names how the slides are drawn, which an approval also covers. */
  drawingHash: string | null;
  /** The post is published, and should be off Instagram. */
  overstays: boolean;
  /** The post is published, has changed on the forum, and nobody has acted on that. `warnings` has the change. */
  changed: boolean;
  /** For a job in review: the posts on Instagram that may be the same post. */
  mayRepeat: { postId: number; title: string; permalink: string | null }[];
  insights: Insights | null;
  /** Followers' comments, newest first. `number` is the one in the thread. */
  comments: {
    id: string;
    number: number | null;
    username: string;
    text: string;
    at: string | null;
    isHidden: boolean;
    replies: OwnCommentView[];
  }[];
  /** What the bridge has written under the post, apart from replies. Oldest first. */
  ownComments: OwnCommentView[];
  /** How many private replies with the forum link Meta has accepted for this publication. */
  linksSent: number;
}

/** When the post is expected to go out. A paused or stopped account counts as resumed now. */
export const expectedTimeOf = (view: JobView): string | null => view.expectedAt ?? view.expectedIfResumedAt;

export const formatInsights = (insights: JobView['insights']): string =>
  INSIGHTS.flatMap((name) => (insights?.[name] === undefined ? [] : [`${insights[name]} ${name}`])).join(', ');

export function toView({ settings }: Deps, job: Job, wait: WaitExplanation | undefined, copies: Job[] = []): JobView {
  const publication = publicationOf(job) ?? job.previousPublications.at(-1);
  const [reason, notes] = [wait?.reason ?? job.reason, job.content?.notes ?? []];
  const listOwn = (commentId: string | undefined): OwnCommentView[] =>
    (publication?.outbox ?? [])
      .filter(({ replyTo }) => replyTo?.id === commentId)
      .map(({ text, delivery, by, at }) => ({ text, state: delivery.state, by: by?.name ?? null, at: isoTime(at) }));
  return {
    id: job.id,
    account: settings.accounts.find(({ id }) => id === job.accountId)?.name ?? job.accountId,
    postId: job.postId,
    state: job.status.state,
    reason: describeReason(reason),
    reasonCode: reason.code,
    dueAt: isoTime(job.status.state === 'publishing' ? job.status.dueAt : wait?.dueAt),
    expectedAt: isoTime(wait?.expectedAt),
    expectedIfResumedAt: isoTime(wait?.expectedIfResumedAt),
    mediaId: publication?.mediaId ?? null,
    permalink: publication?.permalink ?? null,
    title: job.title,
    username: job.username,
    notes: notes.map(describeReason),
    noteCodes: notes.map(({ code }) => code),
    warnings: (job.warnings ?? []).map((each) => ({
      code: each.code,
      at: isoTime(each.at),
      ...describeWarning(job, each),
    })),
    contentKey: job.content?.key ?? null,
    drawingHash: job.content?.drawingHash ?? null,
    overstays: removalOf(job) !== undefined,
    changed: hasOpenChange(job),
    mayRepeat: copies.map((copy) => ({
      postId: copy.postId,
      title: copy.title,
      permalink: publicationOf(copy)?.permalink ?? null,
    })),
    insights: job.insights ?? null,
    comments: (job.comments ?? []).map(({ id, number = null, username, text, at, isHidden = false }) => ({
      id,
      number,
      username,
      text,
      at: isoTime(at),
      isHidden,
      replies: listOwn(id),
    })),
    ownComments: listOwn(undefined),
    linksSent: Object.values(publication?.linksSent ?? {}).reduce((sum, count) => sum + count, 0),
  };
}

/** Returns a function that gives the view of any of these jobs. Each account's queue is read once. */
export async function createJobPresenter(deps: Deps, jobs: Job[]): Promise<(job: Job) => JobView> {
  const waits = await explainWaits(deps, jobs);
  const copies = new Map<string, Job[]>();
  for (const job of jobs) if (isIn(job, 'review')) copies.set(job.id, await findLiveCopies(deps, job));
  return (job) => toView(deps, job, waits.get(job.id), copies.get(job.id));
}

export const presentJobs = async (deps: Deps, jobs: Job[]): Promise<JobView[]> =>
  jobs.map(await createJobPresenter(deps, jobs));

/** The state as people read it. In the ledger and in JSON, a rejected post is `skipped`. */
export const labelOfState = (state: State, reasonCode: ReasonCode): State | 'rejected' =>
  state === 'skipped' && reasonCode === 'rejected' ? 'rejected' : state;
