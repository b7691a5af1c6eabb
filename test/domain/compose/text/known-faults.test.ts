import { expect, it } from 'vitest';
import { freshImage } from '../../../../sandbox/forum/markup.ts';
import { composeContent, upload } from './compose-input.ts';

/** Whole posts that release 0.1 composed wrongly. The post with an SVG is in the tests of unusable uploads. */

const { url } = upload('other');
const PHOTO = freshImage(upload('a'));
const card = (fields = {}) => [{ kind: 'card', ...fields }];
const photo = [{ kind: 'photo' }];
const date = (hour: number, range: string) =>
  `<span data-date="2027-03-09" data-time="${hour}:00:00" class="discourse-local-date" data-timezone="Europe/Berlin" data-range="${range}">2027-03-09T${hour - 1}:00:00Z</span>`;

it.each([
  {
    cooked: '<p>Update: cancelled due to snow</p><p>We meet at nine at the north car park.</p>',
    caption: 'Update: cancelled due to snow\n\nWe meet at nine at the north car park.',
    slides: card({ text: 'Update: cancelled due to snow\n\nWe meet at nine at the north car park.' }),
  },
  {
    cooked: '<p>When: Saturday 9am<br>Where: North car park<br>Bring: gloves</p><p>See you there!</p>',
    caption: 'When: Saturday 9am\nWhere: North car park\nBring: gloves\n\nSee you there!',
    slides: card(),
  },
  {
    cooked: `<p>Price: 40 euros<br>Size: 30 cm</p><p>Message me!</p>${PHOTO}`,
    caption: 'Price: 40 euros\nSize: 30 cm\n\nMessage me!',
    slides: photo,
  },
  {
    cooked: '<p>Dear Tom died on Sunday,<br>and we will walk his favourite route on Saturday.</p>',
    caption: 'Dear Tom died on Sunday,\nand we will walk his favourite route on Saturday.',
    slides: card({ text: expect.stringMatching(/^Dear Tom.*Saturday\.$/s) }),
  },
  {
    cooked: `<p>Look what came up.</p><div class="chat-transcript" data-username="other_member" data-channel-name="staff"> <div class="chat-transcript-username">other_member</div><div class="chat-transcript-messages"><p>Keep this quiet.</p>${PHOTO}</div></div>`,
    caption: 'Look what came up.',
    slides: card({ text: 'Look what came up.' }),
    note: 'chat',
  },
  {
    cooked: `<p>Here is my bowl.</p>${PHOTO}<p>Jo Example<br>Example Joinery, 1 Sample Street<br>Tel +1 555 0100</p>`,
    caption: 'Here is my bowl.',
    slides: photo,
    note: 'signature',
  },
  {
    cooked: `<p>My album.</p><div class="onebox imgur-album"><a href="https://albums.example/a/x"><span class="album-title">[Album] A site's slogan</span> <img src="${url}" width="600" height="315"></a></div>`,
    caption: 'My album.',
    slides: card(),
    note: 'preview',
  },
  {
    cooked: `<p>It finally works!</p><p><img src="${url}" alt="Happy Dance GIF by Some Studio" width="480" height="270" class="animated"></p>`,
    caption: 'It finally works!',
    slides: card(),
    note: 'animated',
  },
  {
    cooked:
      '<p><small>Originally published at: <a href="https://blog.example/stool" class="inline-onebox">A stool in a day - Harbour blog</a></small><br>We made a stool in one day.</p>',
    caption: 'We made a stool in one day.',
    slides: card(),
    note: 'small print',
  },
  {
    cooked:
      '<p>We made a stool in one day.</p><hr><small>This is a companion discussion topic for the original entry at <a href="https://blog.example/stool">https://blog.example/stool</a></small>',
    caption: 'We made a stool in one day.',
    slides: card(),
    note: 'small print',
  },
  {
    cooked:
      '<p>Planning starts on Tuesday.</p><p>You can join using the following link:</p><aside class="onebox"><h3>A meeting</h3></aside><p>See you all then!</p>',
    caption: 'Planning starts on Tuesday.\n\nSee you all then!',
    slides: card(),
    note: 'following link',
  },
  {
    cooked:
      '<h1>Table of contents</h1><ul><li><a href="#heading--summary">Summary</a></li><li><a href="/t/version-2/41/2">Full list of changes</a></li></ul> <h1>Summary</h1><p>Version 2 is ready, and starts twice as fast.</p>',
    caption: 'Version 2 is ready, and starts twice as fast.',
    slides: card(),
  },
  {
    cooked: '<p>Questions? Mail me at jane@example.com.</p>',
    caption: 'Questions?',
    slides: card(),
    note: 'Mail me at',
  },
  {
    cooked:
      '<div class="discourse-post-event" data-start="2027-03-09 18:00" data-status="public" data-name="Open workshop" data-location="Pier 4" data-url="https://meet.example/abc" data-timezone="Europe/Berlin"></div>',
    caption: 'Open workshop\n📅 Tuesday, 9 March 2027, 18:00 CET\n📍 Pier 4',
    slides: card({ layout: { kind: 'event', when: 'Tuesday, 9 March 2027, 18:00 CET', where: 'Pier 4' } }),
    note: 'link',
  },
  {
    cooked: `<p>Open ${date(18, 'from')}→${date(20, 'to')}.</p>`,
    caption: 'Open Tuesday, 9 March 2027, 18:00–20:00 CET.',
    slides: card(),
  },
  {
    cooked:
      '<p>Which finish?</p><div class="poll" data-poll-name="poll"><div class="poll-container"><ul><li data-poll-option-id="1">Oil</li><li data-poll-option-id="2">Wax</li></ul></div></div>',
    caption: 'Which finish?\n\n○ Oil\n○ Wax',
    slides: card({ text: 'Which finish?', layout: { kind: 'poll', options: ['Oil', 'Wax'] } }),
  },
  {
    cooked: '<p>Week #44 of the challenge. See https://wiki.example/Oak_(wood) too. The top is 3 ⨯ 4.</p>',
    caption: 'Week 44 of the challenge. See wiki.example/Oak_(wood) too. The top is 3 × 4.',
    slides: card({ text: 'Week #44 of the challenge. See wiki.example/Oak_(wood) too. The top is 3 × 4.' }),
  },
  {
    cooked: '<p>We made kimchi (김치) at the hut.</p>',
    caption: 'We made kimchi (김치) at the hut.',
    slides: card({ text: 'We made kimchi (김치) at the hut.' }),
  },
])('a post gives $caption', ({ cooked, caption, slides, note }) => {
  const content = composeContent({ cooked, locale: 'en_GB', rule: { caption: '{{ excerpt }}' } });
  expect(content).toMatchObject({ caption, slides });
  expect(content.notes.join(' ')).toEqual(note ? expect.stringContaining(note) : '');
});
