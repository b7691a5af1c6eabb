import { TRANSLATED_COMMANDS } from './catalogues/commands.ts';
import { TRANSLATED_PUBLIC } from './catalogues/public.ts';
import type { Catalogue } from './reason.ts';
import { Wording } from './reason.ts';

/** Each translation is loaded on first use, so that a function starts without those that it does not need. */
const TRANSLATIONS: Record<string, () => Promise<{ default: Catalogue }>> = {
  en: () => import('./catalogues/en.ts'),
};

/** Discourse writes pt_BR for pt-BR. */
export const toLanguageTag = (locale: string): string => locale.replace('_', '-');

/** The entry for a language, or for the language without its region. */
const pick = <T>(byLanguage: Record<string, T>, language: string): T | undefined =>
  byLanguage[language] ?? byLanguage[language.replace(/-.*/, '')];

export const isTranslated = (locale: string): boolean => pick(TRANSLATIONS, toLanguageTag(locale)) !== undefined;

/** `own` has the admin's messages, which replace the shipped ones. */
export async function loadWording(locale: string, own: Catalogue = {}): Promise<Wording> {
  const language = toLanguageTag(locale);
  const translation = (await pick(TRANSLATIONS, language)?.())?.default;
  return new Wording(language, {
    ...translation,
    ...pick(TRANSLATED_COMMANDS, language),
    ...pick(TRANSLATED_PUBLIC, language),
    ...own,
  });
}
