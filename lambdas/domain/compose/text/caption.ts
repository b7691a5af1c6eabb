import type { Template } from 'liquidjs';
import { BridgeError, messageOf } from '../../errors.ts';
import type { Reason, Wording } from '../../language/reason.ts';
import { CAPTION } from '../../settings/caption-limits.ts';
import { createLiquid, type Variables } from '../../settings/liquid.ts';
import { limitTags, maskTagSigns, unmaskTagSigns } from './hashtags-and-mentions.ts';
import { cutAtGrapheme, shortenText } from './shorten.ts';
import { isRightToLeftLanguage, markDirection } from './text-direction.ts';

/** `credit` and `invitation` come from the catalogue. Only this template has these variables. */
export const DEFAULT_CAPTION = `{{ title }}

{{ excerpt }}

{{ credit }}{% if instagram %} ({{ instagram }}){% endif %}
{{ url | default: code }}

{{ invitation }}`;

type Setting = 'caption' | 'firstComment' | 'whenTagged';
type Caption = ReturnType<typeof limitTags>;

const liquid = createLiquid();
// Liquid's built-in `truncate` can split a flag emoji or an accented letter.
liquid.registerFilter('truncate', (value: unknown, length = 50, ending = '...') => {
  const [text, max, end] = [String(value ?? ''), Number(length), String(ending)];
  return text.length <= max ? text : cutAtGrapheme(text, Math.max(0, max - end.length)) + end;
});

/** Templates come only from the settings, so this cache stays small. */
const parsed = new Map<string, Template[]>();

function renderTemplate(
  setting: Setting,
  source: string,
  variables: Variables & { credit: string; invitation: string },
): string {
  try {
    const template = parsed.get(source) ?? liquid.parse(source);
    parsed.set(source, template);
    return String(liquid.renderSync(template, variables));
  } catch (cause) {
    throw new BridgeError('permanent', `The rule’s ${setting} template failed: ${messageOf(cause)}.`, { cause });
  }
}

/** Applies the hashtag and mention limits, and tidies blank lines. Returns undefined if the caption is too long. */
function finishCaption(rendered: string, needsDirectionMarks: boolean): Caption | undefined {
  if (rendered.length > 10 * CAPTION.length) return undefined;
  const caption = limitTags(unmaskTagSigns(rendered.replace(/\p{Cs}/gu, '')));
  const lines = caption.text.split('\n').map((line) => line.trimEnd());
  const text = (needsDirectionMarks ? lines.map(markDirection) : lines)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
  return text.length <= CAPTION.length ? { ...caption, text } : undefined;
}

/** Binary search for the largest `maxLength`, up to `upperBound`, for which `attempt` returns a caption. */
function findLongestThatFits(
  upperBound: number,
  attempt: (maxLength: number) => Caption | undefined,
): Caption | undefined {
  let best = attempt(upperBound);
  if (best) return best;
  for (let [low, high] = [0, upperBound - 1]; low <= high; ) {
    const middle = (low + high) >> 1;
    const caption = attempt(middle);
    if (caption) [best, low] = [caption, middle + 1];
    else high = middle - 1;
  }
  return best;
}

/** Renders a template within Instagram's limits. Shortens the post's text first, then its title, and nothing else. */
export function renderCaption(
  setting: Setting,
  source: string,
  variables: Variables,
  wording: Wording,
  linkWord?: string,
): { text: string; notes: Reason[] } {
  const { title, text, excerpt, author, username, category, tags, forum, fields } = variables;
  const credit = wording.say({ code: 'captionCredit', author: maskTagSigns(author) });
  const invitation = linkWord && variables.url ? wording.say({ code: 'captionInvitation', word: linkWord }) : '';
  const needsDirectionMarks = isRightToLeftLanguage(wording.language);
  const maskedFields = Object.fromEntries(
    Object.entries(fields).map(([label, value]) => [maskTagSigns(label), maskTagSigns(value)]),
  );
  const attempt = (maxTextLength: number, maxTitleLength: number) =>
    finishCaption(
      renderTemplate(setting, source, {
        ...variables,
        title: maskTagSigns(shortenText(title, maxTitleLength)),
        text: maskTagSigns(shortenText(text, maxTextLength)),
        excerpt: maskTagSigns(shortenText(excerpt, maxTextLength)),
        author: maskTagSigns(author),
        username: maskTagSigns(username),
        category: maskTagSigns(category),
        tags: tags.map(maskTagSigns),
        fields: maskedFields,
        forum: maskTagSigns(forum),
        credit,
        invitation,
      }),
      needsDirectionMarks,
    );
  const caption =
    findLongestThatFits(CAPTION.length, (maxLength) => attempt(maxLength, CAPTION.length)) ??
    findLongestThatFits(CAPTION.length, (maxLength) => attempt(0, maxLength));
  if (!caption) {
    const cause = `The rule’s ${setting} is over ${CAPTION.length} characters even without the post’s text.`;
    throw new BridgeError('permanent', `${cause} Shorten the template, and retry.`);
  }
  const part: Reason = { code: setting === 'caption' ? 'caption' : 'firstComment' };
  const notes = (['hashtags', 'mentions'] as const)
    .filter((kind) => caption[kind] > CAPTION[kind])
    .map((kind): Reason => ({ code: `${kind}Cut`, limit: CAPTION[kind], count: caption[kind], part }));
  if (/\btext\b/.test(source) && text.length > CAPTION.length) notes.push({ code: 'textShortened', part });
  return { text: caption.text, notes };
}
