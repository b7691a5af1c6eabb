import { LRUCache } from 'lru-cache';
import { readWholeFile } from '../lambdas/domain/compose/renderer.ts';
import type { Content } from '../lambdas/domain/job/content.ts';
import { SECOND } from '../lambdas/domain/time.ts';
import { startRendering } from '../lambdas/features/preview/render-slides.ts';
import type { ConsoleDeps } from './deps.ts';

type DrawnSlides = PromiseSettledResult<Buffer | undefined>[];

/** The cover and the story have the two indexes after the slides. Rejects with the reason if the picture cannot be drawn. */
export type DrawSlide = (content: Content, index: number) => Promise<Buffer | undefined>;

export const coverIndex = ({ slides }: Content): number => slides.length;
export const storyIndex = ({ slides }: Content): number => slides.length + 1;

const CACHED_BYTES = 400e6;
const RETRY_AFTER = 10 * SECOND;

/** One slide's error does not hide the other slides, so a person can see which slide to drop. */
async function drawSlides(deps: ConsoleDeps, content: Content): Promise<DrawnSlides> {
  const session = await startRendering(deps, content);
  const files = [
    ...content.slides.map((_, index) => session.render(index)),
    content.cover && session.renderCover(),
    content.story && session.renderStory(),
  ];
  const drawn = await Promise.allSettled(files.map((file) => file?.then(readWholeFile)));
  await session.close();
  return drawn;
}

export function createSlideCache(deps: ConsoleDeps): DrawSlide {
  const cache = new LRUCache<string, DrawnSlides, Content>({
    max: 30,
    maxSize: CACHED_BYTES,
    sizeCalculation: (drawn) => drawn.reduce((sum, each) => sum + (('value' in each && each.value?.length) || 0), 1),
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context, options }) {
      const drawn = await drawSlides(deps, context);
      if (drawn.some(({ status }) => status === 'rejected')) options.ttl = RETRY_AFTER;
      return drawn;
    },
  });
  return async (content, index) => {
    const slide = (await cache.fetch(`${content.key} ${content.drawingHash}`, { context: content }))?.[index];
    if (slide?.status === 'rejected') throw slide.reason;
    return slide?.value;
  };
}
