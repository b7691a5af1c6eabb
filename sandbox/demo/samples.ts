import { DateTime } from 'luxon';
import type { DemoPost } from './member-post.ts';
import type { Scene } from './scenes.ts';

export const DEMO_CATEGORIES = {
  showcase: 'Showcase: goes out at once',
  photos: 'Photos: a moderator approves',
  chat: 'Chat: stays on the forum',
  staff: 'Staff: private',
} as const;

export interface Sample extends Omit<DemoPost, 'files'> {
  category: keyof typeof DEMO_CATEGORIES;
  /** By their descriptions. */
  pictures?: Record<string, Scene>;
}

/** The markup of Discourse's events plugin, for a Saturday that is always still to come. */
export function sampleEvent(): string {
  const day = DateTime.utc().plus({ weeks: 1 }).set({ weekday: 6 }).toISODate();
  return `[event start="${day}" allDay="true" location="The lower trailhead"]\n[/event]`;
}

export const SAMPLE_POLL =
  '[poll]\n* The north ridge\n* The three lakes\n* The waterfall loop\n* The old mine trail\n[/poll]';

/** A title and a text in each language that the bridge speaks. */
const WORDS: Record<string, [title: string, text: string]> = {
  ar: ['صباح هادئ عند البحيرة', 'انطلقنا باكرًا، وكانت البحيرة لنا وحدنا.'],
  de: ['Ein stiller Morgen am See', 'Wir sind früh los und hatten den See für uns allein.'],
  en: ['A quiet morning at the lake', 'We left early, and had the lake to ourselves.'],
  es: ['Una mañana tranquila en el lago', 'Salimos temprano y tuvimos el lago para nosotros solos.'],
  fa: ['صبحی آرام کنار دریاچه', 'زود راه افتادیم و دریاچه فقط مال ما بود.'],
  fr: ['Un matin calme au bord du lac', 'Partis tôt, nous avions le lac pour nous seuls.'],
  it: ['Una mattina tranquilla al lago', 'Siamo partiti presto e il lago era tutto per noi.'],
  ja: ['湖畔の静かな朝', '早く出発したので、湖をひとり占めできました。'],
  ko: ['호숫가의 고요한 아침', '일찍 출발한 덕분에 호수에 우리뿐이었어요.'],
  nl: ['Een stille ochtend aan het meer', 'We vertrokken vroeg en hadden het meer voor onszelf.'],
  pt: ['Uma manhã tranquila no lago', 'Saímos cedo e tivemos o lago só para nós.'],
  ru: ['Тихое утро на озере', 'Мы вышли рано, и на озере не было никого, кроме нас.'],
  zh: ['湖边宁静的早晨', '我们出发得早，湖边只有我们。'],
};

export const DEMO_LANGUAGES = Object.keys(WORDS);

/** A post that needs an approval. Each `seed` gives another picture. */
export function createSampleIn(language: string, seed: number): Sample {
  const [title = '', text = ''] = WORDS[language] ?? [];
  const pictures = { [title]: { seed, light: 'dawn', hasLake: true } } as const;
  return { title, text, category: 'photos', username: 'sample_hiker', pictures };
}

/** Oldest first. */
export const createSamples = (): Sample[] => [
  {
    title: 'Budget for the hut repairs',
    text: 'The roof will cost more than we had planned.',
    category: 'staff',
    username: 'sample_ranger',
  },
  {
    title: 'Which boots do you wear?',
    text: 'Mine have started to leak after six years.',
    category: 'chat',
    username: 'sample_hiker',
  },
  {
    title: 'Where shall we walk next month?',
    text: SAMPLE_POLL,
    category: 'showcase',
    username: 'sample_ranger',
  },
  {
    title: 'Sunrise from the north ridge',
    text: 'Hi everyone!\n\nWe left at four and had the summit **all to ourselves**.',
    category: 'showcase',
    username: 'sample_hiker',
    pictures: { 'A snowy peak at sunrise, above misty forests': { seed: 3, light: 'dawn' } },
  },
  {
    title: 'Trail day: help us repair the footbridge',
    text: `We start at nine. Bring gloves, and we will bring the cake.\n\n${sampleEvent()}`,
    category: 'showcase',
    username: 'sample_ranger',
  },
  {
    title: 'Three days around the lakes',
    text: 'Forty kilometres, two huts and one very cold swim.',
    category: 'showcase',
    username: 'sample_hiker',
    pictures: {
      'A mountain mirrored in a blue lake': { seed: 8, light: 'day', hasLake: true },
      'A lake in the evening sun': { seed: 5, light: 'dusk', hasLake: true },
      'The last lake under a pink morning sky': { seed: 12, light: 'dawn', hasLake: true },
    },
  },
  {
    title: 'My first night under the stars',
    text: 'A year ago I had never pitched a tent. Thank you all for the advice!',
    category: 'photos',
    username: 'sample_camper',
    pictures: {
      'A glowing tent beside a lake at night': { seed: 21, light: 'night', hasLake: true, hasTent: true },
      'The same tent at sunset': { seed: 21, light: 'dusk', hasLake: true, hasTent: true },
    },
  },
];
