import { textContent } from 'domutils';
import type { Post, Site, Topic } from '../forum.ts';
import { hashOf } from '../hash.ts';
import { type Content, contentKey, type Slide } from '../job/content.ts';
import type { Reason, Wording } from '../language/reason.ts';
import { withDetails } from '../language/reason.ts';
import type { Variables } from '../settings/liquid.ts';
import type { Account, Rule, Settings } from '../settings/schema.ts';
import { findPhotoTraits } from './photo-traits.ts';
import { DEFAULT_CAPTION, renderCaption } from './text/caption.ts';
import { chooseSlides } from './text/choose-slides.ts';
import { DateWriter } from './text/dates.ts';
import { expandEmoji } from './text/emoji-shortcodes.ts';
import { findUploads } from './text/find-uploads.ts';
import { parseInstagramHandle } from './text/instagram-handle.ts';
import { parseCooked } from './text/parse-cooked-html.ts';
import { toPlainTitle } from './text/plain-title.ts';
import { readWords, type Words } from './text/read-words.ts';
import { sanitizeLine } from './text/sanitize.ts';
import { hasPhoneNumber } from './text/signature.ts';

export interface ComposeInput {
  settings: Settings;
  account: Account;
  post: Post;
  topic: Topic;
  isPrivate: boolean;
  rule: Rule;
  site: Site;
  wording: Wording;
  /** The category's name. */
  category: string;
  categoryColor?: string | undefined;
  /** The author's Instagram field, as they typed it. */
  handle: string | undefined;
}

type PostInput = Pick<ComposeInput, 'settings' | 'account' | 'post' | 'topic' | 'site'>;

/** `body` is a hash of the post's text and uploads. It does not depend on the post's id or topic. */
export type Composition = { content: Content; body: string; uploads: string[] } | { reason: Reason };

function toVariables(
  { settings, post, topic, site, category, handle, isPrivate }: ComposeInput,
  title: string,
  words: Words,
): Variables {
  const publicUrl = settings.forum.publicUrl ?? settings.forum.url;
  return {
    title,
    text: words.text,
    excerpt: words.excerpt,
    author: sanitizeLine(expandEmoji(post.name ?? '')) || post.username,
    username: post.username,
    instagram: parseInstagramHandle(handle ?? ''),
    category: sanitizeLine(expandEmoji(category)),
    tags: topic.tags,
    fields: words.fields,
    hashtags: words.hashtags.join(' '),
    url: isPrivate || publicUrl === 'none' ? '' : `${publicUrl}/p/${post.id}`,
    code: `P${post.id}`,
    likes: post.likes,
    forum: sanitizeLine(expandEmoji(site.title)),
  };
}

function noteCaptionProblems(
  { rule, handle }: ComposeInput,
  caption: string,
  variables: Variables,
  words: Words,
  slides: Slide[],
): Reason[] {
  const notes: Reason[] = [];
  const template = `${rule.caption ?? DEFAULT_CAPTION} ${rule.firstComment ?? ''}`;
  const isShownWhole = /\btext\b/.test(template) || slides.filter(({ kind }) => kind === 'card').length > 1;
  if (words.isExcerptCut && /\bexcerpt\b/.test(template) && !isShownWhole) notes.push({ code: 'excerptOnly' });
  if (hasPhoneNumber(caption.replace(variables.url, '')) && hasPhoneNumber(variables.text))
    notes.push({ code: 'phoneNumber' });
  if (handle && !variables.instagram) notes.push({ code: 'invalidHandle' });
  return notes;
}

/** The locale of dates and letter forms. `language: en` leaves these to the forum, so that approved posts keep their keys. */
const chooseLocale = ({ settings: { language }, site }: PostInput): string | undefined =>
  language === undefined || language === 'en' ? site.locale : language.replace('-', '_');

/** A forum that serves a translated text also translates the HTML title, but not the plain one. */
const chooseTitle = ({ post, topic }: PostInput): string =>
  post.isLocalized && topic.htmlTitle ? textContent(parseCooked(topic.htmlTitle).nodes) : topic.title;

function readPost(input: PostInput) {
  const { settings, account, post, site } = input;
  const locale = chooseLocale(input);
  const cooked = parseCooked(post.cooked);
  const title = toPlainTitle(chooseTitle(input));
  const dates = new DateWriter(locale, post.createdAt, settings.timeZone ?? account.hours?.timeZone);
  const words = readWords(cooked.nodes, post, title, dates);
  const uploads = findUploads(cooked.nodes, settings.forum, site.logoUrl, {
    eventPicture: words.event && post.event?.picture,
    isFromEmail: post.isFromEmail,
  });
  const files = [...uploads.photos, ...uploads.videos].map((each) => each.fingerprint);
  return { locale, cooked, title, words, uploads, files };
}

/** The fingerprints of all the post's pictures and videos. */
export const listUploads = (input: PostInput): string[] => readPost(input).files;

/** Renders one of `whenTagged`'s templates. */
export function composeTagComment(input: ComposeInput, template: string): string {
  const { title, words } = readPost(input);
  return renderCaption('whenTagged', template, toVariables(input, title, words), input.wording).text;
}

/** Builds the caption, slides and first comment. Throws a permanent `BridgeError` if a person must fix something. */
export function compose(input: ComposeInput): Composition {
  const { account, post, isPrivate, rule, site, wording } = input;
  const { locale, cooked, title, words, uploads, files } = readPost(input);
  const variables = toVariables(input, title, words);
  const { text, author, forum, instagram, code } = variables;
  const chosen = chooseSlides(uploads, rule, { title, author, forum }, words);
  const notes = [...cooked.notes, ...chosen.notes, ...words.notes];
  if (chosen.slides.length === 0) {
    return { reason: withDetails({ code: rule.withoutPhoto === 'skip' ? 'noPhoto' : 'nothingToShow' }, ...notes) };
  }

  const caption = renderCaption(
    'caption',
    rule.caption ?? DEFAULT_CAPTION,
    variables,
    wording,
    rule.linkOnComment?.[0],
  );
  const comment = rule.firstComment ? renderCaption('firstComment', rule.firstComment, variables, wording) : undefined;
  notes.push(...caption.notes, ...(comment?.notes ?? []));
  notes.push(...noteCaptionProblems(input, caption.text, variables, words, chosen.slides));

  const { background, color, logoUrl } = site;
  const content = {
    caption: caption.text,
    slides: chosen.slides,
    firstComment: comment?.text || undefined,
    cover: chosen.cover,
    whyNoPicture: chosen.whyNoPicture,
    credits: { author, forum },
    collaborator: (rule.collaborate && instagram.slice(1)) || undefined,
    story: rule.story ? { title, credit: instagram ? `${author} (${instagram})` : author } : undefined,
    eventEndsAt: words.event?.endsAt,
    style: { fit: rule.fit, code, background, color, accent: input.categoryColor, logoUrl, locale },
    photoTraits: findPhotoTraits(chosen.slides, cooked.nodes),
    isPrivate,
    notes,
  };
  return {
    content: { ...content, key: contentKey(account.id, post.id, content) },
    body: hashOf(text, files),
    uploads: files,
  };
}
