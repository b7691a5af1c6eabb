/** The monthly report, and the messages about mentions. */
export const REPORT_AND_MENTIONS = {} as const;
