import { escapeRegExp } from '../../lambdas/domain/language/command-words.ts';
import { ENGLISH } from '../../lambdas/domain/language/english.ts';
import { loadWording, TRANSLATIONS } from '../../lambdas/domain/language/load-wording.ts';
import type { ReasonCode, Wording } from '../../lambdas/domain/language/reason.ts';

/** How people read and type in the forum's language. They know its sentences, and nothing of the bridge's parsers. */
export class Language {
  readonly #patterns = new Map<string, RegExp>();

  constructor(private readonly wording: Wording) {}

  /** A message without placeholders, such as a command. */
  words(code: ReasonCode): string {
    return this.wording.catalogue[code] ?? ENGLISH[code];
  }

  /** The source of a regular expression for a message. A placeholder matches `values`, or any words in one line. */
  source(code: ReasonCode, values: Record<string, string> = {}): string {
    return escapeRegExp(this.words(code)).replace(/\\\{(\w+)\\\}/g, (_, name) => values[name] ?? '.*?');
  }

  find(text: string, code: ReasonCode, values?: Record<string, string>): RegExpExecArray | null {
    const key = `${code} ${Object.values(values ?? {})}`;
    const pattern = this.#patterns.get(key) ?? new RegExp(this.source(code, values));
    this.#patterns.set(key, pattern);
    return pattern.exec(text);
  }

  /** Whether the text has one of these messages. */
  says(text: string, ...codes: ReasonCode[]): boolean {
    return codes.some((code) => this.find(text, code));
  }

  /** Whether the text teaches one of these commands. */
  offers(text: string, ...commands: ReasonCode[]): boolean {
    return commands.some((code) => text.includes(`\`${this.words(code)}\``));
  }
}

/** Loading a catalogue takes real time, and the virtual clock would not wait for it. */
export const LANGUAGES: Record<string, Language> = Object.fromEntries(
  await Promise.all(Object.keys(TRANSLATIONS).map(async (tag) => [tag, new Language(await loadWording(tag))])),
);

/** Almost half of the runs are in English. */
export const localeOf = (seed: number): string => Object.keys(TRANSLATIONS)[seed % 23] ?? 'en';
