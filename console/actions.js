// Sends the console's forms and keeps its page current. A card stays in its place until the page is loaded again.
import { changedFields, showCounts } from './editor.js';
import './slide-errors.js';

const REFRESH_MS = 5000;
const DRAFT_MAX_AGE_MS = 60_000;
const IGNORE_CLICKS_MS = 800;
const OFFLINE = 'The console does not respond. Check that it is still running.';

const shown = new WeakMap();
const draftLoadedAt = new WeakMap();
let unlockTimer;
let isSending = false;
let actionCount = 0;

/** Whatever is under the pointer after a change is not what the person aimed at. */
function ignoreClicksBriefly() {
  document.body.classList.add('changing');
  clearTimeout(unlockTimer);
  unlockTimer = setTimeout(() => document.body.classList.remove('changing'), IGNORE_CLICKS_MS);
}

const parse = (text) => new DOMParser().parseFromString(text, 'text/html');
const editorForm = (part) => part.querySelector('.editor form');

/** The server has escaped all that it sends. */
async function read(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} returned ${response.status}.`);
  return response.text();
}

function showResult(part, message, isError) {
  part.querySelector('.result')?.remove();
  const result = Object.assign(document.createElement('p'), { textContent: message, tabIndex: -1 });
  result.className = isError ? 'result wide error' : 'result wide';
  result.role = isError ? 'alert' : 'status';
  part.append(result);
  return result;
}

async function loadDraft(draft) {
  draftLoadedAt.set(draft, Date.now());
  const text = await read(draft.dataset.load).catch(() => undefined);
  if (!text || shown.get(draft) === text) return;
  shown.set(draft, text);
  draft.innerHTML = text;
  ignoreClicksBriefly();
}

/** Each draft reads the forum. So drafts load one at a time, and only the oldest is loaded again. */
async function loadDrafts() {
  const drafts = [...document.querySelectorAll('[data-load]')];
  for (const draft of drafts) if (!draftLoadedAt.has(draft)) await loadDraft(draft);
  const [oldest] = drafts.sort((a, b) => draftLoadedAt.get(a) - draftLoadedAt.get(b));
  if (Date.now() - draftLoadedAt.get(oldest) > DRAFT_MAX_AGE_MS) await loadDraft(oldest);
}

async function loadEditor(editor, typed = []) {
  const holder = editor.lastElementChild;
  const text = await read(editor.dataset.editor).catch(() => undefined);
  if (typed.length > 0 && !(text && parse(text).querySelector('form'))) return;
  holder.innerHTML = text ?? OFFLINE;
  const form = holder.querySelector('form');
  if (!form) return;
  for (const { name, value } of typed) if (name !== 'slides') form.elements[name].value = value;
  showCounts(form);
}

function update(part, fresh) {
  if (!fresh || shown.get(part) === fresh.innerHTML) return;
  shown.set(part, fresh.innerHTML);
  const [result, hadFocus] = [part.querySelector('.result'), part.contains(document.activeElement)];
  const height = part.offsetHeight;
  // The present slides stay until the draft has loaded, so that the card keeps its size.
  const content = part.querySelector('.content:has(.strip)');
  if (content) fresh.querySelector('[data-load]')?.replaceChildren(...content.childNodes);
  part.replaceChildren(...fresh.childNodes, ...(result ? [result] : []));
  if (hadFocus) (result ?? part).focus({ preventScroll: true });
  if (part.offsetHeight !== height || part.matches('.job')) ignoreClicksBriefly();
}

const approvalKey = (part) =>
  [...part.querySelectorAll('[action$="/approve"] [type=hidden]:not([name=drawingHash])')]
    .map(({ value }) => value)
    .join();

/** A person may have read the old version, and be about to approve it. */
function updateAndWarn(part, fresh) {
  const before = approvalKey(part);
  update(part, fresh);
  const after = approvalKey(part);
  if (before && after && before !== after) showResult(part, 'The post has changed. Look at it again.', true);
}

const isInUse = (part) =>
  part.querySelector('.editor[open], .danger[open]') ||
  changedFields(part).length > 0 ||
  [...part.querySelectorAll('video')].some((video) => !video.paused);

async function refresh() {
  const countAtStart = actionCount;
  const page = parse(await read(document.querySelector('main').dataset.address || location.href));
  for (const part of document.querySelectorAll('[data-part]')) {
    const fresh =
      page.getElementById(part.id) ??
      (part.dataset.card && parse(await read(part.dataset.card)).getElementById(part.id));
    // What was read before an action is out of date.
    if (countAtStart !== actionCount) return;
    if (!isInUse(part)) updateAndWarn(part, fresh);
  }
  for (const fresh of page.querySelectorAll('#cards > [data-part]')) {
    if (document.getElementById(fresh.id)) continue;
    shown.set(fresh, fresh.innerHTML);
    document.getElementById('empty')?.remove();
    const cards = document.getElementById('cards');
    cards.insertBefore(fresh, cards.querySelector(':scope > .more:last-child'));
    ignoreClicksBriefly();
  }
  await loadDrafts();
}

async function send(form, address) {
  const part = form.closest('[data-part]');
  const body = new URLSearchParams();
  for (const { name, value } of [...form.querySelectorAll('[type=hidden]'), ...changedFields(form)])
    body.set(name, value);
  const response = await fetch(address, { method: 'POST', body, headers: { accept: 'application/json' } });
  const { message, card, hasChanged } = await response.json();
  const editor = part.querySelector('.editor');
  const typed = response.ok && editor?.contains(form) ? [] : changedFields(editorForm(part));
  if (card && (response.ok || hasChanged || changedFields(part).length === 0)) {
    shown.delete(part);
    update(part, parse(card).getElementById(part.id));
    if (typed.length > 0) {
      part.querySelector('.editor')?.remove();
      part.querySelector('footer').before(editor);
      await loadEditor(editor, typed);
    }
  }
  showResult(part, message, !response.ok).focus();
}

document.addEventListener('submit', async (event) => {
  const { target: form, submitter } = event;
  const part = form.closest('[data-part]');
  if (!part) return;
  event.preventDefault();
  if (isSending) return;
  if (editorForm(part) !== form && changedFields(editorForm(part)).length > 0) {
    showResult(part, 'Save or cancel your edits first.', true).focus();
    return;
  }
  isSending = true;
  actionCount++;
  part.ariaBusy = 'true';
  await send(form, submitter?.getAttribute('formaction') ?? form.action).catch(() =>
    showResult(part, OFFLINE, true).focus(),
  );
  actionCount++;
  part.ariaBusy = null;
  isSending = false;
  ignoreClicksBriefly();
  await refresh().catch(() => {});
});

// Enter in a field would press the form's first button.
document.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && event.target.name === 'permalink' && !event.target.value.trim()) event.preventDefault();
});

// This event does not bubble.
document.addEventListener(
  'toggle',
  ({ target }) => {
    if (target.matches('.editor[open]') && !target.querySelector('form')) loadEditor(target);
    if (target.matches('.danger')) ignoreClicksBriefly();
  },
  true,
);

for (const part of document.querySelectorAll('[data-part]')) shown.set(part, part.innerHTML);
await loadDrafts();

while (document.getElementById('cards')) {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  // A search reads hundreds of jobs, so it is not repeated in the background.
  if (document.hidden || isSending || document.getElementById('found')) continue;
  document.getElementById('offline').hidden = await refresh().then(
    () => true,
    () => false,
  );
}
