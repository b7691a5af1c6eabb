import { describe, expect, it } from 'vitest';
import { compose } from '../../../../lambdas/domain/compose/compose.ts';
import { postResponse, topicResponse } from '../../../../lambdas/services/discourse/responses.ts';
import { freshImage } from '../../../../sandbox/forum/markup.ts';
import { captionOf, composeContent, createComposeInput, upload } from './compose-input.ts';

const PHOTO = freshImage(upload('a'));
const PARAGRAPH = 'The racks in the yard are full again. '.repeat(4).trim();
const LONG = `<p>${PARAGRAPH}</p>`.repeat(4);
const THREE = Array(3).fill(PARAGRAPH).join('\n\n');
const ITEM = 'Faster. '.repeat(11).trim();
const ADDRESS = 'https://shop.example/products/boards/maple-end-grain-large';
const link = (address: string) => `<a href="${address}">${address}</a>`;
const row = (tag: string, ...cells: string[]) => `<tr>${cells.map((each) => `<${tag}>${each}</${tag}>`).join('')}</tr>`;

describe('the excerpt', () => {
  it.each([
    ['fetches no labelled line', `<p>We roast.</p>${LONG}<p>Project lead: Sam</p>`, `We roast.\n\n${THREE} […]`],
    [
      'has several items of a list',
      `<p>It is here. Highlights:</p><ul>${`<li>${ITEM}</li>`.repeat(8)}</ul>`,
      `It is here. Highlights:\n\n${Array(5).fill(`• ${ITEM}`).join('\n')} […]`,
    ],
    [
      'has no list of one item',
      `<p>It is here. Highlights:</p><ul>${`<li>${PARAGRAPH} ${PARAGRAPH}</li>`.repeat(3)}</ul>`,
      'It is here. […]',
    ],
    ['has no heading at either end', `<h2>Summary</h2>${LONG}<p><b>APPENDIX</b></p>${PHOTO}`, `${THREE} […]`],
    ['does not end with a pointer', `<p>${PARAGRAPH}</p><p>See below.</p><p>${ITEM.repeat(9)}</p>`, `${PARAGRAPH} […]`],
    [
      'keeps a heading over the whole post',
      '<h1>Off</h1><p>We walk.</p><h2>Map</h2><p>Ask.</p>',
      'Off\n\nWe walk.\n\nMap\n\nAsk.',
    ],
    ['keeps a word in bold above a photo', `<p>We walk.</p><p><b>CANCELLED</b></p>${PHOTO}`, 'We walk.\n\nCANCELLED'],
    ['keeps a last word in bold', '<p>A bowl.</p><p><b>Sold</b></p>', 'A bowl.\n\nSold'],
    ['keeps the label of a short answer', '<h3>Price</h3><p>40</p><h3>Wood</h3><p>Oak</p>', 'Price: 40\n\nWood\n\nOak'],
    [
      'has only a form’s answers',
      `<h3>What did you make?</h3><p>A stool</p><h3>Upload your photos</h3>${PHOTO}<h3>I have read the rules</h3><p>on</p>`,
      'A stool',
    ],
    [
      'keeps a value with its column',
      `<table>${row('th', 'Day', 'Members', 'Guests')}${row('td', 'Tuesday', '', '10–14')}</table>`,
      'Day · Members · Guests\nTuesday · Guests: 10–14',
    ],
    ['keeps powers', '<p>10<sup>-3</sup> mm, 2<sup>1.5</sup>, CO<sub>2</sub></p>', '10⁻³ mm, 2^(1.5), CO₂'],
    ['has no reading aids', '<p><ruby lang="ja">漆<rt>うるし</rt></ruby>の箸</p>', '漆の箸'],
    [
      'keeps a short address whole',
      `<p>Order at ${link('https://shop.example/maple')}</p>`,
      'Order at shop.example/maple',
    ],
    [
      'has no bare host',
      `<p>A fix by @jo in ${link('https://code.example/a/b/pull/4711')}</p>`,
      'A fix by jo in code.example/a/b/pull/4711',
    ],
    ['drops a long address with its lead-in', `<p>A board. Order at ${link(ADDRESS)}</p>`, 'A board.'],
    ['keeps the news before a long address', `<p>The walk is cancelled: ${ADDRESS}</p>`, 'The walk is cancelled.'],
    [
      'keeps a clause beside a long address',
      `<p>We walk. It is off, see ${ADDRESS}</p>`,
      'We walk. It is off, see […]',
    ],
    ['has no line of hashtags', '<p>My bowl.</p><p><span class="hashtag-raw">#oak</span> #ash</p>', 'My bowl.'],
    ['has no stray sign', '<p>初めての器です。#木工#ハンドメイド</p>', '初めての器です。'],
    ['has no sign-off', `<p>Meine Schale.</p>${PHOTO}<p>Liebe Grüße<br>Anna</p>`, 'Meine Schale.'],
    ['keeps a sentence that ends with the name', '<p>A bowl.</p><p>Sold to Anna</p>', 'A bowl.\n\nSold to Anna'],
  ])('%s', (_, cooked, excerpt) => expect(captionOf('{{ excerpt }}', { cooked, name: 'Anna Beispiel' })).toBe(excerpt));

  it.each(['Uploading: image.png…', '<a href="">Wird hochgeladen: Bild…</a>'])('has a note in place of %s', (text) =>
    expect(
      composeContent({ cooked: `<p>A stool.</p><p>${text}</p>`, rule: { caption: '{{ excerpt }}' } }),
    ).toMatchObject({
      caption: 'A stool.',
      notes: [expect.stringContaining('unfinished upload')],
    }),
  );
});

