import { areOptionsShort, POLL_ROWS } from '../poll-grid.ts';
import { type Block, centreOn, column, overlay, row, shift } from './block.ts';
import { sharp } from './load-sharp.ts';
import { createPalette, type Palette } from './palette.ts';
import { drawRoundedRect, type Raster, type Size, toRaster } from './raster.ts';
import type { Typesetter } from './typesetter.ts';

/** What every part of a card is drawn with. */
export interface Theme {
  typesetter: Typesetter;
  palette: Palette;
  accent: string;
}

/** Outlines on a grid of 24 by 24. */
const ICONS = {
  calendar: '<rect x="3" y="4.5" width="18" height="17" rx="3"/><path d="M3 10.5h18M8 2v4.5M16 2v4.5"/>',
  place:
    '<path d="M12 22.5C7 17.5 4.5 13.5 4.5 9.5a7.5 7.5 0 0 1 15 0c0 4-2.5 8-7.5 13z"/><circle cx="12" cy="9.5" r="2.6"/>',
};
const ICON_SIZE = 64;

function drawIcon(name: keyof typeof ICONS, colour: string): Promise<Raster> {
  const stroke = `fill="none" stroke="${colour}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"`;
  const size = `width="${ICON_SIZE}" height="${ICON_SIZE}" viewBox="0 0 24 24"`;
  return toRaster(sharp(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" ${size} ${stroke}>${ICONS[name]}</svg>`)));
}

export const drawDisc = (diameter: number, colour: string): Raster =>
  drawRoundedRect({ width: diameter, height: diameter }, diameter, colour);

const textColourOn = ({ accent, palette }: Theme) => createPalette(accent, palette.background).text;

/** The time and the place, on a panel in the accent colour. */
export async function drawEventPanel(
  { when, where = '' }: { when: string; where?: string },
  theme: Theme,
  box: Size,
): Promise<Block> {
  const [padding, gap] = box.height < 300 ? [26, 14] : [48, 34];
  const colour = textColourOn(theme);
  const width = box.width - 2 * padding - ICON_SIZE - 32;
  const height = box.height - 2 * padding - (where ? gap : 0);
  const look = { colour, lineHeight: 1.22 };

  const placeBox = { width, height: Math.min(130, height * 0.45) };
  const place = await theme.typesetter.label(where, 'the event’s place', look, [38, 44, 50], placeBox);
  const timeBox = { width, height: Math.min(210, height - (place ? Math.max(ICON_SIZE, place.height) : 0)) };
  const time = await theme.typesetter.label(
    when,
    'the event’s time',
    { ...look, isBold: true },
    [36, 42, 48, 56],
    timeBox,
  );
  const lines = column(
    [
      time && row([await drawIcon('calendar', colour), time], 32),
      place && row([await drawIcon('place', colour), place], 32),
    ],
    gap,
  );
  const panel = drawRoundedRect({ width: box.width, height: Math.ceil(lines.height) + 2 * padding }, 36, theme.accent);
  return overlay(panel, shift(lines, padding, padding));
}

const [OPTION_GAP, MIN_OPTION_HEIGHT, MAX_OPTION_HEIGHT] = [14, 72, 120];

/**
 * The options as a ballot. If they do not all fit, the last place says how many more there are. On a tall card the
 * ballot may outgrow its box, so that the card lists as many options as the job's note says.
 */
export async function drawPollOptions(
  { options, more = 0 }: { options: string[]; more?: number | undefined },
  { typesetter, palette, accent }: Theme,
  box: Size,
  isTall: boolean,
): Promise<Block> {
  const rowsInBox = Math.max(1, Math.floor((box.height + OPTION_GAP) / (MIN_OPTION_HEIGHT + OPTION_GAP)));
  const maxRows = isTall ? POLL_ROWS : rowsInBox;
  const places = options.length + Math.sign(more);
  const columns = places > maxRows && (areOptionsShort(options) || maxRows < 3) ? 2 : 1;
  const shown = places > maxRows * columns ? options.slice(0, maxRows * columns - 1) : options;
  const hidden = options.length + more - shown.length;
  const rows = Math.ceil((shown.length + Math.sign(hidden)) / columns);
  const width = Math.floor((box.width + OPTION_GAP) / columns) - OPTION_GAP;
  const evenHeight = Math.floor((box.height + OPTION_GAP) / Math.max(1, rows)) - OPTION_GAP;
  const height = Math.min(MAX_OPTION_HEIGHT, Math.max(MIN_OPTION_HEIGHT, evenHeight));

  const inside = drawRoundedRect({ width: width - 6, height: height - 6 }, 27, palette.background);
  const outline = centreOn(drawRoundedRect({ width, height }, 30, palette.secondaryText), inside);
  const ring = centreOn(drawDisc(44, accent), drawDisc(30, palette.background));
  const look = { colour: palette.text, isBold: true, lineHeight: 1.1 };
  const labelBox = { width: width - 128, height: height - 18 };
  // One size for all options, so that none looks preferred.
  const longest = Math.max(...shown.map((option) => option.length));
  const size = Math.round(Math.min(48, Math.max(38, labelBox.width / longest / 0.6)));
  const drawOption = async (text: string, isOption: boolean) => {
    const label = await typesetter.label(text, 'the poll’s options', look, [size], labelBox);
    const line = row([isOption ? ring : undefined, label], 24);
    return overlay(isOption ? outline : undefined, shift(line, 30, (height - line.height) / 2));
  };

  const cells = await Promise.all(shown.map((option) => drawOption(option, true)));
  if (hidden > 0) cells.push(await drawOption(`+${hidden}`, false));
  return overlay(
    ...cells.map((cell, index) =>
      shift(cell, (index % columns) * (width + OPTION_GAP), Math.floor(index / columns) * (height + OPTION_GAP)),
    ),
  );
}

/** A section's number, on a disc in the accent colour. */
export async function drawSectionNumber(number: number, theme: Theme, diameter: number): Promise<Block> {
  const look = { colour: textColourOn(theme), isBold: true };
  const box = { width: diameter, height: diameter };
  const digits = await theme.typesetter.label(String(number), 'the number', look, [Math.round(diameter * 0.56)], box);
  return centreOn(drawDisc(diameter, theme.accent), digits);
}

/** One dot for each section. The current section has a longer one. */
export function drawProgress({ number, of }: { number: number; of: number }, { palette, accent }: Theme): Block {
  const dots = Array.from({ length: of }, (_, index) =>
    index + 1 === number ? drawRoundedRect({ width: 44, height: 14 }, 7, accent) : drawDisc(14, palette.secondaryText),
  );
  return row(dots, of > 10 ? 6 : 12);
}
