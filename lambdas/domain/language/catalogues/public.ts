/** What followers and visitors read. */
export const PUBLIC = {} as const;

/** These few messages come in all of Discourse's languages, so that no caption mixes two. */
export const TRANSLATED_PUBLIC: Record<string, Record<keyof typeof PUBLIC, string>> = {};
