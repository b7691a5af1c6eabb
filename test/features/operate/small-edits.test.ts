import { describe, expect, test } from 'vitest';
import { hashOf } from '../../../lambdas/domain/hash.ts';
import { contentKey } from '../../../lambdas/domain/job/content.ts';
import { shownVersionOf } from '../../../lambdas/domain/job/shown.ts';
import { describeReason, Wording } from '../../../lambdas/domain/language/reason.ts';
import { reasonOfError } from '../../../lambdas/domain/refusals.ts';
import { approve } from '../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { composeJob } from '../../../lambdas/features/preview/compose-job.ts';
import { lightboxImage, videoPlaceholder } from '../../../sandbox/forum/forum.ts';
import { ACTOR, createHarness } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';
import { sampleVideo } from '../publish/mp4.ts';

const photo = (harness, alt) => harness.photo() && lightboxImage([...harness.forum.uploads.values()].at(-1), alt);
const twoPhotos = (harness) => `<p>Two views.</p>${photo(harness, 'A red barn')}${photo(harness, 'A grey heron')}`;
const words = () => '<p>Come and see our bowls.</p>';
const video = (harness) =>
  words() + videoPlaceholder(harness.forum.addUpload({ bytes: sampleVideo('iphone.mov'), extension: 'mov' }));

async function inReview(rule = {}, cook = twoPhotos) {
  const harness = await createHarness({
    rules: [{ categories: ['showcase'], approval: true, caption: '{{ title }}\n\n#Club', ...rule }],
  });
  const post = harness.photoPost({ title: 'Bowls', cooked: cook(harness) });
  await harness.minute();
  const job = () => harness.job(post);
  const edit = async (request, deps = harness.deps) => editJob(deps, await job(), request, ACTOR);
  const approveIt = async () => approve(harness.deps, await job(), shownVersionOf(await job()), ACTOR);
  return { harness, post, job, edit, approveIt };
}

const notesOf = ({ content }) => content.notes.map(describeReason);

test('the small edits add up, and go out as shown', async () => {
  const { harness, edit, approveIt } = await inReview({ cover: 'card', story: true });
  await edit({ hashtags: 'wood', alts: { 3: 'A heron\nin the reeds' } });
  await edit({ card: 'Open day\nAll are welcome.', alts: { 2: '' }, fit: 'crop', noStory: true });
  expect(notesOf(await edit({ hashtags: 'oak', slides: [1, 3, 2] }))).toEqual([
    'An edit gives slide 3 the alt text “A heron in the reeds”.',
    'An edit removes the alt text of slide 2.',
    'An edit crops the photos to fill the frame.',
    'An edit leaves out the story.',
  ]);
  const { id } = await approveIt();
  await harness.minute(3);
  expect(harness.feed().map(({ caption }) => caption)).toEqual(['Bowls\n\n#Club #wood #oak']);
  expect(harness.feed()[0].slides.map(({ alt }) => alt || '')).toEqual([
    'Open day — All are welcome.',
    'A heron in the reeds',
    '',
  ]);
  expect((await harness.deps.ledger.jobs.get(id)).status.publication.story).toBeUndefined();
});

test.each([{ hashtags: 'wood' }, { card: 'Open day' }, { alts: { 2: 'A barn' } }, { fit: 'crop' }, { noStory: true }])(
  '%j cancels an approval, also without a renderer, and a reset undoes it',
  async (request) => {
    const { harness, edit, approveIt } = await inReview({ cover: 'card', story: true });
    const { content } = await approveIt();
    const edited = await edit(request, { ...harness.deps, renderer: undefined });
    expect([edited.status.state, edited.reason.code]).toEqual(['review', 'editedAfterApproval']);
    expect(edited.content.visibleKey).not.toBe(content.key);
    expect((await edit({ reset: true })).content).toEqual(content);
  },
);

test('an edit of only the caption keeps the hashes that approvals and publications have stored', async () => {
  const { job, edit } = await inReview();
  const { accountId, postId, content } = await job();
  const visibleKey = contentKey(accountId, postId, { ...content, caption: 'Other words' });
  expect((await edit({ caption: 'Other words' })).content).toMatchObject({
    key: hashOf(visibleKey, content.postFingerprint),
    inputHash: hashOf(content.inputHash, 'Other words', undefined, undefined),
  });
});

