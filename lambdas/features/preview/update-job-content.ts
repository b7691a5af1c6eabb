import type { Renderer } from '../../domain/compose/renderer.ts';
import { hasAgreed } from '../../domain/job/consent.ts';
import type { Job } from '../../domain/job/job.ts';
import { summarizePost, withPostSummary } from '../../domain/job/post-change.ts';
import { scheduleOf } from '../../domain/job/queue-position.ts';
import { scheduleFor } from '../../domain/job/schedule.ts';
import { sourceOf } from '../../domain/job/source.ts';
import { keyOfRule } from '../../domain/rules/when-tagged.ts';
import type { ComposedPost } from './compose-post.ts';

/** Release 0.1 stores no drawing hashes. Its approval and its containers were for the content that the job holds. */
export function withDrawingHashes<J extends Job>(job: J, renderer: Renderer): J {
  const { content, review, containers } = job;
  if (!content) return job;
  const drawingHash = content.drawingHash ?? renderer.hashDrawing(content);
  return {
    ...job,
    review: review.state === 'approved' ? { ...review, drawingHash: review.drawingHash ?? drawingHash } : review,
    containers: containers && { ...containers, drawingHash: containers.drawingHash ?? drawingHash },
  };
}

/** The schedule that a post follows. A post that no rule selects only borrows a rule's look, and not its time slots. */
export const scheduleOfPost = ({ rule, overruled }: Pick<ComposedPost, 'rule' | 'overruled'>, readyAt: number) =>
  overruled === undefined ? scheduleFor(rule, readyAt) : undefined;

/** Gives a job the schedule of the rule that applies today. Its wait for an earlier schedule does not count towards `maxWait`. */
export function withRuleSchedule<J extends Job>(job: J, composed: ComposedPost, now: number): J {
  const schedule = scheduleOfPost(composed, now);
  if (schedule?.id === job.schedule?.id) return job;
  return { ...job, schedule, selectedAt: scheduleOf(job) ? now : job.selectedAt };
}

/** Only a job that a person looks at keeps its post's text. A change that the slides and caption hide is a new doubt. */
function withSeenPost<J extends Job>(job: J, { post, topic, uploads, content, rule }: ComposedPost): J {
  if (!job.post && !job.edits && job.review.state === 'notNeeded' && !rule.approval) return job;
  const summary = summarizePost(post, topic, uploads);
  const isHiddenChange = job.post && job.post.fingerprint !== summary.fingerprint && job.content?.key === content.key;
  const doubtCount = isHiddenChange ? (job.doubtCount ?? 0) + 1 : job.doubtCount;
  return { ...withPostSummary(job, summary), doubtCount };
}

/** Copies the post, as it would go out now, into its job. */
export function withComposedPost<J extends Job>(stored: J, composed: ComposedPost): J {
  const { content, topic, post, rule, likes } = composed;
  const job = withSeenPost(stored, composed);
  const needsAnswer = composed.needsAnswer || (job.consent?.isInDoubt === true && job.consent.userId === post.userId);
  const isAgreed = hasAgreed(job, post.userId, content);
  // A yes in a message does not depend on the profile, so an empty profile must not count as a withdrawal later.
  const needsConsent = rule.askConsent ? !isAgreed : rule.needsConsent;
  return {
    ...job,
    title: topic.title,
    topicId: topic.id,
    categoryId: topic.categoryId,
    username: post.username,
    // A published draft has a new date, and staff can change a post's author.
    source: { ...job.source, ...sourceOf(post) },
    content,
    likes,
    ruleSnapshot: {
      writeBack: rule.writeBack,
      onRemoved: rule.onRemoved,
      needsConsent,
      ruleKey: keyOfRule(rule),
      linkOnComment: rule.linkOnComment,
    },
    lacksConsent: (needsAnswer && !isAgreed) || undefined,
  };
}
