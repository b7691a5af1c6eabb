/** Puts the reason in the place of a slide that does not show, and brings the slide back when its file can be fetched. */

type Slide = HTMLImageElement | HTMLVideoElement;

const CANNOT_PLAY = 'This browser cannot show the video. Watch it in the forum post.';
const RETRY_MS = 15_000;
const LEFT_OUT = 410;
const CANNOT_GO_OUT = 422;

/** Without a reason, the slide shows again. `blocks` says that the post cannot be approved meanwhile. */
function showReason(slide: Slide, textContent?: string, blocks = false): void {
  const shown = slide.closest('a') ?? slide;
  shown.parentElement?.querySelector(':scope > .undrawn')?.remove();
  shown.hidden = textContent !== undefined;
  const className = `error undrawn ${blocks ? 'blocks' : ''}`;
  if (shown.hidden) shown.after(Object.assign(document.createElement('p'), { className, textContent }));
  const card = slide.closest('.job');
  card?.querySelector('[action$="/approve"] button')?.toggleAttribute('disabled', card.matches(':has(.blocks)'));
}

/** The other pictures are loaded again too, because their frame can depend on this one. */
function reload(slide: Slide): void {
  showReason(slide);
  for (const each of new Set([slide, ...(slide.closest('.strip')?.querySelectorAll('img') ?? [])])) {
    const address = new URL(each.src);
    address.searchParams.set('again', String(Date.now()));
    each.src = address.href;
  }
}

async function explainError(slide: Slide): Promise<void> {
  if (!slide.isConnected) return;
  const response = await fetch(slide.src, { headers: { range: 'bytes=0-0' } }).catch(() => undefined);
  if (response?.ok) {
    if (!slide.src.includes('again=') || slide.closest('[hidden]')) reload(slide);
    else showReason(slide, slide.matches('video') ? CANNOT_PLAY : 'The picture did not load. Load the page again.');
    return;
  }
  if (response) showReason(slide, await response.text(), response.status !== LEFT_OUT);
  if (response?.status !== LEFT_OUT && response?.status !== CANNOT_GO_OUT)
    setTimeout(() => void explainError(slide), RETRY_MS);
}

function check(slide: EventTarget | null): void {
  if (!(slide instanceof Element) || !slide.matches('.strip :is(img, video), .slides video')) return;
  if (slide instanceof HTMLImageElement && slide.complete && slide.naturalWidth === 0 && !slide.closest('[hidden]'))
    void explainError(slide);
  if (!(slide instanceof HTMLVideoElement)) return;
  if (slide.error) void explainError(slide);
  // Without a decoder for HEVC, a browser plays only the sound.
  else if (slide.readyState > 0 && slide.videoWidth === 0) showReason(slide, CANNOT_PLAY);
}

// These events do not bubble, and may have come before this script.
for (const type of ['error', 'loadedmetadata']) document.addEventListener(type, ({ target }) => check(target), true);
for (const slide of document.querySelectorAll('img, video')) check(slide);