describe('hashtags', () => {
  test.each([
    ['#wood, oak,#Wood  #club.', '#wood #oak'],
    ['＃木工、＃ＣＬＵＢ　器', '#木工 #器'],
    ['\u200f#دست\u200cساز، چوب', '#دست\u200cساز #چوب'],
  ])('%s adds %s', async (hashtags, added) => {
    const { edit } = await inReview();
    expect((await edit({ hashtags })).content.caption).toBe(`Bowls\n\n#Club ${added}`);
  });

  test('one that is there already keeps the approval', async () => {
    const { edit, approveIt } = await inReview();
    await approveIt();
    expect((await edit({ hashtags: 'club' })).status.state).toBe('waiting');
  });

  test('a new caption replaces the added ones', async () => {
    const { edit } = await inReview();
    await edit({ hashtags: 'wood' });
    expect((await edit({ caption: 'New', hashtags: 'oak' })).content.caption).toBe('New\n\n#oak');
  });

  test('they follow the author’s changes, and are left out with a note if the room is gone', async () => {
    const { harness, post, job, edit } = await inReview({ caption: `{{ title }} ${'x'.repeat(2180)}` });
    await edit({ hashtags: 'oak walnut' });
    harness.forum.edit(post.id, { title: 'Bigger bowls' });
    const composed = await composeJob(harness.deps, harness.account(), await job());
    expect(composed.content.caption).toMatch(/^Bigger bowls x+\n\n#oak$/);
    expect(notesOf(composed)).toContain('The caption has no room for these added hashtags: #walnut');
  });
});

test('a reel’s cover is reworded, and so is the story that shows it', async () => {
  const { edit } = await inReview({ cover: 'card', story: true }, video);
  expect((await edit({ card: 'Open day\n\nAll are welcome.' })).content).toMatchObject({
    cover: { title: 'Open day', text: 'All are welcome.' },
    story: { title: 'Open day' },
  });
});

test('an alt text stays with its picture, and is refused if the numbers may have changed', async () => {
  const { harness, post, job, edit } = await inReview();
  const before = await edit({ alts: { 1: 'Our barn' } });
  harness.forum.edit(post.id, { cooked: photo(harness, 'An advert here') + post.cooked });
  await expect(editJob(harness.deps, before, { alts: { 2: 'x' } }, ACTOR, before.content)).rejects.toMatchObject({
    summaryReason: { code: 'changedSinceShown' },
  });
  expect(notesOf(await job())).toEqual(['An edit gives slide 2 the alt text “Our barn”.']);
});

test('the moderators’ thread shows an edited alt text', async () => {
  const { harness, openReview } = await createModeratedForum();
  const { post, ask } = await openReview();
  await editJob(harness.deps, await harness.job(post), { alts: { 1: 'Our barn' } }, ACTOR);
  expect(await ask('caption: Our own words')).toContain('Our barn');
});

const withCover = { cover: 'card' };
test.each([
  ['noRoomForHashtags', { hashtags: 'a b c d e' }],
  ['notAHashtag', { hashtags: 'hand-made' }],
  ['noHashtagGiven', { hashtags: ' #, ' }],
  ['noCardToEdit', { card: 'Open day' }],
  ['noCardToEdit', { card: 'Open day', slides: [2] }, withCover],
  ['cardHeadlineMissing', { card: ' \n' }, withCover],
  ['cardHeadlineTooLong', { card: 'Wide WOMEN’S workshop '.repeat(13) }, withCover],
  ['cardTextTooLong', { card: `Open day\n${'All are welcome. '.repeat(45)}` }, {}, words],
  ['cardTextTooLong', { card: `Open day\n${'All are welcome. '.repeat(45)}` }, withCover, video],
  ['cardNotDrawable', { card: '𓀀𓀁' }, {}, words],
  ['noSuchSlide', { alts: { 3: 'A door' } }],
  ['editedTextTooLong', { alts: { 1: 'x'.repeat(1001) } }],
  ['videoHasNoAlt', { alts: { 1: 'A lathe' } }, {}, video],
  ['noPhotoToFit', { fit: 'crop' }, {}, words],
  ['noStoryToDrop', { noStory: true }],
])('the refusal %s changes nothing (%#)', async (code, request, rule = {}, cook = twoPhotos) => {
  const { job, edit } = await inReview(rule, cook);
  const before = await job();
  expect(await edit(request).catch(reasonOfError)).toMatchObject({ code });
  expect(await job()).toEqual(before);
});

test('a refusal can be said in another language', async () => {
  const { approveIt } = await inReview();
  await approveIt();
  const error = await approveIt().catch((thrown) => thrown);
  const german = new Wording('de', { cannotBeApproved: 'Das geht nicht.', jobIsWaiting: '{job} wartet.' });
  expect(error.message).toBe('It cannot be approved. "Bowls" is waiting.');
  expect(german.say(error.reason)).toBe('Das geht nicht. "Bowls" wartet.');
});
