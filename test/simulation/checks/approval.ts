import type { Slide } from '../../../lambdas/domain/job/content.ts';
import { firstCommentsOn } from './follow-ups.ts';
import type { Check } from './publications.ts';
import { approversInForum } from './shown.ts';

/** With `approval`, a person approved the caption, the photos and the first comment together. */
export const approval: Check = function* (world, account, publications) {
  const { recording, allUploads } = world;
  if (!account.rules.some((rule) => rule.approval)) return;
  const bytesOf = (slide: Slide) =>
    'source' in slide ? allUploads().find(({ sha1 }) => slide.source.includes(sha1))?.bytes : 'card';
  for (const publication of publications) {
    const { post, contentId, sentAt } = publication;
    const isApproved = recording.approvals.some(
      ({ job, content, at }) =>
        job === publication.job &&
        at <= sentAt &&
        content.caption === post.parameters.caption &&
        content.slides.map(bytesOf).join() === post.slides.map(({ bytes }) => bytes).join() &&
        firstCommentsOn(post).every(({ text }) => text === content.firstComment),
    );
    if (!isApproved && approversInForum(world, publication).length === 0)
      yield `Content ${contentId} was published in a form that nobody had approved.`;
  }
};
