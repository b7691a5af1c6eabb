import { type Renderer, type RenderSession, readWholeFile } from '../../domain/compose/renderer.ts';
import { BridgeError } from '../../domain/errors.ts';
import type { Card, Content } from '../../domain/job/content.ts';
import { findEditableCard } from '../../domain/job/edited-card.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { drawUsable, NoUsablePictureError } from '../../domain/job/unusable-uploads.ts';
import { InvalidRequestError } from '../../domain/refusals.ts';
import type { ClientDeps } from '../../services/deps.ts';
import { renderContent, startRendering } from '../preview/render-slides.ts';

type RenderDeps = ClientDeps & { renderer: Renderer };

async function drawInSession(deps: RenderDeps, content: Content, draw: (session: RenderSession) => Promise<Buffer[]>) {
  const session = await startRendering(deps, content);
  try {
    return await draw(session);
  } finally {
    await session.close();
  }
}

/** Whether the job has failed in a way that a card in place of its uploads may solve. */
export const hasFailedWithUploads = (job: Job, content: Content): boolean =>
  isIn(job, 'failed') && (job.reason.code === 'noUsablePicture' || !findEditableCard(content));

/** Whether a card edit takes the place of the uploads. Before the publisher has tried them, only drawing can tell. */
export async function mayReplaceUploads(
  deps: ClientDeps & { renderer?: Renderer },
  job: Job,
  content: Content,
): Promise<boolean> {
  const { renderer } = deps;
  if (content.slides.every(({ kind }) => kind === 'card')) return false;
  if (hasFailedWithUploads(job, content)) return true;
  if (!renderer) return false;
  return drawUsable(content, (usable) => renderContent({ ...deps, renderer }, usable, async () => {})).then(
    () => false,
    (error: unknown) => (error instanceof BridgeError ? error instanceof NoUsablePictureError : Promise.reject(error)),
  );
}

/** A permanent error in drawing a card means that no font has one of its characters. */
function refuseUndrawable(error: unknown): never {
  const isRefused = error instanceof BridgeError && error.kind === 'permanent' && !error.detail.request;
  throw isRefused ? new InvalidRequestError({ code: 'cardNotDrawable' }) : error;
}

/** Draws the cards in the post's own frame, which its photos decide. */
async function drawAsSlides(deps: RenderDeps, content: Content, cards: Card[]): Promise<Buffer[]> {
  const { drawn } = await drawUsable({ ...content, slides: [...cards, ...content.slides] }, (usable) =>
    drawInSession(deps, usable, (session) =>
      Promise.all(cards.map((_, index) => session.render(index).then(readWholeFile, refuseUndrawable))),
    ),
  );
  return drawn;
}

async function drawAsCovers(deps: RenderDeps, content: Content, cards: Card[]): Promise<Buffer[]> {
  const draw = async (session: RenderSession) => [await session.renderCover().then(readWholeFile, refuseUndrawable)];
  return (await Promise.all(cards.map((cover) => drawInSession(deps, { ...content, cover }, draw)))).flat();
}

/**
 * Throws unless the card shows all its words. The renderer cuts or omits what does not fit, and does not report it.
 * So the card is also drawn with one more word: if the picture stays the same, the end of that text is not on it.
 */
export async function requireCardFits(deps: RenderDeps, content: Content, card: Card): Promise<void> {
  const cards = [card, { ...card, title: `${card.title} x` }];
  if (card.text) cards.push({ ...card, text: `${card.text} x` });
  const [picture, longerTitle, longerText] = await (content.cover ? drawAsCovers : drawAsSlides)(deps, content, cards);
  if (longerTitle && picture?.equals(longerTitle)) throw new InvalidRequestError({ code: 'cardHeadlineTooLong' });
  if (longerText && picture?.equals(longerText)) throw new InvalidRequestError({ code: 'cardTextTooLong' });
}
