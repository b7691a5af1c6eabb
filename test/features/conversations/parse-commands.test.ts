import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TRANSLATED_COMMANDS } from '../../../lambdas/domain/language/catalogues/commands.ts';
import { loadWording } from '../../../lambdas/domain/language/load-wording.ts';
import { parseAnswer } from '../../../lambdas/domain/language/parse-answer.ts';
import { parseMention } from '../../../lambdas/domain/language/parse-mention.ts';
import { parseReply } from '../../../lambdas/domain/language/parse-reply.ts';
import { listWords } from '../../../lambdas/domain/language/vocabulary.ts';
import { DEFAULT_ANSWERS } from '../../../lambdas/domain/settings/consent-message.ts';
import { toRichEditorMarkdown } from '../../../sandbox/forum/composer.ts';

const RUNS = { seed: 20260101, numRuns: 400 };
const SUBJECT = { botName: 'ig_bot', writer: { username: 'mia_k', name: 'Sam Sample' }, postId: 123 };
const reply = (raw: string) => parseReply(raw, SUBJECT);
const mention = (raw: string) => {
  const { quotedNumbers: _, ...parsed } = parseMention(raw, SUBJECT);
  return parsed;
};

describe('a reply', () => {
  it.each([
    ['approve', 'approve'],
    ['@ig_bot\napprove this', 'approve'],
    ['Approve this 👍🏽', 'approve'],
    ['approve this :+1:t3: :slight_smile:', 'approve'],
    ['Yes, approve this, thanks!', 'approve'],
    ['Approve this\nSam', 'approve'],
    ['approve this\\!\n\n- Mia', 'approve'],
    ['approve P123', 'approve'],
    ['Reject p123, please', 'reject'],
    ['reject this\n\nIt shows a child.', 'reject'],
    ['Unpublish this post', 'unpublish'],
    ['**Approve\u00a0this!**\r\n', 'approve'],
    ['@IG_bot, `reject this`.', 'reject'],
    ['“Retry this.”', 'retry'],
    ['unpublish this', 'unpublish'],
    ['It’s live', 'live'],
    ['it is not live', 'notLive'],
    ['approve this\n\nGreat photo!', 'approve'],
    ['approve this\nThanks!', 'approve'],
  ])('%j decides %s', (raw, decision) => expect(reply(raw)).toEqual({ kind: 'decision', decision }));

  it.each([
    ['Slides： 2 1', { slides: [2, 1] }],
    ['**slides:** 2, 1 and 3.', { slides: [2, 1, 3] }],
    ['reset edits\nAt: Friday 18:00', { reset: true, at: 'Friday 18:00' }],
    ['slides: 1\r\ncaption: A “bowl” :smile:\r\n\r\n#wood', { slides: [1], caption: 'A “bowl” :smile:\n\n#wood' }],
    ['caption:\n> `One`\n>\n> `` a `b` ``', { caption: 'One\n\na `b`' }],
    ['caption:\n[quote="ig_bot"]\n`One`\n`Two`\n[/quote]', { caption: 'One\nTwo' }],
    ['hashtags: \\#wood, ＃木#oak_ash', { hashtags: '#wood #木 #oak_ash' }],
    ['First comment: See: more\nfit: crop please', { firstComment: 'See: more', fit: 'crop' }],
    ['alt 2: A bowl\n**Alt 1:** A lathe\nno story please', { alts: { 1: 'A lathe', 2: 'A bowl' }, noStory: true }],
    ['fit: blur\ncard: Headline\n\nMore words', { fit: 'blur', card: 'Headline\n\nMore words' }],
    ['caption: A shirt\nFit: regular', { caption: 'A shirt\nFit: regular' }],
    ['slides: 2 only', { slides: [2] }],
    ['slides: only 2', { slides: [2] }],
    ['caption: 2*3*4 by @_oak_ \\*', { caption: '2*3*4 by @_oak_ *' }],
    [`caption: ${toRichEditorMarkdown('a *b* `c` ~d [e] \\ @_f_')}`, { caption: 'a *b* `c` ~d [e] \\ @_f_' }],
    ['caption: a </s> b', { caption: 'a </s> b' }],
    ['`caption: A bowl`', { caption: 'A bowl' }],
    ['@ig_bot **Caption:** It is live!\nReject fast fashion', { caption: 'It is live!\nReject fast fashion' }],
  ])('%j edits', (raw, edits) => expect(reply(raw)).toEqual({ kind: 'edit', edits, hasOtherText: false }));

  it('notes the words beside an edit', () =>
    expect(reply('I don`t like it\nslides: 2')).toEqual({ kind: 'edit', edits: { slides: [2] }, hasOtherText: true }));

  it('never decides when it edits', () => {
    expect(reply('approve this\nslides: 2')).toEqual({
      kind: 'edit',
      edits: { slides: [2] },
      hasOtherText: false,
      ignoredDecision: 'approve',
    });
  });

  it.each([
    ...['approve this?', 'approve this once he fixes it', 'aprove this', 'approved', 'approve this…', '* approve this'],
    ...['do not\napprove this', 'approve this\nonce he fixes it', 'approve this\n\nbut not today'],
    ...['You can type:\n\napprove this', 'approve this\n\nreject this', '~~do not~~ approve this', 'publish this'],
    ...['caption:', 'caption a bowl', 'captoin: a bowl', 'at:', 'at friday 18:00', 'do not\nreset edits'],
    ...['slides: 0', 'slides: 1, 1', 'slides: two', 'slides 2, 1', 'slides: 1\nslides: 2', 'it is live?'],
    ...['approve this', 'at: friday', 'aprove this', 'slides: 0', '@ig_bot pause'].map(
      (line) => `caption: A\n\n${line}`,
    ),
    ...[
      'hashtags: are bad',
      'alt: A bowl',
      'alt 0: A bowl',
      'alt 1: A\nalt 1: B',
      'fit: crop or pad',
      'first comment:',
    ],
    ...['card:', 'card: A\ncaption: B', 'caption: A\nhashtags: #b', 'no story please, unless he asks'],
    '@ig_bot pause publishing\n\napprove this',
    'approve this\n\non friday',
    'caption: A\n> approve this',
    ...['> only without my name\n\napprove this', '[details]not yet[/details]\napprove this', 'approve P124'],
    ...['approve this\nAlex', 'approve this 👎', 'approve this :(', '@ig_bot what can I do here?'],
  ])('%j gets help', (raw) =>
    expect(reply(raw)).toMatchObject({ kind: 'other', problem: { code: expect.any(String) } }),
  );

  it.each([
    ...['', 'do not approve this', 'At last!', 'Slides look great', 'Caption is fine', 'Look at that: lovely'],
    ...['yes please', '@ig_bot2 approve this', 'No, reject this'],
  ])('%j is something else', (raw) => expect(reply(raw)).toEqual({ kind: 'other' }));

  it.each([
    ['@ig_bot pause publishing', 'mention'],
    ['@ig_bot unpublish this post, thanks', 'mention'],
    ['Thank you @ig_bot! 🙏', 'courtesy'],
  ])('%j is a %s', (raw, kind) => expect(reply(raw)).toEqual({ kind }));
});

