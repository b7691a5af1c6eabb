import { describe, expect, it } from 'vitest';
import { lightboxImage } from '../../../../sandbox/forum/markup.ts';
import { captionOf, composeContent, emoji, upload } from './compose-input.ts';

describe('text', () => {
  it.each([
    [
      'paragraphs',
      '<p>One<br>\ntwo</p>\n<h2><a class="anchor" href="#p-7-x"></a>Three</h2>Four',
      'One\ntwo\n\nThree\n\nFour',
    ],
    [
      'lists',
      '<ul>\n<li>a<ul><li>b</li></ul></li>\n</ul><ol start="3"><li><p>c</p></li><li>d</li></ol>',
      '• a\n• b\n\n3. c\n4. d',
    ],
    [
      'tables',
      '<table><tr><th>Wood</th>\n<th></th><th>Age</th></tr><tr><td>Oak</td><td>9</td></tr></table>',
      'Wood · Age\nOak · 9',
    ],
    ['entities', '<p>Tom &amp; co&nbsp;&lt;3 &amp;amp; &hellip;</p>', 'Tom & co <3 &amp; …'],
    [
      'emoji',
      ['slight_smile', '+1:t3', 'woman_technologist:t6', 'v:t2', 'red_heart', 'flag_de', 'own'].map(emoji).join(''),
      '🙂👍🏼👩🏿‍💻✌🏻❤️🇩🇪',
    ],
    ['joiners', '<p>می\u200cخواهم 👨‍👩‍👧 a\u202eb\u200b</p>', 'می\u200cخواهم 👨‍👩‍👧 ab'],
    ['a lightbox', `<p>Before</p>${lightboxImage(upload('a'), 'IMG_1')}<p>After</p>`, 'Before\n\nAfter'],
    ['a file', '<p>Plans: <a class="attachment" href="/uploads/short-url/a.pdf">plan.pdf</a> (1.2 MB) here</p>', ''],
    ['quotes and previews', '<aside class="quote">q</aside><aside class="onebox">o</aside><p>Mine</p>', 'Mine'],
    ['code', '<p>Run <code>make</code></p><pre><code>dump</code></pre>', 'Run make […]'],
    ['a poll', '<div class="poll"><ul><li>Oak</li></ul><span>0 voters</span></div><p>Vote</p>', 'Vote'],
    [
      'what is hidden',
      '<p>It is <span class="spoiler">x</span> <s>5</s> 4</p><details><summary>s</summary>d</details>',
      'It is … 4',
    ],
    ['formulas', '<p>Cut <span class="math">\\frac{a}{b}</span> off</p><div class="math">x^2</div>', 'Cut … off […]'],
    ['a line that is all spoiler', '<p><span class="spoiler">x</span></p><p>Guess</p>', 'Guess'],
    ['powers', '<p>10<sup>3</sup> nails, the 2<sup>nd</sup></p>', '10³ nails, the 2nd'],
    ['a file at a sentence’s end', '<p>The plan: <a class="attachment">a.pdf</a> (1 KB).</p>', ''],
    ['hosts in any script', '<p>https://bücher.de/x</p>', 'bücher.de/x'],
    [
      'contents',
      '<div data-theme-toc="true">t</div><h2>Contents</h2><ol><li><a href="#a">A</a></li></ol><p>See <a href="#a">A</a></p>',
      'See A',
    ],
    [
      'footnotes',
      '<p>Oak<sup class="footnote-ref"><a href="#f">[1]</a></sup></p><ol class="footnotes-list"><li>n</li></ol>',
      'Oak',
    ],
    ['e-mail', '<p>Ask me (<a href="mailto:a.b@example.com">a.b@example.com</a>) or c@mail.example.org.</p>', ''],
    [
      'addresses',
      '<p>Mine (https://u:p@example.org/@x) is oak. <a href="https://www.example.com/a?b#c">https://www.example.com/a?b#c</a></p>',
      'Mine is oak.',
    ],
    [
      'links',
      '<p><a href="http://example.com/a">example.com/a</a> and <a href="https://example.com">my shop</a></p>',
      'example.com/a and my shop',
    ],
    [
      'dates',
      '<span class="discourse-local-date" data-date="2026-05-01" data-time="18:00:00" data-timezone="Europe/Berlin">x</span>',
      'Friday, May 1, 2026, 6:00 PM (Germany Time)',
    ],
    ['boxes', '<p><span class="chcklst-box checked fa"></span> Sanded</p>', '☑ Sanded'],
    [
      'mentions',
      '<p>Thanks <a class="mention" href="/u/x">@turner</a>, @@b and ＠c, meet @ noon</p>',
      'Thanks turner, b and c, meet @ noon',
    ],
    ['hashes', '<p>Bug #123 in C# and C#.NET, #oak #🔥 #️⃣</p>', 'Bug №123 in C# and C#.NET, oak 🔥 #️⃣'],
    ['Liquid', '<p>{{ url }} {% raw %}</p>', '{{ url }} {% raw %}'],
  ])('reads %s', (_, cooked, text) =>
    expect(captionOf('{{ text }}', { cooked: cooked + lightboxImage(upload('z')) })).toBe(text),
  );

  it.each([
    ...[
      '<b>',
      '<ul><li>',
      '<svg>',
      '</p>',
      '</x>',
      '<a class="lightbox">',
      '<td>a',
      '<br>a:',
      '<h1>a</h1>',
      '<img src=x>',
      '<small><a>a</a></small>',
      '<p>a:</p><pre></pre>',
    ],
    ...[
      'a',
      '@',
      '#',
      ' ',
      'a@',
      'a.',
      'www.',
      'http://.',
      ':a',
      '\u0301',
      '🇩🇪',
      'hi ',
      'A. ',
      '0 ',
      'a@b.cc. ',
      '! ',
      '\u200b ',
    ],
  ])('handles 150,000 characters of %j', (piece) => {
    const cooked = `<p>Start.</p>${piece.repeat(150_000 / piece.length)}`;
    expect(captionOf('{{ excerpt }} {{ text }} {{ code }}', { cooked })).toMatch(/^Start.*P7$/s);
  });

  it('adds a note when the HTML is nested too deeply', () => {
    expect(composeContent({ cooked: `Deep.${'<div>'.repeat(5000)}` }).notes).toEqual([
      expect.stringContaining('nests'),
    ]);
  });
});

