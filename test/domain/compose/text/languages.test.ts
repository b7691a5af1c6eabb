import { expect, it } from 'vitest';
import { compose } from '../../../../lambdas/domain/compose/compose.ts';
import { markDirection } from '../../../../lambdas/domain/compose/text/text-direction.ts';
import { PUBLIC } from '../../../../lambdas/domain/language/catalogues/public.ts';
import { checkMessages } from '../../../../lambdas/domain/language/check-messages.ts';
import { loadWording } from '../../../../lambdas/domain/language/load-wording.ts';
import { HASHTAG } from '../../../../lambdas/domain/settings/caption-limits.ts';
import { SENTENCES } from '../pictures/sentences.ts';
import { createComposeInput } from './compose-input.ts';

async function composeIn(language, given = {}, messages = {}) {
  const input = createComposeInput(given);
  const wording = await loadWording(language, messages);
  return compose({ ...input, settings: { ...input.settings, language }, wording }).content;
}

const showMarks = (text) => text.replaceAll('\u200e', '>').replaceAll('\u200f', '<');

it.each(Object.keys(SENTENCES).filter((locale) => !locale.startsWith('en')))(
  'has every public message in %s',
  async (locale) => {
    const { catalogue, say } = await loadWording(locale);
    checkMessages(Object.fromEntries(Object.keys(PUBLIC).map((key) => [key, catalogue[key] ?? ''])));
    expect(say('linkPageTitle').length).toBeGreaterThanOrEqual(15);
    expect(say({ code: 'linkPagePost', postCode: 'P7' })).toContain('P7');
    expect((await composeIn(locale)).caption).toMatch(/\n(?!By ).+turner\nhttps:/);
  },
);

it('writes dates in the language of the setting, except that English leaves them to the forum', async () => {
  const cooked = '<p>On <span class="discourse-local-date" data-date="1970-06-05">x</span> we meet.</p>';
  expect((await composeIn('fr', { cooked, locale: 'de' })).caption).toContain('5 juin');
  expect((await composeIn('en', { cooked, locale: 'de' })).caption).toContain('5. Juni');
});

it('reads no template and no mention in a reworded credit’s name', async () => {
  const { caption } = await composeIn('hi', { name: '@{{ url }}' }, { captionCredit: 'लेखक: {author}' });
  expect(caption).toContain('लेखक: @{{ url }}\n');
});

it('marks a Persian caption, and leaves its link and an English forum’s caption alone', async () => {
  const given = { title: 'iPhone فروشی تمیز', name: 'علی', handle: 'ali_wood' };
  expect(showMarks((await composeIn('fa', given)).caption)).toBe(
    '<iPhone فروشی تمیز\n\nOiled twice.\n\nاز علی >(@ali_wood)>\nhttps://forum.example.com/p/7',
  );
  expect((await composeIn('en', given)).caption).not.toMatch(/\p{Bidi_Control}/u);
});

it.each([
  ['עקבו אחרי @ali.wood.', 'עקבו אחרי >@ali.wood.'],
  ['@ali_ را دنبال کنید', '<>@ali_> را دنبال کنید'],
  ['#چوب #wood #نجاری', '#چوب >#wood #نجاری'],
  ['تماس +98 912 345 6789', 'تماس >+98 912 345 6789'],
  ['اتصل ٠١٠ ١٢٣٤ ٥٦٧٨', 'اتصل >٠١٠> >١٢٣٤> >٥٦٧٨'],
  ['ساعت 09 10 قیمت ۲۵۰ ۰۰۰', 'ساعت 09 10 قیمت ۲۵۰ ۰۰۰'],
  ['ببینید https://example.com/@ali#top', 'ببینید https://example.com/@ali#top'],
  ['Follow @ali for more #wood', 'Follow @ali for more #wood'],
])('keeps %s in order, with its hashtags whole', (line, expected) => {
  expect(showMarks(markDirection(line))).toBe(expected);
  expect(markDirection(line).match(HASHTAG)).toEqual(line.match(HASHTAG));
});
