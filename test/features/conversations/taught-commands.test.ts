import { describe, expect, it } from 'vitest';
import { TRANSLATED_COMMANDS } from '../../../lambdas/domain/language/catalogues/commands.ts';
import { loadWording } from '../../../lambdas/domain/language/load-wording.ts';
import { parseAnswer } from '../../../lambdas/domain/language/parse-answer.ts';
import { parseMention, resemblesCommand } from '../../../lambdas/domain/language/parse-mention.ts';
import { parseReply } from '../../../lambdas/domain/language/parse-reply.ts';
import { parseTime } from '../../../lambdas/domain/language/parse-time.ts';
import { ENGLISH_WORDING } from '../../../lambdas/domain/language/reason.ts';
import { DEFAULT_ANSWERS } from '../../../lambdas/domain/settings/consent-message.ts';

const subjectIn = async (language: string, own = {}) => ({
  botName: 'igbot',
  writer: { username: 'mia' },
  postId: 123,
  wording: await loadWording(language, own),
});
const decides = (decision: string) => ({ kind: 'decision', decision });
const edits = (changes: object) => ({ kind: 'edit', edits: changes, hasOtherText: false });

const comments = (command: object) => ({ kind: 'comments', commands: [command] });

const listReplies = (say) => [
  [say('APPROVE'), decides('approve')],
  [say('REJECT'), decides('reject')],
  [say('RETRY'), decides('retry')],
  [say('UNPUBLISH'), decides('unpublish')],
  [say('LIVE'), decides('live')],
  [say('NOT_LIVE'), decides('notLive')],
  [say('HELP'), { kind: 'help' }],
  [say('RESET'), edits({ reset: true })],
  [say('NO_STORY'), edits({ noStory: true })],
  [`${say('CAPTION')} A bowl`, edits({ caption: 'A bowl' })],
  [`${say('CARD')} A bowl`, edits({ card: 'A bowl' })],
  [`${say('FIRST_COMMENT')} A bowl`, edits({ firstComment: 'A bowl' })],
  [`${say('COMMENT')} It is sold`, comments({ action: 'comment', text: 'It is sold' })],
  [`${say('REPLY')} 3: We ship`, comments({ action: 'reply', number: 3, text: 'We ship' })],
  [`${say('HIDE_COMMENT')} 3`, comments({ action: 'hide', number: 3 })],
  [`${say('ALT')} 2: A bowl`, edits({ alts: { 2: 'A bowl' } })],
  [`${say('HASHTAGS')} #wood`, edits({ hashtags: '#wood' })],
  [`${say('SLIDES')} 2, 1`, edits({ slides: [2, 1] })],
  [`${say('SLIDES')} 2 ${say('ONLY')}`, edits({ slides: [2] })],
  [`${say('AT')} ${say('EXAMPLE_TIME')}`, edits({ at: say('EXAMPLE_TIME') })],
  ...['CROP', 'PAD', 'BLUR'].map((fit) => [`${say('FIT')} ${say(fit)}`, edits({ fit: fit.toLowerCase() })]),
];
const MENTIONS = {
  PUBLISH_POST: { command: 'publish' },
  PUBLISH_TOP: { command: 'publishTop', count: 3 },
  UNPUBLISH_POST: { command: 'unpublish' },
  SHOW_QUEUE: { command: 'showQueue' },
  PAUSE: { command: 'pause' },
  RESUME: { command: 'resume' },
};

