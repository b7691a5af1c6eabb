import { expect, it } from 'vitest';
import { loadWording } from '../../../lambdas/domain/language/load-wording.ts';
import { parseReply } from '../../../lambdas/domain/language/parse-reply.ts';

const parse = async (raw: string, language: string) =>
  parseReply(raw, { botName: 'bridge', writer: { username: 'mia' }, postId: 7, wording: await loadWording(language) });

it.each([
  ['en', 'Reply to 1: Yes'],
  ['en', 'reply to comment #1: Yes'],
  ['de', 'Antwort auf 1: Yes'],
  ['de', 'Antwort zu Kommentar 1: Yes'],
  ['ja', '返信１：Yes'],
  ['ja', '1に返信：Yes'],
  ['zh', '回复第1条：Yes'],
])('reads a reply to a comment (%s): %s', async (language, raw) => {
  const commands = [{ action: 'reply', number: 1, text: 'Yes' }];
  expect(await parse(raw, language)).toEqual({ kind: 'comments', commands });
});

it.each([
  ['en', 'Hide 2 please'],
  ['de', 'Kommentar 2 ausblenden'],
  ['de', 'Bitte Kommentar 2 verbergen'],
  ['ja', 'コメント2を非表示'],
  ['ja', '2を非表示'],
])('reads a request to hide (%s): %s', async (language, raw) => {
  expect(await parse(raw, language)).toEqual({ kind: 'comments', commands: [{ action: 'hide', number: 2 }] });
});

it.each([
  ['en', 'answer 1: yes we do'],
  ['en', 'reply to 1 yes we do'],
  ['en', 'unhide comment 2'],
  ['en', 'do not hide comment 2'],
  ['en', 'hide comment 2?'],
  ['en', 'reply 1: Sure\ndelete comment 2'],
  ['de', 'Kommentar 2 nicht verbergen'],
  ['ja', 'コメント2を非表示にしない'],
])('does nothing for a near miss, and says how to write it (%s): %s', async (language, raw) => {
  expect(await parse(raw, language)).toEqual({ kind: 'other', problem: { code: 'badReplyComment' } });
});

it('leaves talk about a comment alone', async () => {
  expect(await parse('Noor, what should we say about comment 2?', 'en')).toEqual({ kind: 'other' });
});
