import { describe, expect, it } from 'vitest';
import { compose } from '../../../../lambdas/domain/compose/compose.ts';
import { contentSchema } from '../../../../lambdas/domain/job/content.ts';
import { animatedImage, freshImage, lightboxImage, videoPlaceholder } from '../../../../sandbox/forum/markup.ts';
import { inWords } from '../../../in-words.ts';
import { composeContent, createComposeInput, FORUM, upload } from './compose-input.ts';

const [a, b] = [upload('a'), upload('b')];
const clip = upload('clip', 0, 0, 'mp4');
const slideSources = (cooked: string, rule = {}) =>
  composeContent({ cooked, rule }).slides.map((slide) => (slide.kind === 'card' ? 'card' : slide.source));
const many = (count: number) => Array.from({ length: count }, (_, n) => lightboxImage(upload(`${n}`))).join('');
const UNRESOLVED = '<p><img src="/images/transparent.png" alt="x" data-orig-src="upload://abc.png" width="690"></p>';

describe('photos', () => {
  const secure = upload('s', 1600, 1200, 'png', `${FORUM}/secure-uploads`);
  const foreign = upload('f', 1600, 1200, 'png', 'https://cdn.example.net');
  const phone = upload('phone', 1170, 2532);

  it.each([
    ['in order, each once', lightboxImage(b) + freshImage(a) + freshImage(b), [b.url, a.url]],
    ['in a grid', `<div class="d-image-grid">${lightboxImage(a)}${lightboxImage(b)}</div>`, [a.url, b.url]],
    ['from a root-relative address', `<img src="${a.url.replace(FORUM, '')}">`, [a.url]],
    ['from a protocol-relative address', `<img src="${a.url.replace('https:', '')}">`, [a.url]],
    ['as the original of a linked thumbnail', `<a href="https://x.example"><img src="${a.thumbnailUrl}"></a>`, [a.url]],
    [
      'from a pasted address',
      `<a class="onebox" href="${a.url}"><img src="${a.url}" width="666" height="500"></a>`,
      [a.url],
    ],
    [
      'when they are panoramas',
      lightboxImage(upload('a', 1920, 440)) + freshImage(upload('b', 1920, 440)),
      [a.url, b.url],
    ],
    ['when secure', lightboxImage(secure), [secure.url]],
    ['on a foreign host, for the download to refuse', freshImage(foreign), [foreign.url]],
    ['without one from another forum', `<img src="${foreign.url}">${lightboxImage(a)}`, [a.url]],
    ['when tall, and so shown narrow', freshImage(phone) + lightboxImage(phone), [phone.url]],
    ['when shown small', lightboxImage(a).replace('width="666" height="500"', 'width="66" height="50"'), [a.url]],
    ['when srcset shows more', `<img src="${a.url}" width="200" height="150" srcset="a, b 1.5x, c 2x">`, [a.url]],
  ])('are taken %s', (_, cooked, sources) => expect(slideSources(cooked)).toEqual(sources));

  it('are left out with a note that names their host, unless the host is the logo’s or in mediaHosts', () => {
    const input = createComposeInput({ cooked: `<img src="${foreign.url}">${lightboxImage(a)}` });
    const note = /^1 photo was left out: on cdn\.example\.net\. .* forum\.mediaHosts\.$/;
    expect(inWords(compose(input))).toMatchObject({
      content: { slides: [{ source: a.url }], notes: [expect.stringMatching(note)] },
    });

    const both = { content: { slides: [{ source: foreign.url }, { source: a.url }], notes: [] } };
    const forum = { ...input.settings.forum, mediaHosts: ['cdn.example.net'] };
    expect(compose({ ...input, settings: { ...input.settings, forum } })).toMatchObject(both);
    expect(compose({ ...input, site: { ...input.site, logoUrl: 'https://cdn.example.net/logo.png' } })).toMatchObject(
      both,
    );
  });

  it('are taken from the forum’s host, if the same file is also linked on another', () => {
    const copy = a.url.replace(FORUM, 'https://cdn.example.net');
    expect(composeContent({ cooked: `<img src="${copy}">${lightboxImage(a)}` })).toMatchObject({
      slides: [{ source: a.url }],
      notes: [],
    });
  });

  it.each([
    ['a quote', `<aside class="quote"><blockquote>${lightboxImage(a)}</blockquote></aside>`],
    ['a plain quote', `<blockquote>${freshImage(a)}</blockquote>`],
    ['a link preview', `<aside class="onebox"><img src="${a.url}" class="thumbnail"></aside>`],
    ['a video preview', `<div class="lazy-video-container"><a><img src="${a.url}"></a></div>`],
    ['a spoiler', `<div class="spoiler">${lightboxImage(a)}</div>`],
    ['an inline spoiler', `<p><span class="spoiler">${lightboxImage(a).slice(3, -4)}</span></p>`],
    ['details', `<details open><summary>More</summary>${freshImage(a)}${videoPlaceholder(clip)}</details>`],
    ['a custom emoji', `<img src="${a.url}" class="emoji emoji-custom" alt=":x:">`],
    ['a hotlink', '<img src="https://img.example.net/cat.jpg" width="690" height="400">'],
    ['a hotlink in a lightbox', '<a class="lightbox" href="https://img.example.net/c.jpg"><img src="/c.jpg"></a>'],
    ['a data address', '<img src="data:image/png;base64,AAAA" data-base62-sha1="a">'],
    ['an icon', freshImage(upload('i', 128, 128)) + lightboxImage(upload('j', 319, 900))],
    ['a strip', freshImage(upload('s', 1600, 60)) + lightboxImage(upload('t', 3900, 90))],
  ])('are not taken from %s', (_, cooked) => expect(slideSources(`<p>Look.</p>${cooked}`)).toEqual(['card']));

  it.each([
    [{}, 12, 10, 2],
    [{ maxPhotos: 3 }, 4, 3, 1],
    [{ cover: 'card' }, 10, 10, 1],
    [{ cover: 'card', maxPhotos: 3 }, 3, 4, 0],
    [{ cover: 'card', maxPhotos: 20 }, 22, 20, 3],
  ])('with the rule %j, %i photos give %i slides and %i are left out', (rule, photos, count, left) => {
    const { slides, notes } = composeContent({ cooked: many(photos), rule });
    expect(slides).toHaveLength(count);
    expect(slides[0].kind).toBe('cover' in rule ? 'card' : 'photo');
    expect(notes).toEqual(left ? [expect.stringMatching(`^${left} photos? .* left out`)] : []);
  });
});

