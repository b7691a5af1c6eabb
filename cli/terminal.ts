const CONTROL_CHARACTERS = /(?![\n])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu;

/** Removes control characters, so that forum text cannot move the cursor, change colours or reverse a line. */
export const stripControlCharacters = (text: string): string => text.replace(CONTROL_CHARACTERS, ' ');

export const print = (text = ''): void => void process.stdout.write(`${stripControlCharacters(text)}\n`);
export const printStderr = (text: string): void => void process.stderr.write(`${stripControlCharacters(text)}\n`);

/** `JSON.stringify` escapes only the control characters below U+0020. The others get escapes here, which parse to the same text. */
export const toTerminalJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(
    CONTROL_CHARACTERS,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const printJson = (value: unknown): void => void process.stdout.write(`${toTerminalJson(value)}\n`);

/** Prints the URL of a command that keeps running. */
export const announce = (words: string, url: string, { json }: { json?: boolean }): void =>
  json ? printJson({ url }) : print(`${words} ${url}`);

export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => cell.replaceAll('\n', ' ')));
  const widths = cells.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  for (const row of cells)
    print(
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

/**
 * Aborts on SIGINT or SIGTERM, so that work in progress can finish. A second signal ends the process, which is also
 * safe.
 */
export function untilStopped(controller = new AbortController()): AbortSignal {
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}