describe('a mention', () => {
  it.each([
    ['@ig_bot publish the top 3', 3],
    ['@IG_bot, Publish top three photos!', 3],
    ['**@ig_bot publish the top １２ entries.**', 12],
    ['@ig_bot publish the top-1', 1],
  ])('%j asks for %i entries', (raw, count) =>
    expect(mention(raw)).toEqual({ kind: 'command', command: 'publishTop', count }),
  );

  it('with two different numbers of entries gets help', () =>
    expect(mention('@ig_bot publish the top 3\n\n@ig_bot publish the top 5').kind).toBe('other'));

  it.each([
    ['@ig_bot publish this post', 'publish'],
    ['What a bowl.\n\n@IG_BOT Publish!', 'publish'],
    ['@ig_bot **unpublish this post**', 'unpublish'],
    ['@ig_bot: show the queue.', 'showQueue'],
    ['@ig_bot\u00a0pause publishing', 'pause'],
    ['@ig_bot pause publishing, something is wrong', 'pause'],
    ['@ig_bot resume', 'resume'],
  ])('%j commands %s', (raw, command) => expect(mention(raw)).toEqual({ kind: 'command', command }));

  it.each([
    ...[
      '@ig_bot publish the top',
      '@ig_bot publish the top 3?',
      '@ig_bot pubilsh this',
      '@ig_bot publish this post?',
      '@ig_bot help',
    ],
    ...['do not\n@ig_bot publish this post', '@ig_bot pause\n@ig_bot resume', 'publish this post @ig_bot'],
    'caption: A\n\n@ig_bot pause publishing',
    ...['@ig_bot is handy', '@ig_bot', '@ig_bot unpublish this post\n\nif she asks'],
  ])('%j gets help', (raw) => expect(mention(raw).kind).toBe('other'));

  it.each([
    ['thanks @ig_bot', 'courtesy'],
    ['publish this post', 'notMentioned'],
    ['@ig_bot.two publish', 'notMentioned'],
  ])('%j is %s', (raw, kind) => expect(mention(raw).kind).toBe(kind));
});

