import { type Block, column, overlay, row, shift, toLayers } from './block.ts';
import { drawDisc, type Theme } from './card-details.ts';
import type { Page } from './card-page.ts';
import { resizeLogo } from './logo-cache.ts';
import { chooseBackground, type Palette, tintBackground } from './palette.ts';
import { addBackingPlate, createCanvas, encodeJpeg, type Raster, type Size } from './raster.ts';

/** What surrounds the body of a card or a story. */
export interface Surroundings {
  author: string;
  forum: string;
  logo: Raster | undefined;
  /** Go at the end of the byline. */
  badges: (Block | Raster | undefined)[];
  /** The position in a text carousel. The cover is 0. */
  position: number;
  isLast: boolean;
}

/** In a lower area, the logo moves into the byline. */
const MIN_HEIGHT_FOR_HEADER = 900;

async function drawLogo(logo: Raster, box: Size, { background }: Palette): Promise<Raster> {
  const plateColour = chooseBackground(logo, background);
  if (plateColour === background) return resizeLogo(logo, box);
  return addBackingPlate(await resizeLogo(logo, { width: box.width - 32, height: box.height - 20 }), plateColour, 16);
}

async function drawHeaderAndByline({ area }: Page, { typesetter, palette }: Theme, around: Surroundings) {
  const hasHeader = area.height >= MIN_HEIGHT_FOR_HEADER;
  const bold = { colour: palette.text, isBold: true };
  const logoBox = hasHeader ? { width: 420, height: 84 } : { width: 230, height: 56 };
  const logo = around.logo && (await drawLogo(around.logo, logoBox, palette));
  const drawForumAsHeader = () =>
    typesetter.label(around.forum, 'the forum’s name', bold, [44], { ...area, height: 76 });
  const header = hasHeader ? (logo ?? (await drawForumAsHeader())) : undefined;

  const badges = row([...around.badges, hasHeader ? undefined : logo], 28);
  const box = { width: area.width - badges.width - 48, height: 64 };
  const author = await typesetter.label(around.author, 'the author’s name', bold, [34, 40], box);
  // The forum's name is in the byline unless it is the header, or the logo stands for it there.
  const forum = hasHeader === Boolean(logo) ? around.forum : '';
  const secondary = { colour: palette.secondaryText };
  const names = column([author, await typesetter.label(forum, 'the forum’s name', secondary, [34], box)], 14);
  const end = shift(badges, area.width - names.width - badges.width, 0);
  return { header, byline: row([names, end], 0) };
}

/** Faint discs. In a text carousel each disc crosses into the next slide, at the top and the bottom in turn. */
function drawDiscs({ frame }: Page, { palette, accent }: Theme, { position, isLast }: Surroundings): Block {
  const diameter = Math.round(Math.min(frame.height * 0.66, 900));
  const disc = drawDisc(diameter, tintBackground(palette, accent));
  const topOf = (index: number) => (index % 2 === 0 ? -diameter * 0.36 : frame.height - diameter * 0.64);
  const leaving = shift(disc, frame.width - diameter * 0.58, topOf(position));
  const entering = shift(disc, -diameter * 0.58, topOf(position + 1));
  const isFullScreen = frame.height > frame.width * 1.5;
  return overlay(isLast ? undefined : leaving, position > 0 || isFullScreen ? entering : undefined);
}

/** Draws the background, the logo and the byline, and centres the body in the space between them. */
export async function drawFramed(
  page: Page,
  theme: Theme,
  around: Surroundings,
  drawBody: (box: Size) => Promise<Block>,
): Promise<Buffer> {
  const { frame, area } = page;
  const { header, byline } = await drawHeaderAndByline(page, theme, around);
  const clearance = Math.round(Math.min(68, area.height * 0.07));
  const top = header ? header.height + clearance : 0;
  const height = Math.floor(area.height - top - (byline.height && byline.height + clearance));
  const body = await drawBody({ width: area.width, height });

  const content = overlay(
    header,
    shift(body, 0, top + (height - body.height) / 2),
    shift(byline, 0, area.height - byline.height),
  );
  const all = overlay(drawDiscs(page, theme, around), shift(content, (frame.width - area.width) / 2, area.top));
  const layers = toLayers(all, frame, theme.typesetter.isMirrored);
  return encodeJpeg(createCanvas(frame, theme.palette.background).composite(layers), 'graphic');
}
