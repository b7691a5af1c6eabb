import { html } from 'hono/html';
import { DateTime } from 'luxon';
import * as z from 'zod';
import type { Job } from '../lambdas/domain/job/job.ts';
import { CAPTION, TAG_CHARACTER } from '../lambdas/domain/settings/liquid.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import type { EditRequest } from '../lambdas/features/operate/edit-job.ts';
import type { ComposedJob } from '../lambdas/features/preview/compose-job.ts';
import { slideAddress } from './job-card.ts';
import type { Html } from './layout.ts';

const LIMITS = JSON.stringify({ ...CAPTION, tagCharacter: TAG_CHARACTER });

const textField = (name: string, label: string, rows: number, text = '') =>
  html`<label>${label}<textarea name="${name}" rows="${rows}" dir="auto" data-limits="${LIMITS}">${text}</textarea></label><output class="muted"></output>`;

export function jobEditor(job: Job, { content, unedited }: ComposedJob, zone: string): Html {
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
    ${textField('firstComment', 'First comment', 2, content.firstComment)}
    ${all.length > 1 ? html`<ol class="order">${rows}</ol><input type="text" name="slides" value="${kept.join()}" hidden>` : ''}
    <label>Time (${zone}). Leave it empty for the next free turn.<input type="datetime-local" name="at" value="${at}"></label>
    <div class="buttons"><button class="primary">Save</button><button type="button" data-cancel>Cancel</button>
      ${job.edits ? html`<button formaction="/jobs/${job.id}/reset">Reset all edits</button>` : ''}</div>
  </form>`;
}

/** The page sends only the fields that were changed. */
export const editFields = z.object({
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

export const toEditRequest = (
  { caption, firstComment, slides, at }: z.infer<typeof editFields>,
  zone: string,
): EditRequest => ({
  caption,
  firstComment,
  slides: slides?.split(',').filter(Boolean).map(Number),
  at: at === undefined ? undefined : at === '' ? null : parseLocalTime(at, zone),
});
