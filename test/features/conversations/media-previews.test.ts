import { expect, it, vi } from 'vitest';
import { commandActor } from '../../../cli/actor.ts';
import { invitedHandleOf } from '../../../lambdas/domain/job/content.ts';
import { listShownParts, shownVersionOf } from '../../../lambdas/domain/job/shown.ts';
import { approve } from '../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { previewPost } from '../../../lambdas/features/preview/preview-post.ts';
import { videoPlaceholder } from '../../../sandbox/forum/forum.ts';
import { createMp4 } from '../publish/mp4.ts';
import { createModeratedForum } from './moderated-forum.ts';

const RULE = { categories: ['showcase'], approval: true };
const FORUM = { userFields: { handle: 'Instagram' } };

const video = async ({ forum }, options) =>
  videoPlaceholder(forum.addUpload({ bytes: await createMp4(options), extension: 'mp4' }));

function addCarol({ forum }) {
  forum.addUserField({ name: 'Instagram', public: true });
  forum.addUser({ username: 'carol', fields: { Instagram: 'https://instagram.com/carol.art/' } });
}

it('shows a reel’s cover, story, collaborator and risks, publishes those pictures, and tells of a refused handle', async () => {
  const rules = [{ ...RULE, cover: 'card', story: true, collaborate: true }];
  const { harness, openReview } = await createModeratedForum({ rules, forum: FORUM });
  addCarol(harness);
  Object.assign(harness.instagram.switches, { allVideoLimits: false, refusedHandles: { 'carol.art': 'collaborator' } });
  const { post, say, last } = await openReview({ username: 'carol', cooked: await video(harness, { frameRate: 120 }) });
  expect(last()).toMatch(
    /Cover of the reel\*\*\n!\[Cover\|360x640.*carol<span>\.<\/span>art.*Story\*\*\n!\[Story\|360x640.*120 frames/s,
  );

  say('approve this');
  await vi.waitUntil(() => harness.minute().then(() => last().includes('It is on Instagram')), 10_000);
  expect(last()).toMatch(/refused .*carol<span>\.<\/span>art/);
  const published = [harness.feed()[0].slides[0].cover, harness.instagram.stories(harness.account().id)[0].slides[0]];
  const inMessage = [...harness.forum.uploads.values()].slice(-2);
  const { shown } = await previewPost(harness.deps, harness.account(), post.id, async (file) => file.open());
  expect(published.map(({ bytes }, index) => bytes.equals(inMessage[index].bytes))).toEqual([true, true]);
  expect([shown.kept.cover.equals(published[0].bytes), shown.kept.story.equals(published[1].bytes)]).toEqual([
    true,
    true,
  ]);
});

it('preview invites an author, but not the account itself, and says so if it has no token to ask with', async () => {
  const { harness } = await createModeratedForum({ rules: [{ ...RULE, collaborate: true }], forum: FORUM });
  addCarol(harness);
  harness.forum.addUser({ username: 'club', fields: { Instagram: '@Main' } });
  const preview = async (username: string) => {
    const { id } = harness.photoPost({ username });
    const { content } = (await previewPost(harness.deps, harness.account(), id, async () => {})).shown;
    return [invitedHandleOf(content), ...content.notes.map(({ code }) => code).filter((code) => /^collab/.test(code))];
  };
  expect(await preview('carol')).toEqual(['carol.art']);
  expect(await preview('club')).toEqual([undefined, 'collaboratorIsAccount']);
  harness.setSecret('INSTAGRAM_TOKEN_MAIN', '');
  harness.deps.secrets.forget('INSTAGRAM_TOKEN_MAIN');
  expect(await preview('carol')).toEqual(['carol.art', 'collaboratorMayBeAccount']);
});

it('shows the moderators no collaborator if the author’s handle is the account’s own, and sends none', async () => {
  const { harness, openReview } = await createModeratedForum({ rules: [{ ...RULE, collaborate: true }], forum: FORUM });
  addCarol(harness);
  harness.forum.addUser({ username: 'club', fields: { Instagram: '@Main' } });
  const { post, last } = await openReview({ username: 'club' });
  expect(last()).toMatch(/is the account that publishes/);
  expect(last()).not.toMatch(/collaborator/i);

  const edited = await editJob(harness.deps, await harness.job(post), { caption: 'A bowl' }, commandActor());
  expect(listShownParts(edited.content, edited).map(({ kind }) => kind)).not.toContain('collaborator');
  await approve(harness.deps, edited, shownVersionOf(edited), commandActor());
  await harness.minute();
  expect(harness.feed()[0].parameters).not.toHaveProperty('collaborators');
  const { notes } = (await harness.job(post)).content;
  expect(notes.filter(({ code }) => /^collab/.test(code))).toHaveLength(1);
});

it('says before the approval that a video is too short', async () => {
  const { harness, openReview } = await createModeratedForum();
  const { last } = await openReview({ cooked: (await video(harness)) + (await video(harness, { seconds: 2 })) });
  expect(last()).toMatch(/An upload was left out.*Video 2 of 2 is too short or too long \(0:02\)/);
});

it.each([{ story: true }, { collaborate: true }, { cover: 'card' }])(
  'an approval does not cover a later %j',
  async (added) => {
    const settings = { moderators: 'feed', forum: FORUM };
    const { harness, openReview } = await createModeratedForum({ ...settings, rules: [RULE] });
    addCarol(harness);
    const { post, ask } = await openReview({ username: 'carol', cooked: await video(harness) });
    await ask('at: friday 18:00');
    expect(await ask('approve this')).toContain('Approved by');
    harness.deploy({ ...settings, rules: [{ ...RULE, ...added }] });
    await harness.after(Date.parse('2026-06-06') - harness.clock.now());
    expect(await harness.job(post)).toMatchObject({ status: { state: 'review' }, review: { state: 'needed' } });
    expect(harness.feed()).toEqual([]);
  },
);
