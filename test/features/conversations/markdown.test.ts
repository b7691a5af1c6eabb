import { textContent } from 'domutils';
import fc from 'fast-check';
import { parseDocument } from 'htmlparser2';
import { expect, test } from 'vitest';
import { cleanCaption } from '../../../lambdas/domain/language/pasted-caption.ts';
import { Wording } from '../../../lambdas/domain/language/reason.ts';
import { inlineText, quotedText, sayInMarkdown } from '../../../lambdas/services/discourse/markdown.ts';
import { cook, findMentions, SandboxForum } from '../../../sandbox/forum/forum.ts';

const PIECES = [
  '@mia',
  '`',
  '```',
  '**',
  '_',
  '[a](https://x.example)',
  '<b>',
  '<!--',
  '-->',
  '[quote]',
  '#',
  '1.',
  '-',
  '>',
  '|',
  '\\',
  ':tada:',
  'x.example',
  '&amp;',
  '![',
  'word',
  'https://x.example/a_b',
  '//localhost',
  'a@x.example',
  '[poll]',
  '~~',
  '=',
  '$',
  '+',
  '2)',
  'é',
  ' ',
  ' ',
  '\n',
  '\n\n',
];
const forum = new SandboxForum();
forum.addUser({ username: 'mia' });

const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(''));

/** What a person gets who selects the text in a browser and copies it. */
const copy = (cooked: string) => textContent(parseDocument(cooked)).trim();
const withoutSpaces = (text: string) => text.replace(/\s/g, '');

test.each([
  ['on one line', inlineText],
  ['as a quotation', quotedText],
  ['in a link', (text) => `[${inlineText(text)}](/p/1)`],
])('any text written %s cooks to the same text, and to nothing else', (_, write) => {
  fc.assert(
    fc.property(texts, (text) => {
      const cooked = cook(forum, write(text));
      expect(cooked.replace(/<\/?(?:p|br|span|blockquote|a|a href="\/p\/1")>/g, '')).not.toContain('<');
      expect(findMentions(cooked)).toEqual([]);
      expect(withoutSpaces(copy(cooked))).toBe(withoutSpaces(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

// The sandbox has none of these features. Discourse finds each only within one run of text.
test.each(['#pottery', ':)', '[date=2026-06-05]', '[x]', 'a|attachment', 'orig-href=x'])(
  '%s is never one run of text',
  (text) => expect(cook(forum, inlineText(text))).not.toContain(text),
);

test('ordinary sentences need no markup', () => {
  const text = 'Try at: friday 18:00 (Europe/Berlin), oak_and_ash & co. It is 3.5 cm!';
  expect(inlineText(text)).toBe(text);
});

test.each([
  'Bowl by @_oak_and_ash_ [2026] ~30 cm\n#pottery #wood_fired\nhttps://forum.example/t/1',
  'کاسه از @mia_\n#سفال',
])('a caption that is copied from a preview comes out clean: %s', (caption) => {
  expect(cleanCaption(copy(cook(forum, quotedText(caption))).split('\n'))).toBe(caption);
});

test('text that is all punctuation cannot make a post too long', () => {
  expect(quotedText('['.repeat(2200)).length).toBeLessThan(2300);
});

test('right-to-left text keeps its order, and cannot reorder the words around it', () => {
  expect(copy(cook(forum, inlineText('کاسه\u202E از @mia_')))).toBe('\u2068کاسه از \u2068@mia_\u2069\u2069');
  expect(quotedText('کاسه')).toContain('<div dir="auto">');
  const persian = new Wording('fa', { mentionRespondsTo: '[نوشتهٔ {name}]({url})' });
  expect(sayInMarkdown(persian, { code: 'mentionRespondsTo', name: 'mia', url: '/p/1' })).toBe(
    '[نوشتهٔ \u2068mia\u2069](/p/1)',
  );
});
