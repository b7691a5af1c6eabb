import type { Content } from '../../job/content.ts';
import { column, shift } from './block.ts';
import { drawFramed } from './card-frame.ts';
import { STORY_PAGE } from './card-page.ts';
import { decodePicture, type Picture } from './decode-picture.ts';
import { type Card, type CardStyle, createTheme, drawCard, headlineLook } from './draw-card.ts';
import { scaleToFit } from './frame-size.ts';
import { chooseBackground } from './palette.ts';
import { drawRoundedRect, placeAt, type Raster, type Size, toRaster, toSharp } from './raster.ts';

type Story = NonNullable<Content['story']>;

const GAP = 48;

/** The whole picture, with round corners. */
async function drawRoundedPhoto(picture: Picture, box: Size, background: string): Promise<Raster> {
  const decoded = await decodePicture(picture, scaleToFit(picture, box));
  const photo = await toRaster(toSharp(decoded).flatten({ background: chooseBackground(decoded, background) }));
  const mask = placeAt(drawRoundedRect(photo, 32, '#ffffff'), 0, 0);
  return toRaster(
    toSharp(photo)
      .ensureAlpha()
      .composite([{ ...mask, blend: 'dest-in' }]),
  );
}

/** A photo goes above the title. A card is set again for the taller page. With neither, the title stands alone. */
export function drawStory(
  { title, credit }: Story,
  subject: Picture | Card | undefined,
  style: CardStyle,
): Promise<Buffer> {
  if (!subject || !('bytes' in subject))
    return drawCard({ text: '', ...subject, title, author: credit, forum: '' }, STORY_PAGE, style);

  const theme = createTheme({ title, text: '' }, style);
  const around = { author: credit, forum: '', logo: style.logo, badges: [style.stamp], position: 0, isLast: false };
  return drawFramed(STORY_PAGE, theme, around, async (box) => {
    const titleBox = { ...box, height: Math.max(170, box.height - GAP - scaleToFit(subject, box).height) };
    const headline = await theme.typesetter.paragraphs(
      'title',
      headlineLook(theme),
      [52, 60, 68, 78, 90, 104],
      titleBox,
    );
    const photoBox = { ...box, height: box.height - (headline ? headline.height + GAP : 0) };
    const photo = await drawRoundedPhoto(subject, photoBox, style.palette.background);
    return column([shift(photo, (box.width - photo.width) / 2, 0), headline], GAP);
  });
}