describe('a post by e-mail', () => {
  const block = (inside: string, more = '') => `<details${more}><summary>Anhänge</summary>${inside}</details>`;
  const composeMail = (cooked: string) => {
    const input = createComposeInput({ cooked: `<p>My first vase.</p>${cooked}` });
    return compose({ ...input, post: { ...input.post, isFromEmail: true } });
  };

  it('gives its attachments, and nothing of the mail that it quotes', () => {
    const cooked = block(lightboxImage(a)) + block(lightboxImage(b), ' class="elided"');
    const { slides, notes } = composeMail(cooked).content;
    expect(slides).toMatchObject([{ source: a.url }]);
    expect(notes.map(({ code }) => code)).not.toContain('picturesHidden');
  });

  it('keeps a block hidden that its author wrote', () => {
    expect(composeMail(`${block(lightboxImage(a))}<p>Guess!</p>`)).toMatchObject({
      content: { slides: [{ kind: 'card' }], whyNoPicture: { code: 'picturesHidden' } },
    });
  });
});

describe('what cannot be taken', () => {
  const hotlink = 'https://img.example.net/cat.jpg';

  it.each([
    ['uploadsMissing', UNRESOLVED],
    [
      'uploadsMissing',
      '<div class="video-placeholder-container" data-video-src="/404" data-orig-src="upload://a.mp4"></div>',
    ],
    ['picturesBroken', '<span class="broken-image" title="This image is broken"></span>'],
    ['picturesBroken', `<a class="blocked-hotlinked-placeholder" href="${hotlink}">x</a>`],
    ['videosUnsupported', videoPlaceholder(upload('w', 0, 0, 'webm'))],
    ['picturesLinked', `<img src="${hotlink}" width="690" height="400">`],
    ['picturesLinked', `<a class="onebox" href="${hotlink}"><img src="${b.url}" data-base62-sha1="b"></a>`],
    ['picturesLinked', '<div class="onebox video-onebox"><video><source src="https://v.example/a.mp4"></video></div>'],
    ['picturesHidden', `<div class="spoiler">${lightboxImage(b)}</div>`],
    ['picturesHidden', `<details><summary>More</summary>${videoPlaceholder(clip)}</details>`],
    ['picturesAttached', '<a class="attachment" href="/uploads/short-url/abc.heic">bowl.heic</a>'],
  ])('stops a card, and is noted beside a photo: %s (%#)', (code, cooked) => {
    for (const rule of [{}, { withoutPhoto: 'skip' }]) {
      const alone = compose(createComposeInput({ cooked: `<p>Watch it spin!</p>${cooked}`, rule }));
      expect(alone).toMatchObject({ content: { whyNoPicture: { code, count: 1 } } });
    }
    expect(compose(createComposeInput({ cooked: cooked + lightboxImage(a) }))).toMatchObject({
      content: {
        slides: [{ source: a.url }],
        whyNoPicture: undefined,
        notes: expect.arrayContaining([{ code, count: 1 }]),
      },
    });
  });

  it.each([
    ['an icon', freshImage(upload('i', 128, 128))],
    ['a tracking pixel', `<img src="${hotlink}" width="1" height="1">`],
    ['a reaction GIF', animatedImage(b)],
    ['a linked reaction GIF', '<img src="https://gifs.example/wow.gif" width="480" height="270">'],
    ['a player', '<iframe src="https://video.example/embed/1"></iframe>'],
    ['a link preview', `<aside class="onebox"><img src="${hotlink}" class="thumbnail"></aside>`],
    ['a quoted photo', `<aside class="quote"><blockquote>${lightboxImage(b)}</blockquote></aside>`],
    ['an attached document', '<a class="attachment" href="/uploads/short-url/abc.pdf">plan.pdf</a>'],
  ])('does not stop a card if it is %s', (_, cooked) => {
    expect(composeContent({ cooked: `<p>Look.</p>${cooked}` })).toMatchObject({
      slides: [{ kind: 'card' }],
      whyNoPicture: undefined,
    });
  });

  it('is noted beside a photo if it is an icon', () => {
    const cooked = freshImage(upload('i', 128, 128)) + lightboxImage(a);
    expect(composeContent({ cooked }).notes).toEqual([expect.stringContaining('under 320 px')]);
  });
});

