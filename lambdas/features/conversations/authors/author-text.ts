import { coversContent, isRefused } from '../../../domain/job/consent.ts';
import type { Content } from '../../../domain/job/content.ts';
import { hasEnded, isIn, type Job, publicationOf } from '../../../domain/job/job.ts';
import { listShownParts } from '../../../domain/job/shown.ts';
import { isTranslated, toLanguageTag } from '../../../domain/language/load-wording.ts';
import { type Wording, withDetails } from '../../../domain/language/reason.ts';
import { DEFAULT_ANSWERS } from '../../../domain/settings/consent-message.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Deps } from '../../../services/deps.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { inlineText, messageTitle, verbatim } from '../../../services/discourse/markdown.ts';
import { fetchLocale } from '../../../services/discourse/members.ts';
import { allowsDeleting } from '../../after-publish/check-source-post.ts';
import type { ThreadPost } from '../bot-post.ts';
import { describeNotes, describeParts, linkTarget } from '../preview-text.ts';
import { postLink } from '../state-text.ts';
import type { Thread } from '../thread-item.ts';

/** What the bridge writes to an author, who has never heard of it and probably reads on a phone. */

/** The answers that the bridge teaches: those of `consentMessage`, or else those of the language. */
function answersOf({ settings: { consentMessage } }: Deps, { say }: Wording) {
  const [yes, no] = (['yes', 'no'] as const).map((kind) =>
    verbatim(
      consentMessage[kind] === DEFAULT_ANSWERS[kind] ? say(kind === 'yes' ? 'YES' : 'NO') : consentMessage[kind],
    ),
  );
  return { yes: yes ?? '', no: no ?? '' };
}

/** The author's own language, if the forum tells it and the bridge speaks it. */
export async function fetchAuthorWording(forum: Forum, { username }: Job): Promise<Wording> {
  const [own, locale] = await Promise.all([forum.wording(), fetchLocale(forum, username)]);
  return locale && isTranslated(locale) && toLanguageTag(locale) !== own.language ? forum.wording(locale) : own;
}

export const questionTitle = ({ settings }: Deps, job: Job, { say }: Wording): string =>
  messageTitle(settings.consentMessage.question ? 'Instagram:' : say('questionTitle'), job.title);

export interface QuestionOptions {
  pictures: NonNullable<Thread['pictures']>;
  /** How the content relates to the thread's earlier question. */
  occasion: 'First' | 'Changed' | 'Reminder';
  /** The account's name on Instagram. */
  handle: string | undefined;
  wording: Wording;
}

export function describeQuestion(
  deps: Deps,
  job: Job,
  content: Content,
  { pictures, occasion, handle, wording }: QuestionOptions,
): Pick<ThreadPost, 'text' | 'choices'> {
  const { say } = wording;
  const { question } = deps.settings.consentMessage;
  const answers = answersOf(deps, wording);
  const post = postLink(deps, job);
  const account = handle
    ? `[${say('ourAccount')}](https://www.instagram.com/${encodeURIComponent(handle)}/)`
    : say('ourAccount');
  const opening = { code: `question${occasion}`, username: inlineText(job.username), post, account } as const;
  // The author's yes also covers an alt text that a moderator has written.
  const notes = describeNotes(
    content.notes.filter(({ code }) => code === 'altEdited'),
    wording,
  );
  const preview = [describeParts(listShownParts(content), pictures, wording), ...notes].join('\n\n');
  const typed = question ? `- ${answers.yes}\n- ${answers.no}` : say({ code: 'questionAnswers', ...answers });
  return {
    text: [...(question ? [question, post] : [say(opening), say('questionPreview')]), preview].join('\n\n'),
    choices: {
      poll: { yes: say('pollYes'), no: say('pollNo') },
      typed,
      summary: say('questionSummary'),
      instead: typed,
    },
  };
}

export function describeLive(deps: Deps, job: Job, wording: Wording): string {
  const permalink = publicationOf(job)?.permalink;
  const live = withDetails(
    { code: 'authorLive' },
    permalink !== undefined && { code: 'seeOnInstagram', url: linkTarget(permalink) },
  );
  const canWithdraw = job.ruleSnapshot?.onRemoved !== 'ignore';
  const withdrawal = canWithdraw
    ? `\n\n${wording.say({ code: 'authorMayWithdraw', ...answersOf(deps, wording) })}`
    : '';
  return wording.say(live) + withdrawal;
}

/** `job` is as it is after the yes. */
export function describeYes(deps: Deps, job: Job, wording: Wording): string {
  const answer = job.consent?.answer;
  if (isIn(job, 'skipped', 'removed')) return wording.say('thanksButNotPlanned');
  if (isIn(job, 'published')) return wording.say('thanksAlreadyLive');
  if (answer?.agrees && !coversContent(answer, job.content)) return wording.say('thanksButChanged');
  return wording.say({ code: 'thanksForYes', ...answersOf(deps, wording) });
}

/** `job` is as it is after the no. The text promises only what the rule's `onRemoved` does. */
export function describeNo(account: Account, job: Job, { say }: Wording): string {
  if (!isIn(job, 'publishing', 'held', 'published')) return say('noAccepted');
  const onRemoved = job.ruleSnapshot?.onRemoved;
  if (onRemoved === 'ignore') return say('noTooLate');
  return say(onRemoved === 'delete' && allowsDeleting(account) ? 'noTakesDown' : 'noAsksStaff');
}

/** Why a reply or a vote did not count. */
export type Hint = 'passedOn' | 'courtesy' | 'edited' | 'notTheAuthor' | 'newerPreview' | 'yesChanged' | 'oldPoll';

const BEFORE_ASKING_AGAIN = {
  edited: 'answerEdited',
  yesChanged: 'answerGone',
  newerPreview: 'newerVersion',
  oldPoll: 'pollOutdated',
} as const;

export function describeHint(deps: Deps, job: Job, hint: Hint, wording: Wording): string {
  const { say } = wording;
  const answers = answersOf(deps, wording);
  if (hint === 'notTheAuthor') return say({ code: 'onlyAuthorAnswers', username: inlineText(job.username) });
  if (hint === 'courtesy') return say({ code: 'stillNeedAnswer', ...answers });
  if (hint !== 'passedOn') return `${say(BEFORE_ASKING_AGAIN[hint])} ${say({ code: 'answerAgain', ...answers })}`;
  const start = `${say('onlyYesOrNo')} ${say('wordsPassedOn')}`;
  if (isRefused(job)) return `${start} ${say({ code: 'noStands', ...answers })}`;
  if (isIn(job, 'published', 'publishing', 'held')) return `${start} ${say({ code: 'alreadySent', ...answers })}`;
  return hasEnded(job) ? start : `${start} ${say({ code: 'stoppedForNow', ...answers })}`;
}
