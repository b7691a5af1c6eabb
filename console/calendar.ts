import { html } from 'hono/html';
import type { Calendar, FreeTimeSlot } from '../lambdas/features/operate/calendar.ts';
import type { JobView } from '../lambdas/features/operate/job-view.ts';
import { titleOf } from './job-card.ts';
import type { Html } from './layout.ts';

function entry(view: JobView, when: string): Html {
  const note = view.expectedIfResumedAt ? ' (if resumed now)' : '';
  const badge = view.state === 'review' ? html` <span class="badge review">needs approval</span>` : '';
  return html`<a class="entry" id="entry-${view.id}" href="/jobs/${view.id}"><b>${when}</b><span><bdi>${titleOf(view)}</bdi>${note}${badge}</span></a>`;
}

function freeEntry({ at, rule, pickAt }: FreeTimeSlot): Html {
  const picked =
    pickAt && !pickAt.equals(at) ? `, picked on ${pickAt.toFormat("cccc 'at' HH:mm", { locale: 'en-GB' })}` : '';
  return html`<p class="entry muted"><b>${at.toFormat('HH:mm')}</b><span>${pickAt ? 'The most-liked post in' : 'A free time slot for'} <bdi>${rule}</bdi>${picked}</span></p>`;
}

function entriesOf({ posts, unapproved, freeTimeSlots }: Calendar['days'][number]): Html[] {
  const entries = [...posts, ...unapproved, ...freeTimeSlots]
    .sort((a, b) => a.at.toMillis() - b.at.toMillis())
    .map((each) => ('view' in each ? entry(each.view, each.at.toFormat('HH:mm')) : freeEntry(each)));
  return entries.length > 0 ? entries : [html`<p class="muted">Nothing is planned.</p>`];
}

export function calendarPart({ days, undated, later, isComplete }: Calendar, accountId: string, week: number): Html {
  const link = (to: number, label: string) =>
    html`<a href="/jobs?tab=week&account=${accountId}&week=${to}">${label}</a>`;
  return html`<div class="card calendar" id="calendar" data-part>
    ${days.map(
      (day) => html`<section><h2>${day.start.toFormat('cccc d LLLL', { locale: 'en-GB' })}</h2>
        ${entriesOf(day)}</section>`,
    )}
    ${undated.length > 0 ? html`<section><h2>No time yet</h2>${undated.map((view) => entry(view, ''))}</section>` : ''}
    ${isComplete ? '' : html`<p class="muted">More posts are waiting than the calendar reads. See Coming.</p>`}
    <p class="more">${week > 0 ? link(week - 1, '← Earlier') : ''} ${later > 0 ? link(week + 1, `${later} later →`) : ''}</p>
  </div>`;
}
