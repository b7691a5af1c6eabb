import { changedFields } from './editor.ts';
import { parsePage, patch, remember } from './patch.ts';

/** Keeps the console's page current. A card stays in its place until the page is loaded again. */

const DRAFT_MAX_AGE_MS = 60_000;
const IGNORE_CLICKS_MS = 800;

/** By the draft's address, which changes with the job. */
const draftLoadedAt = new Map<string | undefined, number>();
let unlockTimer: number | undefined;

/** Whatever is under the pointer after a change is not what the person aimed at. */
export function ignoreClicksBriefly(): void {
  document.body.classList.add('changing');
  clearTimeout(unlockTimer);
  unlockTimer = setTimeout(() => document.body.classList.remove('changing'), IGNORE_CLICKS_MS);
}

export async function read(address = ''): Promise<string> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} returned ${response.status}.`);
  return response.text();
}

export function showResult(part: Element, message: string, isError: boolean): HTMLElement {
  part.querySelector('.result')?.remove();
  const result = Object.assign(document.createElement('p'), { textContent: message, tabIndex: -1 });
  result.className = isError ? 'result wide error' : 'result wide';
  result.role = isError ? 'alert' : 'status';
  part.append(result);
  return result;
}

async function loadDraft(draft: HTMLElement, isFirst: boolean): Promise<void> {
  draftLoadedAt.set(draft.dataset.load, Date.now());
  const text = await read(draft.dataset.load).catch(() => undefined);
  if (text && patch(draft, parsePage(text).body, { keeps: '.result', isForced: isFirst })) ignoreClicksBriefly();
}

/** Each draft reads the forum. So drafts load one at a time, and only the oldest is loaded again. */
export async function loadDrafts(): Promise<void> {
  const drafts = [...document.querySelectorAll<HTMLElement>('[data-load]')];
  const loadedAt = ({ dataset }: HTMLElement) => draftLoadedAt.get(dataset.load) ?? 0;
  for (const draft of drafts) if (!loadedAt(draft)) await loadDraft(draft, true);
  const [oldest] = drafts.sort((a, b) => loadedAt(a) - loadedAt(b));
  if (oldest && Date.now() - loadedAt(oldest) > DRAFT_MAX_AGE_MS) await loadDraft(oldest, false);
}

export function update(part: HTMLElement, fresh: Element | null, isForced = false): void {
  if (!fresh) return;
  const [result, hadFocus] = [part.querySelector<HTMLElement>('.result'), part.contains(document.activeElement)];
  const [height, content] = [part.offsetHeight, part.querySelector('.content:has(.strip)')?.cloneNode(true)];
  if (!patch(part, fresh, { keeps: '.result', isForced })) return;
  const draft = part.querySelector<HTMLElement>('[data-load]');
  draftLoadedAt.delete(draft?.dataset.load);
  // The present slides stay until the draft has loaded, so that the card keeps its size.
  if (content) draft?.replaceChildren(...content.childNodes);
  if (result) part.append(result);
  if (hadFocus) (result ?? part).focus({ preventScroll: true });
  if (part.offsetHeight !== height || part.matches('.job')) ignoreClicksBriefly();
}

const approvalKey = (part: Element) =>
  [...part.querySelectorAll<HTMLInputElement>('[action$="/approve"] [type=hidden]:not([name=drawingHash])')]
    .map(({ value }) => value)
    .join();

/** A person may have read the old version, and be about to approve it. */
function updateAndWarn(part: HTMLElement, fresh: Element | null): void {
  const before = approvalKey(part);
  update(part, fresh);
  const after = approvalKey(part);
  if (before && after && before !== after) showResult(part, 'The post has changed. Look at it again.', true);
}

const isInUse = (part: Element) =>
  part.querySelector('.editor[open], .danger[open]') ||
  changedFields(part).length > 0 ||
  [...part.querySelectorAll('video')].some((video) => !video.paused);

/** `isOutdated` says that a person has acted since the page was requested. */
export async function refresh(isOutdated: () => boolean): Promise<void> {
  const page = parsePage(await read(document.querySelector('main')?.dataset.address || location.href));
  for (const part of document.querySelectorAll<HTMLElement>('[data-part]')) {
    const { id, dataset } = part;
    const source = page.getElementById(id) || !dataset.card ? page : parsePage(await read(dataset.card));
    if (isOutdated()) return;
    if (!isInUse(part)) updateAndWarn(part, source.getElementById(id));
  }
  remember(page);
  const cards = document.getElementById('cards');
  for (const fresh of page.querySelectorAll('#cards > [data-part]')) {
    if (document.getElementById(fresh.id)) continue;
    document.getElementById('empty')?.remove();
    cards?.insertBefore(fresh, cards.querySelector(':scope > .more:last-child'));
    ignoreClicksBriefly();
  }
  await loadDrafts();
}
