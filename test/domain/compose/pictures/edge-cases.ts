import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawText } from '../../../../lambdas/domain/compose/pictures/draw-text.ts';
import { sharp } from '../../../../lambdas/domain/compose/pictures/load-sharp.ts';
import { createCanvas, drawRoundedRect, placeAt, toSharp } from '../../../../lambdas/domain/compose/pictures/raster.ts';
import { BUNDLED_FONTS } from '../../../../lambdas/domain/compose/pictures/register-fonts.ts';
import { landscape } from './landscape.ts';
import type { CardText, RenderCase } from './render-case.ts';
import { SENTENCES } from './sentences.ts';

const drawBoldText = (text: string, size: number, colour: string, width = 900) =>
  drawText(text, { fonts: BUNDLED_FONTS, size, colour, isBold: true }, width);

async function drawSampleLogo(textColour: string, accent: string): Promise<Buffer> {
  const layers = [
    placeAt(drawRoundedRect({ width: 120, height: 120 }, 36, accent), 40, 40),
    placeAt(await drawBoldText('sample', 104, textColour), 190, 52),
  ];
  const create = { width: 640, height: 200, channels: 4, background: '#00000000' } as const;
  return sharp({ create }).composite(layers).png().toBuffer();
}

async function drawPhoneScreenshot(): Promise<Buffer> {
  const rows = ['Living room', 'Kitchen', 'Workshop', 'Garden', 'Garage', 'Attic'].map(async (name, index) => [
    placeAt(drawRoundedRect({ width: 1050, height: 300 }, 40, '#ffffff'), 60, 400 + index * 340),
    placeAt(await drawBoldText(`${name}  ${18 + index}°`, 80, '#222222'), 120, 510 + index * 340),
  ]);
  const layers = [placeAt(await drawBoldText('Sensors', 130, '#0a66c2'), 70, 180), ...(await Promise.all(rows)).flat()];
  return createCanvas({ width: 1170, height: 2532 }, '#e9edf2').composite(layers).png().toBuffer();
}

const NAVY = { background: '#14284b', color: '#ffffff' };
const CREAM = { background: '#faf3e3', color: '#3b2f2a' };
const GREEN = { background: '#0f4c3a', color: '#f4efe1' };
const BOWL: CardText = {
  title: 'My first walnut bowl, after three tries',
  text: 'The first two cracked while drying.\n\nThis time I left it in a paper bag for six weeks.',
};

const EVENT: CardText = {
  title: 'Spring tool swap and open workshop',
  text: 'Bring what you no longer use.',
  layout: { kind: 'event', when: 'Saturday 17 April, 10:00–14:00', where: 'The old boathouse' },
};
const POLL: CardText = {
  title: 'Which finish do you use on bowls?',
  layout: { kind: 'poll', options: ['Walnut oil', 'Beeswax', 'Shellac', 'None at all'] },
};
const STORY = { title: 'The view from the new workshop', credit: 'sample_member · Sample Forum' };
const section = (number: number, title: string, text: string): CardText => ({
  title,
  text,
  layout: { kind: 'section', number, of: 2 },
});

