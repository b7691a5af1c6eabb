import { html } from 'hono/html';
import { DateTime } from 'luxon';
import * as z from 'zod';
import type { Content } from '../lambdas/domain/job/content.ts';
import { FITS } from '../lambdas/domain/job/content.ts';
import { findEditableCard } from '../lambdas/domain/job/edited-card.ts';
import { slideId } from '../lambdas/domain/job/edits.ts';
import type { Job } from '../lambdas/domain/job/job.ts';
import { CAPTION, TAG_CHARACTER } from '../lambdas/domain/settings/caption-limits.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import type { EditRequest } from '../lambdas/features/operate/edit-job.ts';
import type { ComposedJob } from '../lambdas/features/preview/compose-job.ts';
import { slideAddress } from './job-card.ts';
import type { Html } from './layout.ts';

const LIMITS = JSON.stringify({ ...CAPTION, tagCharacter: TAG_CHARACTER });

const textField = (name: string, label: string, rows: number, text = '') =>
  html`<label>${label}<textarea name="${name}" rows="${rows}" dir="auto" data-limits="${LIMITS}">${text}</textarea></label><output class="muted"></output>`;

const FIT_LABELS = {
  pad: 'Whole, plain background',
  blur: 'Whole, blurred background',
  crop: 'Cropped to fill the frame',
};
const STORY_LABELS = { yes: 'Publish a story too', no: 'No story' };
const ALT_FIELD = /^alt-(\d+)$/;

const plainField = (name: string, label: string, rows: number, text = '') =>
  html`<label>${label}<textarea name="${name}" rows="${rows}" dir="auto">${text}</textarea></label>`;

const choiceField = (name: string, label: string, choices: Record<string, string>, chosen: string) =>
  html`<label>${label}<select name="${name}">${Object.entries(choices).map(([value, text]) => html`<option value="${value}" ${value === chosen ? 'selected' : ''}>${text}</option>`)}</select></label>`;

function cardField({ content, unedited }: ComposedJob, offersCard: boolean): Html | '' {
  // The page sends only changed fields, so this one starts empty.
  if (offersCard) return plainField('card', 'A card instead of the pictures. The first line is the headline.', 4);
  const [card, original] = [findEditableCard(content), findEditableCard(unedited) ?? findEditableCard(content)];
  if (!card || !original || slideId(card) !== slideId(original)) return '';
  const label = `${content.cover ? 'Cover' : 'Card'}. The first line is the headline.`;
  return plainField('card', label, 4, `${card.title}\n${card.text}`.trim());
}

function altFields({ slides, slideNumbers }: Content): Html | '' {
  const fields = slides.flatMap((slide, index) => {
    const number = slideNumbers?.[index] ?? index + 1;
    return slide.kind === 'video' ? [] : [plainField(`alt-${number}`, `Alt text of slide ${number}`, 2, slide.alt)];
  });
  return fields.length > 0
    ? html`<details><summary>Alt texts</summary><div class="composer">${fields}</div></details>`
    : '';
}

export function jobEditor(job: Job, composed: ComposedJob, zone: string, offersCard: boolean): Html {
  const { content, unedited } = composed;
  const all = unedited.slides.map((_, index) => index + 1);
  const kept = content.slideNumbers ?? all;
  const rows = [...kept, ...all.filter((number) => !kept.includes(number))].map(
    (number) => html`<li>
      ${unedited.slides[number - 1]?.kind === 'video' ? html`<video src="${slideAddress(job, unedited, number - 1)}" preload="metadata" muted></video>` : html`<img src="${slideAddress(job, unedited, number - 1)}" alt="">`}
      <label class="inline"><input type="checkbox" value="${number}" aria-label="Keep slide ${number}" ${kept.includes(number) ? 'checked' : ''}>Keep ${unedited.slides[number - 1]?.kind === 'video' ? 'video ' : ''}${number}</label>
      <button type="button" data-move="up" aria-label="Move slide ${number} up">↑</button>
      <button type="button" data-move="down" aria-label="Move slide ${number} down">↓</button></li>`,
  );
  const at = job.edits?.at ? DateTime.fromMillis(job.edits.at, { zone }).toFormat("yyyy-MM-dd'T'HH:mm") : '';
  return html`<form method="post" action="/jobs/${job.id}/edit" class="composer">
    <input type="hidden" name="key" value="${content.key}">
    ${textField('caption', 'Caption', 8, content.caption)}
    <label>Add hashtags<input type="text" name="hashtags" dir="auto" autocapitalize="none"></label>
    ${textField('firstComment', 'First comment', 2, content.firstComment)}
    ${cardField(composed, offersCard)}
    ${all.length > 1 ? html`<ol class="order">${rows}</ol><input type="text" name="slides" value="${kept.join()}" hidden>` : ''}
    ${altFields(content)}
    ${content.slides.some(({ kind }) => kind === 'photo') ? choiceField('fit', 'Photos of another shape than the frame', FIT_LABELS, content.style.fit) : ''}
    ${unedited.story ? choiceField('story', 'Story', STORY_LABELS, content.story ? 'yes' : 'no') : ''}
    <label>Time (${zone}). Leave it empty for the next free turn.<input type="datetime-local" name="at" value="${at}"></label>
    <div class="buttons"><button class="primary">Save</button><button type="button" data-cancel>Cancel</button>
      ${job.edits ? html`<button formaction="/jobs/${job.id}/reset">Reset all edits</button>` : ''}</div>
  </form>`;
}

/** The page sends only the fields that were changed. Each alt text has its own field, such as `alt-2`. */
export const editFields = z.looseObject({
  hashtags: z.string().optional(),
  card: z.string().optional(),
  fit: z.enum(FITS).optional(),
  story: z.enum(['yes', 'no']).optional(),
  caption: z.string().optional(),
  firstComment: z.string().optional(),
  slides: z.string().optional(),
  at: z.string().optional(),
});

function parseLocalTime(typed: string, zone: string): number {
  const at = DateTime.fromISO(typed, { zone });
  if (!at.isValid) throw new SettingsError('Choose a date and a time.');
  return at.toMillis();
}

function parseAlts(fields: Record<string, unknown>): EditRequest['alts'] {
  const alts = Object.entries(fields).flatMap(([name, text]) => {
    const number = ALT_FIELD.exec(name)?.[1];
    return number && typeof text === 'string' ? [[number, text] as const] : [];
  });
  return alts.length > 0 ? Object.fromEntries(alts) : undefined;
}

export const toEditRequest = (
  { caption, hashtags, firstComment, card, slides, fit, story, at, ...others }: z.infer<typeof editFields>,
  zone: string,
): EditRequest => ({
  caption,
  hashtags: hashtags?.trim() || undefined,
  firstComment,
  card,
  slides: slides?.split(',').filter(Boolean).map(Number),
  alts: parseAlts(others),
  fit,
  noStory: story && story === 'no',
  at: at === undefined ? undefined : at === '' ? null : parseLocalTime(at, zone),
});
