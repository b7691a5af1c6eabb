import { LRUCache } from 'lru-cache';
import { readWholeFile } from '../lambdas/domain/compose/renderer.ts';
import type { Content } from '../lambdas/domain/job/content.ts';
import { drawUsable, requirePictureOrChosenCard } from '../lambdas/domain/job/unusable-uploads.ts';
import { describeReason, type Reason } from '../lambdas/domain/language/reason.ts';
import { renderContent } from '../lambdas/features/preview/render-slides.ts';
import type { ConsoleDeps } from './deps.ts';

/** The post goes out without this picture. The message says why. */
export class LeftOutError extends Error {
  override name = 'LeftOutError';
}

type DrawnSlides = (Buffer | Error | undefined)[];

/** The cover and the story have the two indexes after the slides. Rejects with the reason if the picture cannot be drawn. */
export type DrawSlide = (content: Content, index: number) => Promise<Buffer | undefined>;

export const coverIndex = ({ slides }: Content): number => slides.length;
export const storyIndex = ({ slides }: Content): number => slides.length + 1;

const CACHED_BYTES = 400e6;

const toLeftOut = (note: Reason | undefined) => note && new LeftOutError(describeReason(note));

/** Each picture keeps its index, also if one before it is left out. */
async function drawSlides(deps: ConsoleDeps, whole: Content): Promise<DrawnSlides> {
  const { content, unusable, drawn } = await drawUsable(whole, (usable) => renderContent(deps, usable, readWholeFile));
  const slides = whole.slides.map(
    (slide) =>
      drawn.slides[content.slides.indexOf(slide)] ??
      toLeftOut(unusable.find(({ fingerprint }) => fingerprint === slide.fingerprint)?.note),
  );
  return [...slides, drawn.cover, drawn.story ?? toLeftOut(drawn.notes.find(({ code }) => code === 'storyUndrawable'))];
}

export function createSlideCache(deps: ConsoleDeps): DrawSlide {
  const cache = new LRUCache<string, DrawnSlides, Content>({
    max: 30,
    maxSize: CACHED_BYTES,
    sizeCalculation: (drawn) => drawn.reduce((sum, each) => sum + (Buffer.isBuffer(each) ? each.length : 0), 1),
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => drawSlides(deps, context),
  });
  return async (content, index) => {
    // A card that nobody has chosen has the key that it would have without the lost picture.
    requirePictureOrChosenCard(content);
    const slide = (await cache.fetch(`${content.key} ${content.drawingHash}`, { context: content }))?.[index];
    if (slide instanceof Error) throw slide;
    return slide;
  };
}
