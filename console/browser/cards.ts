import { parsePage, patch, remember } from './patch.ts';

/**
 * Keeps each part of the console's page as the server renders it now. A part names its state in `data-state`, and a
 * button's result lasts only as long as that state. A card stays in its place until the page is loaded again.
 */

const DRAFT_MAX_AGE_MS = 60_000;
const IGNORE_CLICKS_MS = 800;
/** The server renders none of these with the part. */
const KEPT = '.result, .editor:has(form), [data-load]';

/** By the draft's address, which changes with the job. */
const draftLoadedAt = new Map<string | undefined, number>();
const unlockTimers = new WeakMap<Element, number>();

const listParts = () => [...document.querySelectorAll<HTMLElement>('[data-part]')];

export function ignoreClicksBriefly(part: Element): void {
  part.classList.add('changing');
  clearTimeout(unlockTimers.get(part));
  unlockTimers.set(
    part,
    setTimeout(() => part.classList.remove('changing'), IGNORE_CLICKS_MS),
  );
}

/** A button that has just moved or changed is not what the person aimed at. All other buttons keep working. */
function changePage(change: () => void): void {
  const describe = (part: HTMLElement) =>
    `${part.dataset.state} ${Math.round(part.getBoundingClientRect().top)} ${part.offsetHeight}`;
  const before = new Map(listParts().map((part) => [part, describe(part)]));
  change();
  for (const part of listParts()) if (before.get(part) !== describe(part)) ignoreClicksBriefly(part);
}

export async function fetchText(address = ''): Promise<string> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} returned ${response.status}.`);
  return response.text();
}

export function showResult(part: Element, message: string, isError: boolean): HTMLElement {
  const result = Object.assign(document.createElement('p'), { textContent: message, tabIndex: -1 });
  result.id = `${part.id}-result`;
  result.className = isError ? 'result wide error' : 'result wide';
  result.role = isError ? 'alert' : 'status';
  changePage(() => {
    part.querySelector('.result')?.remove();
    part.append(result);
  });
  return result;
}

async function loadDraft(draft: HTMLElement): Promise<void> {
  const address = draft.dataset.load;
  if (!address) return;
  draftLoadedAt.set(address, Date.now());
  const text = await fetchText(address).catch(() => undefined);
  if (text && draft.dataset.load === address) changePage(() => patch(draft, parsePage(text).body, { keeps: KEPT }));
}

/** Each draft reads the forum. So drafts load one at a time, and only the oldest is loaded again. */
export async function loadDrafts(): Promise<void> {
  const drafts = [...document.querySelectorAll<HTMLElement>('[data-load]')];
  const loadedAt = ({ dataset }: HTMLElement) => draftLoadedAt.get(dataset.load) ?? 0;
  for (const draft of drafts) if (!loadedAt(draft)) await loadDraft(draft);
  const [oldest] = drafts.sort((a, b) => loadedAt(a) - loadedAt(b));
  if (oldest && Date.now() - loadedAt(oldest) > DRAFT_MAX_AGE_MS) await loadDraft(oldest);
}

/** What a draft shows stays until the draft has loaded from its new address, so that the card keeps its size. */
function copyDraftAddresses(part: Element, fresh: Element): void {
  for (const draft of part.querySelectorAll('[data-load]')) draft.removeAttribute('data-load');
  for (const { id, dataset } of fresh.querySelectorAll<HTMLElement>('[data-load]'))
    document.getElementById(id)?.setAttribute('data-load', dataset.load ?? '');
}

export function updatePart(part: HTMLElement, fresh: HTMLElement | null): void {
  if (!fresh) return;
  const hadFocus = part.contains(document.activeElement);
  changePage(() => {
    if (part.dataset.state !== fresh.dataset.state) part.querySelector('.result')?.remove();
    Object.assign(part.dataset, fresh.dataset);
    copyDraftAddresses(part, fresh);
    patch(part, fresh, { keeps: KEPT, isForced: true });
  });
  if (hadFocus && !part.contains(document.activeElement)) part.focus({ preventScroll: true });
}

const approvalKey = (part: Element) =>
  [...part.querySelectorAll<HTMLInputElement>('[action$="/approve"] [type=hidden]:not([name=drawingHash])')]
    .map(({ value }) => value)
    .join();

/** A person may have read the old version, and be about to approve it. */
function updateAndWarn(part: HTMLElement, fresh: HTMLElement | null): void {
  const before = approvalKey(part);
  updatePart(part, fresh);
  const after = approvalKey(part);
  if (before && after && before !== after) showResult(part, 'The post has changed. Look at it again.', true);
}

/** Each new card goes before the card that follows it on the server's page. */
function addNewCards(page: Document): void {
  const cards = document.getElementById('cards');
  let next: Element | null = null;
  for (const fresh of [...page.querySelectorAll('#cards > [data-part]')].reverse()) {
    const known = document.getElementById(fresh.id);
    if (!known) {
      document.getElementById('empty')?.remove();
      cards?.insertBefore(fresh, next);
    }
    next = known ?? fresh;
  }
}

/** `isOutdated` says that a person has acted since the page was requested. */
export async function refresh(isOutdated: () => boolean): Promise<void> {
  const page = parsePage(await fetchText(document.querySelector('main')?.dataset.address || location.href));
  for (const part of listParts()) {
    const { id, dataset } = part;
    const source = page.getElementById(id) || !dataset.card ? page : parsePage(await fetchText(dataset.card));
    if (isOutdated()) return;
    if (!part.ariaBusy) updateAndWarn(part, source.getElementById(id));
  }
  remember(page);
  // The address of a search's page leaves the search out, because a search reads hundreds of jobs.
  if (!document.getElementById('found')) changePage(() => addNewCards(page));
  void loadDrafts();
}
