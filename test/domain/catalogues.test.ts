import { IntlMessageFormat } from 'intl-messageformat';
import { describe, expect, it } from 'vitest';
import { COMMANDS, TRANSLATED_COMMANDS } from '../../lambdas/domain/language/catalogues/commands.ts';
import en from '../../lambdas/domain/language/catalogues/en.ts';
import { ENGLISH } from '../../lambdas/domain/language/english.ts';
import { loadWording, TRANSLATIONS } from '../../lambdas/domain/language/load-wording.ts';

/** These two hold a sentence from elsewhere, and have no words of their own. */
const { text: _, other: __, ...SOURCE } = { ...ENGLISH, ...en };
const LANGUAGES = Object.keys(TRANSLATIONS).filter((language) => language !== 'en');

const namesIn = (elements) =>
  elements.flatMap((element) => [
    ...(element.type !== 0 && 'value' in element ? [element.value] : []),
    ...Object.values(element.options ?? {}).flatMap(({ value }) => namesIn(value)),
  ]);

function describeShape(message, language) {
  const elements = new IntlMessageFormat(message, language, undefined, { ignoreTag: true }).getAst();
  return {
    placeholders: [...new Set(namesIn(elements))].sort(),
    links: message.split('](').length,
    code: message.split('`').length,
    bold: message.split('**').length,
  };
}

const shapesOf = (catalogue, language) =>
  Object.fromEntries(
    Object.keys(SOURCE).map((key) => [key, catalogue[key] && describeShape(catalogue[key], language)]),
  );

it('has commands for each translated language', () => {
  expect(Object.keys(TRANSLATED_COMMANDS).sort()).toEqual(LANGUAGES);
});

describe.each(LANGUAGES)('the catalogue for %s', (language) => {
  it('has every key, with the same placeholders and Markdown', async () => {
    const { catalogue } = await loadWording(language);
    expect(shapesOf(catalogue, language)).toEqual(shapesOf(SOURCE, 'en'));
  });

  it('teaches commands only through their keys, which are tested with the parser', async () => {
    const { catalogue } = await loadWording(language);
    const taught = Object.entries(catalogue).flatMap(([key, message]) =>
      key in COMMANDS ? [] : (message.match(/`[^`]+`/g) ?? []),
    );
    expect(taught.length).toBeGreaterThan(20);
    expect(taught.filter((command) => !command.includes('{'))).toEqual([]);
  });
});

it('names no setting to a moderator whose language is not shipped', async () => {
  const { say } = await loadWording('pl_PL');
  expect(say('noPrivateRule')).toBe(en.noPrivateRule);
});
