import { parsePage, patch, remember } from '../../../console/browser/patch.ts';

/** The sandbox page's forms, message threads and carousels. Each list that is marked `data-live` stays up to date. */

const REFRESH_MS = 1000;
const DOUBLE_CLICK_MS = 800;

let latestRefresh = 0;
let shownText: string | undefined = '';

/** The field in which the visitor is writing, if it is in view. */
function findFieldInUse(): Element | undefined {
  const field = document.activeElement;
  if (!field?.matches('textarea, input')) return undefined;
  const { top, bottom } = field.getBoundingClientRect();
  return bottom > 0 && top < innerHeight ? field : undefined;
}

/** The field in use stays where it is on the screen. A thread that arrives above it is folded, to move little else. */
function show(page: Document): void {
  const field = findFieldInUse();
  const top = field?.getBoundingClientRect().top ?? 0;
  const onAdded = (element: Element) => {
    if (element.matches('.thread') && field?.closest('.thread')) element.removeAttribute('open');
    // What was said about the last reply or tap may no longer be true.
    if (element.matches('.message')) element.closest('.thread')?.querySelector('output')?.replaceChildren();
  };
  for (const fresh of page.querySelectorAll('[data-live]')) {
    const list = document.getElementById(fresh.id);
    if (list) patch(list, fresh, { keeps: 'form', onAdded });
  }
  const moved = field ? field.getBoundingClientRect().top - top : 0;
  if (moved !== 0) scrollBy(0, moved);
}

async function refresh(): Promise<void> {
  const thisRefresh = ++latestRefresh;
  const text = await fetch(location.pathname)
    .then((response) => response.text())
    .catch(() => undefined);
  if (thisRefresh !== latestRefresh || text === shownText) return;
  shownText = text;
  document.getElementById('stopped')?.toggleAttribute('hidden', text !== undefined);
  for (const form of document.forms) form.inert = text === undefined;
  show(parsePage(text ?? ''));
}

function showResult(form: HTMLFormElement, textContent = '', isError = false): void {
  Object.assign(form.querySelector('output') ?? {}, { textContent, className: isError ? 'error' : 'muted' });
}

/** A refused form keeps all that was typed and chosen. */
async function send(form: HTMLFormElement): Promise<void> {
  const files = form.querySelector<HTMLInputElement>('[name=files]');
  const size = [...(files?.files ?? [])].reduce((sum, file) => sum + file.size, 0);
  if (size > Number(files?.dataset.maxBytes)) return showResult(form, files?.dataset.tooLarge, true);
  const response = await fetch(form.action, { method: 'POST', body: new FormData(form), redirect: 'manual' });
  if (response.type !== 'opaqueredirect') return showResult(form, await response.text(), true);
  for (const option of form.querySelectorAll('option')) option.defaultSelected = option.selected;
  form.reset();
  showResult(form, form.dataset.done);
}

document.addEventListener('submit', async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  event.preventDefault();
  const button = form.querySelector('[type=submit]');
  button?.toggleAttribute('disabled', true);
  showResult(form);
  const doubleClickEnded = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
  await send(form).catch(() => showResult(form, 'This was not sent. Check that the bridge is still running.', true));
  await Promise.all([refresh(), doubleClickEnded]);
  button?.toggleAttribute('disabled', false);
});

/** The response has a text if the tap has no effect. */
async function vote(button: HTMLElement, address: string): Promise<void> {
  const warning = await (await fetch(address, { method: 'POST' })).text();
  const form = button.closest('.thread')?.querySelector('form');
  if (!form) return;
  showResult(form, warning, true);
  if (warning) form.scrollIntoView({ block: 'nearest' });
}

const positionOf = (slides: Element) => Math.round(slides.scrollLeft / slides.clientWidth);

/** Adds the button's text on a line of its own. In a reply, it replaces a suggestion to which nothing was added. */
function insert(button: HTMLElement, text: string): void {
  const field = button.closest('form')?.querySelector('textarea');
  if (!field) return;
  const isUntouched = button.closest('.thread') && field.value === field.dataset.suggested;
  const typed = isUntouched ? '' : field.value.trimEnd();
  const added = text.endsWith(':') ? `${text} ` : text;
  field.value = typed ? `${typed}\n${added}` : added;
  field.dataset.suggested = added;
  field.focus();
  // What follows a label is an example, which typing replaces.
  const example = (button.closest('.thread') && /[:：] ?(.*)$/.exec(added)?.[1]) || '';
  field.setSelectionRange(field.value.length - example.length, field.value.length);
  field.scrollTop = field.scrollHeight;
}

/** Unfolds a thread, and brings its newest message into view. */
function openThread(thread: HTMLDetailsElement): void {
  thread.open = true;
  thread.scrollIntoView();
  thread.querySelector('.message:last-child')?.scrollIntoView({ block: 'nearest' });
}

document.addEventListener('click', ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.dataset.vote) void vote(target, target.dataset.vote).then(refresh, refresh);
  if (target.dataset.insert) insert(target, target.dataset.insert);
  const linked = document.getElementById(target.closest('a')?.hash.slice(1) ?? '');
  // The browser first follows the link itself.
  if (linked instanceof HTMLDetailsElement) setTimeout(() => openThread(linked));
  const slides = target.matches('.carousel .arrow') && target.parentElement?.querySelector('.slides');
  if (slides) slides.scrollTo({ left: (positionOf(slides) + Number(target.dataset.step)) * slides.clientWidth });
});

function showPosition({ target: slides }: Event): void {
  if (!(slides instanceof Element) || !slides.matches('.slides:has(~ .arrow)')) return;
  const position = positionOf(slides);
  const [previous, next] = slides.parentElement?.querySelectorAll('.arrow') ?? [];
  slides.parentElement?.querySelector('.position')?.replaceChildren(String(position + 1));
  previous?.toggleAttribute('disabled', position === 0);
  next?.toggleAttribute('disabled', position === slides.children.length - 1);
}

// This event does not bubble.
document.addEventListener('scroll', showPosition, true);

remember(document);
while (true) {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  if (!document.hidden) await refresh();
}
