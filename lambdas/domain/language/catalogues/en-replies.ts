/** Why a typed reply, such as a time, cannot be used. */
export const REPLY_PROBLEMS = {} as const;
