import { html } from 'hono/html';
import { DateTime } from 'luxon';
import type { Settings } from '../lambdas/domain/settings/schema.ts';
import { timeZoneOf } from '../lambdas/domain/settings/time-zone.ts';
import type { Html } from './layout.ts';

export function zoneOf(settings: Settings, accountId: string): string {
  const account = settings.accounts.find(({ id }) => id === accountId);
  return account ? timeZoneOf(settings, account) : 'UTC';
}

/** Luxon has the names of days and months for en-US itself. For any other locale it asks `Intl`, which is slow. */
export const time = (iso: string | null, zone: string): Html =>
  html`<time datetime="${iso}">${DateTime.fromISO(iso ?? '', { zone, locale: 'en-US' }).toFormat('ccc d LLL yyyy, HH:mm')}</time>`;
