import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { BridgeError } from '../../errors.ts';
import type { Content, Slide } from '../../job/content.ts';
import { describeReason, type Reason } from '../../language/reason.ts';
import type { Download, MediaFile, RenderSession } from '../renderer.ts';
import { prepareVideo, type Video } from '../video/prepare-video.ts';
import { describeCarouselRisks, MAX_VIDEO_BYTES } from '../video/video-limits.ts';
import { feedPage, REEL_COVER_PAGE } from './card-page.ts';
import { completeJpeg } from './complete-jpeg.ts';
import { inspectPicture, type Picture } from './decode-picture.ts';
import { describeSlide } from './describe-slide.ts';
import { type CardStyle, drawCard } from './draw-card.ts';
import { drawPhoto } from './draw-photo.ts';
import { drawStory } from './draw-story.ts';
import type { FontCoverage } from './font-coverage.ts';
import { chooseFrame } from './frame-size.ts';
import { sharp } from './load-sharp.ts';
import type { LogoCache } from './logo-cache.ts';
import { drawCodeStamp, drawLogoOverlay, placeCodeStamp } from './overlays.ts';
import type { Palette } from './palette.ts';
import type { PictureLimits } from './picture-limits.ts';

/** The brand settings and caches that a renderer passes to each session. */
export interface RenderOptions {
  palette: Palette;
  stampCode: boolean;
  logos: LogoCache;
  limits: PictureLimits;
  fontCoverage(): Promise<FontCoverage>;
}

/** Downloads a slide's file. An error names the slide, and gives `sizeFix` for a file that is too large. */
async function* downloadSlide(slides: Slide[], index: number, chunks: AsyncIterable<Uint8Array>, sizeFix = '') {
  try {
    yield* chunks;
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    const file = describeSlide(slides, index);
    const reason: Reason = { code: error.detail.isTooLarge ? 'fileTooLarge' : 'fileUnfetched', file };
    const message = `${describeReason(file)} could not be fetched. ${error.message}${error.detail.isTooLarge ? sizeFix : ''}`;
    throw new BridgeError(error.kind, message, { ...error.detail, slide: index, reason });
  }
}

/** Records in an error which slide it is about. */
const rethrowForSlide = (slide: number) => (error: unknown) => {
  if (error instanceof BridgeError) error.detail.slide = slide;
  throw error;
};

const toMediaFile = (jpeg: Buffer): MediaFile => ({ type: 'image/jpeg', size: jpeg.length, open: () => jpeg });

/** The frame size depends on every photo, so all photos are downloaded even if only one slide is needed. */
async function fetchPhotos(
  slides: Slide[],
  download: Download,
  limits: PictureLimits,
): Promise<(Picture | undefined)[]> {
  const limit = pLimit(limits.downloadsAtOnce);
  const sizeFix = limits.isReduced ? ' Use a smaller copy, or raise the setting publisherMemory.' : '';
  const fetch = async (slide: Slide, index: number) => {
    if (slide.kind !== 'photo') return undefined;
    const bytes = await buffer(downloadSlide(slides, index, download(slide.source, limits.fileBytes), sizeFix));
    const picture = await inspectPicture(bytes, describeSlide(slides, index), limits).catch(rethrowForSlide(index));
    return picture.isJpeg ? completeJpeg(picture) : picture;
  };
  return limit.map(slides, fetch).finally(() => limit.clearQueue());
}

export async function openRenderSession(
  { slides, cover, story, style: postStyle }: Content,
  download: Download,
  options: RenderOptions,
): Promise<RenderSession> {
  const { palette, logos, limits } = options;
  const pictures = await fetchPhotos(slides, download, limits);
  const brandLogo = slides.some(({ kind }) => kind !== 'video') ? await logos.loadBrandLogo() : undefined;
  const stamp = options.stampCode ? await drawCodeStamp(postStyle.code, palette) : undefined;
  const videos: Promise<Video>[] = [];
  const isCarousel = slides.length > 1;
  // Instagram crops a carousel to its first slide. A video cannot be padded, so in first place it sets the frame.
  const firstVideo = isCarousel && slides[0]?.kind === 'video' ? await loadVideo(slides[0].source, 0) : undefined;
  const frame = chooseFrame(firstVideo ? [firstVideo.facts] : pictures.filter((picture) => picture !== undefined));
  const stamps = stamp ? [placeCodeStamp(stamp, frame)] : [];
  const overlays = brandLogo
    ? [await drawLogoOverlay(brandLogo, frame, palette).catch(closeAndRethrow), ...stamps]
    : stamps;
  // One photo is encoded while others are decoded. The limit makes early slides finish first, so their uploads can start.
  const limitDrawing = pLimit(limits.limitDecodes.concurrency + 1);

  function loadVideo(source: string, index: number): Promise<Video> {
    videos[index] ??= prepareVideo(
      downloadSlide(slides, index, download(source, MAX_VIDEO_BYTES)),
      describeSlide(slides, index),
      index,
    );
    return videos[index];
  }

  async function closeAndRethrow(error: unknown): Promise<never> {
    await firstVideo?.close();
    throw error;
  }

  async function loadCardStyle(): Promise<CardStyle> {
    const [fontCoverage, logo] = await Promise.all([
      options.fontCoverage(),
      logos.loadBrandLogo() ?? logos.loadForumLogo(postStyle.logoUrl, download),
    ]);
    return { palette, fontCoverage, logo, stamp, locale: postStyle.locale, categoryColour: postStyle.accent };
  }

  return {
    async render(index, width) {
      const toFile = async (jpeg: Buffer) =>
        toMediaFile(width ? await sharp(jpeg).resize({ width }).jpeg().toBuffer() : jpeg);
      const [slide, picture] = [slides[index], pictures[index]];
      if (picture) {
        const style = { frame, overlays, fit: postStyle.fit, background: palette.background };
        return toFile(await limitDrawing(drawPhoto, picture, style).catch(rethrowForSlide(index)));
      }
      if (slide?.kind === 'card')
        return toFile(await limitDrawing(drawCard, slide, feedPage(frame), await loadCardStyle()));
      if (slide?.kind !== 'video') throw new RangeError(`The post has no slide ${index}.`);
      const video = await loadVideo(slide.source, index);
      const risks = isCarousel ? describeCarouselRisks(video.facts, describeSlide(slides, index), frame) : [];
      return { ...video, notes: [...(video.notes ?? []), ...risks] };
    },

    async renderCover() {
      if (!cover) throw new RangeError('The post has no cover.');
      return toMediaFile(await drawCard(cover, REEL_COVER_PAGE, await loadCardStyle()));
    },

    async renderStory() {
      if (!story) throw new RangeError('The post has no story.');
      const subject = pictures[0] ?? (slides[0]?.kind === 'card' ? slides[0] : cover);
      return toMediaFile(await drawStory(story, subject, await loadCardStyle()));
    },

    async close() {
      await Promise.allSettled(videos.splice(0).map(async (video) => (await video).close()));
    },
  };
}
