import type * as z from 'zod';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';

/** Talks to the person who runs `init`. Without `ask` the run is not interactive, and flags must give every value. */
export interface Prompter {
  ask?: ((question: string, options?: { hidden: boolean }) => Promise<string>) | undefined;
  tell(text: string): void;
}

export interface Question<T> {
  flag: string;
  given: string | undefined;
  text: string;
  /** Parses the answer, which may be empty. Throws a `SettingsError` if the answer is invalid. */
  read(answer: string): T | Promise<T>;
}

/** Takes the value from the flag. Without the flag, asks until the answer is valid. */
export async function readFlagOrAsk<T>({ ask, tell }: Prompter, { flag, given, text, read }: Question<T>): Promise<T> {
  for (;;) {
    const isAsked = ask !== undefined && given === undefined;
    try {
      return await read((isAsked ? await ask(`${text}: `) : (given ?? '')).trim());
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      if (!isAsked) throw new SettingsError(`${flag}${given === undefined ? ' is missing.' : ':'} ${error.message}`);
      tell(error.message);
    }
  }
}

export const askYesNo = async ({ ask }: Prompter, question: string): Promise<boolean> =>
  ask !== undefined && /^y(es)?$/i.test(await ask(`${question} [y/N] `));

/**
 * Parses input with a schema of the settings. The error does not repeat the input, which may be a secret pasted by
 * mistake.
 */
export function parseInput<T>(schema: z.ZodType<T>, answer: string): T {
  const result = schema.safeParse(answer);
  if (result.success) return result.data;
  throw new SettingsError(`The value ${result.error.issues[0]?.message}.`);
}

export const splitList = (answer: string): string[] => answer.split(/[,;]/).flatMap((each) => each.trim() || []);
