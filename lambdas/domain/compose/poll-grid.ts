/** The rows of options that a poll's card always has room for. */
export const POLL_ROWS = 6;

/** Short options can stand in two columns. */
export const areOptionsShort = (options: string[]): boolean => options.every((option) => option.length <= 14);

/** The options that a card lists. If some are left out, the last place is kept for their number. */
export function takeShownOptions(options: string[]): string[] {
  const take = (places: number) => (options.length > places ? options.slice(0, places - 1) : options);
  return areOptionsShort(take(2 * POLL_ROWS)) ? take(2 * POLL_ROWS) : take(POLL_ROWS);
}