describe('any text', () => {
  const phrases = ['approve', 'reject this', 'it is live', 'reset edits', '@ig_bot publish this post', '@ig_bot pause'];

  it('is no command when a sentence surrounds the command words', () => {
    const words = fc
      .array(fc.constantFrom(...'I we should not never maybe once he fixes photo why would'.split(' ')), {
        maxLength: 4,
      })
      .map((list) => list.join(' '));
    const gap = fc.constantFrom(' ', ', ', '\n');
    fc.assert(
      fc.property(words, gap, fc.constantFrom(...phrases), gap, words, (before, first, phrase, second, after) => {
        fc.pre(before + after !== '');
        const raw = before + first + phrase + second + after;
        // Whatever stands around a pause, stopping is safe.
        expect(reply(raw).kind).toMatch(phrase.endsWith('pause') ? /other|mention/ : 'other');
        expect(mention(raw).command ?? 'pause').toBe('pause');
      }),
      RUNS,
    );
  });

  const languages = ['en', ...Object.keys(TRANSLATED_COMMANDS)];
  it.each(languages)('is no yes and no approval in %s with anything added, apart from courtesies', async (language) => {
    const wording = await loadWording(language);
    const subject = { ...SUBJECT, wording };
    const [approval, consent] = [wording.say('APPROVE'), wording.say('YES')];
    const objections = 'aber|pas|mais|non|não|не|но|niet|不|吗|ません|か|・・・|안|لا|لكن|اما|؟|？'.split('|');
    const word = fc.oneof(
      fc.stringMatching(/^[a-z]{1,8}q$/),
      fc.constantFrom(...objections, ...listWords(wording, 'no')),
      fc.constantFrom(
        'but',
        'not',
        'no',
        'if',
        '2',
        '?',
        '...',
        '👎',
        '🤔',
        ':-1:',
        'nicht',
        '不要',
        'نه',
        '@noor',
        '€',
      ),
    );
    const added = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => words.join(' '));
    const wrapper = fc.constantFrom(
      ...['%', '%', '%', '> %', '(%)', '**%**', '`%`', '~~%~~', '<!-- % -->', '[details]%[/details]', '    %', '- %'],
      ...['[quote]\n%\n[/quote]', '```\n%\n```', '<small>%</small>', '![%](upload://a.png)', 'Thanks, %', '-- \n%'],
    );
    const gap = fc.constantFrom(' ', ', ', '. ', '\n', '\n\n', '\r\n', '\n\nThanks!\n\n');
    const courtesy = fc.constantFrom(
      '',
      ' 👍',
      ', thanks!',
      '\nSam',
      '\n\nThank you :heart:',
      ...listWords(wording, 'courtesies').map((each) => `, ${each}`),
    );
    const answer = (raw) => parseAnswer(raw, DEFAULT_ANSWERS, subject).kind;
    const decide = (raw) => parseReply(raw, subject).decision;
    fc.assert(
      fc.property(added, wrapper, gap, courtesy, fc.boolean(), (text, around, between, polite, isBefore) => {
        const extra = around.replace('%', text);
        const add = (yes) => (isBefore ? extra + between + yes + polite : yes + polite + between + extra);
        expect([decide(approval + polite), answer(consent + polite)]).toEqual(['approve', 'yes']);
        expect(decide(add(approval))).toBeUndefined();
        expect(answer(add(consent))).not.toBe('yes');
      }),
      { ...RUNS, numRuns: language === 'en' ? 1000 : 200 },
    );
  });

  it('is ignored when quoted, hidden or struck out', () => {
    const command = fc.constantFrom(...phrases, 'caption: A bowl', 'slides: 2, 1', 'at: friday 18:00');
    const inner = fc.constantFrom('%', '> %', '> said\n%', '~~%~~', '~~a\n%\nb~~', '`a\n%\nb`', '    %', '```\n%\n```');
    const outer = fc.constantFrom(
      ...['[quote="a, post:1"]\n%\n[/quote]', '[QUOTE]\n\n%', '[details=More]\n%\n[/details]', '<!--\n\n%\n\n-->'],
      ...['[quote]\n[quote]\na\n[/quote]\n\n%\n[/quote]', '[quote]\n`[/quote]`\n\n%', '<pre>\n%\n</pre>'],
      '[quote]\n[/quote]\n\n%\n\n[/quote]',
    );
    fc.assert(
      fc.property(command, inner, fc.array(outer, { maxLength: 1 }), (text, first, others) => {
        fc.pre(first !== '%' || others.length > 0);
        const raw = [first, ...others].reduce((inside, wrapper) => wrapper.replace('%', inside), text);
        expect([reply(raw).kind, mention(raw).kind]).toEqual(['other', 'notMentioned']);
      }),
      RUNS,
    );
  });

  it('is parsed without an error, and is never repeated in the help', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom(...phrases, '\n', '`', 'caption:', 'slides:'),
    );
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const raw = pieces.join(' zebra ');
        const parsed = reply(raw);
        expect(JSON.stringify(parsed.problem ?? '')).not.toContain('zebra');
        expect(() => mention(raw)).not.toThrow();
      }),
      RUNS,
    );
  });
});
