import { html } from 'hono/html';

/** `html` escapes all that is put into it, so forum text stays text. */
export type Html = ReturnType<typeof html>;

export interface HtmlPage {
  title: string;
  body: Html;
  /** Styles and scripts that only this page needs. */
  head?: Html;
  /** The address that shows this same tab and account again, whatever needs a person by then. */
  address?: string;
}

const SANDBOX_LINKS = html`<nav><a href="/">Sandbox</a> <a href="/jobs">Console</a></nav>`;

export const layout = ({ title, body, head, address }: HtmlPage, hasSandbox: boolean): Html => html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Discourse to Instagram</title>
  <link rel="stylesheet" href="/console.css">
  <script type="module" src="/console.js"></script>
  ${head}
</head>
<body>
  <header class="bar"><strong>Discourse → Instagram</strong>${hasSandbox ? SANDBOX_LINKS : ''}</header>
  <main data-address="${address}">${body}</main>
</body>
</html>`;

export const stateBadge = (state: string): Html => html`<span class="badge ${state}">${state}</span>`;
