import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inlineText, quotedText } from '../../../lambdas/services/discourse/markdown.ts';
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
  'é',
  ' ',
  ' ',
  '\n',
  '\n\n',
];
const forum = new SandboxForum();
forum.addUser({ username: 'mia' });

const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(''));

test.each([
  ['on one line', (text) => `About ${inlineText(text)}`],
  ['as a quotation', quotedText],
])('any text written %s cooks to nothing but text and code', (_, write) => {
  fc.assert(
    fc.property(texts, (text) => {
      const cooked = cook(forum, write(text));
      expect(cooked.replace(/<\/?(?:p|br|code|blockquote)>/g, '')).not.toContain('<');
      expect(findMentions(cooked)).toEqual([]);
    }),
    { seed: 1, numRuns: 400 },
  );
});
