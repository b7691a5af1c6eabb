import { fetchText, ignoreClicksBriefly, loadDrafts, refresh, showResult, updatePart } from './cards.ts';
import { changedFields, closeEditor, showCounts } from './editor.ts';
import { parsePage, remember } from './patch.ts';
import './slide-errors.ts';

/** Sends the console's forms. */

const REFRESH_MS = 5000;
const OFFLINE = 'The console does not respond. Check that it is still running.';

let actionCount = 0;

const editorForm = (part: Element) => part.querySelector('.editor form');

function refreshPage(): Promise<void> {
  const countAtStart = actionCount;
  return refresh(() => countAtStart !== actionCount);
}

async function loadEditor(editor: HTMLElement, typed: { name: string; value: string }[] = []): Promise<void> {
  const holder = editor.lastElementChild;
  const text = await fetchText(editor.dataset.editor).catch(() => undefined);
  if (!holder || (typed.length > 0 && !(text && parsePage(text).querySelector('form')))) return;
  holder.innerHTML = text ?? OFFLINE;
  for (const { name, value } of typed) {
    const field = holder.querySelector<HTMLInputElement>(`[name=${name}]`);
    // The slides may have other numbers now.
    if (field && name !== 'slides' && !name.startsWith('alt-')) field.value = value;
  }
  showCounts(holder);
}

interface ActionResponse {
  message: string;
  /** The state that a successful action left. The bridge may have moved on since. */
  state?: string;
  /** The part as it is now. */
  card: string;
  hasChanged?: boolean;
}

async function send(part: HTMLElement, form: HTMLFormElement, address: string): Promise<void> {
  const fields = [...form.querySelectorAll<HTMLInputElement>('[type=hidden]'), ...changedFields(form)];
  const body = new URLSearchParams(Object.fromEntries(fields.map(({ name, value }) => [name, value])));
  const response = await fetch(address, { method: 'POST', body, headers: { accept: 'application/json' } });
  const { message, state, card, hasChanged }: ActionResponse = await response.json();
  const editor = part.querySelector<HTMLDetailsElement>('.editor:has(form)');
  if (response.ok) {
    form.reset();
    form.closest('.danger, .writing')?.removeAttribute('open');
    if (editor) closeEditor(editor);
  }
  part.querySelector('.result')?.remove();
  updatePart(part, parsePage(card).getElementById(part.id));
  if (editor && hasChanged) await loadEditor(editor, changedFields(editor));
  (!response.ok || state === part.dataset.state ? showResult(part, message, !response.ok) : part).focus();
}

document.addEventListener('submit', async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement)) return;
  const part = form.closest<HTMLElement>('[data-part]');
  if (!part) return;
  event.preventDefault();
  if (part.ariaBusy) return;
  if (editorForm(part) !== form && changedFields(editorForm(part)).length > 0) {
    showResult(part, 'Save or cancel your edits first.', true).focus();
    return;
  }
  part.ariaBusy = 'true';
  await send(part, form, submitter?.getAttribute('formaction') ?? form.action).catch(() =>
    showResult(part, OFFLINE, true).focus(),
  );
  actionCount++;
  part.ariaBusy = null;
  ignoreClicksBriefly(part);
  await refreshPage().catch(() => {});
});

// Enter in a field would press the form's first button.
document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  if (key === 'Enter' && target instanceof HTMLInputElement && target.name === 'permalink' && !target.value.trim())
    event.preventDefault();
});

// This event does not bubble.
document.addEventListener(
  'toggle',
  ({ target }) => {
    if (!(target instanceof HTMLDetailsElement)) return;
    if (target.matches('.editor:not([open])') && changedFields(target).length === 0) closeEditor(target);
    if (target.matches('.editor[open]') && !target.querySelector('form')) void loadEditor(target);
    if (target.matches('.danger')) ignoreClicksBriefly(target);
  },
  true,
);

remember(document);
void loadDrafts();

while (document.getElementById('cards')) {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  if (document.hidden) continue;
  const isOnline = await refreshPage().then(
    () => true,
    () => false,
  );
  document.getElementById('offline')?.toggleAttribute('hidden', isOnline);
}
