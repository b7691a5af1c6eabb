import { expect, test } from 'vitest';
import { parseAnswer } from '../../../../lambdas/domain/language/parse-answer.ts';
import { consentMessage, DEFAULT_ANSWERS } from '../../../../lambdas/domain/settings/consent-message.ts';

const read = (raw, wording = DEFAULT_ANSWERS) =>
  parseAnswer(raw, wording, { botName: 'bridge', writer: { username: 'alice' } }).kind;

const REPLIES = {
  yes: [
    'yes, I agree',
    'Yes I agree!! 😊',
    '` yes, I agree `',
    '**Yes, I agree.** Thanks so much :tada:',
    'ｙｅｓ，Ｉ ａｇｒｅｅ',
    '@bridge yes please!',
    'Of course, go ahead',
    'Sure, no problem',
    'Hi!\n\nYes, I agree\n\nAlice',
    'Yes, I agree\nThanks for asking',
  ],
  no: [
    'no, thank you',
    'No thanks, it shows my children',
    'Sorry, no thank you.',
    'I don’t agree',
    'Please take it down!',
    'I changed my mind, please remove it',
    'please don’t share this',
    'No, thank you\n\nMaybe next time?',
  ],
  courtesy: ['Thank you so much!', 'No problem!', ':heart: :heart: :heart:', 'Wow, looks great'],
  other: [
    '[quote="bridge"]\nReply yes, I agree or no, thank you\n[/quote]\n\nyes, I agree',
    'Sorry, I changed my mind',
    '👎',
    'yes, I agree?',
    'yes, I agree...',
    'yes, I agree if you credit me',
    'Yes, I agree\n\nPlease leave out the second photo',
    'Yes, I agree\n\nJust kidding',
    'I would never say\nyes, I agree',
    '~~yes, I agree~~',
    '> yes, I agree',
    'yes, I agree\nno, thank you',
    'no, thank you or yes, I agree',
    'yes, I agree 👎',
    'Which account is this?',
    'no idea what this is',
    'please remove this photo of my cat first',
    'okay okay okay',
    'yes '.repeat(8000),
  ],
};

test.each(Object.entries(REPLIES))('these replies mean %s', (meaning, replies) => {
  expect(replies.filter((reply) => read(reply) !== meaning)).toEqual([]);
});

test.each([
  ['Je suis d’accord', 'yes'],
  ["je suis d'accord, thanks", 'yes'],
  ['Je suis d’accord pour rien', 'no'],
  ['Je suis d’accord mais sans photo', 'other'],
  ['no, thank you', 'no'],
  ['yes, I agree', 'yes'],
])('with reworded answers, "%s" means %s', (reply, meaning) => {
  expect(read(reply, { yes: 'Je suis d’accord', no: 'Je suis d’accord pour rien' })).toBe(meaning);
});

test.each([
  [{ yes: 'Ja' }, /at least 10 characters/],
  [{ yes: 'No, thank you!' }, /same words/],
  [{ yes: '👍👍👍👍👍👍👍👍👍👍' }, /one line of words/],
])('the wording %o is refused', (wording, message) => {
  expect(consentMessage.safeParse(wording).error?.issues[0].message).toMatch(message);
});

test('a Japanese answer may be short', () => {
  expect(read('同意します。', consentMessage.parse({ yes: '同意します', no: 'お断りします' }))).toBe('yes');
});