describe('alt text', () => {
  const altOf = (alt: string) => composeContent({ cooked: lightboxImage(a, alt) }).slides[0].alt;

  it.each([
    ...['image', 'image (2)', 'IMG_2041', 'IMG 2041 copy', 'DSC01234', 'PXL_20250101_101010', '1000012345', 'bowl'],
    ...['Screenshot 2025-03-01 at 10.15.22', 'Screen Shot', 'Capture d’écran 3', 'Снимок экрана', 'my-bowl-final'],
    ...['WhatsApp Image 2025-01-02 at 09.00.01', 'walnut bowl.jpg', 'Untitled design (3)', 'スクリーンショット 12', ''],
  ])('is not made of "%s"', (alt) => expect(altOf(alt)).toBeUndefined());

  it.each(['A walnut bowl on a "bench"', 'Screenshot of the new settings page', '机の上のくるみの器', 'کاسه چوبی'])(
    'is "%s"',
    (alt) => expect(altOf(alt)).toBe(alt),
  );

  it('stays within 1000 characters', () => expect(altOf('long grain '.repeat(200)).length).toBeLessThanOrEqual(1000));
});

describe('without a photo', () => {
  it.each([
    videoPlaceholder(clip, a),
    `<div class="onebox video-onebox"><video><source src="${clip.url}"><a href="${clip.url}">x</a></video></div>`,
  ])('an uploaded video is a reel', (cooked) => {
    expect(slideSources(cooked, { cover: 'card', withoutPhoto: 'skip' })).toEqual([clip.url]);
  });

  it('a card has the words as they were written', () => {
    const content = composeContent({ cooked: '<p>Hi all,</p><p>Bowl #3, for @turner.</p>', title: 'Done :tada:' });
    expect(contentSchema.parse(content).slides).toMatchObject([
      { kind: 'card', title: 'Done 🎉', text: 'Bowl #3, for @turner.', author: 'turner', forum: 'Woodshop' },
    ]);
    expect(content.slides[0].alt).toBe('Done 🎉 — Bowl #3, for @turner.');
    expect(content.style).toMatchObject({ fit: 'pad', code: 'P7', background: '#112233', color: '#ffffff' });
  });

  it('a rule may skip the post', () => {
    const skipped = compose(createComposeInput({ cooked: '<p>Words.</p>', rule: { withoutPhoto: 'skip' } }));
    expect(inWords(skipped)).toEqual({ reason: 'The post has no photo.' });
  });
});

describe('fingerprints', () => {
  const base = { cooked: `<p>Oiled.</p>${freshImage(a)}`, rule: { caption: 'Fixed' } };

  it('stay the same when Discourse adds its lightbox, or moves to a CDN', () => {
    const { key, body } = composeContent(base);
    const cooked = `<p>Oiled.</p>${lightboxImage(a).replaceAll(FORUM, 'https://cdn.example.net')}`;
    expect(composeContent({ ...base, cooked })).toMatchObject({ key, body });
  });

  it.each([
    ['photo', { cooked: freshImage(b) }],
    ['alt text', { cooked: freshImage(a, 'A walnut bowl') }],
    ['first comment', { rule: { caption: 'Fixed', firstComment: 'More' } }],
    ['id', { id: 8 }],
  ])('the key changes with the %s', (_, change) => {
    expect(composeContent({ ...base, ...change }).key).not.toBe(composeContent(base).key);
  });

  it('the key changes with a card’s text', () => {
    expect(composeContent({ ...base, cooked: 'One.' }).key).not.toBe(composeContent({ ...base, cooked: 'Two.' }).key);
  });

  it('the body hash is equal for copies and different for other posts', () => {
    expect(composeContent({ cooked: 'One.', id: 8, title: 'Moved' }).body).toBe(
      composeContent({ cooked: 'One.' }).body,
    );
    expect(composeContent({ cooked: 'One.' }).body).not.toBe(composeContent({ cooked: 'Two.' }).body);
  });
});
