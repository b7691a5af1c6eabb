// The form that edits a job: its counts, the order of its slides, and what has been typed.

export const changedFields = (form) =>
  [...(form?.querySelectorAll('textarea, input[name]:not([type=hidden])') ?? [])].filter(
    // A half-typed time has no value.
    (field) => field.value !== field.defaultValue || field.validity.badInput,
  );

export function showCounts(form) {
  for (const field of form.querySelectorAll('[data-limits]')) {
    const limits = JSON.parse(field.dataset.limits);
    const count = (pattern) => field.value.match(new RegExp(pattern, 'gu'))?.length ?? 0;
    const counts = [
      [field.value.trim().length, limits.length, 'characters'],
      [count(`#(?:${limits.tagCharacter})+`), limits.hashtags, 'hashtags'],
      [count('(?<!\\w)@\\w'), limits.mentions, 'mentions'],
    ];
    const output = field.parentElement.nextElementSibling;
    output.textContent = counts.map(([used, limit, name]) => `${used} of ${limit} ${name}`).join(' · ');
    output.className = counts.some(([used, limit]) => used > limit) ? 'error' : 'muted';
  }
}

function update(form) {
  showCounts(form);
  const { slides } = form.elements;
  if (slides) slides.value = [...form.querySelectorAll('.order :checked')].map(({ value }) => value).join();
}

document.addEventListener('input', ({ target }) => {
  if (target.closest('.editor')) update(target.form);
});

document.addEventListener('click', ({ target }) => {
  if (target.matches('[data-cancel]')) {
    const editor = target.closest('.editor');
    editor.open = false;
    editor.lastElementChild.replaceChildren();
    editor.firstElementChild.focus();
  }
  if (!target.dataset.move) return;
  const row = target.closest('li');
  if (target.dataset.move === 'up') row.previousElementSibling?.before(row);
  else row.nextElementSibling?.after(row);
  target.focus();
  update(target.form);
});
