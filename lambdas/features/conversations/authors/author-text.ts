import { coversContent, isRefused } from '../../../domain/job/consent.ts';
import type { Content } from '../../../domain/job/content.ts';
import { hasEnded, isIn, type Job, publicationOf } from '../../../domain/job/job.ts';
import { listShownParts } from '../../../domain/job/shown.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import { inlineText, messageTitle, verbatim } from '../../../services/discourse/markdown.ts';
import { allowsDeleting } from '../../after-publish/check-source-post.ts';
import { describeParts } from '../preview-text.ts';
import { postLink } from '../state-text.ts';
import type { Thread } from '../thread-item.ts';

/** What the bridge writes to an author, who has never heard of it and probably reads on a phone. */

const answersOf = ({ settings: { consentMessage } }: Deps) => ({
  yes: verbatim(consentMessage.yes),
  no: verbatim(consentMessage.no),
});

export const questionTitle = ({ settings }: Deps, job: Job): string =>
  messageTitle(settings.consentMessage.question ? 'Instagram:' : 'May we share your post on Instagram?', job.title);

export interface QuestionOptions {
  pictures: NonNullable<Thread['pictures']>;
  /** How the content relates to the thread's earlier question. */
  occasion: 'first' | 'changed' | 'reminder';
  /** The account's name on Instagram. */
  handle: string | undefined;
}

export function describeQuestion(deps: Deps, job: Job, content: Content, options: QuestionOptions): string {
  const { pictures, occasion, handle } = options;
  const { question } = deps.settings.consentMessage;
  const { yes, no } = answersOf(deps);
  const link = postLink(deps, job);
  const where = handle
    ? `[our Instagram account](https://www.instagram.com/${encodeURIComponent(handle)}/)`
    : 'our Instagram account';
  const opening = {
    first: `Hello ${inlineText(job.username)}! We would love to share your post ${link} on ${where}, where anyone can see it. **May we?**`,
    changed: `The Instagram version of ${link} has changed since I asked you. **May we share it like this?**`,
    reminder: `We would still love to share ${link} on ${where}. **May we?**`,
  }[occasion];
  const preview = describeParts(listShownParts(content), pictures);
  const parts = question
    ? [question, link, preview, `- ${yes}\n- ${no}`]
    : [
        opening,
        `Just reply ${yes} or ${no}. This is how it would look:`,
        preview,
        '---',
        `Reply ${yes} and I will send you the link once it is up. Reply ${no} and it stays off Instagram. Either is fine, and your answer is only for this post.`,
      ];
  return parts.filter(Boolean).join('\n\n');
}

export function describeLive(deps: Deps, job: Job): string {
  const permalink = publicationOf(job)?.permalink;
  const link = permalink ? ` [See it on Instagram](<${encodeURI(permalink)}>).` : '';
  const canWithdraw = job.ruleSnapshot?.onRemoved !== 'ignore';
  const withdrawal = canWithdraw ? `\n\nIf you ever change your mind, reply ${answersOf(deps).no} here.` : '';
  return `**Your post is on Instagram.** Thank you for sharing it!${link}${withdrawal}`;
}

export const REMOVED = 'Your post has been taken off Instagram.';

/** `job` is as it is after the yes. */
export function describeYes(deps: Deps, job: Job): string {
  const answer = job.consent?.answer;
  if (isIn(job, 'skipped', 'removed'))
    return 'Thank you! For now, though, this post is no longer planned for Instagram.';
  if (isIn(job, 'published')) return 'Thank you! Your post is on Instagram already.';
  if (answer?.agrees && !coversContent(answer, job.content))
    return 'Thank you! The Instagram version has changed since I asked, so I will show you the new one here before anything is shared.';
  return `Thank you! I will send you the link once it is on Instagram. If you change your mind, reply ${answersOf(deps).no}.`;
}

/** `job` is as it is after the no. The text promises only what the rule's `onRemoved` does. */
export function describeNo(account: Account, job: Job): string {
  if (!isIn(job, 'publishing', 'held', 'published'))
    return 'Of course. This post stays off Instagram, and I will not ask about it again.';
  const onRemoved = job.ruleSnapshot?.onRemoved;
  const sent = 'Understood. The post has already gone to Instagram';
  if (onRemoved === 'ignore')
    return `${sent}, and I cannot take it down myself. Please ask the forum’s staff to do so.`;
  return onRemoved === 'delete' && allowsDeleting(account)
    ? `${sent}, so I will have it taken down. I will tell you here when it is gone.`
    : `${sent}, so I am asking the people who run the account to take it down. I will tell you here when it is gone.`;
}

export const PASSED_ON = 'I have passed your words on to the people who run the Instagram account.';

/** Why a reply did not count. */
export type Hint = 'passedOn' | 'courtesy' | 'edited' | 'notTheAuthor' | 'newerPreview' | 'yesChanged';

export function describeHint(deps: Deps, job: Job, hint: Hint): string {
  const { yes, no } = answersOf(deps);
  const again = `Please write ${yes} or ${no} in a new reply.`;
  switch (hint) {
    case 'notTheAuthor':
      return `Only ${inlineText(job.username)} can answer this, so that reply does not count.`;
    case 'edited':
      return `That reply was edited, so I cannot count it. ${again}`;
    case 'yesChanged':
      return `Your answer was edited or deleted, so I no longer count it. ${again}`;
    case 'newerPreview':
      return `There is a newer version above, which you may not have seen. ${again}`;
    case 'courtesy':
      return `You are welcome! I still need your answer: please reply with just ${yes} or ${no}.`;
    case 'passedOn': {
      const start = `I am a bot, and understand only a plain yes or no. ${PASSED_ON}`;
      if (isRefused(job))
        return `${start} Your no still stands. If you have changed your mind, reply with just ${yes}.`;
      if (isIn(job, 'published', 'publishing', 'held'))
        return `${start} The post has already gone to Instagram. If you want it taken down, reply with just ${no}.`;
      if (hasEnded(job)) return start;
      return `${start} **The post will not go out for now.** If it may go out exactly as shown, reply with just ${yes}. To keep it off Instagram, reply ${no}.`;
    }
  }
}