describe('a card', () => {
  const WALK = 'We planned a walk on Saturday. It starts at nine. However, it is cancelled because of the storm.';
  const hours = (days: number) =>
    `<p>Hours:</p><table>${row('th', 'Day', 'Hours')}${row('td', 'Monday', '10–14').repeat(days)}</table>`;

  it.each([
    [`<p>${WALK}</p>`, WALK],
    [`<p>${PARAGRAPH} ${PARAGRAPH} ${WALK}</p>`, ''],
    [hours(1), 'Hours:\n\nDay · Hours\nMonday · 10–14'],
    [hours(20), ''],
  ])('has whole paragraphs, or only the title (%#)', (cooked, text) =>
    expect(composeContent({ cooked }).slides).toMatchObject([{ text }]),
  );

  it('has none of a mail’s line breaks', () => {
    const lines = [
      'We open the new workshop on Saturday at ten, and everyone who has',
      'helped with the roof is invited to bring a friend along to see the',
      'benches.',
    ];
    const input = createComposeInput({ cooked: `<p>${lines.join('<br>')}<br>Bring tea.</p>` });
    expect(compose({ ...input, post: { ...input.post, isFromEmail: true } })).toMatchObject({
      content: { slides: [{ text: `${lines.join(' ')}\nBring tea.` }] },
    });
  });
});

describe('templates', () => {
  it('get labelled values, which make no mention', () => {
    const cooked = '<p><b>Price:</b> 40 @bob<br>【価格】50</p><h3>Wood</h3><p>Oak</p>';
    const template =
      '{{ fields["Price"] }}/{{ fields["価格"] }}/{{ fields.Wood }}/{{ fields["Size"] | default: "none" }}';
    expect(captionOf(template, { cooked })).toBe('40 bob/50/Oak/none');
  });

  it('get the author’s hashtags, each once', () =>
    expect(
      captionOf('{{ excerpt }} {{ hashtags }}', { cooked: '<p>My #oak bowl #12 in C#9.</p><p>#Oak #木工#器</p>' }),
    ).toBe('My oak bowl 12 in C# 9. #oak #木工 #器'));

  it('get no link to a private post', () => {
    const input = createComposeInput({ rule: { firstComment: '{{ url }}' } });
    expect(compose({ ...input, isPrivate: true })).toMatchObject({
      content: { caption: 'A walnut bowl\n\nOiled twice.\n\nBy turner\nP7', firstComment: undefined },
    });
  });

  it.each([
    [true, 'Bowl & spoon'],
    [false, 'Cuenco y cuchara'],
  ])('get the title in the language of the text (translated: %s)', (isLocalized, caption) => {
    const json = {
      id: 7,
      topic_id: 7,
      post_number: 1,
      post_type: 1,
      created_at: '2027-01-01',
      cooked: '<p>Walnut.</p>',
    };
    const post = postResponse.parse({ ...json, is_localized: isLocalized });
    const titles = { title: 'Cuenco y cuchara', fancy_title: 'Bowl &amp; spoon' };
    const topic = topicResponse.parse({
      id: 7,
      ...titles,
      archetype: 'regular',
      visible: true,
      post_stream: { posts: [], stream: [] },
    });
    expect(compose({ ...createComposeInput({ rule: { caption: '{{ title }}' } }), post, topic })).toMatchObject({
      content: { caption },
    });
  });
});
