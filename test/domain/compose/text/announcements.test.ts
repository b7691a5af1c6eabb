import { describe, expect, it } from 'vitest';
import { compose } from '../../../../lambdas/domain/compose/compose.ts';
import { contentKey } from '../../../../lambdas/domain/job/content.ts';
import { slideId } from '../../../../lambdas/domain/job/edits.ts';
import { postResponse } from '../../../../lambdas/services/discourse/responses.ts';
import { freshImage, videoPlaceholder } from '../../../../sandbox/forum/markup.ts';
import { inWords } from '../../../in-words.ts';
import { composeContent, createComposeInput, type PostOptions, upload } from './compose-input.ts';

const { url } = upload('other');
const PHOTO = freshImage(upload('a'));
const PREVIEW = '<aside class="onebox" data-onebox-src="https://meet.example/a"><h3>A meeting</h3></aside>';
const FILE = '<a class="attachment" href="/uploads/short-url/a.pdf">agenda.pdf</a> (80 KB)';
const LONG = 'The racks in the yard are full again. '.repeat(20).trim();
const date = (time: string) =>
  `<span data-date="2027-03-09" data-time="${time}" class="discourse-local-date" data-timezone="Europe/Berlin">x</span>`;
const event = (attributes = '') =>
  `<div class="discourse-post-event" data-start="2027-03-09 18:00" data-name="Open workshop" data-location="Pier 4" data-url="https://meet.example/abc" data-timezone="Europe/Berlin" ${attributes}></div>`;
const excerptOf = (cooked: string, given: PostOptions = {}) =>
  composeContent({ cooked, rule: { caption: '{{ excerpt }}' }, ...given });

describe('the excerpt', () => {
  it.each([
    [
      '<p>Report it in <a href="https://code.example/a" class="inline-onebox">Boards · GitLab</a></p>',
      'Report it in code.example/a',
    ],
    ['<h1>Cancelled</h1><p>We meet at nine.</p>', 'Cancelled\n\nWe meet at nine.'],
    [
      '<h1>Inhalt</h1><ul><li><a href="#s">Summary</a></li><li><a href="/t/v/41/2">Changes</a></li></ul><h1>Summary</h1><p>It is ready.</p>',
      'It is ready.',
    ],
    ['<p>Long story.</p><div class="d-wrap" data-wrap="instagram"><p>Hi all! Come by.</p></div>', 'Hi all! Come by.'],
  ])('of %s keeps its facts', (cooked, caption) => expect(excerptOf(cooked)).toMatchObject({ caption, notes: [] }));

  it.each([
    ['<p>Mine.</p><blockquote><div class="d-wrap" data-wrap="instagram">Theirs.</div></blockquote>', 'Mine.', 'quote'],
    ['<p>We meet on <span class="bbcode-s">Monday</span> Tuesday.</p>', 'We meet on Tuesday.', 'struck-out'],
    ['<p>We are closed.</p><p>Sent from my iPhone</p>', 'We are closed.', 'signature'],
    [
      '<p><small>Zuerst hier: <a href="https://blog.example/s">A stool</a></small><br>We made a stool.</p>',
      'We made a stool.',
      'small print',
    ],
    [`<p>Saturday’s walk is cancelled:</p>${PREVIEW}`, 'Saturday’s walk is cancelled: meet.example/a', 'preview'],
    [`<p>We meet on Tuesday. The agenda is attached.</p><p>${FILE}</p>`, 'We meet on Tuesday.', 'agenda is attached'],
    ['<p>Open day is 6 June, write to a@example.com to come.</p>', 'Open day is 6 June.', 'write to'],
    ['<p>ورشة يوم السبت.</p><p>أحمد<br>هاتف ٠٥٠١٢٣٤٥٦٧</p>', 'ورشة يوم السبت.', 'signature'],
    ['<p>Zapraszamy.</p><p>Pozdrawiam,</p><p>Anna Przykład</p><p>tel. 601 234 567</p>', 'Zapraszamy.', 'signature'],
    ['<p>For sale.</p><p>Cheers, Bob 555-123-4567</p>', 'For sale.', 'signature'],
    [`<p>教室を開催します。詳細は下記をご覧ください。</p>${PREVIEW}`, '教室を開催します。', '下記'],
    [
      '<p>Kom langs!</p><p>Op 3 mei schreef Piet &lt;p@example.nl&gt;:</p><blockquote>Nee</blockquote>',
      'Kom langs!',
      'quote',
    ],
    [
      '<p>We are open.</p><p>cc <a class="mention">@anna</a>, <a class="mention-group">@staff</a></p>',
      'We are open.',
      'notifies',
    ],
    [
      '<p>We meet in the big hall from ten until noon,</p><p>Ask a@example.com</p>',
      'We meet in the big hall from ten until noon.',
      'Ask',
    ],
    ['<p>Call +1 555 0100 to book.</p>', 'Call +1 555 0100 to book.', 'phone number'],
  ])('of %s is %j, with a note', (cooked, caption, note) => {
    const content = excerptOf(cooked);
    expect(content).toMatchObject({ caption, slides: [{ kind: 'card' }] });
    expect(content.notes.join(' ')).toContain(note);
  });

  it('of a long post keeps a correction at its end', () => {
    const { caption, notes } = excerptOf(`<p>${LONG}</p><p>Edit: postponed</p>`);
    expect(caption).toMatch(/again\. \[…\]\n\nEdit: postponed$/);
    expect(notes).toEqual([expect.stringContaining('only an excerpt')]);
  });
});

