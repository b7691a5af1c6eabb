/** The form that edits a job: its counts, the order of its slides, and what has been typed. */

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

interface Limits {
  length: number;
  hashtags: number;
  mentions: number;
  tagCharacter: string;
}

function isChanged(field: Field): boolean {
  if (field instanceof HTMLSelectElement) return !field.selectedOptions[0]?.defaultSelected;
  // A half-typed time has no value.
  return field.value !== field.defaultValue || field.validity.badInput;
}

export const changedFields = (form: Element | null): Field[] =>
  [...(form?.querySelectorAll<Field>('textarea, select, input[name]:not([type=hidden])') ?? [])].filter(isChanged);

export function showCounts(form: Element): void {
  for (const field of form.querySelectorAll<Field>('[data-limits]')) {
    const limits: Limits = JSON.parse(field.dataset.limits ?? '');
    const count = (pattern: string) => field.value.match(new RegExp(pattern, 'gu'))?.length ?? 0;
    const counts = [
      [field.value.trim().length, limits.length, 'characters'],
      [count(`#(?:${limits.tagCharacter})+`), limits.hashtags, 'hashtags'],
      [count('(?<!\\w)@\\w'), limits.mentions, 'mentions'],
    ] as const;
    const output = field.parentElement?.nextElementSibling;
    if (!output) continue;
    output.textContent = counts.map(([used, limit, name]) => `${used} of ${limit} ${name}`).join(' · ');
    output.className = counts.some(([used, limit]) => used > limit) ? 'error' : 'muted';
  }
}

/** The form is loaded anew each time, so that it shows the post as it is then. */
export function closeEditor(editor: HTMLDetailsElement): void {
  editor.open = false;
  editor.lastElementChild?.replaceChildren();
}

function updateCountsAndOrder(editor: Element): void {
  showCounts(editor);
  const slides = editor.querySelector<Field>('[name=slides]');
  if (slides) slides.value = [...editor.querySelectorAll<Field>('.order :checked')].map(({ value }) => value).join();
}

document.addEventListener('input', ({ target }) => {
  const editor = target instanceof Element && target.closest('.editor');
  if (editor) updateCountsAndOrder(editor);
});

document.addEventListener('click', ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const editor = target.closest<HTMLDetailsElement>('.editor');
  if (!editor) return;
  if (target.matches('[data-cancel]')) {
    closeEditor(editor);
    editor.closest('[data-part]')?.querySelector('.result.error')?.remove();
    editor.querySelector('summary')?.focus();
  }
  const row = target.dataset.move && target.closest('li');
  if (!row) return;
  if (target.dataset.move === 'up') row.previousElementSibling?.before(row);
  else row.nextElementSibling?.after(row);
  target.focus();
  updateCountsAndOrder(editor);
});
