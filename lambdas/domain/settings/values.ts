import * as z from 'zod';

/** Schemas for single setting values. Each accepts the forms that people commonly type. */

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = 'must be a duration such as 0s, 90s, 15m, 2h or 7d';

/** Milliseconds. A bare number is ambiguous, unless it is zero. */
export const duration = z.union([z.string(), z.literal(0)], DURATION).transform((value, context) => {
  if (value === 0) return 0;
  const [, amount, unit] = /^(\d+) ?([smhd])$/.exec(value.trim().toLowerCase()) ?? [];
  const scale = UNITS[unit ?? ''];
  if (scale) return Number(amount) * scale;
  context.addIssue(DURATION);
  return z.NEVER;
});

/** Accepts a list, or a single value as a list of one. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess<unknown, z.ZodArray<Item>, z.input<Item> | z.input<Item>[]>(
    (value) => (Array.isArray(value) ? value : [value]),
    z.array(item),
  );

export const intInRange = (min: number, max: number) => {
  const fix = `must be a whole number from ${min} to ${max}`;
  return z.preprocess<unknown, z.ZodInt, number>(
    (value) => (typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value),
    z.int(fix).min(min, fix).max(max, fix),
  );
};

export const oneOf = <const Choices extends readonly [string, ...string[]]>(choices: Choices) =>
  z.preprocess<unknown, z.ZodEnum<{ [Choice in Choices[number]]: Choice }>, Choices[number]>(
    (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
    z.enum(choices, `must be one of: ${choices.join(', ')}`),
  );

export const flag = z.boolean('must be true or false, without quotes');
export const text = z.string('must be text').trim().min(1, 'must not be empty');

/** An HTTP or HTTPS URL. The trailing slash, query and fragment are removed. */
export const address = z.string('must be an address such as https://forum.example.com').transform((value, context) => {
  const url = URL.parse(value.trim());
  if (!url || !/^https?:$/.test(url.protocol)) context.addIssue('must start with https:// or http://');
  else if (url.username || url.password) context.addIssue('must not contain a username or password');
  else return url.origin + url.pathname.replace(/\/+$/, '');
  return z.NEVER;
});

/** The forum's base URL. The URL of a forum page, pasted from the browser, is reduced to the base URL. */
export const forumAddress = address.transform((url) =>
  url.replace(/(?<!\/)\/(?:latest|categories|top|new|about|tags|(?:c|t|tag|u)\/.+)$/, ''),
);

/** Discourse ignores letter case in slugs, tags and usernames. */
export const normalizeName = (name: string): string => name.trim().normalize('NFC').toLowerCase();

export const label = z
  .union([z.string(), z.number()], 'must be a name')
  .transform((value) => normalizeName(String(value)))
  .refine((value) => !/[,;]/.test(value), 'holds several names; write them as a list, such as [one, two]');

/** The part of a pasted URL after `/c/` or `/tag/`, without a list filter such as `/l/latest`. */
function extractUrlPath(value: string, marker: string): string | undefined {
  const path = URL.parse(value)?.pathname.split(marker)[1];
  return path && normalizeName(unescapeUrl(path.replace(/\/l\/\w+\/?$|\/$/, '')));
}

export const unescapeUrl = (value: string): string => new URLSearchParams(`v=${value}`).get('v') ?? value;

const nonEmptyString = z.string().min(1, 'must not be empty');

/** A slug, `parent/child` or an id. A category's address ends in its id. */
export const categoryName = label
  .transform((value) => extractUrlPath(value, '/c/')?.replace(/^.*\/(\d+)$/, '$1') ?? value.replace(/^[#/]|\/$/g, ''))
  .pipe(nonEmptyString);

export const tagName = label
  .transform((value) => extractUrlPath(value, '/tag/')?.split('/')[0] ?? value.replace(/^#/, ''))
  .pipe(
    nonEmptyString.regex(
      /^\S*$/,
      'has a space, but tags cannot contain spaces; use a hyphen, or a list such as [one, two]',
    ),
  );

export const username = label.transform((value) => value.replace(/^@/, '')).pipe(nonEmptyString);

const ID = 'must be the Instagram account’s numeric id, such as "17841400000000001", not its name';

/** An id this long loses digits as a JavaScript number. It must be a string, which the YAML loader ensures. */
export const instagramId = z
  .union([z.string().trim(), z.int('is too long for a number; put it in quotes')], ID)
  .transform(String)
  .pipe(z.string().regex(/^\d+$/, ID));

const COLOUR = 'must be a colour in quotes, such as "#1d3557"';

/** `#rrggbb`. */
export const colour = z
  .string(COLOUR)
  .trim()
  .toLowerCase()
  .regex(/^#?(?:[\da-f]{3}){1,2}$/, COLOUR)
  .transform((value) => `#${value.replace('#', '').replace(/^(.)(.)(.)$/, '$1$1$2$2$3$3')}`);
