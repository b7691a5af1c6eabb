/** Instagram's limits. Instagram does not define a character, so we count UTF-16 units, which is the strictest way. */
export const CAPTION = { length: 2200, hashtags: 5, mentions: 20 } as const;

/** A character of a hashtag: a letter, digit or emoji. The keycap emoji #️⃣ also starts with #, and is excluded. */
export const TAG_CHARACTER = String.raw`(?!\uFE0F?\u20E3)[\p{L}\p{N}\p{M}\p{Cf}_\p{Extended_Pictographic}\p{Emoji_Presentation}]`;
export const HASHTAG = new RegExp(`[#＃](?:${TAG_CHARACTER})+`, 'gu');