describe('a lead-in to a block that is left out', () => {
  const CODE = '<pre><code>Segmentation fault</code></pre>';
  const START = '<p>The lathe’s controller has new software.</p>';
  const startText = 'The lathe’s controller has new software.';

  it.each([
    `<p>I get this error:</p>${CODE}`,
    `<p>After I had removed version 2.1, which said something about a missing file, I am left with:</p>${CODE}`,
    `<p>Here’s what happens</p>${CODE}`,
    `<p>Please do this:-</p>${CODE}`,
    `<p>It prints…</p>${CODE}`,
    `<p>Two errors:</p><p>The first:</p>${CODE}<p>The second:</p>${CODE}`,
    `<p>エラーは次の通り</p>${CODE}`,
    '<p>The speed is</p><div class="math">v = 3</div>',
    '<p>The manual says</p><blockquote>Unplug it.</blockquote>',
    '<p>Jo wrote:</p><aside class="quote"><blockquote>Unplug it.</blockquote></aside>',
    `<p>See this:</p>${PREVIEW}`,
    '<p>The speeds:</p><details><table><tr><td>Oak</td><td>800</td></tr></table></details>',
  ])('is left out too, at the end and in the middle: %s', (cooked) => {
    const { caption, notes } = excerptOf(START + cooked);
    expect(caption).toBe(startText);
    expect(notes.join(' ')).toContain('Words that point');
    expect(excerptOf(`${START}${cooked}<p>Can you help?</p>`).caption).toBe(`${startText}\n\nCan you help?`);
  });

  it.each([
    [`<p>I get this error:</p>${CODE}<p>Can you help?</p>`, 'Can you help?'],
    [`<p>The lathe has stopped with this error:</p>${CODE}`, 'The lathe has stopped with this error: […]'],
    [`${START}<p>If you type</p>${CODE}<p>it stops.</p>`, `${startText}\n\nIf you type […]\n\nit stops.`],
    [`${START}<p>Update: it is off again:</p>${CODE}`, `${startText}\n\nUpdate: it is off again: […]`],
    [
      `${START}<p>The course on 6 June is off:</p><blockquote>No teacher.</blockquote>`,
      `${startText}\n\nThe course on 6 June is off: […]`,
    ],
  ])('shows its gap where it may be news: %s', (cooked, caption) => expect(excerptOf(cooked).caption).toBe(caption));

  it.each([
    [`<p>It works now.</p>${CODE}`, 'It works now.'],
    [`<ul><li>Oak</li><li>Ash</li></ul>${CODE}`, '• Oak\n• Ash'],
    [`<p>ใช้งานได้แล้ว</p>${CODE}`, 'ใช้งานได้แล้ว'],
    [`<p>Good news for all</p>${PREVIEW}`, 'Good news for all'],
  ])('is not seen in %s', (cooked, text) => expect(excerptOf(START + cooked).caption).toBe(`${startText}\n\n${text}`));

  it.each([
    `<p>Please do the following:-</p><p>${LONG}</p>`,
    `<p>The course on 6 June is off:</p><blockquote>No teacher.</blockquote><p>${LONG}</p>`,
    `<p>The speeds:</p><table><tr><th>Wood</th><th>Advice</th></tr><tr><td>Oak</td><td>${'slow '.repeat(90)}</td></tr></table>`,
  ])('does not end a cut excerpt: %#', (cooked) => {
    const opening = 'The racks in the yard are full again. '.repeat(5).trim();
    expect(excerptOf(`<p>${opening}</p>${cooked}`).caption).toBe(`${opening} […]`);
  });
});

