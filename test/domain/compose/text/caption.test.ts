import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { escapeHtml, freshImage } from '../../../../sandbox/forum/markup.ts';
import { captionOf, composeContent, FORUM, upload } from './compose-input.ts';

const PHOTO = freshImage(upload('a'));
const TAGS = '{% for tag in tags %}#{{ tag }} {% endfor %}';

describe('a caption', () => {
  it.each([
    [
      { cooked: '<p>Oiled twice.</p>', handle: 'bowls' },
      `A walnut bowl\n\nOiled twice.\n\nBy turner (@bowls)\n${FORUM}/p/7`,
    ],
    [{ cooked: PHOTO, name: 'The @Turner' }, `A walnut bowl\n\nBy The Turner\n${FORUM}/p/7`],
    [{ cooked: PHOTO, name: 'me@example.com', forum: { publicUrl: 'none' } }, 'A walnut bowl\n\nBy turner\nP7'],
    [
      { cooked: PHOTO, forum: { publicUrl: 'https://example.org/f/' } },
      'A walnut bowl\n\nBy turner\nhttps://example.org/f/p/7',
    ],
  ])('by default, for %j', (given, caption) => expect(composeContent(given).caption).toBe(caption));

  it.each([
    ['#wood by @shop in {{ category }} on {{ forum }}', {}, '#wood by @shop in Showcase on Woodshop'],
    [TAGS, { tags: [...'abcdefg'] }, '#a #b #c #d #e'],
    ['#a #b #c #d #e from #Berlin today', {}, '#a #b #c #d #e from Berlin today'],
    ["#{{ tags | join: ' #' }}", { tags: ['oak', 'ash'] }, '#oak #ash'],
    ["{{ title | remove: ' ' }}", { title: '@ name, # tag' }, 'name,tag'],
    ['{{ title }}{{ username }}', { title: 'For @' }, 'For turner'],
    ['{{ title | truncate: 7 }}', { title: 'a🇩🇪🇩🇪🇩🇪' }, 'a...'],
    ['{{ title }}', { title: 'At 10:100:20 :tada::+1:t2: :own:' }, 'At 10:100:20 🎉👍🏻 :own:'],
    ['@{{ instagram }}', { handle: 'bowls' }, '@bowls'],
  ])('from %s', (template, given, caption) => expect(captionOf(template, given)).toBe(caption));

  it('shortens the text at a word, then the title, and never the link', () => {
    const given = { cooked: 'walnut '.repeat(900), title: 'bowl '.repeat(50) };
    const caption = captionOf('{{ text }}\n{{ url }}', given);
    expect(caption).toMatch(/ walnut…\nhttps:\S+\/p\/7$/);
    expect(caption.length).toBeGreaterThan(2190);
    expect(captionOf(`${'x'.repeat(2100)} {{ title }}{{ text }} {{ url }}`, given)).toMatch(/x (bowl )+bowl… https/);
  });

  it.each([
    ['x'.repeat(2300), /even without the post’s text/],
    ['{% include "package.json" %}', /template failed/],
    ['{% for n in (1..99999999) %}x{% endfor %}', /template failed/],
  ])('fails the job when its template cannot work', (caption, message) => {
    expect(() => composeContent({ rule: { caption }, unchecked: true })).toThrow(message);
  });

  it('has no first comment when the template renders as empty', () => {
    expect(composeContent({ rule: { firstComment: TAGS } }).firstComment).toBeUndefined();
    expect(composeContent({ rule: { firstComment: TAGS }, tags: [...'abcdef'] })).toMatchObject({
      firstComment: '#a #b #c #d #e',
      notes: [expect.stringContaining('5 of 6 hashtags')],
    });
  });
});

