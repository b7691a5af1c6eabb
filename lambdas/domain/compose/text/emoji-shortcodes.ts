import { gemoji } from 'gemoji';

/** Discourse shortcodes that are neither GitHub nor Unicode names. */
const ALIASES: Record<string, string> = {
  slight_smile: '🙂',
  slightly_smiling: '🙂',
  slight_frown: '🙁',
  frowning2: '☹️',
  white_frowning_face: '☹️',
  upside_down: '🙃',
  hugging: '🤗',
  hugging_face: '🤗',
  rolling_eyes: '🙄',
  nerd: '🤓',
  money_mouth: '🤑',
  zipper_mouth: '🤐',
  cowboy: '🤠',
  clown: '🤡',
  drool: '🤤',
  crazy_face: '🤪',
  face_with_monocle: '🧐',
  face_with_hand_over_mouth: '🤭',
  face_with_symbols_over_mouth: '🤬',
  smiling_face_with_three_hearts: '🥰',
  robot_face: '🤖',
  unicorn_face: '🦄',
  face_palm: '🤦',
  thumbup: '👍',
  thumbdown: '👎',
  fingers_crossed: '🤞',
  call_me: '🤙',
  sign_of_the_horns: '🤘',
  raising_hand_woman: '🙋‍♀️',
  heart_exclamation: '❣️',
  champagne_glass: '🥂',
  flame: '🔥',
  tools: '🛠️',
  spiral_calendar_pad: '🗓️',
};

/** Newer forums use Unicode's own names, which are gemoji's descriptions. */
const slugify = (description: string) =>
  description
    .toLowerCase()
    .replace(/[’.]/g, '')
    .replace(/[^a-z\d]+/g, '_');

const BY_NAME = new Map([
  ...gemoji.map(({ emoji, description }) => [slugify(description), emoji] as const),
  ...gemoji.flatMap(({ emoji, names }) => names.map((name) => [name, emoji] as const)),
  ...Object.entries(ALIASES),
]);

const CODE = /(?<![a-z\d]):([\w+-]{1,60})(?::t([1-6]))?:/gi;

function findFlagEmoji(name: string): string | undefined {
  const country = /^flag[_-]([a-z]{2})$/.exec(name)?.[1];
  return country?.replace(/./g, (letter) => String.fromCodePoint(0x1f1e6 + letter.charCodeAt(0) - 97));
}

/** Discourse's tones `t2` to `t6` are the five skin tone modifiers. A modifier replaces the variation selector. */
function findEmoji(name: string, tone: number): string | undefined {
  const emoji = BY_NAME.get(name) ?? findFlagEmoji(name);
  if (!(tone > 1)) return emoji;
  const modifier = String.fromCodePoint(0x1f3fb + tone - 2);
  return emoji?.replace(/(?!(?<=\u200D)🤝)(\p{Emoji_Modifier_Base})\uFE0F?/gu, `$1${modifier}`);
}

/** Turns `:tada:` and `:+1:t3:` into emoji. An unknown shortcode is replaced by `unknown` if given, or else kept. */
export const expandEmoji = (text: string, unknown?: string): string =>
  text.replace(
    CODE,
    (code, name: string, tone?: string) => findEmoji(name.toLowerCase(), Number(tone)) ?? unknown ?? code,
  );