describe('dates and events', () => {
  it.each([
    ['en_GB', 'Tuesday, 9 March 2027, 18:00–20:00 CET'],
    ['de', 'Dienstag, 9. März 2027, 18:00–20:00 Uhr MEZ'],
  ])('a range is written once, in %s', (locale, caption) =>
    expect(excerptOf(`${date('18:00:00')}→${date('20:00:00')}`, { locale }).caption).toBe(caption),
  );

  it('an event gives its name, time and place, but not its link', () => {
    const when = 'Dienstag, 9. März 2027, 18:00 MEZ';
    expect(excerptOf(`${event()}<p>Join: https://meet.example/abc</p>`, { locale: 'de' })).toMatchObject({
      caption: `Open workshop\n📅 ${when}\n📍 Pier 4`,
      slides: [{ layout: { kind: 'event', when, where: 'Pier 4' } }],
    });
  });

  const parseEvent = (json: object) =>
    postResponse.parse({ id: 1, topic_id: 1, post_number: 1, post_type: 1, created_at: '2027-01-01', event: json })
      .event;

  it.each([
    [{ starts_at: '2027-07-06', all_day: true }, '', 'Dienstag, 6. Juli 2027'],
    [{ starts_at: '2027-07-06T18:00:00', ends_at: '2027-07-06T19:00:00' }, '', 'Dienstag, 6. Juli 2027, 18:00 MESZ'],
    [
      { starts_at: '2027-07-06T16:00:00.000Z', ends_at: '2027-07-06T20:00:00+02:00' },
      'data-end="2027-03-09 20:00"',
      'Dienstag, 6. Juli 2027, 18:00–20:00 Uhr MESZ',
    ],
  ])('the JSON %j is preferred to the markup', (json, attributes, when) =>
    expect(excerptOf(event(attributes), { locale: 'de', event: parseEvent(json) }).slides).toMatchObject([
      { layout: { when } },
    ]),
  );

  it('an event’s picture is its photo', () =>
    expect(
      excerptOf(event(), { event: parseEvent({ image_upload: { url, original_filename: 'poster.png' } }) }).slides,
    ).toMatchObject([{ kind: 'photo', source: url, name: 'poster.png' }]));
});

