import { html } from 'hono/html';
import { hashOf } from '../lambdas/domain/hash.ts';
import { describeActor } from '../lambdas/domain/job/actor.ts';
import type { Content } from '../lambdas/domain/job/content.ts';
import { isIn, type Job, publicationOf } from '../lambdas/domain/job/job.ts';
import { describePostChange } from '../lambdas/domain/job/post-change.ts';
import type { ShownPart } from '../lambdas/domain/job/shown.ts';
import { listShownParts, shownVersionOf } from '../lambdas/domain/job/shown.ts';
import { hasOpenChange, lastWarningNumber } from '../lambdas/domain/job/warning.ts';
import { isoTime } from '../lambdas/domain/language/format-time.ts';
import { describeReason } from '../lambdas/domain/language/reason.ts';
import {
  createJobPresenter,
  formatInsights,
  type JobView,
  labelOfState,
} from '../lambdas/features/operate/job-view.ts';
import { canUndoResolution } from '../lambdas/features/operate/undo-resolution.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import { type ListState, listStateOf } from '../lambdas/services/ledger/index-keys.ts';
import { commentsPart } from './comments.ts';
import { type Html, stateBadge } from './layout.ts';
import { coverIndex, storyIndex } from './slide-cache.ts';
import { time, zoneOf } from './time.ts';

export const titleOf = ({ title, postId }: Pick<Job, 'title' | 'postId'>): string => title || `Post ${postId}`;

/** Names the state that a button's result belongs to. Routine work on the job, such as a check, does not change it. */
export const stateOfJob = (job: Job): string =>
  hashOf(
    listStateOf(job),
    job.history.at(-1)?.at,
    job.history.length,
    job.content?.key,
    job.doubtCount,
    lastWarningNumber(job),
    publicationOf(job)?.outbox?.map(({ delivery }) => delivery.state),
  );

export const slideAddress = (job: Job, { key, drawingHash = '' }: Content, index: number): string =>
  `/jobs/${job.id}/slides/${key}/${index}?drawing=${drawingHash}`;

function picture(job: Job, content: Content, index: number, alt: string): Html {
  const address = slideAddress(job, content, index);
  return content.slides[index]?.kind === 'video'
    ? html`<video src="${address}" controls playsinline preload="metadata" aria-label="Video ${index + 1}"></video>`
    : html`<a href="${address}"><img src="${address}" alt="${alt}" loading="lazy"></a>`;
}

const quotation = (text: string | undefined) => (text ? html`<blockquote dir="auto">${text}</blockquote>` : '');

function showPart(job: Job, content: Content, part: ShownPart, zone: string): Html {
  const labelled = (label: string, index: number) =>
    html`<small>${label}</small><div class="strip extra" id="${part.kind}-${job.id}"><figure>${picture(job, content, index, label)}</figure></div>`;
  switch (part.kind) {
    case 'change':
      return html`<div class="warning"><b>The post has changed on the forum.</b>
        ${describePostChange(part.change).map(({ label, quote }) => html`<div>${label}</div>${quotation(quote)}`)}</div>`;
    case 'slides': {
      const count = part.slides.length;
      const figures = part.slides.map(
        ({ slide }, index) =>
          html`<figure>${picture(job, content, index, ('alt' in slide && slide.alt) || `Slide ${index + 1}`)}${count > 1 ? html`<figcaption class="count">${index + 1} of ${count}</figcaption>` : ''}</figure>`,
      );
      return html`<div class="strip" id="slides-${job.id}">${figures}</div>`;
    }
    case 'cover':
      return labelled('Cover of the reel', coverIndex(content));
    case 'caption':
      return html`<p class="caption" dir="auto">${part.text}</p>`;
    case 'firstComment':
      return html`<p class="caption" dir="auto"><small>First comment</small><br>${part.text}</p>`;
    case 'collaborator':
      return html`<p>Invited as a collaborator: <bdi>@${part.text}</bdi></p>`;
    case 'story':
      return labelled('Story', storyIndex(content));
    case 'time':
      return html`<p>Its chosen time is ${time(isoTime(part.at), zone)}.</p>`;
  }
}

export const contentPart = (job: Job, content: Content, zone: string): Html =>
  html`${listShownParts(content, job).map((part) => showPart(job, content, part, zone))}
    ${content.notes.map((note) => html`<p class="muted">${describeReason(note)}</p>`)}`;

