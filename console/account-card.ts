import { html } from 'hono/html';
import { tokenName } from '../lambdas/domain/settings/constants.ts';
import type { AccountStatus } from '../lambdas/features/operate/status.ts';
import { type Html, stateBadge } from './layout.ts';
import { time } from './time.ts';

const tokenHelp = (accountName: string) =>
  html`<p>If the token is the cause, run <code>ig-bridge secret set ${tokenName(accountName)}</code> and press Resume. Under <code>ig-bridge run</code>, set that variable in the environment and restart.</p>`;

/** Names the state that the result of Pause or Resume belongs to. */
export const stateOfAccount = (state: AccountStatus['state']): string => (state === 'waiting' ? 'open' : state);

/** Pause and Resume each keep their place, so that a second click cannot undo the first. */
export function accountCard(account: AccountStatus, isChosen: boolean, zone: string): Html {
  const { id, name, state, reason, opensAt, publishedInLastDay, dailyLimit, quota, jobs, tokenTrouble } = account;
  const isClosed = state === 'paused' || state === 'stopped';
  const button = (action: string, label: string, isEnabled: boolean) =>
    html`<form method="post" action="/jobs/accounts/${id}/${action}"><button ${isEnabled ? '' : 'disabled'}>${label}</button></form>`;
  return html`<div class="card account ${isChosen ? 'chosen' : ''}" id="account-${id}" data-part data-state="${stateOfAccount(state)}" tabindex="-1">
    <div><a href="/jobs?account=${id}"><strong>${name}</strong></a> ${isClosed || !jobs.held ? stateBadge(state) : ''} ${jobs.held ? stateBadge('held') : ''}</div>
    <div class="buttons">${button('pause', 'Pause', state !== 'paused')}${button('resume', 'Resume', isClosed)}</div>
    <div class="wide"><p class="muted">${publishedInLastDay} of ${dailyLimit} in the last 24 hours${quota ? `; Instagram’s quota ${quota.used} of ${quota.total}` : ''}.
      ${state === 'waiting' ? html`${reason} Open again ${time(opensAt, zone)}.` : ''} ${account.notes.join(' ')}</p>
      ${state === 'stopped' || tokenTrouble ? tokenHelp(name) : ''}</div>
  </div>`;
}