describe('slides', () => {
  it('a poll has its options and no votes', () => {
    const poll =
      '<div class="poll"><div class="poll-container"><ul><li data-poll-option-id="1">Oil</li><li data-poll-option-id="2">Wax</li></ul></div><div>3 voters</div></div>';
    expect(excerptOf(`<p>Which finish?</p>${poll}`)).toMatchObject({
      caption: 'Which finish?\n\n○ Oil\n○ Wax',
      slides: [{ text: 'Which finish?', layout: { kind: 'poll', options: ['Oil', 'Wax'] } }],
    });
  });

  it('a card has a plain title and whole paragraphs', () =>
    expect(
      composeContent({
        title: '**New** `my_lathe` 2*3',
        cooked: '<p>Dr. Oak made kimchi (김치).</p><p>Two. Three.</p>',
      }).slides,
    ).toMatchObject([{ title: 'New my_lathe 2*3', text: 'Dr. Oak made kimchi (김치).\n\nTwo. Three.' }]));

  it.each([
    [
      '<p>We walk. Meet at nine. Bring boots.</p><p>Update: cancelled</p>',
      'We walk. Meet at nine. Bring boots.\n\nUpdate: cancelled',
    ],
    [
      `<p>Si parte.</p><p>${LONG}</p><p>ATTENZIONE il corso è rinviato!</p>`,
      'Si parte.\n\nATTENZIONE il corso è rinviato!',
    ],
    [`<p>We walk.</p><p>${LONG}</p><p><b>EDIT : annulée</b></p><p>${LONG}</p>`, 'We walk.\n\nEDIT : annulée'],
  ])('a correction is on the card and in the caption (%#)', (cooked, text) => {
    for (const withoutPhoto of ['card', 'slides']) {
      const { slides, caption } = composeContent({ cooked, rule: { withoutPhoto } });
      expect(slides[0].text).toBe(text);
      expect(caption).toContain(text.split('\n\n')[1]);
    }
  });

  it.each([
    ['<p>Hei kaikki,</p><p>paja on auki.</p><p>Terveisin<br>Aino</p>', 'Paja on auki.'],
    ['<p>Друзья, привет!</p><p>Мы открыты.</p>', 'Мы открыты.'],
    [`<p>It is ${'very '.repeat(60)}long.</p>`, ''],
    ['<p>Cancelled!</p><p>We meet at nine.</p>', 'Cancelled!\n\nWe meet at nine.'],
  ])('a card has no greeting, farewell or half sentence (%#)', (cooked, text) =>
    expect(composeContent({ cooked, name: 'Aino' }).slides).toMatchObject([{ text }]),
  );

  it('a post with nothing to show is skipped', () =>
    expect(inWords(compose(createComposeInput({ cooked: PREVIEW })))).toEqual({
      reason: expect.stringContaining('no words of its own'),
    }));

  it('a long text is a cover and its sections, and what does not fit is noted', () => {
    const cooked = `<p>News.</p><h2>Yard</h2><p>${LONG}</p><h2>Tea</h2><p>There is tea.</p>`;
    const { slides } = composeContent({ cooked, rule: { withoutPhoto: 'slides' } });
    expect(slides.map(({ title }) => title)).toEqual(['A walnut bowl', 'Yard', '', 'Tea']);
    expect(slides.map(({ text }) => text).join(' ')).toBe(`News. ${LONG} There is tea.`);
    expect(slides.map(slideId)).toEqual(['card', 'section-1', 'section-2', 'section-3']);
    const cut = composeContent({ cooked, rule: { withoutPhoto: 'slides', maxPhotos: 3 } });
    expect(cut.slides.at(-1).layout).toEqual({ kind: 'section', number: 2, of: 2 });
    expect(cut.notes).toEqual([expect.stringContaining('“Tea”')]);
  });

  it('photos and videos keep their order, and a reel gets the card as its cover', () => {
    const clip = videoPlaceholder(upload('clip', 0, 0, 'm4v'));
    expect(composeContent({ cooked: clip + PHOTO }).slides).toMatchObject([{ kind: 'video' }, { kind: 'photo' }]);
    expect(composeContent({ cooked: clip, rule: { cover: 'card' } })).toMatchObject({
      slides: [{ kind: 'video' }],
      cover: { kind: 'card' },
    });
  });

  it('the key covers a collaborator and a story', () => {
    const forum = { userFields: { handle: 'Instagram' } };
    const content = composeContent({ handle: '@oak.turner', forum, rule: { collaborate: true, story: true } });
    expect(content).toMatchObject({ collaborator: 'oak.turner', story: { credit: 'turner (@oak.turner)' } });
    const keys = [{}, { story: undefined }, { collaborator: undefined }].map((change) =>
      contentKey('1', 7, { ...content, ...change }),
    );
    expect(new Set(keys).size).toBe(3);
  });
});
