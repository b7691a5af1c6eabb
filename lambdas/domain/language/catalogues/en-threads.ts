/** The messages to moderators and authors, in Markdown. Their values are escaped already. */
export const THREADS = {} as const;
