/** The small edits, and why one is refused. */
export const EDITS = {} as const;
