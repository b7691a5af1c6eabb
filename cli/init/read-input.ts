import type * as z from 'zod';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { type Prompter, trimPasted } from '../prompts.ts';

export interface Question<T> {
  flag: string;
  given: string | undefined;
  /** Without it, only the flag can give the value. */
  prompt?(ask: NonNullable<Prompter['ask']>): Promise<string>;
  /** Parses the answer, which may be empty. Throws a `SettingsError` if the answer is invalid. */
  read(answer: string): T | Promise<T>;
}

/** Takes the value from the flag. Without the flag, asks until the answer is valid. */
export async function readFlagOrAsk<T>({ ask, warn }: Prompter, question: Question<T>): Promise<T> {
  const { flag, given, prompt, read } = question;
  for (;;) {
    const answer = given === undefined && ask ? await prompt?.(ask) : undefined;
    try {
      return await read(trimPasted(answer ?? given ?? ''));
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      if (answer === undefined)
        throw new SettingsError(`${flag}${given === undefined ? ' is missing.' : ':'} ${error.message}`);
      warn(error.message);
    }
  }
}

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
