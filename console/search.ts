import { html } from 'hono/html';
import { DateTime } from 'luxon';
import * as z from 'zod';
import { isoTime } from '../lambdas/domain/language/format-time.ts';
import { searchPublished } from '../lambdas/features/operate/search-published.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import { jobCards } from './job-card.ts';
import type { Html } from './layout.ts';
import { type ListQuery, listAddress } from './list-query.ts';
import { time, zoneOf } from './time.ts';

export const isSearch = ({ q, from, to }: ListQuery): boolean => Boolean(q || from || to);

export const searchForm = (
  accountId: string,
  { q, from, to }: ListQuery,
): Html => html`<form class="search" action="/jobs">
  <input type="hidden" name="tab" value="out"><input type="hidden" name="account" value="${accountId}">
  <label class="wide">Member, words, code or link<input type="search" name="q" value="${q}"></label>
  <label>From<input type="date" name="from" value="${from}" max="9999-12-31"></label><label>To<input type="date" name="to" value="${to}" max="9999-12-31"></label>
  <button class="wide">Search</button>
</form>`;

function findDateError({ from, to }: ListQuery): string | undefined {
  const invalid = [from, to].find((date) => date && !z.iso.date().safeParse(date).success);
  if (invalid) return `“${invalid}” is not a date. Check the day, and that the year has four digits.`;
  return from && to && from > to ? 'The date under From is later than the date under To.' : undefined;
}

export async function searchResults(deps: Deps, accountId: string, query: ListQuery): Promise<Html[]> {
  const error = findDateError(query);
  if (error) return [html`<p class="error" id="found" role="alert">${error}</p>`];
  const zone = zoneOf(deps.settings, accountId);
  const startOf = (date: string | undefined, days: number) =>
    date ? DateTime.fromISO(date, { zone }).plus({ days }).toMillis() : undefined;
  const after = query.after && query.order !== undefined ? { id: query.after, order: query.order } : undefined;
  const search = { text: query.q ?? '', from: startOf(query.from, 0), until: startOf(query.to, 1), after };
  const { jobs, next } = await searchPublished(deps, accountId, search);
  const reach = next
    ? html`Searched back to ${time(isoTime(next.order), zone)}. <a href="${listAddress({ ...query, after: next.id, order: next.order })}">Search older posts →</a>`
    : '';
  const count = jobs.length === 1 ? '1 post' : `${jobs.length || 'no'} posts`;
  const summary = html`<p class="more" id="found">Found ${count}. ${reach}</p>`;
  return [summary, ...(await jobCards(deps, jobs))];
}
