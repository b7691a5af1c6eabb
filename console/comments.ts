import { html } from 'hono/html';
import type { Comment } from '../lambdas/domain/job/engagement.ts';
import { isIn, type Job } from '../lambdas/domain/job/job.ts';
import type { Delivery, OutboxEntry } from '../lambdas/domain/job/outbox.ts';
import { isoTime } from '../lambdas/domain/language/format-time.ts';
import type { Html } from './layout.ts';
import { time } from './time.ts';

/** A live post's comments, oldest first and numbered as in the moderators' thread, with what the account has written. */

const DELIVERY_NOTES: Record<Delivery['state'], string> = {
  pending: 'not sent yet',
  sent: 'not confirmed yet',
  live: '',
  refused: 'refused',
  unconfirmed: 'may be missing',
};

const badge = (text: string | false | undefined) => (text ? html`<span class="badge review">${text}</span>` : '');

const showOwn = ({ text, at, delivery }: OutboxEntry, zone: string) =>
  html`<div class="own"><p class="muted"><b>Your account</b> ${time(isoTime(at), zone)} ${badge(DELIVERY_NOTES[delivery.state])}</p>
    <p class="words" dir="auto">${text}</p></div>`;

/** `fields` name the comment that is answered. */
const writingForm = (id: string, address: string, summary: string, button: string, fields: Html | '' = '') =>
  html`<details class="writing" id="${id}"><summary>${summary}</summary><form method="post" action="${address}" class="composer">${fields}
    <label>Everyone on Instagram can read this.<textarea name="text" rows="2" dir="auto" required></textarea></label>
    <div class="buttons"><button class="primary">${button}</button></div></form></details>`;

function showComment(job: Job, comment: Comment, replies: OutboxEntry[], zone: string): Html {
  const { id, number, username, text, at, isHidden } = comment;
  const key = `${job.id}-${id}`;
  const choice = html`<input type="hidden" name="commentId" value="${id}"><input type="hidden" name="commentNumber" value="${number ?? 0}">`;
  const buttons = html`<div class="buttons">${writingForm(`reply-${key}`, `/jobs/${job.id}/reply`, 'Reply', 'Send the reply', choice)}
    <details class="danger" id="hide-${key}"><summary>Hide</summary><form method="post" action="/jobs/${job.id}/hide">${choice}<button>Hide it on Instagram</button></form></details></div>`;
  return html`<li id="comment-${key}">
    <p class="muted"><b>${number ? `${number}. ` : ''}<bdi>${username}</bdi></b> ${time(isoTime(at), zone)} ${badge(isHidden && 'hidden')}</p>
    <p class="words" dir="auto">${text}</p>${replies.map((reply) => showOwn(reply, zone))}${isHidden ? '' : buttons}</li>`;
}

export function commentsPart(job: Job, zone: string): Html | '' {
  if (!isIn(job, 'published')) return '';
  const comments = job.comments?.toReversed() ?? [];
  const { outbox = [] } = job.status.publication;
  const repliesTo = ({ id }: Comment) => outbox.filter(({ replyTo }) => replyTo?.id === id);
  const others = outbox.filter(({ replyTo }) => !comments.some(({ id }) => id === replyTo?.id));
  const rows = [
    ...comments.map((each) => ({ at: each.at, row: showComment(job, each, repliesTo(each), zone) })),
    ...others.map((each) => ({ at: each.at, row: html`<li>${showOwn(each, zone)}</li>` })),
  ].sort((a, b) => a.at - b.at);
  return html`<details class="comments" id="comments-${job.id}"><summary>Comments${comments.length > 0 ? ` (${comments.length})` : ''}</summary>
    <ul>${rows.map(({ row }) => row)}</ul>
    ${writingForm(`write-${job.id}`, `/jobs/${job.id}/comment`, 'Write a comment', 'Send the comment')}</details>`;
}
