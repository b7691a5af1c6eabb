import { hashOf } from '../hash.ts';
import type { ContentVersion } from './content.ts';
import type { Job } from './job.ts';

/** Content that a command composed has no drawing hash yet. */
export const coversContent = (shown: ContentVersion, content: ContentVersion | undefined): boolean =>
  shown.key === content?.key && shown.drawingHash === (content.drawingHash ?? shown.drawingHash);

/** Whether this member has replied yes to this very content. */
export const hasAgreed = ({ consent }: Pick<Job, 'consent'>, userId: number | undefined, content: ContentVersion) =>
  consent?.answer?.agrees === true && consent.userId === userId && coversContent(consent.answer, content);

export const isRefused = ({ consent }: Job): boolean => consent?.answer?.agrees === false;

/** Whether the job was skipped because its author could not be asked, or did not answer. */
export const endedWithoutAnswer = ({ status }: Job): boolean =>
  status.state === 'skipped' && (status.consent === 'unanswered' || status.consent === 'undeliverable');

export interface AuthorNotice {
  kind: 'question' | 'live' | 'removed';
  /** Names the notice, so that it is told once. */
  id: string;
}

/** What the author should have been told last. Undefined if the job's state is no news for the author. */
export function authorNoticeOf(job: Job): AuthorNotice | undefined {
  const { status, consent, content } = job;
  const notice = (kind: AuthorNotice['kind'], about: unknown) => ({ kind, id: hashOf(kind, about) });
  if (status.state === 'waiting' && status.waitingFor === 'consent' && consent?.question?.state === 'toAsk')
    return coversContent(consent.question, content) ? notice('question', consent.question.at) : undefined;
  if (status.state === 'removed' && isRefused(job)) return notice('removed', status.publication.intent.at);
  if (status.state !== 'published' || !consent || isRefused(job) || status.removal) return undefined;
  const isLinkComing = status.followUps.includes('permalink') || status.followUps.includes('mediaId');
  return isLinkComing ? undefined : notice('live', status.publication.intent.at);
}

/** When the author should next be written to. Undefined if the author knows everything. */
export function authorNoticeDueAt(job: Job): number | undefined {
  const notice = authorNoticeOf(job);
  if (!notice || notice.id === job.consent?.told) return undefined;
  return job.consent?.retryAt ?? job.history.at(-1)?.at ?? job.selectedAt;
}
