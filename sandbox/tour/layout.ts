import { html } from 'hono/html';
import { type Html, layout } from '../../console/layout.ts';

const head = html`<link rel="stylesheet" href="/tour.css">
  <script type="module" src="/tour.js"></script>`;

const stoppedNotice = html`<p id="stopped" role="alert" hidden><strong>The bridge has stopped.</strong>
  This page no longer updates. Start the bridge again, and open the address that it prints.</p>`;

/** A page that keeps itself up to date, for the demo or a rehearsal. */
export const sandboxLayout = (title: string, body: Html): Html =>
  layout({ title, head, body: html`${stoppedNotice}${body}` }, true);