/** Returns the cases by name. Writes the brand's logo into `folder`. */
export async function createEdgeCases(folder: string): Promise<Record<string, RenderCase>> {
  const [dark, light] = await Promise.all([drawSampleLogo('#1b1b1f', '#e4572e'), drawSampleLogo('#ffffff', '#ffb703')]);
  const logoFile = join(folder, 'logo.png');
  writeFileSync(logoFile, light);
  const branded = { ...NAVY, logo: logoFile, stampCode: true };
  const [wide, tall, square, panorama, phone] = await Promise.all([
    landscape(0, 1600, 1200),
    landscape(1, 1200, 1600),
    landscape(2, 1200, 1200),
    landscape(3, 3600, 1000),
    drawPhoneScreenshot(),
  ]);
  const card = (words: CardText, style = NAVY, logo: Buffer | undefined = light): RenderCase => ({
    slides: [words],
    style,
    logo,
  });

  return {
    Latin: card(BOWL),
    event: card(EVENT, CREAM, dark),
    poll: card(POLL, GREEN),
    sections: {
      slides: [
        { title: 'How to dry a green bowl' },
        section(
          1,
          'Rough it out',
          'Leave the wall a tenth as thick as the bowl is wide.\n\nKeep it even, or the rim will crack.',
        ),
        section(
          2,
          'Wait',
          'Weigh the bowl each week, and write the weight on the bag. When it stays the same for three weeks, the wood is dry. '.repeat(
            3,
          ),
        ),
      ],
      style: NAVY,
      logo: light,
    },
    'story of a photo': { slides: [wide], story: STORY, style: NAVY, logo: light },
    'story of an event': { slides: [EVENT], story: { ...STORY, title: 'Spring tool swap' }, brand: branded },
    'reel cover': { slides: [], cover: BOWL, style: GREEN, logo: dark },
    'wide event': { slides: [EVENT, panorama], style: NAVY, logo: light },
    'long event': card({
      title: 'Annual general meeting, followed by the prize-giving and a talk on Japanese joinery',
      text: 'All members may vote.',
      layout: {
        kind: 'event',
        when: 'Wednesday, September 22, 9:30 AM – 2:00 PM EDT',
        where: 'Community hall, 14 Harbour Road, second floor',
      },
    }),
    'long poll': card({
      title: 'Which evening suits you for the beginners’ course?',
      text: 'The course runs for six weeks.',
      layout: {
        kind: 'poll',
        options: Array.from({ length: 7 }, (_, day) => `The evening of ${day + 10} May, at the hall`),
      },
    }),
    'story of a tall photo': { slides: [phone], story: STORY, style: CREAM, logo: dark },
    'wide poll': { slides: [POLL, panorama], style: GREEN },
    ...Object.fromEntries(
      (['ko', 'zh_CN', 'zh_TW', 'he', 'ur', 'th', 'te', 'hy'] as const).map((locale) => [
        locale,
        { slides: [{ title: SENTENCES[locale], text: SENTENCES[locale] }], style: { ...CREAM, locale } },
      ]),
    ),
    'default colours': { slides: [BOWL], style: { background: '#ffffff', color: '#333333' }, logo: dark },
    Cyrillic: card(
      {
        title: 'Как я восстановил старый верстак',
        text: 'Столешницу пришлось выровнять вручную, а тиски собрать заново. Ушло два месяца.',
      },
      GREEN,
    ),
    Greek: card(
      { title: 'Το πρώτο μου ξύλινο σκαμνί', text: 'Το έφτιαξα από ξύλο ελιάς, χωρίς βίδες και χωρίς κόλλα.' },
      CREAM,
      dark,
    ),
    Japanese: card(
      {
        title: '初めての木工、くるみの器を作りました',
        text: '最初の二つは乾燥中に割れてしまいました。今回は六週間ゆっくり乾かしてから、仕上げています。',
        forum: '木工フォーラム',
      },
      CREAM,
      dark,
    ),
    Arabic: card(
      {
        title: 'أول طاولة أصنعها من خشب الجوز',
        text: 'استغرق العمل ستة أسابيع، واستخدمت الأدوات اليدوية فقط. ما رأيكم في النتيجة؟',
        forum: 'منتدى النجارة',
      },
      GREEN,
    ),
    'Persian, stamped': {
      slides: [
        {
          title: 'Raspberry Pi را چگونه راه‌اندازی کنیم؟',
          text: 'می‌خواهم دمای کارگاه را با ۳ حسگر اندازه بگیرم.\nPython را نصب کرده‌ام و همه‌چیز آماده است.',
        },
      ],
      brand: branded,
    },
    emoji: card(
      {
        title: 'We reached 10,000 members 🎉 🥳',
        text: '1️⃣ Thank you ❤️\n2️⃣ Meetups in 🇯🇵 and 🇧🇷\n3️⃣ New badges 👩🏽‍🚀 ✔ for everyone',
      },
      { background: '#5b2a86', color: '#ffffff' },
    ),
    'very long title': card({
      title:
        'Why does my finish turn cloudy when I apply the second coat in a cold garage, even though I waited a full day, sanded with 320 grit, wiped everything down and followed every single instruction on the tin? Pictures inside, please help',
      text: `${BOWL.text} `.repeat(3),
    }),
    'one word': card({ title: 'Hello' }, { background: '#ffd23f', color: '#222222' }, dark),
    'unbroken word': card(
      {
        title: 'Donaudampfschifffahrtsgesellschaftskapitänsmütze',
        text: 'x'.repeat(400),
        author: 'sample_member_'.repeat(6),
      },
      CREAM,
      dark,
    ),
    'markup, no logo': {
      slides: [
        {
          title: '<b>Tips</b> & "tricks" for a < b',
          text: '• Keep it sharp\n• 𝐁𝐨𝐥𝐝 claims ⌬ need proof\n• Z̷̢̛͖͓̰̈́̓̕algo stays put',
        },
      ],
    },
    'clashing colours': card(BOWL, { background: '#e4572e', color: '#e76f51' }),
    'dark logo on dark': card(BOWL, { background: '#111111', color: '#dddddd' }, dark),
    'grey, opaque logo': card(
      BOWL,
      { background: '#777777', color: '#888888' },
      await sharp(square).resize(300).jpeg().toBuffer(),
    ),
    'panorama, pad': { slides: [panorama], style: NAVY },
    'panorama, blur': { slides: [panorama], style: { fit: 'blur' } },
    'screenshot, pad': { slides: [phone], style: NAVY },
    'screenshot, blur': { slides: [phone], style: { fit: 'blur' } },
    'tall, crop': { slides: [await landscape(2, 900, 2000)], style: { fit: 'crop' } },
    'transparent logo': { slides: [dark], style: NAVY },
    'transparent emoji': {
      slides: [
        await toSharp(await drawBoldText('🪚', 500, '#000000'))
          .png()
          .toBuffer(),
      ],
      style: CREAM,
    },
    'tiny GIF': { slides: [await sharp(wide).resize(320).gif().toBuffer()] },
    'rotated CMYK': {
      slides: [
        await sharp(wide)
          .rotate(270)
          .toColourspace('cmyk')
          .withMetadata({ orientation: 6, icc: 'cmyk' })
          .jpeg()
          .toBuffer(),
      ],
    },
    'logo and stamp': { slides: [await landscape(0, 1200, 1500)], brand: branded },
    'mixed carousel': { slides: [BOWL, square, wide, tall], style: { ...GREEN, fit: 'blur' }, logo: light },
    '4:3 cover': { slides: [BOWL, wide], brand: branded },
    'widest cover': { slides: [BOWL, panorama], style: { ...CREAM, fit: 'crop' }, logo: dark },
  };
}
