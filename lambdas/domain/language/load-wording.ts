import { TRANSLATED_COMMANDS } from './catalogues/commands.ts';
import { TRANSLATED_PUBLIC } from './catalogues/public.ts';
import type { Catalogue } from './reason.ts';
import { Wording } from './reason.ts';

/** Each translation is loaded on first use, so that a function starts without those that it does not need. */
export const TRANSLATIONS: Record<string, () => Promise<{ default: Catalogue }>> = {
  ar: () => import('./catalogues/ar.ts'),
  de: () => import('./catalogues/de.ts'),
  en: () => import('./catalogues/en.ts'),
  es: () => import('./catalogues/es.ts'),
  fa: () => import('./catalogues/fa.ts'),
  fr: () => import('./catalogues/fr.ts'),
  it: () => import('./catalogues/it.ts'),
  ja: () => import('./catalogues/ja.ts'),
  ko: () => import('./catalogues/ko.ts'),
  nl: () => import('./catalogues/nl.ts'),
  pt: () => import('./catalogues/pt.ts'),
  ru: () => import('./catalogues/ru.ts'),
  zh: () => import('./catalogues/zh.ts'),
};

/** Discourse writes pt_BR for pt-BR. */
export const toLanguageTag = (locale: string): string => locale.replace('_', '-');

/** The entry for a language, or for the language without its region. */
const pick = <T>(byLanguage: Record<string, T>, language: string): T | undefined =>
  byLanguage[language] ?? byLanguage[language.replace(/-.*/, '')];

export const isTranslated = (locale: string): boolean => pick(TRANSLATIONS, toLanguageTag(locale)) !== undefined;

const NO_MESSAGES: Catalogue = {};
/** A wording keeps its parsed messages and commands, so each is made once. */
const wordings = new WeakMap<Catalogue, Map<string, Wording>>();

/** `own` has the admin's messages, which replace the shipped ones. */
export async function loadWording(locale: string, own: Catalogue = NO_MESSAGES): Promise<Wording> {
  const language = toLanguageTag(locale);
  const byLanguage = wordings.get(own) ?? new Map<string, Wording>();
  const wording = byLanguage.get(language) ?? (await createWording(language, own));
  wordings.set(own, byLanguage.set(language, wording));
  return wording;
}

async function createWording(language: string, own: Catalogue): Promise<Wording> {
  const translation = (await (pick(TRANSLATIONS, language) ?? TRANSLATIONS.en)?.())?.default;
  return new Wording(language, {
    ...translation,
    ...pick(TRANSLATED_COMMANDS, language),
    ...pick(TRANSLATED_PUBLIC, language),
    ...own,
  });
}
