import type { Slide } from '../../job/content.ts';
import { type Block, column, row } from './block.ts';
import { drawEventPanel, drawPollOptions, drawProgress, drawSectionNumber, type Theme } from './card-details.ts';
import { drawFramed } from './card-frame.ts';
import type { Page } from './card-page.ts';
import type { Sizes } from './draw-text.ts';
import type { FontCoverage } from './font-coverage.ts';
import { chooseAccent, type Palette } from './palette.ts';
import { drawRoundedRect, type Raster, type Size } from './raster.ts';
import { createTypesetter, type Overflow } from './typesetter.ts';

export interface CardStyle {
  palette: Palette;
  fontCoverage: FontCoverage;
  /** The forum's locale, such as `zh_TW`. */
  locale: string | undefined;
  logo: Raster | undefined;
  categoryColour: string | undefined;
  /** The code stamp, if `brand.stampCode` is on. */
  stamp: Raster | undefined;
}

export type Card = Pick<Extract<Slide, { kind: 'card' }>, 'title' | 'text' | 'author' | 'forum' | 'layout'>;

/** A phone's feed shows a card at a third of its size, so 48 pixels here are 16 there. */
const HEADLINE_SIZES: Sizes = [56, 64, 72, 80, 90, 100, 112, 124, 140];
const LONE_HEADLINE_SIZES: Sizes = [...HEADLINE_SIZES, 160, 190];
const LONG_HEADLINE_SIZES: Sizes = [56, 64];
const TEXT_SIZES: Sizes = [44, 48, 54];
const SECTION_HEADING_SIZES: Sizes = [52, 60, 68, 78, 90, 100];
const SECTION_TEXT_SIZES: Sizes = [36, 40, 44, 48, 54, 60, 66];
/** A lower body has no room for the accent bar, or for text that must be cut. */
const MIN_TALL_BODY = 680;

export const headlineLook = ({ palette }: Theme) => ({ colour: palette.text, isBold: true, lineHeight: 1.12 });
const textLook = ({ palette }: Theme) => ({ colour: palette.secondaryText, lineHeight: 1.36 });
const gapFor = (box: Size) => Math.round(Math.min(52, box.height * 0.08));
/** Room for the tail of a g in the largest headline that the box can hold. */
const descentFor = (box: Size) => Math.round(Math.min(34, box.height * 0.08));

/** The part of the box that the items leave, with a gap after each. */
function spaceLeft(box: Size, items: (Size | undefined)[]): Size {
  const used = items.reduce((sum, item) => sum + (item?.height ? item.height + gapFor(box) : 0), 0);
  return { width: box.width, height: box.height - used };
}

const share = ({ width, height }: Size, part: number): Size => ({ width, height: Math.floor(height * part) });

async function drawDetails({ layout, text }: Card, theme: Theme, box: Size): Promise<Block | undefined> {
  if (layout?.kind === 'event') return drawEventPanel(layout, theme, share(box, 0.56));
  if (layout?.kind === 'poll')
    return drawPollOptions(layout, theme, share(box, text ? 0.54 : 0.62), box.height >= MIN_TALL_BODY);
  return undefined;
}

/**
 * The headline grows to about half of the box, and the rest stays empty. A headline that needs more room takes it from
 * the text, and is cut only if it does not fit alone.
 */
async function drawHeadlineAndText(card: Card, theme: Theme, box: Size, others: (Size | undefined)[]) {
  const mayCutText = !card.title || (box.height >= MIN_TALL_BODY && card.layout?.kind !== 'event');
  const drawSentences = (within: Size, overflow: Overflow) =>
    theme.typesetter.paragraphs('text', textLook(theme), TEXT_SIZES, within, overflow);
  const look = { ...headlineLook(theme), descent: descentFor(box) };
  const drawHeadline = (sizes: Sizes, within: Size, overflow: Overflow) =>
    theme.typesetter.paragraphs('title', look, sizes, within, overflow);

  const text = await drawSentences(share(spaceLeft(box, others), card.title ? 0.5 : 1), mayCutText ? 'cut' : 'omit');
  const isAlone = !text && !card.layout;
  const height = Math.min(spaceLeft(box, [...others, text]).height, box.height * (isAlone ? 0.7 : 0.46));
  const headline = await drawHeadline(isAlone ? LONE_HEADLINE_SIZES : HEADLINE_SIZES, { ...box, height }, 'omit');
  if (headline || !card.title) return [headline, text];

  const longHeadline = await drawHeadline(LONG_HEADLINE_SIZES, spaceLeft(box, others), 'cut');
  return [longHeadline, await drawSentences(spaceLeft(box, [...others, longHeadline]), 'omit')];
}

async function drawHeadlineBody(card: Card, theme: Theme, box: Size): Promise<Block> {
  const details = await drawDetails(card, theme, box);
  const hasBar = box.height >= MIN_TALL_BODY && !details;
  const bar = hasBar ? drawRoundedRect({ width: 120, height: 14 }, 7, theme.accent) : undefined;
  return column([bar, ...(await drawHeadlineAndText(card, theme, box, [bar, details])), details], gapFor(box));
}

/** The heading stays modest, because the text is what a section is for. */
async function drawSectionBody(number: number, theme: Theme, box: Size): Promise<Block> {
  const isTall = box.height >= MIN_TALL_BODY;
  const badge = await drawSectionNumber(number, theme, isTall ? 112 : 76);
  const headingBox = share({ ...box, width: isTall ? box.width : box.width - badge.width - 28 }, 0.25);
  // Beside the number, the heading is centred on its glyphs.
  const look = { ...headlineLook(theme), ...(isTall && { descent: descentFor(box) }) };
  const heading = await theme.typesetter.paragraphs('title', look, SECTION_HEADING_SIZES, headingBox);
  const top = isTall ? column([badge, heading], 40) : row([badge, heading], 28);
  const text = await theme.typesetter.paragraphs('text', textLook(theme), SECTION_TEXT_SIZES, spaceLeft(box, [top]));
  return column([top, text], gapFor(box));
}

export function createTheme(
  words: Pick<Card, 'title' | 'text'>,
  { palette, fontCoverage, locale, logo, categoryColour }: CardStyle,
): Theme {
  return {
    palette,
    accent: chooseAccent(palette, logo, categoryColour),
    typesetter: createTypesetter(words, fontCoverage, locale),
  };
}

export async function drawCard(card: Card, page: Page, style: CardStyle): Promise<Buffer> {
  const theme = createTheme(card, style);
  const section = card.layout?.kind === 'section' ? card.layout : undefined;
  const around = {
    author: card.author,
    forum: card.forum,
    logo: style.logo,
    badges: [section && drawProgress(section, theme), style.stamp],
    position: section?.number ?? 0,
    isLast: section !== undefined && section.number === section.of,
  };
  return drawFramed(page, theme, around, (box) =>
    section ? drawSectionBody(section.number, theme, box) : drawHeadlineBody(card, theme, box),
  );
}