describe('a handle', () => {
  it.each(['a.b_1', ' @a.b_1 ', 'instagram.com/a.b_1', 'https://www.instagram.com/a.b_1/?igsh=x', '\u200e@a.b_1'])(
    'is read from %j',
    (handle) => expect(captionOf('{{ instagram }}', { handle })).toBe('@a.b_1'),
  );

  it.each([
    ...['a b', '@a @b', 'a\n@b', 'a#b', 'a@example.com', 'a..b', 'a.', 'x'.repeat(31), 'none', 'n/a', 'instagram.com'],
    ...['https://instagram.com/p/abc/', 'https://example.com/a', 'https://instagram.com.example.com/a'],
  ])('is not read from %j', (handle) => {
    const { caption, notes } = composeContent({ handle });
    expect(caption).not.toContain('@');
    expect(notes).toEqual([expect.stringContaining('does not hold a single valid handle')]);
  });
});

describe('for any post', () => {
  const RUNS = { seed: 20260101, numRuns: 300 };
  const piece = fc.oneof(
    fc.constantFrom(
      ...'@ # ＠ ＃ @x #y . _ 1 word %40 &#64; {{ \u200b \u200d \ufdd2 \ufe0f \ud83d 語 <p> <br> <b>'.split(' '),
      ' ',
      '\n',
    ),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const words = (maxLength: number) => fc.array(piece, { maxLength, size: 'max' }).map((all) => all.join(''));
  const post = fc.record({
    cooked: fc.tuple(words(60), fc.integer({ min: 1, max: 80 })).map(([text, times]) => PHOTO + text.repeat(times)),
    title: words(40),
    name: words(6),
    tags: fc.array(words(3), { maxLength: 12 }),
  });
  const filter = fc.constantFrom(
    'strip',
    "remove: ' '",
    'upcase',
    'slice: 1, 900',
    'truncate: 700',
    'strip_newlines',
    "split: '' | reverse | join: ''",
  );
  const hashtags = (text: string) => text.match(/[#＃][\p{L}\p{N}_]+/gu) ?? [];
  const mentions = (text: string) => text.match(/[@＠]\p{Cf}*[\w]+/gu) ?? [];

  it('forum text tags nobody, and the credit and link are kept', () => {
    fc.assert(
      fc.property(post, filter, (given, applied) => {
        const template = `{{ title }}{{ text | ${applied} }}{{ author }}{{ tags }}{{ excerpt }}\nBy {{ username }} {{ instagram }} #own\n{{ url }}`;
        const caption = captionOf(template, { ...given, handle: 'bowls' });
        expect(caption.length).toBeLessThanOrEqual(2200);
        expect(caption.endsWith(`By turner @bowls #own\n${FORUM}/p/7`)).toBe(true);
        expect([hashtags(caption), mentions(caption)]).toEqual([['#own'], ['@bowls']]);
        expect(caption).not.toMatch(/[\p{Cs}\ufdd0-\ufdd3]/u);
      }),
      RUNS,
    );
  });

  it('the operator’s own tags stay within the limits', () => {
    fc.assert(
      fc.property(post, fc.nat(30), (given, count) => {
        const template = `{{ text }} ${TAGS}\n{% for n in (1..${count}) %}@friend{{ n }} ##{{ n }} {% endfor %}`;
        const caption = captionOf(template, given);
        expect(caption.length).toBeLessThanOrEqual(2200);
        expect(hashtags(caption).length).toBeLessThanOrEqual(5);
        expect(mentions(caption)).toHaveLength(Math.min(20, count));
      }),
      RUNS,
    );
  });

  it('no grapheme is broken', () => {
    const whole = ['👨‍👩‍👧‍👦', '🇯🇵', '👍🏽', 'e\u0301', '語', '𝒜', '1️⃣', '<'];
    const segmenter = new Intl.Segmenter();
    const run = fc.array(fc.constantFrom(...whole), { minLength: 1, maxLength: 9 });
    fc.assert(
      fc.property(run, fc.constantFrom('text', 'excerpt', 'text | truncate: 99, "…"'), (some, output) => {
        const caption = captionOf(`{{ ${output} }}`, { cooked: escapeHtml(some.join('').repeat(2300)) });
        const found = new Set(Array.from(segmenter.segment(caption), ({ segment }) => segment));
        expect([...found].filter((each) => !whole.includes(each))).toEqual(['…']);
      }),
      { ...RUNS, numRuns: 100 },
    );
  });
});
