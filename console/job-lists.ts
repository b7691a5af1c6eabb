import { html } from 'hono/html';
import { readCalendar } from '../lambdas/features/operate/calendar.ts';
import { listComing } from '../lambdas/features/operate/coming-jobs.ts';
import { oneAccount } from '../lambdas/features/operate/find-accounts.ts';
import { toView } from '../lambdas/features/operate/job-view.ts';
import { listChangedJobs } from '../lambdas/features/operate/recent-warnings.ts';
import { type AccountStatus, readStatus } from '../lambdas/features/operate/status.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import { type ListState, listStateOf, statePartition } from '../lambdas/services/ledger/index-keys.ts';
import { accountCard } from './account-card.ts';
import { calendarPart } from './calendar.ts';
import type { ConsoleDeps } from './deps.ts';
import { jobCard, jobCards } from './job-card.ts';
import type { Html, HtmlPage } from './layout.ts';
import { type ListQuery, listAddress, listQuery } from './list-query.ts';
import type { ReadProfile } from './profile-cache.ts';
import { profileGrid } from './profile-grid.ts';
import { isSearch, searchForm, searchResults } from './search.ts';
import { time, zoneOf } from './time.ts';

type ListDeps = ConsoleDeps & { readProfile: ReadProfile };

const PAGE = 10;

const TABS = {
  attention: { label: 'Needs you', states: ['held', 'overstaying', 'review', 'failed'], empty: 'Nothing needs you.' },
  coming: { label: 'Coming', states: ['publishing', 'waiting'], empty: 'Nothing is waiting.' },
  week: { label: 'Week', states: [], empty: '' },
  grid: { label: 'Grid', states: [], empty: 'No post is live or coming.' },
  out: { label: 'Went out', states: ['published'], empty: 'Nothing has gone out yet.' },
  left: { label: 'Left out', states: ['skipped', 'removed'], empty: 'Nothing was skipped or removed.' },
} as const;

type Tab = keyof typeof TABS;

const countIn = (tab: Tab, { jobs, changed }: AccountStatus) =>
  TABS[tab].states.reduce<number>((sum, state) => sum + (jobs[state] ?? 0), tab === 'attention' ? changed : 0);

const nextPageLink = (account: AccountStatus, state: ListState, query: ListQuery) =>
  html`<p class="more" id="more-${state}" data-part><a href="${listAddress({ ...query, account: account.id, state })}">Next page of ${account.jobs[state]} ${state} →</a></p>`;

async function waitingCards(deps: Deps, account: AccountStatus, { page = 0 }: ListQuery): Promise<Html[]> {
  const coming = await listComing(deps, oneAccount(deps.settings, account.id), page, PAGE);
  const cards = coming.map(({ job, wait }) => jobCard(deps, job, toView(deps, job, wait)));
  const hasMore = (account.jobs.waiting ?? 0) > (page + 1) * PAGE;
  return hasMore ? [...cards, nextPageLink(account, 'waiting', { tab: 'coming', page: page + 1 })] : cards;
}

async function cardsInState(
  deps: Deps,
  account: AccountStatus,
  state: ListState,
  query: ListQuery & { tab: Tab },
): Promise<Html[]> {
  if (state === 'waiting') return waitingCards(deps, account, query);
  const after = query.after && query.order !== undefined ? { pk: `job#${query.after}`, order: query.order } : undefined;
  const descending = query.tab === 'out' || query.tab === 'left';
  const entries = await deps.ledger.list(statePartition(account.id, state), { limit: PAGE + 1, descending, after });
  const shown = entries.slice(0, PAGE);
  const stored = await Promise.all(shown.map(({ id }) => deps.ledger.jobs.get(id)));
  // The index lags, so a job may have changed its state.
  const jobs = stored.flatMap((job) => (job && listStateOf(job) === state ? [job] : []));
  const cards = await jobCards(deps, jobs);
  const last = shown.at(-1);
  if (!last || entries.length <= PAGE) return cards;
  return [...cards, nextPageLink(account, state, { tab: query.tab, after: last.id, order: last.order })];
}

/** Every page of the console has these parts, which its script looks for. */
export const consoleBody = (top: Html | '', cards: Html | Html[]): Html => html`<div class="console">
  <p id="offline" class="card attention" role="alert" hidden>The console does not respond, so this page may be out of date.</p>
  ${top}<div id="cards">${cards}</div>
</div>`;

async function tabContent(deps: ListDeps, account: AccountStatus, query: ListQuery & { tab: Tab }): Promise<Html[]> {
  const { tab, week = 0 } = query;
  const configured = oneAccount(deps.settings, account.id);
  if (tab === 'week') return [calendarPart(await readCalendar(deps, configured, week), account.id, week)];
  if (tab === 'grid') return profileGrid(deps, configured, await deps.readProfile(configured));
  if (tab === 'out' && isSearch(query)) return searchResults(deps, account.id, query);
  const states = query.state ? [query.state] : TABS[tab].states;
  const cards = (await Promise.all(states.map((state) => cardsInState(deps, account, state, query)))).flat();
  if (tab === 'attention' && !query.state)
    cards.push(...(await jobCards(deps, await listChangedJobs(deps, account.id))));
  // If a later page has been emptied, the first page is shown.
  return cards.length === 0 && query.state ? tabContent(deps, account, { tab }) : cards;
}

export async function listPage(deps: ListDeps, query: ListQuery): Promise<HtmlPage> {
  const { accounts, attention, cursor, backfill } = await readStatus(deps, { describesChanges: false });
  if (deps.isRunning?.() === false)
    attention.unshift('The bridge is not running on this ledger. Nothing goes out until you start it.');
  const account =
    accounts.find(({ id }) => id === query.account) ??
    accounts.find((each) => countIn('attention', each)) ??
    accounts[0];
  if (!account) throw new Error('The settings have no account.');
  const tab = query.tab ?? (['attention', 'coming'] as const).find((each) => countIn(each, account) > 0) ?? 'out';
  const cards = await tabContent(deps, account, { ...query, tab });
  const zone = zoneOf(deps.settings, account.id);

  const tabs = listQuery.shape.tab
    .unwrap()
    .options.map(
      (name) =>
        html`<a href="${listAddress({ tab: name, account: account.id })}" aria-current="${name === tab ? 'page' : 'false'}">${TABS[name].label} <b>${TABS[name].states.length === 0 ? '' : countIn(name, account)}</b></a>`,
    );
  const top = html`<p class="muted">${deps.settings.forum.url}. Times are in ${zone}.</p>
    <div id="status" data-part>
      <p class="muted">${cursor?.caughtUpAt ? html`Last read ${time(cursor.caughtUpAt, zone)}.` : ''}
        ${backfill ? `Backfill is at id ${backfill.position} of ${backfill.to}.` : ''}</p></div>
    ${accounts.map((each) => accountCard(each, accounts.length > 1 && each === account, zoneOf(deps.settings, each.id)))}
    <div id="attention" data-part>${attention.length > 0 ? html`<ul class="card attention">${attention.map((line) => html`<li>${line}</li>`)}</ul>` : ''}</div>
    <nav class="tabs" id="tabs" data-part tabindex="-1">${tabs}</nav>
    ${tab === 'out' ? searchForm(account.id, query) : ''}`;
  const body = consoleBody(top, cards.length > 0 ? cards : html`<p class="muted" id="empty">${TABS[tab].empty}</p>`);
  return {
    title: TABS[tab].label,
    body,
    address: listAddress({ ...(!isSearch(query) && query), tab, account: account.id }),
  };
}
