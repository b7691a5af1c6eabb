import { LRUCache } from 'lru-cache';
import { readWholeFile } from '../lambdas/domain/compose/renderer.ts';
import { BridgeError } from '../lambdas/domain/errors.ts';
import type { Content } from '../lambdas/domain/job/content.ts';
import { leaveOutOrThrow, requirePictureOrChosenCard } from '../lambdas/domain/job/unusable-uploads.ts';
import { describeReason } from '../lambdas/domain/language/reason.ts';
import { renderContent } from '../lambdas/features/preview/render-slides.ts';
import type { ConsoleDeps } from './deps.ts';

export type DrawnSlide =
  /** The frame depends on every photo. So a picture is not final while another one could not be fetched. */
  | { kind: 'drawn'; file: Buffer; isFinal: boolean }
  /** The post goes out without this picture. */
  | { kind: 'leftOut'; why: string }
  /** The post has no such picture. */
  | { kind: 'none' };

type Outcome = DrawnSlide | { kind: 'unfetched'; error: BridgeError };

/** The cover and the story have the two indexes after the slides. Rejects with the reason if the picture cannot be drawn. */
export type DrawSlide = (content: Content, index: number) => Promise<DrawnSlide>;

export const coverIndex = ({ slides }: Content): number => slides.length;
export const storyIndex = ({ slides }: Content): number => slides.length + 1;

const CACHED_BYTES = 400e6;

const findUnfetched = (outcomes: Map<string, Outcome>) =>
  [...outcomes.values()].find((outcome) => outcome.kind === 'unfetched');

/** Returns the fingerprint of the slide that the error is about, and that slide's outcome. Throws if no slide would remain. */
function setSlideAside(content: Content, error: unknown, setAside: Map<string, Outcome>): [string, Outcome] {
  const { slides } = content;
  if (error instanceof BridgeError && error.detail.request) {
    const fingerprint = slides[error.detail.slide ?? -1]?.fingerprint;
    if (fingerprint && slides.length > 1) return [fingerprint, { kind: 'unfetched', error }];
  }
  try {
    const { fingerprint, note } = leaveOutOrThrow(content, error);
    return [fingerprint, { kind: 'leftOut', why: describeReason(note) }];
  } catch (fatal) {
    // The post may yet have a usable picture.
    throw findUnfetched(setAside)?.error ?? fatal;
  }
}

/** One bad file does not hide the others, and each picture keeps its index. */
async function drawSlides(
  deps: ConsoleDeps,
  whole: Content,
  setAside = new Map<string, Outcome>(),
): Promise<Outcome[]> {
  const content = { ...whole, slides: whole.slides.filter(({ fingerprint }) => !setAside.has(fingerprint)) };
  try {
    const { slides, cover, story, notes } = await renderContent(deps, content, readWholeFile);
    const isFinal = !findUnfetched(setAside);
    const drawn = (file: Buffer | undefined): Outcome => (file ? { kind: 'drawn', file, isFinal } : { kind: 'none' });
    const storyNote = notes.find(({ code }) => code === 'storyUndrawable');
    return [
      ...whole.slides.map((slide) => setAside.get(slide.fingerprint) ?? drawn(slides[content.slides.indexOf(slide)])),
      drawn(cover),
      storyNote ? { kind: 'leftOut', why: describeReason(storyNote) } : drawn(story),
    ];
  } catch (error) {
    return drawSlides(deps, whole, new Map([...setAside, setSlideAside(content, error, setAside)]));
  }
}

export function createSlideCache(deps: ConsoleDeps): DrawSlide {
  const cache = new LRUCache<string, Outcome[], Content>({
    max: 30,
    maxSize: CACHED_BYTES,
    sizeCalculation: (all) => all.reduce((sum, each) => sum + (each.kind === 'drawn' ? each.file.length : 0), 1),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => drawSlides(deps, context),
  });
  return async (content, index) => {
    // A card that nobody has chosen has the key that it would have without the lost picture.
    requirePictureOrChosenCard(content);
    const key = `${content.key} ${content.drawingHash}`;
    const forceRefresh = cache.peek(key)?.[index]?.kind === 'unfetched';
    const outcome = (await cache.fetch(key, { context: content, forceRefresh }))?.[index] ?? { kind: 'none' };
    if (outcome.kind === 'unfetched') throw outcome.error;
    return outcome;
  };
}
