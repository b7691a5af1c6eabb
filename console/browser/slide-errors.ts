/** Puts the reason in the place of a slide that does not show. */

const CANNOT_PLAY = 'This browser cannot show the video. Watch it in the forum post.';

function replaceWithReason(slide: Element, textContent: string): void {
  const reason = Object.assign(document.createElement('p'), { className: 'error undrawn', textContent });
  (slide.closest('a') ?? slide).replaceWith(reason);
}

async function explainError(slide: HTMLImageElement | HTMLVideoElement): Promise<void> {
  const response = await fetch(slide.src, { headers: { range: 'bytes=0-0' } }).catch(() => undefined);
  // With 410, the post goes out without this picture. With 422, the post cannot go out.
  if (response?.status === 410) replaceWithReason(slide, await response.text());
  else if (response?.status === 422) {
    slide.closest('.job')?.querySelector('[action$="/approve"] button')?.setAttribute('disabled', '');
    replaceWithReason(slide, await response.text());
  } else if (response?.ok && slide.matches('video')) replaceWithReason(slide, CANNOT_PLAY);
}

function check(slide: EventTarget | null): void {
  if (!(slide instanceof Element) || !slide.matches('.strip :is(img, video), .slides video')) return;
  if (slide instanceof HTMLImageElement && slide.complete && slide.naturalWidth === 0) void explainError(slide);
  if (!(slide instanceof HTMLVideoElement)) return;
  if (slide.error) void explainError(slide);
  // Without a decoder for HEVC, a browser plays only the sound.
  else if (slide.readyState > 0 && slide.videoWidth === 0) replaceWithReason(slide, CANNOT_PLAY);
}

// These events do not bubble, and may have come before this script.
for (const type of ['error', 'loadedmetadata']) document.addEventListener(type, ({ target }) => check(target), true);
for (const slide of document.querySelectorAll('img, video')) check(slide);