describe.each(['en', ...Object.keys(TRANSLATED_COMMANDS)])('in %s', (language) => {
  const [inMessage, inTopic] = ['ja', 'zh'].includes(language) ? [3, 8] : [10, 20];

  it('each taught command, and each English one, has its meaning and is long enough for Discourse', async () => {
    const subject = await subjectIn(language);
    for (const { say } of [subject.wording, ENGLISH_WORDING]) {
      for (const [raw, meaning] of listReplies(say)) {
        expect(parseReply(raw, subject), raw).toEqual(meaning);
        expect(raw.length, raw).toBeGreaterThanOrEqual(inMessage);
      }
      for (const [code, request] of Object.entries(MENTIONS)) {
        const raw = `@igbot ${say(code)}`;
        expect(parseMention(raw, subject), raw).toMatchObject(request);
        expect(resemblesCommand(raw, 'igbot', subject.wording), raw).toBe(true);
        expect(raw.length, raw).toBeGreaterThanOrEqual(inTopic);
      }
      for (const code of ['YES', 'NO']) {
        expect(parseAnswer(say(code), DEFAULT_ANSWERS, subject).kind, say(code)).toBe(code.toLowerCase());
        expect(say(code).length, say(code)).toBeGreaterThanOrEqual(10);
      }
    }
  });

  it('the example of a time is Friday at 18:00', async () => {
    const wording = await loadWording(language);
    expect(parseTime(wording.say('EXAMPLE_TIME'), 'UTC', Date.parse('2026-06-03'), wording)).toEqual({
      at: Date.parse('2026-06-05T18:00Z'),
    });
  });
});

it.each([
  ['de', 'Bitte freigeben, danke!', decides('approve')],
  ['de', 'P123 freigeben', decides('approve')],
  ['de', '„Bildtext: Eine Schale“', edits({ caption: 'Eine Schale' })],
  ['de', 'Beitrag freigebn', { problem: { code: 'badReplyApprove' } }],
  ['de', 'Beitrag freigeben, aber erst morgen', { problem: { code: 'badReplyApprove' } }],
  ['de', 'nicht freigeben', { kind: 'other' }],
  ['fr', 'Legende\u00a0: Un bol', edits({ caption: 'Un bol' })],
  ['ja', 'はい、承認します。ありがとうございます！', decides('approve')],
  ['ja', '承認しますか', { kind: 'other' }],
  ['ja', '承認しません', { kind: 'other' }],
  ['ja', 'スライド：２、１のみ', edits({ slides: [2, 1] })],
  ['zh', '请批准发布谢谢', decides('approve')],
  ['zh', '不批准发布', { kind: 'other' }],
  ['ko', '이게시물을 승인 합니다', decides('approve')],
  ['fa', '\u2067تاييد ميكنم\u2069، ممنون', decides('approve')],
  ['fa', 'تایید نمی‌کنم', { kind: 'other' }],
  ['fa', '\u200fاسلاید ها: ۲، ۱ و ۳', edits({ slides: [2, 1, 3] })],
  ['fa', 'کپشن: کاسه‌ي ۲', edits({ caption: 'کاسه‌ي ۲' })],
  ['ar', 'اوافق علي النشر، شكراً', decides('approve')],
  ['ar', 'لا أوافق على النشر', { kind: 'other' }],
])('in %s, %j is read as people type it', async (language, raw, meaning) =>
  expect(parseReply(raw, await subjectIn(language))).toMatchObject(meaning),
);

it.each([
  ['fa', '@igbot ۱۲ پست برتر را منتشر کن'],
  ['ja', '@igbot 上位１２件を公開して'],
])('in %s, %j asks for twelve entries', async (language, raw) =>
  expect(parseMention(raw, await subjectIn(language))).toMatchObject({ command: 'publishTop', count: 12 }),
);

it('an admin’s commands work beside the shipped ones', async () => {
  const subject = await subjectIn('de', { APPROVE: 'ab die Post', CAPTION: 'Text:', PAUSE: 'alles anhalten' });
  for (const raw of ['Ab die Post!', 'Beitrag freigeben', 'approve this'])
    expect(parseReply(raw, subject)).toEqual(decides('approve'));
  expect(parseReply('Text: Eine Schale', subject)).toEqual(edits({ caption: 'Eine Schale' }));
  expect(parseMention('@igbot alles anhalten', subject)).toMatchObject({ command: 'pause' });
});