describe('the excerpt', () => {
  const excerptOf = (cooked: string) => captionOf('{{ excerpt }}', { cooked });

  it.each([
    ['<p>Hi all,</p><p>I made this.</p>', 'I made this.'],
    ['<p>Hello everyone! I made this.</p>', 'I made this.'],
    [`<p>Hey folks ${emoji('wave')} here it is.</p>`, 'Here it is.'],
    ['<p>Dear Woodshop members,<br>I made this.</p>', 'I made this.'],
    ['<p>Hello Woodshop community!</p><p>I made this.</p>', 'I made this.'],
    ['<p>Hallo zusammen, iPhone-Halter aus Eiche.</p>', 'iPhone-Halter aus Eiche.'],
    ['<p>こんにちは。器を作りました。</p>', '器を作りました。'],
    ['<p>Hello Kitty cake!</p>', 'Hello Kitty cake!'],
    ['<p>High gloss, at last.</p>', 'High gloss, at last.'],
    ['<p>A walnut bowl</p><p>Oiled twice.</p>', 'Oiled twice.'],
    [
      '<p><strong>Lathe</strong>: Mini 3<br>Wood: oak</p><h3>What happened?</h3><p>Hi, it split.</p>',
      'Lathe: Mini 3\nWood: oak\n\nWhat happened?\n\nHi, it split.',
    ],
    ['<p>Wood: oak<br>Finish: oil</p>', 'Wood: oak\nFinish: oil'],
    ['<p><strong>We won!</strong></p><p>At last.</p>', 'We won!\n\nAt last.'],
    ['<p>Wood: oak</p><p>Thanks for looking!</p>', 'Wood: oak\n\nThanks for looking!'],
    ['<p><b>We won first prize at the fair</b></p><p>More soon.</p>', 'We won first prize at the fair\n\nMore soon.'],
    ['<p>Dear all,<br>here it is.</p>', 'Here it is.'],
    ['<p>Hi!</p>', ''],
  ])('of %s is %j', (cooked, excerpt) => expect(excerptOf(cooked)).toBe(excerpt));

  it.each(['The grain runs across the rim, e.g. Here at the top. ', '木目が縁を横切っていて、とてもきれいです。'])(
    'ends at a sentence',
    (sentence) => {
      const excerpt = excerptOf(sentence.repeat(40));
      expect(excerpt.endsWith(`${sentence.trim()} […]`)).toBe(true);
      expect(Math.abs(excerpt.length - 500)).toBeLessThan(50);
    },
  );

  it('does not end on a heading', () => {
    const first = 'It took a whole winter to dry. '.repeat(8).trim();
    expect(excerptOf(`<p>${first}</p><h2>Finish</h2><p>${'oil and '.repeat(60)}</p>`)).toBe(`${first} […]`);
  });

  it('ends at a word when no sentence ends in range', () =>
    expect(excerptOf('walnut '.repeat(99))).toMatch(/^(walnut ){70}walnut…$/));
});