function buttons(job: Job, zone: string): Html[] {
  const button = (action: string, label: string, style = '', fields: Html | '' = '') =>
    html`<form method="post" action="/jobs/${job.id}/${action}" id="${action}-${job.id}">${fields}<button class="${style}">${label}</button></form>`;
  const askFirst = (name: string, label: string, question: Html) =>
    html`<details class="danger" id="ask-${name}-${job.id}"><summary>${label}</summary>${question}</details>`;
  const version = Object.entries(shownVersionOf(job));
  const key = html`${version.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}`;
  const link = html`<input type="url" name="permalink" placeholder="Its link (optional)" aria-label="The post’s link on Instagram">`;
  const skip = (chosenTime: number | undefined) =>
    chosenTime === undefined
      ? button('skip', 'Skip the wait')
      : askFirst(
          'skip',
          'Skip the wait',
          html`<p>The post then loses its chosen time, ${time(isoTime(chosenTime), zone)}.</p>${button('skip', 'Drop the time and skip the wait', '', key)}`,
        );
  const byState: Partial<Record<ListState, () => Html[]>> = {
    published: () => [
      ...(hasOpenChange(job) ? [button('keep', 'Leave it as it is'), button('again', 'Publish again')] : []),
      askFirst('down', 'Take it down', button('unpublish', 'Delete it from every account for good')),
    ],
    removed: () => [button('again', 'Publish again')],
    overstaying: () => [
      button('unpublish', 'Delete it from Instagram', 'primary'),
      button('deleted', 'I have deleted it'),
      button('leave', 'Leave it up'),
    ],
    waiting: () => [skip(job.edits?.at), button('reject', 'Reject')],
    review: () => [button('approve', 'Approve', 'primary', key), button('reject', 'Reject')],
    failed: () => [button('retry', 'Retry', 'primary'), button('dismiss', 'Dismiss')],
    skipped: () => [button('retry', 'Retry')],
    held: () => [button('published', 'It is live', '', link), button('not-published', 'Not live: publish it')],
  };
  const undo = canUndoResolution(job) ? [button('undo', 'Undo my answer')] : [];
  return [...(byState[listStateOf(job)]?.() ?? []), ...undo];
}

function describeTime(job: Job, { dueAt, expectedAt, expectedIfResumedAt }: JobView, zone: string): Html | '' {
  if (isIn(job, 'published', 'removed')) return html`It went out ${time(isoTime(job.status.publication.at), zone)}.`;
  if (expectedAt) return html`Expected ${time(expectedAt, zone)}.`;
  if (expectedIfResumedAt) return html`Expected ${time(expectedIfResumedAt, zone)} if the account is resumed now.`;
  return dueAt ? html`Next check ${time(dueAt, zone)}.` : '';
}

/** The page leaves an element with an id alone while it is rendered the same, so what a person has opened or typed stays. */
export function jobCard({ settings }: Deps, job: Job, view: JobView): Html {
  const [forumUrl, zone] = [settings.forum.url, zoneOf(settings, job.accountId)];
  // The stored content of these jobs is that of their last attempt, if they have had one.
  const needsDraft = isIn(job, 'waiting', 'failed');
  // Once a person has acted on a change, Instagram may no longer show what the warning says.
  const warnings = view.warnings.filter(({ code }) => code !== 'postChanged' || view.changed);
  return html`<article class="card job" id="job-${job.id}" data-part data-state="${stateOfJob(job)}" data-card="/jobs/${job.id}/card" tabindex="-1">
    <header><h3 dir="auto">${titleOf(job)}</h3>${stateBadge(view.overstays ? 'still up' : labelOfState(view.state, view.reasonCode))}</header>
    <p class="muted links"><span><a href="${forumUrl}/p/${job.postId}" rel="noreferrer">Post P${job.postId}</a> by <bdi>${job.username}</bdi></span>
      ${view.permalink && !isIn(job, 'removed') ? html`<a href="${view.permalink}" rel="noreferrer">See it on Instagram</a>` : ''}</p>
    <p class="reason">${view.reason} ${describeTime(job, view, zone)}</p>
    ${warnings.map(({ text, quote, link }) => html`<div class="warning"><b>${text}</b>${quotation(quote)}${link ? html`<a href="${link}" rel="noreferrer">See that copy</a>` : ''}</div>`)}
    ${view.mayRepeat.map(({ postId, title, permalink }) => html`<p class="reason"><b>It may repeat a post that is already live:</b> <a href="${permalink ?? `${forumUrl}/p/${postId}`}" rel="noreferrer" dir="auto">${title || `Post ${postId}`}</a></p>`)}
    ${
      needsDraft
        ? html`<div class="content" id="content-${job.id}" data-load="/jobs/${job.id}/draft?version=${job.version}"><p class="muted">Drawing a preview…</p></div>`
        : html`<div class="content" id="content-${job.id}">${job.content && contentPart(job, job.content, zone)}</div>`
    }
    ${view.insights ? html`<p>${formatInsights(view.insights)}</p>` : ''}
    ${commentsPart(job, zone)}
    ${isIn(job, 'waiting', 'review', 'failed') ? html`<details class="editor" id="editor-${job.id}" data-editor="/jobs/${job.id}/editor"><summary>Edit or schedule</summary><div></div></details>` : ''}
    <details id="history-${job.id}"><summary>History</summary><ol>
      ${job.history.map(({ at, state, reason, by }) => html`<li>${time(isoTime(at), zone)} ${stateBadge(labelOfState(state, reason.code))} ${describeReason(reason)} ${by ? `(${describeActor(by)})` : ''}</li>`)}
    </ol></details>
    <footer id="buttons-${job.id}">${buttons(job, zone)}</footer>
  </article>`;
}

export async function jobCards(deps: Deps, jobs: Job[]): Promise<Html[]> {
  const present = await createJobPresenter(deps, jobs);
  return jobs.map((job) => jobCard(deps, job, present(job)));
}
